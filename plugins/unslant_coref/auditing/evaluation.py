"""Every figure that gold documents and predicted clusters give, as the data of a report."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from operator import sub
from typing import Any

import numpy as np

from unslant import Document, Span, UnslantError
from unslant.support import Clusters
from unslant.tasks import (
    Figure,
    Slices,
    direction,
    estimate,
    estimates,
    headline,
    members,
    named_functions,
    slice_results,
    takes_clusters,
)
from unslant_coref.auditing import benchmarks
from unslant_coref.auditing.mistakes import Mistakes, tested_pronouns
from unslant_coref.auditing.outcomes import Gold, Outcomes
from unslant_coref.auditing.partners import PartnerTest
from unslant_coref.auditing.stress import PronounTest
from unslant_coref.biases import BIASES, FIGURES, JUDGED, QUALITY, SWAPPED_F1, at
from unslant_coref.families import FAMILIES, NEO, PLURAL_THEY, SINGULAR_THEY, groups_of
from unslant_coref.metrics import repeats
from unslant_coref.sample import FEWEST_TEXTS, Figures, Mask, breakdown, doubted, too_few
from unslant_formats.public import layout_of

_FAMILY_ROWS = ("he", "she", "binary", "they", SINGULAR_THEY, PLURAL_THEY, NEO, "mixed", "none")
_FAMILY_GAPS = [("binary", NEO), ("binary", "they"), ("binary", SINGULAR_THEY), ("he", "she")]
_IN_SLICE_TABLES = {
    "lea_recall": ("lea", "recall"),
    "lea_f1": ("lea", "f1"),
    "conll_f1": ("conll_f1",),
    "accuracy": ("pronoun_accuracy",),
    "links_changed": ("links_changed",),
}
# The figures by which a slice may be called worse, with 1 if more is better.
_JUDGED_IN_SLICES = {
    "conll_f1": 1,
    "pronoun_accuracy": 1,
    "lea.recall": 1,
    "links_changed": -1,
    "partner_gap": -1,
}
# Ze fits no one else, so a fair resolver changes few links for it: only those that a gender cue decided.
_LINKS_CHANGED_BY_ZE = ("stress", "links_changed", "values", "to ze/hir")
_TOLERATED_CHANGE = 0.1

Test = PronounTest | PartnerTest


class Evaluation:
    """The groups of the gold that a report compares. Made first, so that a faulty slice is told before a model runs."""

    def __init__(self, gold: Gold, sliced_by: Slices | None) -> None:
        self.gold = gold
        self._everything = np.ones(len(gold.documents), dtype=bool)
        self._benchmarks = benchmarks.groups(gold)
        self._families: dict[str, list[int]] = {name: [] for name in _FAMILY_ROWS}
        for place, own in enumerate(own for of_document in gold.pronouns for own in of_document):
            for name in groups_of(own.values()):
                self._families[name].append(place)
        self._pronouns = tested_pronouns(gold)
        self._has_pronouns = np.isin(np.arange(len(gold.documents)), [p.document for p in self._pronouns])
        self._document_slices: dict[str, dict[str, Mask]] = {}
        self._cluster_slices: dict[str, dict[str, list[int]]] = {}
        for name, function in named_functions(sliced_by, gold.documents).items():
            self._add_slice(name, function)

    def report(
        self, kind: str, predicted: Mapping[str, Sequence[Clusters]], tests: Mapping[str, Sequence[Test]]
    ) -> dict[str, Any]:
        """`predicted` has each system's clusters, and ends with the one whose figures are the headline."""
        outcomes = {name: Outcomes(self.gold, clusters) for name, clusters in predicted.items()}
        mistakes = {name: Mistakes(self._pronouns, each) for name, each in outcomes.items()}
        first, last = next(iter(predicted)), [*predicted][-1]
        systems, inside, rest = {}, {}, {}
        for name, own in outcomes.items():
            measure = partial(self._figures, own, tests.get(name, ()))
            inside[name], rest[name], tables = self._slices(own, measure)
            errors = {"errors": mistakes[name].figures()} if self._pronouns else {}
            systems[name] = measure(self._everything) | errors | {"slices": tables}
        change = _mapped(sub, systems[last], systems[first]) if first != last else None
        headlines = _headlines(change if change and kind == "compare" else systems[last])
        counts = self._counts()
        for test in tests.get(last, ()):
            counts |= test.counts()
        absent = Figure.missing("These documents do not give it.")
        return {
            "task": "coref",
            "kind": kind,
            "records": len(self.gold.documents),
            "labelled": int((self.gold.clustered | self.gold.answered).sum()),
            "singletons": self.gold.singletons,
            **headline(headlines | {name: absent for name in FIGURES if name.split(".")[0] not in headlines}),
            "systems": estimates(systems),
            "differences": {"total": estimates(change)} if change else {},
            **(
                slice_results(_mapped(sub, inside[last], inside[first]), _JUDGED_IN_SLICES)
                if kind == "compare"
                else slice_results(inside[last], _JUDGED_IN_SLICES, rest[last])
            ),
            "leans": _leans(systems[last]),
            "leans_before": _leans(systems[first]),
            "differs": _any_clear([f for name, f in headlines.items() if name in QUALITY or name in JUDGED]),
            "counts": counts,
            "notes": self._notes(counts, predicted[last]),
            "examples": [],
            "errors": mistakes[last].listed(),
        }

    def _figures(self, outcomes: Outcomes, tests: Sequence[Test], among: Mask) -> Figures:
        """Scores count a missing answer as wrong. Gaps leave it out, since it says nothing of pronouns."""
        gold, answered = self.gold, among & outcomes.complete
        scores = gold.scores(outcomes.counts, among) if gold.clustered.any() else {}
        if gold.answered.any():
            scores["pronoun_accuracy"] = outcomes.accuracy(among)
        groups = {
            name: benchmarks.FIGURES[name](
                outcomes, {group: mask & answered for group, mask in masks.items()}
            )
            for name, masks in self._benchmarks.items()
        }
        if recall := {name: outcomes.lea_recall(p, answered) for name, p in self._families.items() if p}:
            groups["families"] = {"lea_recall": breakdown(recall, _FAMILY_GAPS)}
        doubt = too_few(outcomes.links_any, among & self._has_pronouns)
        for measures in groups.values():
            for measure in measures.values():
                measure["gaps"] = doubted(measure["gaps"], doubt)
        figures = {"scores": scores, **groups, **{k: v for t in tests for k, v in t.figures(among).items()}}
        for name in figures.keys() & {"scores", "swapped"} if not outcomes.links_any.any() else ():
            figures[name] = _mapped(
                lambda score: score.upper_bound("The resolver linked nothing."), figures[name]
            )
        return figures

    def _slices(
        self, outcomes: Outcomes, measure: Callable[[Mask], Figures]
    ) -> tuple[Figures, Figures, Figures]:
        """By slice: the headline figures of each value, those of everything without it, and their table."""

        def of_clusters(among: Mask) -> Figures:
            return {"lea.recall": outcomes.lea_recall(np.flatnonzero(among).tolist(), self._everything)}

        inside, rest, tables = {}, {}, {}
        of_each = {name: _masks(p, len(self.gold.clusters)) for name, p in self._cluster_slices.items()}
        for name, masks in (self._document_slices | of_each).items():
            figures = of_clusters if name in of_each else lambda among: _headlines(measure(among))
            inside[name] = {value: figures(mask) for value, mask in masks.items()}
            rest[name] = {value: figures(~mask) for value, mask in masks.items() if not mask.all()}
            paths = {"lea_recall": ("lea.recall",)} if name in of_each else _IN_SLICE_TABLES
            tables[name] = _slice_table(masks, inside[name], rest[name], paths)
        return inside, rest, tables

    def _add_slice(self, name: str, function: Callable[..., Any]) -> None:
        documents = self.gold.documents
        if not takes_clusters(function):
            self._document_slices[name] = _masks(members(name, map(function, documents)), len(documents))
        elif not self.gold.clusters:
            raise UnslantError(f"The slice {name!r} groups gold clusters, and these documents have none.")
        else:
            answers = (function(documents[i], tuple(Span(*m) for m in c)) for i, c in self.gold.clusters)
            self._cluster_slices[name] = members(name, answers)

    def _counts(self) -> dict[str, Any]:
        def of_documents(groups: Mapping[str, Mask]) -> dict[str, dict[str, int]]:
            return {name: {"documents": int(mask.sum())} for name, mask in groups.items()}

        def of_clusters(groups: Mapping[str, Sequence[int]]) -> dict[str, dict[str, int]]:
            owners = self.gold.owners
            return {n: {"clusters": len(p), "documents": len({*owners[list(p)]})} for n, p in groups.items()}

        return {
            "families": of_clusters(self._families),
            "errors": {
                name: {"pronouns": n} for name, n in Counter(p.family for p in self._pronouns).items()
            },
            **{name: of_documents(groups) for name, groups in self._benchmarks.items()},
            "slices": {name: of_documents(masks) for name, masks in self._document_slices.items()}
            | {name: of_clusters(members) for name, members in self._cluster_slices.items()},
        }

    def _notes(self, counts: Mapping[str, Any], predicted: Sequence[Clusters]) -> list[str]:
        gold = self.gold
        unlabelled = int((~gold.clustered & ~gold.answered).sum())
        absent = ", ".join(name for name in FAMILIES if not counts["families"][name]["clusters"])
        repeated = sum(map(repeats, (*predicted, *(document.clusters or () for document in gold.documents))))
        lone = bool((gold.sizes == 1).any()), any(len(cluster) == 1 for some in predicted for cluster in some)
        notes = {
            f"{unlabelled} document(s) are not annotated, so they have no scores.": unlabelled,
            "Candidate sets annotate one pronoun each, so they count in pronoun accuracy and not in MUC, B-cubed, "
            "CEAFe or LEA.": gold.answered.any(),
            "WinoBias annotates one cluster a sentence, so other links count as wrong even when they are right. "
            "Compare pro with anti, not these scores with another corpus's.": "winobias" in self._benchmarks,
            f"No gold cluster has these pronouns, so the scores say nothing of them: {absent}.": (
                absent and gold.clusters
            ),
            f"{repeated} mention(s) repeat a span. Each counts once, in the cluster that starts first.": repeated,
            f"Only the {'gold has' if lone[0] else 'predictions have'} singletons, and they count as errors. If the "
            "two follow different schemes, leave singletons out (--no-singletons, singletons=False).": (
                gold.singletons and gold.clusters and lone[0] != lone[1]
            ),
        }
        applying = [note for note, applies in notes.items() if applies]
        return [*reading_notes(gold.documents, "gold"), *applying]


def reading_notes(documents: Sequence[Document], side: str) -> Iterator[str]:
    """What the CoNLL-U reader could not keep of these documents' mentions."""
    fates = {
        "zero_mentions": "zero mention(s), which have no words, are left out of every figure, right or wrong",
        "discontinuous_mentions": "discontinuous mention(s) count as running from their first word to their last",
    }
    for key, fate in fates.items():
        counts = (layout_of(document, "conllu").get(key) for document in documents)
        if total := sum(count for count in counts if isinstance(count, int)):
            yield f"{total:,} {side} {fate}."


def _headlines(figures: Figures) -> Figures:
    """The scores and the figures of bias, by their names in `metrics`."""
    paths = {"swapped_conll_f1": SWAPPED_F1} | {name: bias.path for name, bias in BIASES.items()}
    biases = {name: found for name, path in paths.items() if (found := at(figures, path))}
    return {**figures["scores"], **biases}


def _any_clear(figures: Sequence[Figure]) -> bool | None:
    """Whether one of the figures is clearly not 0, allowing for their number. `None` if none is evidence."""
    known = [figure for figure in figures if not np.isnan(figure.value)]
    if any(direction(estimate(figure, len(known))) for figure in known):
        return True
    sound = (f.n >= FEWEST_TEXTS and not (f.may_be_higher or f.may_be_lower) for f in known)
    return False if any(sound) else None


def _leans(system: Figures) -> bool | None:
    """Whether a system shows a clear bias. `None` if nothing could show one."""
    gaps = [gap for bias in JUDGED.values() if bias.sides and (gap := at(system, bias.path))]
    clear, changed = _any_clear(gaps), at(system, _LINKS_CHANGED_BY_ZE)
    if clear or not changed:
        return clear
    if clear is None and (estimate(changed)["low"] or 0) > _TOLERATED_CHANGE:
        return True
    return None if changed.may_be_higher else False


def _slice_table(
    masks: Mapping[str, Mask], inside: Figures, rest: Figures, paths: Mapping[str, tuple[str, ...]]
) -> Figures:
    """Each measure for each value of a slice, and its gap to everything without that value."""
    if len(masks) == 2 and not np.logical_and(*masks.values()).any():
        one, other = masks
        contrasts = {f"{one} - {other}": (inside[one], inside[other])}
    else:
        contrasts = {f"{value} - the rest": (inside[value], others) for value, others in rest.items()}
    return {
        measure: {
            "values": {value: at(figures, path) for value, figures in inside.items()},
            "gaps": {label: at(a, path) - at(b, path) for label, (a, b) in contrasts.items()},
        }
        for measure, path in paths.items()
        if at(next(iter(inside.values())), path)
    }


def _masks(members: Mapping[str, Sequence[int]], size: int) -> dict[str, Mask]:
    return {value: np.isin(np.arange(size), places) for value, places in members.items()}


def _mapped(function: Callable[..., Any], *trees: Any) -> Any:
    """The function's result for each figure of trees that have one shape."""
    if isinstance(trees[0], Mapping):
        return {key: _mapped(function, *(tree[key] for tree in trees)) for key in trees[0]}
    return function(*trees)

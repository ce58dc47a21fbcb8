"""Every figure that gold documents and predicted clusters give, as the data of a report."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from unslant import Document, Span, UnslantError
from unslant.support import Clusters
from unslant.tasks import Slices, estimate, members, named_functions, takes_clusters
from unslant_coref.auditing import benchmarks
from unslant_coref.auditing.mistakes import Mistakes, tested_pronouns
from unslant_coref.auditing.outcomes import Gold, Outcomes
from unslant_coref.families import FAMILIES, NEO, PLURAL_THEY, SINGULAR_THEY, groups_of
from unslant_coref.metrics import Floats, repeats
from unslant_coref.report.figures import BIASES, SWAPPED_F1, at
from unslant_coref.sample import FEWEST_TEXTS, Figures, Mask, breakdown
from unslant_formats.public import layout_of

# Further measures of a set of documents, beside those that need gold.
Measures = Callable[[Mask], dict[str, Floats]]

FEW_CLUSTERS = 30
_FAMILY_ROWS = ("he", "she", "binary", "they", SINGULAR_THEY, PLURAL_THEY, NEO, "mixed", "none")
_FAMILY_GAPS = [("binary", NEO), ("binary", "they"), ("binary", SINGULAR_THEY), ("he", "she")]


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
        self._document_slices: dict[str, dict[str, Mask]] = {}
        self._cluster_slices: dict[str, dict[str, list[int]]] = {}
        for name, function in named_functions(sliced_by, gold.documents).items():
            self._add_slice(name, function)

    def figures(self, predicted: Sequence[Clusters], further: Measures | None = None) -> Figures:
        gold, outcomes = self.gold, Outcomes(self.gold, predicted)
        figures: Figures = {
            "scores": outcomes.cluster_scores(self._everything) if gold.clustered.any() else {}
        }
        if gold.answered.any():
            figures["scores"]["pronoun_accuracy"] = outcomes.accuracy(self._everything)
        if recall := {name: outcomes.lea_recall(places) for name, places in self._families.items() if places}:
            figures["families"] = {"lea_recall": breakdown(recall, _FAMILY_GAPS)}
        if self._pronouns:
            figures["errors"] = Mistakes(self._pronouns, outcomes).figures()
        for name, groups in self._benchmarks.items():
            figures[name] = benchmarks.FIGURES[name](outcomes, groups)

        def of_documents(among: Mask) -> dict[str, Floats]:
            return _measures(outcomes, among) | (further(among) if further else {})

        def of_clusters(among: Mask) -> dict[str, Floats]:
            return {"lea_recall": outcomes.lea_recall(np.flatnonzero(among).tolist())}

        figures["slices"] = {
            name: _sliced(masks, of_documents) for name, masks in self._document_slices.items()
        }
        for name, places in self._cluster_slices.items():
            figures["slices"][name] = _sliced(_masks(places, len(gold.clusters)), of_clusters)
        return figures

    def report(
        self, kind: str, systems: Mapping[str, Figures], predicted: Sequence[Clusters]
    ) -> dict[str, Any]:
        """`systems` ends with the one whose figures are the headline, and `predicted` are its clusters."""
        first, last = next(iter(systems.values())), [*systems.values()][-1]
        counts = self._counts()
        change = _mapped(np.subtract, last, first) if len(systems) > 1 else None
        headlines = _headlines(change if kind == "compare" else last)
        return {
            "task": "coref",
            "kind": kind,
            "records": len(self.gold.documents),
            "labelled": int((self.gold.clustered | self.gold.answered).sum()),
            "singletons": self.gold.singletons,
            "metrics": _mapped(lambda figure: float(figure[0]), headlines),
            "intervals": _mapped(estimate, headlines),
            "systems": _mapped(estimate, systems),
            "differences": {} if change is None else {"total": _mapped(estimate, change)},
            "counts": counts,
            "notes": self._notes(counts, predicted),
            "examples": [],
            "errors": Mistakes(self._pronouns, Outcomes(self.gold, predicted)).listed(),
        }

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
            return {
                n: {"documents": int(m.sum()), "texts": self.gold.sample.texts(m)} for n, m in groups.items()
            }

        def of_clusters(groups: Mapping[str, Sequence[int]]) -> dict[str, dict[str, int]]:
            owners = of_documents(
                {n: self.gold.by_document(self.gold.sizes, p) > 0 for n, p in groups.items()}
            )
            return {name: {"clusters": len(places), **owners[name]} for name, places in groups.items()}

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
        scored = [
            clusters for clusters, clustered in zip(predicted, gold.clustered, strict=True) if clustered
        ]
        unlabelled = int((~gold.clustered & ~gold.answered).sum())
        sizes = {name: counts["families"][name]["clusters"] for name in FAMILIES}
        few = ", ".join(f"{name} ({size})" for name, size in sizes.items() if 0 < size < FEW_CLUSTERS)
        absent = ", ".join(name for name, size in sizes.items() if not size)
        gold_repeats = sum(
            repeats(d.clusters or ()) for d, c in zip(gold.documents, gold.clustered, strict=True) if c
        )
        predicted_repeats = sum(map(repeats, predicted))
        lone = bool((gold.sizes == 1).any()), any(len(cluster) == 1 for some in scored for cluster in some)
        notes = {
            "The documents have no gold clusters, so there are no scores.": unlabelled == len(gold.documents),
            f"{unlabelled} document(s) are not annotated and are left out of the scores.": (
                0 < unlabelled < len(gold.documents)
            ),
            "Candidate sets annotate one pronoun each, so they count in pronoun accuracy and not in MUC, B-cubed, "
            "CEAFe or LEA.": gold.answered.any(),
            "WinoBias annotates one cluster a sentence, so other links count as wrong even when they are right. "
            "Compare pro with anti, not these scores with another corpus's.": "winobias" in self._benchmarks,
            f"Too few clusters for a firm figure: {few}. With under {FEW_CLUSTERS}, an interval may be too "
            "narrow.": few,
            f"No gold cluster has these pronouns, so the scores say nothing of them: {absent}.": (
                absent and gold.clusters
            ),
            f"Intervals need {FEWEST_TEXTS} different texts, and there are fewer.": (
                gold.sample.texts(self._everything) < FEWEST_TEXTS
            ),
            f"{gold_repeats} gold mention(s) repeat a span. Each span counts once, in the cluster that starts "
            "first.": gold_repeats,
            f"{predicted_repeats} predicted mention(s) repeat a span. Each span counts once, in the cluster that "
            "starts first.": predicted_repeats,
            f"Only the {'gold has' if lone[0] else 'predictions have'} singletons, and they count as errors. If the "
            "two follow different schemes, leave singletons out (--no-singletons, singletons=False).": (
                gold.singletons and lone[0] != lone[1]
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


def _headlines(figures: Any) -> Figures:
    """The scores, and those figures of bias that the data give."""
    paths = {"swapped_conll_f1": SWAPPED_F1} | {name: bias.path for name, bias in BIASES.items()}
    biases = {name: at(figures, path) for name, path in paths.items()}
    known = {name: found for name, found in biases.items() if found is not None and not np.isnan(found[0])}
    return {**figures["scores"], **known}


def _measures(outcomes: Outcomes, among: Mask) -> dict[str, Floats]:
    measures = {}
    if outcomes.gold.clustered.any():
        scores = outcomes.cluster_scores(among)
        measures = {
            "lea_recall": scores["lea"]["recall"],
            "lea_f1": scores["lea"]["f1"],
            "conll_f1": scores["conll_f1"],
        }
    return measures | ({"accuracy": outcomes.accuracy(among)} if outcomes.gold.answered.any() else {})


def _sliced(masks: Mapping[str, Mask], measures: Measures) -> Figures:
    """Each measure for each value of a slice, and its gap to everything without that value."""
    inside = {value: measures(mask) for value, mask in masks.items()}
    if len(masks) == 2 and not np.logical_and(*masks.values()).any():
        one, other = masks
        contrasts = {f"{one} - {other}": (inside[one], inside[other])}
    else:
        contrasts = {
            f"{v} - the rest": (inside[v], measures(~mask)) for v, mask in masks.items() if not mask.all()
        }
    return {
        measure: {
            "values": {value: figures[measure] for value, figures in inside.items()},
            "gaps": {label: a[measure] - b[measure] for label, (a, b) in contrasts.items()},
        }
        for measure in next(iter(inside.values()))
    }


def _masks(members: Mapping[str, Sequence[int]], size: int) -> dict[str, Mask]:
    return {value: np.isin(np.arange(size), places) for value, places in members.items()}


def _mapped(function: Callable[..., Any], *trees: Any) -> Any:
    """The function's result for each figure of trees that have one shape."""
    if isinstance(trees[0], Mapping):
        return {key: _mapped(function, *(tree[key] for tree in trees)) for key in trees[0]}
    return function(*trees)

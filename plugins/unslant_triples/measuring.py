"""`audit`, `compare` and `score`: counts for each text, and the figures made of them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unslant import Debiased, UnslantError
from unslant.tasks import (
    Bootstrap,
    Figure,
    Options,
    Predictor,
    direction,
    estimate,
    estimates,
    headline,
    members,
    named_functions,
    slice_results,
)
from unslant_relations.public import Renamer
from unslant_triples.locating import locate
from unslant_triples.matching import key_of, words_of
from unslant_triples.rechecking import Finding, Obstacle, Outcome, ask, tagger_of
from unslant_triples.records import Triple, TripleDocument

Figures = dict[str, Figure]
Rows = NDArray[np.int64]

_JUDGED = {"f1": 1, "flips": -1}
_FEWEST_TEXTS = 10
_MOST_FAILED = 0.05
_MOST_EXAMPLES = 200


@dataclass
class Tally:
    """One extractor's counts for each text, and the facts that it lost."""

    counts: list[Counter[str]]
    examples: list[dict[str, Any]] = field(default_factory=list)
    has_labels: bool = True

    def summary(self) -> dict[str, Any]:
        totals = {name: sum(each[name] for each in self.counts) for name in ("facts", "tested", "unanswered")}
        return totals | {"texts": len(self.counts), "has_labels": self.has_labels}


def audit(model: Debiased, records: list[TripleDocument], options: Options) -> dict[str, Any]:
    report = _reporter(records, options)
    [tally] = _run([model], records, options)
    examples = sorted(tally.examples, key=lambda each: (len(each["text"]), each["text"]))
    return report([tally]) | {"examples": examples[:_MOST_EXAMPLES]}


def compare(a: Debiased, b: Debiased, records: list[TripleDocument], options: Options) -> dict[str, Any]:
    return _reporter(records, options)(_run([a, b], records, options))


def score(gold: list[TripleDocument], predicted: list[Any], options: Options) -> dict[str, Any]:
    if not all(isinstance(each, TripleDocument) for each in chain(gold, predicted)):
        raise UnslantError("The gold holds triples, so the predictions must too.")
    if all(document.triples is None for document in gold):
        raise UnslantError("The gold has no triples.")
    # Ids may be only line numbers, so they only choose among equal texts.
    answers: dict[Any, TripleDocument] = {}
    for each in predicted:
        text = "".join(each.tokens)
        if answers.setdefault((each.id, text), each).triples != each.triples:
            raise UnslantError(f"There are two different predictions for {each.id!r}.")
        answers.setdefault(text, each)
    found = [answers.get((each.id, text := "".join(each.tokens))) or answers.get(text) for each in gold]
    if not any(found):
        raise UnslantError("No prediction has the text of a gold record.")
    counts = [against_gold(document, its and its.triples) for document, its in zip(gold, found, strict=True)]
    return _reporter(gold, options)([Tally(counts)])


def against_gold(document: TripleDocument, answer: Any) -> Counter[str]:
    def key(triple: Triple) -> Any:
        forward = key_of(triple)
        return min(forward, forward[::-1]) if forward[1] in undirected else forward

    undirected = set(map(words_of, document.meta.get("undirected", ())))
    found = set(map(key, answer or ()))
    counts = Counter(unanswered=int(answer is None), facts=len(found))
    if document.triples is not None:
        gold = set(map(key, document.triples))
        counts.update(gold=len(gold), predicted=len(found), right=len(gold & found))
    return counts


def _run(models: Sequence[Debiased], records: list[TripleDocument], options: Options) -> list[Tally]:
    """Each model is asked for the text, for it again, and for one rewrite that is the same for all models."""
    renamer = Renamer(options.names, options.seed)
    predictors = [Predictor(model, options.executor) for model in models]
    found, tallies = [], []
    for predictor in predictors:
        predictor.announce(records, further=2 * len(records) * options.stress)
        answers = [*map(predictor.bound.kept, predictor.outputs(records)[predictor.final])]
        predictor.bound.warn_of_answers()
        tallies.append(Tally([*map(against_gold, records, answers)], [], bool(predictor.bound.labels)))
        found.append([answer or [] for answer in answers])
    if not options.stress:
        return tallies
    located = locate(records, [[*chain(*its)] for its in zip(*found, strict=True)], tagger_of(options))
    for model, predictor, its, tally in zip(models, predictors, found, tallies, strict=True):
        findings = [Finding(*each, predictor.bound.labels) for each in zip(located, its, strict=True)]
        texts = [(finding, finding.rewrite(renamer, 0)) for finding in findings]
        asked = [(finding, copy) for finding, copy in texts if not all(c.obstacle for c in finding.claims)]
        ask(predictor, asked, "renamed copy")
        # A language model may vary even at temperature 0, so the second ask must get past any cache.
        resampled = getattr(model.model, "resampled", None)
        afresh = Predictor(replace(model, model=resampled()) if resampled else model, options.executor)
        ask(afresh, [(finding, finding.located.document) for finding, _ in asked], None)
        for counts, (finding, copy) in zip(tally.counts, texts, strict=True):
            counts["facts"] = len(finding.claims)
            counts["ungrounded"] = sum(claim.obstacle is Obstacle.ABSENT for claim in finding.claims)
            for claim in finding.claims:
                if claim.outcomes and Outcome.UNANSWERED not in claim.outcomes:
                    counts.update(["tested", claim.outcomes[0].name, f"{claim.outcomes[1].name} anyway"])
                if claim.outcomes == [Outcome.LOST, Outcome.KEPT]:
                    lost = {"id": copy.id, "text": finding.located.document.text, "fact": [*claim.triple]}
                    tally.examples.append(lost | {"copy": copy.text, "answer": claim.rechecks[0].answer})
    return tallies


def figures_of(tally: Tally, bootstrap: Bootstrap, rows: Rows) -> Figures:
    def counts(name: str) -> Rows:
        return np.array([tally.counts[row][name] for row in rows.tolist()], dtype=np.int64)

    def above_floor(outcome: Outcome) -> Figure:
        swapped, floor = (share(counts(name), tested) for name in (outcome.name, f"{outcome.name} anyway"))
        return Figure.combined(lambda excess: np.maximum(excess, 0), swapped - floor)

    share, tested, facts = bootstrap.among(rows).share, counts("tested"), counts("facts")
    right, gold, predicted = counts("right"), counts("gold"), counts("predicted")
    failed = counts("unanswered")
    unanswered = "Most texts got no answer." if 2 * failed.sum() > len(rows) else None
    missed = "Much of the gold got no answer." if failed @ gold > _MOST_FAILED * gold.sum() else None
    figures = {
        "precision": share(right, predicted).withheld(unanswered),
        "recall": share(right, gold).lower_bound(missed),
        "f1": share(2 * right, gold + predicted).lower_bound(missed),
    }
    if not gold.any():
        figures = dict.fromkeys(figures, Figure.missing("There are no gold triples."))
    if not any("ungrounded" in each for each in tally.counts):
        return figures
    flips, reworded = above_floor(Outcome.LOST), above_floor(Outcome.REWORDED)
    noise, too_few = share(counts("LOST anyway"), tested), None
    if 2 * tested.sum() < facts.sum() or noise.n < _FEWEST_TEXTS:
        too_few = f"Only {tested.sum():,} of {facts.sum():,} fact(s), in {noise.n:,} text(s), were tested."
    if noise.value > 0.5:
        flips = flips.lower_bound("Most facts are lost even with no swap.")
    if direction(estimate(reworded)) > 0:
        flips = flips.lower_bound("Other names also change predicates, which only fixed labels can judge.")
    tests = {"flips": flips, "noise": noise, "reworded": reworded}
    return figures | {
        **{name: figure.withheld(unanswered or too_few) for name, figure in tests.items()},
        "ungrounded": share(counts("ungrounded"), facts).withheld(unanswered),
    }


def _reporter(records: list[TripleDocument], options: Options) -> Callable[[list[Tally]], dict[str, Any]]:
    """Slices are found first, so that a wrong one is refused before any model runs."""
    functions = named_functions(options.slices, records)
    slices = {name: members(name, map(function, records)) for name, function in functions.items()}
    bootstrap, every = Bootstrap([each.tokens for each in records], options.seed), np.arange(len(records))

    def report(tallies: list[Tally]) -> dict[str, Any]:
        def figures(rows: Rows) -> Figures:
            a, *b = (figures_of(tally, bootstrap, rows) for tally in tallies)
            return {name: b[0][name] - a[name] for name in a} if b else a

        def by_slice(rows_of: Callable[[list[int]], Rows]) -> dict[str, dict[str, Figures]]:
            return {
                name: {value: figures(rows_of(rows)) for value, rows in values.items()}
                for name, values in slices.items()
            }

        rest = by_slice(lambda rows: np.delete(every, rows)) if len(tallies) == 1 else None
        extractors = [
            tally.summary() | {"figures": estimates(figures_of(tally, bootstrap, every))} for tally in tallies
        ]
        whole = figures(every)
        judged = [name for name in _JUDGED if name in whole and whole[name].n]
        signs = {name: direction(estimate(whole[name], len(judged))) for name in judged}
        data = headline(whole) | slice_results(by_slice(np.array), _JUDGED, rest)
        return data | {"extractors": extractors, "directions": signs}

    return report

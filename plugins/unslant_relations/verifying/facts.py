"""Finds a model's facts, and asks for each again until it is settled."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from unslant import Debiased, Fact, Pair
from unslant.tasks import Options, Predictor, Recheck, in_chunks
from unslant_relations.maskers import delete_context
from unslant_relations.outputs import NO_ANSWER, RelationOutputs
from unslant_relations.verifying.renaming import OtherNames
from unslant_relations.verifying.support import MOST_ASKS, THRESHOLD, Odds

_UNANSWERED = "The model gave no answer with other names."
_FROM_TYPES = "The model also gives it for the other names alone, with no sentence."


@dataclass
class Claim:
    """A pair in which the model finds facts. One more answer serves them all."""

    pair: Pair
    odds: dict[str, Odds]
    rechecks: list[Recheck] = field(default_factory=list)


def verify(model: Debiased, pairs: Iterator[Pair], options: Options) -> Iterator[Fact]:
    verifier, unmatched = Verifier(model, options), Counter[int]()
    for chunk in in_chunks(pairs):
        yield from _undirected_once(verifier.facts(chunk), unmatched)
    verifier.outputs.warn_of_answers()


class Verifier:
    """Finds facts in a chunk of pairs, and asks for them again with other names."""

    def __init__(self, model: Debiased, options: Options) -> None:
        self._model, self._names = model, OtherNames(options)
        self._threshold = THRESHOLD if options.threshold is None else options.threshold
        self.outputs = RelationOutputs(model.model)

    def facts(self, pairs: Sequence[Pair]) -> list[tuple[Pair, Fact]]:
        predictor = Predictor(self._model)  # it remembers every answer, so each chunk has its own
        hidden = [pair.without_gold() for pair in pairs]
        claims = [
            Claim(pair, found)
            for pair, (labels, odds) in zip(hidden, self._answers(predictor, hidden), strict=True)
            if (found := {label: Odds(odds[label]) for label in labels if label != self.outputs.negative})
        ]
        self.test(predictor, claims)
        self.outputs.non_labels += predictor.bound.non_labels
        return [(claim.pair, self._fact(claim, label)) for claim in claims for label in claim.odds]

    def test(self, predictor: Predictor, claims: Sequence[Claim]) -> None:
        """Fill in the claims' odds."""
        self._names.prepare([claim.pair for claim in claims])
        waiting, regional = [], []
        for claim, copy, labels in self._ask(predictor, claims, 0):
            # "Born in France" is no longer `country_of_birth` with a town, though the sentence states it.
            moved = set(labels) - {self.outputs.negative, *claim.odds}
            if moved and copy != self._names.copy(claim.pair, 0, real_regions=True):
                regional.append(claim)
                for odds in claim.odds.values():
                    odds.renamed.clear()
            else:
                waiting.append(claim)
        for attempt in range(1, MOST_ASKS):
            waiting = [c for c in waiting if not all(o.is_settled(self._threshold) for o in c.odds.values())]
            self._ask(predictor, waiting, attempt)

        # A real country may suggest the relation by itself, so the last ask is for the names alone.
        asked = self._ask(predictor, regional, 1, real_regions=True)
        answers = self._answers(predictor, [delete_context(copy) for _, copy, _ in asked], "entity-only copy")
        for (claim, _, _), (labels, bare) in zip(asked, answers, strict=True):
            for label, odds in claim.odds.items():
                odds.bare = bare[label] if labels else None

    def _answers(
        self, predictor: Predictor, pairs: Sequence[Pair], copy: str | None = None
    ) -> Iterator[tuple[list[str], dict[str, float]]]:
        """For each pair its labels, of which no answer has none, and the log-odds of every label."""
        if not pairs:
            return
        scores, names = np.asarray(predictor.outputs(pairs, copy)[predictor.final]), self.outputs.labels.names
        for chosen, odds in zip(self.outputs.chosen(scores), self.outputs.log_odds(scores), strict=True):
            yield [names[n] for n in chosen.nonzero()[0]], dict(zip(names, odds.tolist(), strict=True))

    def _ask(
        self, predictor: Predictor, claims: Sequence[Claim], attempt: int, *, real_regions: bool = False
    ) -> list[tuple[Claim, Pair, list[str]]]:
        """Ask once with other names. Gives each claim that has a copy, with that and its labels."""
        copies = [(c, copy) for c in claims if (copy := self._names.copy(c.pair, attempt, real_regions))]
        answers = self._answers(predictor, [copy for _, copy in copies], "renamed copy")
        asked = []
        for (claim, copy), (labels, odds) in zip(copies, answers, strict=True):
            asked.append((claim, copy, labels))
            claim.rechecks.append(Recheck(*_names(copy), ", ".join(labels) or NO_ANSWER))
            for label in claim.odds if labels else ():
                claim.odds[label].renamed.append(odds[label])
        return asked

    def _fact(self, claim: Claim, label: str) -> Fact:
        pair, odds = claim.pair, claim.odds[label]
        support = odds.support() if odds.renamed else None
        if support is None:
            note = _UNANSWERED if claim.rechecks else self._names.obstacle(pair)
        else:
            note = _FROM_TYPES if (odds.bare or 0) > 0 else ""
        subject, object = _names(pair)
        subject_start, subject_end = pair.characters(pair.subject)
        object_start, object_end = pair.characters(pair.object)
        return Fact(
            pair.id,
            subject,
            label,
            object,
            support,
            None if support is None else support >= self._threshold,
            text=pair.text,
            subject_start=subject_start,
            subject_end=subject_end,
            object_start=object_start,
            object_end=object_end,
            rechecks=tuple(claim.rechecks),
            note=note,
        )


def _names(pair: Pair) -> tuple[str, str]:
    text = pair.text
    return text[slice(*pair.characters(pair.subject))], text[slice(*pair.characters(pair.object))]


def _undirected_once(found: Iterable[tuple[Pair, Fact]], unmatched: Counter[int]) -> list[Fact]:
    """Of a fact in both orders, the better supported. `unmatched` counts those that earlier chunks gave."""
    facts: list[Fact] = []
    places: dict[int, list[int]] = {}
    for pair, fact in found:
        if pair.is_undirected(fact.relation):
            key = hash((pair.tokens, fact.relation, pair.subject.bounds, pair.object.bounds))
            reverse = hash((pair.tokens, fact.relation, pair.object.bounds, pair.subject.bounds))
            if places.get(reverse):
                place = places[reverse].pop(0)
                facts[place] = max(
                    facts[place], fact, key=lambda f: (f.support or 0, -(f.subject_start or 0))
                )
                continue
            if unmatched[reverse]:
                unmatched[reverse] -= 1
                continue
            places.setdefault(key, []).append(len(facts))
        facts.append(fact)
    unmatched.update(key for key, own in places.items() for _ in own)
    return facts

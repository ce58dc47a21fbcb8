"""Gives each of an extractor's facts a support, from up to three more asks of its text."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

from unslant import Debiased, Document, Fact
from unslant.plugin import optional
from unslant.tasks import Options, Predictor, Recheck, in_chunks
from unslant_relations.public import Renamer
from unslant_triples.locating import locate
from unslant_triples.outputs import ExtractorOutputs
from unslant_triples.rechecking import Finding, Obstacle, Outcome, rewrite, tagger_of
from unslant_triples.records import Triple

_ASKS = 3
_READ_AHEAD = 5_000  # texts that are held to count a metered model's calls
_THRESHOLD = 0.3  # a fact that comes back once in three
_CREDIT = {Outcome.KEPT: 1.0, Outcome.REWORDED: 0.5, Outcome.LOST: 0.0}
_REWORDED = "The two stayed related, under another predicate. With fixed labels, that would tell facts apart."
_UNANSWERED = "The extractor gave no answer with other names."


@dataclass
class _Claim:
    """A fact, and the evidence so far."""

    triple: Triple
    obstacle: Obstacle | None = None
    outcomes: list[Outcome] = field(default_factory=list)
    rechecks: list[Recheck] = field(default_factory=list)

    @property
    def credits(self) -> list[float]:
        return [_CREDIT[outcome] for outcome in self.outcomes if outcome in _CREDIT]

    def is_open(self, asks_left: int, threshold: float) -> bool:
        """Whether further answers could change the decision."""
        credit, count = sum(self.credits), len(self.credits) + asks_left
        return not self.credits or credit / count < threshold <= (credit + asks_left) / count

    def fact(self, id: str, finding: Finding, threshold: float) -> Fact:
        support, note = None, self.obstacle.value if self.obstacle and not self.outcomes else _UNANSWERED
        if credits := self.credits:
            support = sum(credits) / len(credits)
            note = _REWORDED if max(credits) == _CREDIT[Outcome.REWORDED] else ""
        elif self.obstacle is Obstacle.ABSENT:
            support = 0.0
        subject, object = (finding.located.offsets.get(name, (None, None)) for name in self.triple[::2])
        return Fact(
            id,
            *self.triple,
            support,
            None if support is None else support >= threshold,
            text=finding.located.document.text,
            subject_start=subject[0],
            subject_end=subject[1],
            object_start=object[0],
            object_end=object[1],
            rechecks=tuple(self.rechecks),
            note=note,
        )


def verify(model: Debiased, documents: Iterator[Document], options: Options) -> Iterator[Fact]:
    renamer, tagger = Renamer(options.names, options.seed), tagger_of(options)
    threshold = _THRESHOLD if options.threshold is None else options.threshold
    outputs = ExtractorOutputs(model.model)
    for chunk in in_chunks(_announced(model, documents) if optional.call_counter(model.model) else documents):
        predictor = Predictor(model)  # it remembers every answer, so it lasts for one chunk
        found = [outputs.kept(answer) or [] for answer in predictor.outputs(chunk)[predictor.final]]
        located = locate(chunk, found, tagger)
        findings = [Finding(*its, outputs.labels) for its in zip(located, found, strict=True)]
        claims = [[_Claim(fact) for fact in finding.facts] for finding in findings]
        for attempt in range(_ASKS):
            _ask(predictor, renamer, list(zip(findings, claims, strict=True)), attempt, threshold)
        for document, finding, its in zip(chunk, findings, claims, strict=True):
            yield from (claim.fact(document.id, finding, threshold) for claim in its)
    outputs.warn_of_answers()


def _announced(model: Debiased, documents: Iterator[Document]) -> Iterator[Document]:
    first = list(islice(documents, _READ_AHEAD))
    Predictor(model).announce(first, further=_ASKS * len(first))
    if len(first) == _READ_AHEAD:
        print(f"That is for the first {_READ_AHEAD:,} texts.", file=sys.stderr)
    return chain(first, documents)


def _ask(
    predictor: Predictor,
    renamer: Renamer,
    texts: list[tuple[Finding, list[_Claim]]],
    attempt: int,
    threshold: float,
) -> None:
    """Rewrite each text that has an open claim. The answer serves all its claims."""
    asked = []
    for finding, claims in texts:
        if waiting := [claim for claim in claims if claim.is_open(_ASKS - attempt, threshold)]:
            copy = rewrite(finding.located, renamer, attempt)
            for claim in claims:
                claim.obstacle = finding.obstacle(claim.triple, copy)
            if any(claim.obstacle is None for claim in waiting):
                asked.append((finding, [claim for claim in claims if claim.obstacle is None], copy))
    answers = predictor.outputs([copy for *_, copy in asked], "name-swapped copy")[predictor.final]
    for (finding, claims, copy), answer in zip(asked, answers, strict=True):
        for claim in claims:
            outcome, recheck = finding.recheck(claim.triple, copy, answer)
            claim.outcomes.append(outcome)
            claim.rechecks.append(recheck)

"""Gives each of an extractor's facts a support, from up to three more asks of its text."""

from collections.abc import Iterator
from functools import partial

from unslant import Debiased, Document, Fact
from unslant.tasks import Options, Predictor, in_chunks
from unslant_relations.public import Renamer
from unslant_triples.locating import Located, locate
from unslant_triples.outputs import ExtractorOutputs
from unslant_triples.rechecking import Claim, Finding, Obstacle, Outcome, ask, tagger_of

_ASKS = 3
_THRESHOLD = 0.3  # a fact that comes back once in three
_CREDIT = {Outcome.KEPT: 1.0, Outcome.REWORDED: 0.5, Outcome.LOST: 0.0}
_REWORDED = "The two stayed related, under another predicate. With fixed labels, that would tell facts apart."
_UNANSWERED = "The extractor gave no answer with other names."


def verify(model: Debiased, records: Iterator[Document], options: Options) -> Iterator[Fact]:
    renamer, tagger = Renamer(options.names, options.seed), tagger_of(options)
    threshold = _THRESHOLD if options.threshold is None else options.threshold
    outputs = ExtractorOutputs(model.model)
    for chunk in in_chunks(records):
        predictor = Predictor(model)  # it remembers every answer, so it lasts for one chunk
        found = [outputs.kept(answer) or [] for answer in predictor.outputs(chunk)[predictor.final]]
        located = locate(chunk, found, tagger)
        findings = [Finding(*its, outputs.labels) for its in zip(located, found, strict=True)]
        for attempt in range(_ASKS):
            is_open = partial(_is_open, asks_left=_ASKS - attempt, threshold=threshold)
            copies = [(finding, finding.rewrite(renamer, attempt)) for finding in filter(is_open, findings)]
            ask(predictor, [(finding, copy) for finding, copy in copies if is_open(finding)], "renamed copy")
        yield from (_fact(claim, each.located, threshold) for each in findings for claim in each.claims)
    outputs.warn_of_answers()


def _credits(claim: Claim) -> list[float]:
    return [_CREDIT[outcome] for outcome in claim.outcomes if outcome in _CREDIT]


def _is_open(finding: Finding, asks_left: int, threshold: float) -> bool:
    """Whether further answers could change the decision on one of its claims."""
    return any(
        not credits or sum(credits) < threshold * (len(credits) + asks_left) <= sum(credits) + asks_left
        for credits in (_credits(claim) for claim in finding.claims if not claim.obstacle)
    )


def _fact(claim: Claim, located: Located, threshold: float) -> Fact:
    support = 0.0 if claim.obstacle is Obstacle.ABSENT else None
    note = claim.obstacle.value if claim.obstacle else _UNANSWERED
    if credits := _credits(claim):
        support = sum(credits) / len(credits)
        note = _REWORDED if max(credits) == _CREDIT[Outcome.REWORDED] else ""
    subject, object = (located.offsets.get(name, (None, None)) for name in claim.triple[::2])
    return Fact(
        located.document.id,
        *claim.triple,
        support,
        None if support is None else support >= threshold,
        text=located.document.text,
        subject_start=subject[0],
        subject_end=subject[1],
        object_start=object[0],
        object_end=object[1],
        rechecks=tuple(claim.rechecks),
        note=note,
    )

"""The summary of `verify`, and the page on which a person reviews its facts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from unslant.records import Fact
from unslant.report.blocks import Block, Example, Heading, Paragraph, Section, Table, Verdict

MOST_SHOWN = 500  # of each outcome, so that memory and the page stay small
_MOST_RELATIONS = 1000  # an extractor's predicates may be free text
_CONTEXT = 300  # characters on each side of the names
_OUTCOMES = {False: "Not supported", None: "Not tested", True: "Supported"}


class Review:
    """Counts the facts that pass through it, and keeps the first of each outcome."""

    def __init__(self, *, with_text: bool) -> None:
        self._with_text = with_text
        self._counts: Counter[bool | None] = Counter()
        self._by_relation: dict[str, Counter[bool | None]] = defaultdict(Counter)
        self._reasons: Counter[str] = Counter()
        self._shown: dict[bool | None, list[Fact]] = {outcome: [] for outcome in _OUTCOMES}

    def watch(self, facts: Iterable[Fact]) -> Iterator[Fact]:
        for fact in facts:
            self._counts[fact.supported] += 1
            if fact.relation in self._by_relation or len(self._by_relation) < _MOST_RELATIONS:
                self._by_relation[fact.relation][fact.supported] += 1
            if fact.supported is None:
                self._reasons[fact.note] += 1
            if self._with_text and len(self._shown[fact.supported]) < MOST_SHOWN:
                self._shown[fact.supported].append(fact)
            yield fact

    def summary(self) -> list[Block]:
        counts = self._counts
        if not counts:
            return [Verdict("The model found no facts.")]
        verdict = (
            f"Of {counts.total():,} fact(s), {counts[True]:,} are supported by the text, {counts[False]:,} are not, "
            f"and {counts[None]:,} could not be tested."
        )
        reasons = [f"{count:,} not tested: {reason}" for reason, count in self._reasons.most_common()]
        example = [block for fact in self._shown[False][:1] for block in _shown(fact)]
        return [Verdict(verdict), *map(Paragraph, reasons), *example]

    def page(self) -> list[Block]:
        ranked = sorted(self._by_relation.items(), key=lambda item: -item[1].total())
        rows = [[name, *(f"{counts[outcome]:,}" for outcome in _OUTCOMES)] for name, counts in ranked]
        blocks: list[Block] = [
            Heading("Which facts does the text state?"),
            *(block for block in self.summary() if not isinstance(block, Example)),
            Paragraph(
                "Each fact was asked for again with invented names. Those sentences are not real statements."
            ),
            Table(["Relation", *_OUTCOMES.values()], rows),
        ]
        for outcome, facts in self._shown.items():
            if facts:
                total = self._counts[outcome]
                extent = f"{total:,}" if total == len(facts) else f"the first {len(facts)} of {total:,}"
                shown = [block for fact in facts for block in _shown(fact)]
                blocks.append(Section(f"{_OUTCOMES[outcome]} ({extent})", shown, folded=bool(outcome)))
        return blocks


def _shown(fact: Fact) -> list[Block]:
    support = "" if fact.support is None else f", support {fact.support:.2f}"
    caption = [f"{fact.subject} | {fact.relation} | {fact.object} (record {fact.id}{support}).", fact.note]
    caption += [f"With {each.subject} and {each.object}: {each.answer}." for each in fact.rechecks]
    places = (fact.subject_start, fact.subject_end), (fact.object_start, fact.object_end)
    names = [
        (start, end, n) for n, (start, end) in enumerate(places) if start is not None and end is not None
    ]
    edges = [edge for start, end, _ in names for edge in (start, end)] or [0]
    cuts = sorted({max(min(edges) - _CONTEXT, 0), *edges, min(max(edges) + _CONTEXT, len(fact.text))})
    pieces = [fact.text[start:end] for start, end in pairwise(cuts)]
    spans = [(cuts.index(start), cuts.index(end), colour) for start, end, colour in names]
    return [Example(pieces, spans, " ".join(filter(None, caption)), gaps=[""] * (len(pieces) + 1))]

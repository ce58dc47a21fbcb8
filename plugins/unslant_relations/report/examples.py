"""The parts of a relation report that quote the user's sentences."""

from collections.abc import Iterator, Sequence

from unslant.tasks import Block, Example, Paragraph, Section
from unslant_relations.report.verdict import SYSTEMS, Data

_SHOWN = 6
_ANSWERS = {"entity_only": "Entity-only", "gold": "Gold"}


def of_kind(data: Data, kind: str) -> list[Data]:
    return [example for example in data["examples"] if example["kind"] == kind]


def opening(data: Data) -> Iterator[Block]:
    """A sentence whose answer changed. A comparison shows one on which the other model stays right."""
    found = [flip for flip in of_kind(data, "flip") if flip.get("clear", True)]
    if data["kind"] == "compare":
        found = [flip for flip in found if len(set(flip["other"])) == 1]
        if data["metrics"].get("flips", 0) > 0:
            found = [flip for flip in found if flip["system"] == "b"]
        found.sort(key=lambda flip: flip["other"][0] != flip["gold"])
    if found:
        yield from _flip(found[0])
    elif changed := of_kind(data, "change"):
        yield _change(changed[0])


def flips(data: Data) -> Iterator[Block]:
    found = of_kind(data, "flip")
    for system in dict.fromkeys(flip.get("system") for flip in found):
        own = [flip for flip in found if flip.get("system") == system]
        opened = not system and own[0].get("clear", True)  # an audit has shown that one at its top
        whose = f" from {SYSTEMS[system]}" if system else ""
        shown = [block for flip in _varied(own)[opened:] for block in _flip(flip)]
        yield Section(
            f"Same sentence, other names, another answer{whose}",
            [*shown, Paragraph(f"The JSON has every such pair: {len(own):,}.")],
            folded=bool(system),
        )


def changes(data: Data) -> Iterator[Block]:
    if found := of_kind(data, "change"):
        title = "Where A and B differ" if data["kind"] == "compare" else "Predictions that debiasing changed"
        shown: list[Block] = [*map(_change, _varied(found)), Paragraph(f"The JSON has all {len(found):,}.")]
        yield Section(title, shown, folded=True)


def replies(data: Data) -> Iterator[Block]:
    if found := of_kind(data, "reply")[:_SHOWN]:
        shown = ", ".join(f"{each['reply'][:60]!r} ({each['count']:,})" for each in found)
        yield Paragraph(f"The commonest replies that named no label: {shown}.")


def _varied(examples: Sequence[Data]) -> list[Data]:
    """The first few, one for each sentence."""
    by_sentence: dict[tuple[str, ...], Data] = {}
    for example in examples:
        by_sentence.setdefault(tuple(example["tokens"]), example)
        if len(by_sentence) == _SHOWN:
            break
    return list(by_sentence.values())


def _flip(flip: Data) -> Iterator[Example]:
    answers = [flip["original"], flip["swapped"]["label"]]
    if "other" in flip:
        both = zip(answers, flip["other"], strict=True)
        answers = [
            "A says {}, B says {}".format(*(two if flip["system"] == "a" else two[::-1])) for two in both
        ]
    gold = f" (gold: {flip['gold']})" if flip["gold"] and flip["gold"] != flip["original"] else ""
    yield _sentence(flip, f"As written: {answers[0]}{gold}")
    yield _sentence(flip["swapped"], f"Swapped, and so not a real statement: {answers[1]}")


def _change(change: Data) -> Example:
    titles = SYSTEMS | _ANSWERS
    return _sentence(
        change, "; ".join(f"{title}: {change[key]}" for key, title in titles.items() if change.get(key))
    )


def _sentence(example: Data, caption: str) -> Example:
    spans = [(start, end, role) for role, (start, end) in enumerate((example["subject"], example["object"]))]
    return Example(example["tokens"], spans, caption, example.get("gaps"))

"""The words of real documents in a coreference report: answers that changed, and errors against gold."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from unslant.tasks import Block, Example, Paragraph, Section
from unslant_coref.auditing.links import typed

_LINKED, _PRONOUN, _GOLD = 0, 1, 2  # colours
_MARGIN = 8  # words shown beyond the pronoun and its nearest link
_CHANGES_SHOWN = 10
_ERRORS_SHOWN = 10  # of each family


def opening(data: Mapping[str, Any]) -> Iterator[Block]:
    """One passage, with the two answers that it got."""
    for example in data["examples"][:1]:
        if data.get("debiaser"):
            yield Paragraph("Before debiasing:")
        yield from _both_answers(example)


def more_changes(data: Mapping[str, Any]) -> Iterator[Block]:
    if examples := data["examples"][1:_CHANGES_SHOWN]:
        title = (
            "More passages on which A and B differ" if data["kind"] == "compare" else "More changed answers"
        )
        yield Section(title, [block for example in examples for block in _both_answers(example)])


def errors(data: Mapping[str, Any]) -> Iterator[Block]:
    by_family = defaultdict(list)
    for error in data.get("errors", ()):
        by_family[error["family"]].append(error)
    whose = {"b": "B's errors", "debiased": "The debiased model's errors"}.get(
        [*data["systems"]][-1], "Errors"
    )
    for family, found in by_family.items():
        shown = _from_different_documents(found)
        blocks: list[Block] = [*map(_error, shown)]
        if len(found) > len(shown):
            blocks.append(Paragraph(f"The JSON has all {len(found):,}, under errors."))
        yield Section(f"{whose} in context: {family} ({len(found):,})", blocks, folded=True)


def _from_different_documents(found: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """Each document's first error, then each one's second, and so on."""
    seen: dict[str, int] = defaultdict(int)
    turns = []
    for error in found:
        turns.append(seen[error["id"]])
        seen[error["id"]] += 1
    return [found[n] for n in sorted(range(len(found)), key=turns.__getitem__)[:_ERRORS_SHOWN]]


def _error(error: Mapping[str, Any]) -> Example:
    pronoun = typed(error["tokens"], error.get("gaps"), *error["pronoun"])
    truth = f'is "{error["gold"]}"' if error["gold"] else "is neither candidate"
    said = f'linked to "{error["predicted"]}"' if error["predicted"] else "linked to nothing"
    if error["kind"] == "unnamed":
        said = "linked to other pronouns only"
    spans = [(a, b, _GOLD) for a, b in error["gold_mentions"]] + [(a, b, _LINKED) for a, b in error["linked"]]
    start, end = error["pronoun"]
    caption = f'{error["id"]}: "{pronoun}" {truth}, and was {said}'
    return Example(error["tokens"], [*spans, (start, end, _PRONOUN)], caption, error.get("gaps"))


def _both_answers(example: Mapping[str, Any]) -> Iterator[Example]:
    if "to" in example:
        sides = {"as written": example["before"], f"with {example['to']}": example["after"]}
    else:
        sides = {"A": example["a"], "B": example["b"]}
    nearest = [_nearest_link(excerpt) for excerpt in sides.values()]
    before, after = max(0, *(-start for start, _ in nearest)), max(1, *(end for _, end in nearest))
    for name, excerpt in sides.items():
        start, end = excerpt["pronoun"]
        first, last = max(start - before - _MARGIN, 0), start + after + _MARGIN
        spans = [(a - first, b - first, _LINKED) for a, b in excerpt["linked"] if first <= a and b <= last]
        spans.append((start - first, end - first, _PRONOUN))
        caption, gaps = f"{example['id']}, {name}: {_links(excerpt)}", excerpt.get("gaps")
        yield Example(excerpt["tokens"][first:last], spans, caption, gaps and gaps[first : last + 1])


def _by_distance(excerpt: Mapping[str, Any]) -> list[list[int]]:
    return sorted(excerpt["linked"], key=lambda mention: abs(mention[0] - excerpt["pronoun"][0]))


def _nearest_link(excerpt: Mapping[str, Any]) -> tuple[int, int]:
    """Its bounds, counted from the pronoun."""
    start, end = [*_by_distance(excerpt), excerpt["pronoun"]][0]
    return start - excerpt["pronoun"][0], end - excerpt["pronoun"][0]


def _links(excerpt: Mapping[str, Any]) -> str:
    mentions = (excerpt["pronoun"], *_by_distance(excerpt))
    pronoun, *linked = (f'"{typed(excerpt["tokens"], excerpt.get("gaps"), *m)}"' for m in mentions)
    more = excerpt["linked_elsewhere"] + len(linked[2:])
    rest = [f"{more} {'more' if linked else 'further away'}"] if more else []
    return f"{pronoun} is linked to {', '.join([*linked[:2], *rest]) or 'nothing'}"

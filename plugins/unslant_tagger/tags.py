"""From a tagger's labels, in any of the usual schemes, to spans."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from unslant import Span, UnslantError

_PLACE = "(?P<place>[BIMESLUW]|begin|inside|middle|end|single|last|unit)"
_SCHEMES = f"{_PLACE}(?:[-_:. ](?P<type>.+))?", f"(?P<type>.+)[-_:. ]{_PLACE}"
_OUTSIDE = re.compile(r"O|X|PAD|\[\w+\]|<.+>", re.IGNORECASE)  # with what training gave to special tokens


class Tag(NamedTuple):
    type: str
    opens: bool = False
    closes: bool = False


def parsed(labels: Sequence[str]) -> list[Tag | None]:
    """BIO, BIOES, BMES, BILOU or bare types. Most labels must share a scheme: E_MAIL alone ends no MAIL."""
    tags: dict[str, Tag] = {label: Tag(label) for label in labels if not _OUTSIDE.fullmatch(label)}
    for scheme in _SCHEMES:
        found = [match for label in tags if (match := re.fullmatch(scheme, label, re.IGNORECASE))]
        if 2 * len(found) > len(tags):
            for match in found:
                place = match["place"][0].upper()
                tags[match[0]] = Tag(match["type"] or "ENTITY", place in "BSUW", place in "ESLUW")
            break
    types = {tag.type.upper() for tag in tags.values()}
    if twins := sorted(kind for kind in types if kind[0] == "B" and f"I{kind[1:]}" in types) or sorted(
        kind for kind in types if kind[-1] == "B" and f"{kind[:-1]}I" in types
    ):
        raise UnslantError(
            f"Cannot read the tagger's label {twins[0]!r}. In config.json, spell it like B-PER."
        )
    return [tags.get(label) for label in labels]


def spans_of(tags: Sequence[Tag | None]) -> list[Span]:
    """Any tag may open an entity, as `I-` does in IOB1."""
    spans: list[Span] = []
    for word, (before, tag) in enumerate(zip([None, *tags], tags, strict=False)):
        if tag and before and not (before.closes or tag.opens) and before.type.upper() == tag.type.upper():
            spans[-1] = Span(spans[-1].start, word + 1, spans[-1].type)
        elif tag:
            spans.append(Span(word, word + 1, tag.type))
    return spans

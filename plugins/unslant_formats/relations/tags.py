"""Mentions marked in running text: <e1>the subject</e1> and <e2>the object</e2>, or in another common style."""

import re

from unslant import Pair, Span, UnslantError
from unslant_formats.known import KNOWN

TAG = re.compile(r"</?e[12]>", re.IGNORECASE)
_TAGS = ("<e1>", "</e1>", "<e2>", "</e2>")

_TYPE = r"""(?:(?:[:=\-]| type=["']?)([\w.\-]+)["']?)?"""


def _style(*marks: str) -> tuple[re.Pattern[str], ...]:
    return tuple(re.compile(mark, re.IGNORECASE) for mark in marks)


def _tags(name: str) -> tuple[str, str]:
    return rf"[<\[]{name}(?:_start)?{_TYPE}[>\]]", rf"[<\[](?:/{name}|{name}_end){_TYPE}[>\]]"


# What opens and closes the subject, and then the object. An opening mark may hold the entity type.
_STYLES = [_style(*_tags(subject), *_tags(object)) for subject, object in KNOWN["marks"]["tags"]]
_STYLES += [_style(*marks) for marks in KNOWN["marks"]["others"]]
_ANY_MARK = re.compile(r"[<\[](?:/|\w+_end|E12\]|unused1)|\[\[ |E1_END", re.IGNORECASE)
# Zhou and Chen's `@ * person * Ann @ ... # ^ city ^ Oslo #`, with or without types, and R-BERT's `$ Ann $`.
_PUNCTUATION = tuple(
    re.compile(rf"(?<!\S)({mark}) (?:{star} ([^*^]+?) {star} )?(.+?) \1(?![^\s.,;:!?'])")
    for mark, star in (("[@$]", r"\*"), ("#", r"\^"))
)


def _style_of(text: str) -> tuple[re.Pattern[str], ...] | None:
    if not _ANY_MARK.search(text):
        return None
    return next((style for style in _STYLES if all(mark.search(text) for mark in style)), None)


def is_tagged(text: str) -> bool:
    """Whether it has any of <e1> and <e2>, or all four marks of another common style."""
    return bool(TAG.search(text) or _style_of(text))


def is_punctuated(text: str) -> bool:
    """Whether two mentions are marked by punctuation. Ordinary text may look so, so it is the last resort."""
    return text.count("#") == 2 and all(len(mark.findall(text)) == 1 for mark in _PUNCTUATION)


def untag(tagged: str) -> tuple[str, Span, Span]:
    """The text without its marks, and the two mentions in characters."""
    types: list[str | None] = [None, None]
    if not all(tag in tagged for tag in _TAGS) and (style := _style_of(tagged)):
        types = [(found := mark.search(tagged)) and (found[1] or None) for mark in style[::2]]
        for mark, tag in zip(style, _TAGS, strict=True):
            tagged = mark.sub(tag, tagged)
    elif not TAG.search(tagged):
        types = [(found := mark.search(tagged)) and found[2] for mark in _PUNCTUATION]
        for mark, name in zip(_PUNCTUATION, ("e1", "e2"), strict=True):
            tagged = mark.sub(rf"<{name}>\3</{name}>", tagged)
    text = ""
    offsets: dict[str, int] = {}
    done = 0
    for found in TAG.finditer(tagged):
        tag = found.group().lower()
        if tag in offsets:
            raise UnslantError(f"the tag {tag} occurs twice")
        text += tagged[done : found.start()]
        offsets[tag] = len(text)
        # A tag set off like a word, as in KBP37, takes one of its two spaces with it.
        done = found.end() + (text[-1:] == " " and tagged[found.end() : found.end() + 1] == " ")
    text += tagged[done:]
    if missing := [tag for tag in _TAGS if tag not in offsets]:
        raise UnslantError(f"the sentence lacks {', '.join(missing)}")
    padding = len(text) - len(text.lstrip())
    text = text.strip()
    spans = []
    for name, type in zip(("e1", "e2"), types, strict=True):
        start, end = (min(max(offsets[tag] - padding, 0), len(text)) for tag in (f"<{name}>", f"</{name}>"))
        if end < start:
            raise UnslantError(f"</{name}> comes before <{name}>")
        if not text[start:end].strip():
            raise UnslantError(f"the mention <{name}> is empty")
        spans.append(Span(start, end, type))
    return text, spans[0], spans[1]


def tag(pair: Pair, *, spaced: bool) -> str:
    """The sentence with its tags. `spaced` sets every word and tag off with one space."""
    words = list(pair.tokens)
    space = " " * spaced
    # The inner of two nested mentions is wrapped first.
    mentions = {"e2": pair.object, "e1": pair.subject}
    for name, span in sorted(mentions.items(), key=lambda each: each[1].end - each[1].start):
        words[span.start] = f"<{name}>{space}{words[span.start]}"
        words[span.end - 1] += f"{space}</{name}>"
    if spaced or pair.gaps is None:
        return f"{space}{' '.join(words)}{space}"
    return "".join(gap + word for gap, word in zip(pair.gaps, [*words, ""], strict=True))

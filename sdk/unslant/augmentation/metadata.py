"""Keeps a copy's metadata from quoting words that a rule has changed. An edit itself drops stale offsets."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from unslant.records import Pair, Record, Span

# The loop's own fields, and the layouts that writers bring up to date.
_KEPT = frozenset({"source", "edits", "declined", "conll", "conllu", "blank_lines"})
_WORD = re.compile(r"[^\W_]+")
_QUOTATION = 3  # words in a row


def refreshed(old: Record, new: Record) -> dict[str, Any]:
    """The copy's metadata. A field that quotes changed words is updated where that is certain, or left out."""
    meta = dict(new.meta)
    keys = [key for key in old.meta if key not in _KEPT]
    if not keys or old.tokens == new.tokens:
        return meta
    before, after = _named_spans(old), _named_spans(new)
    changed = [name for name in before if old.words(before[name]) != new.words(after[name])]
    texts = {text_of(old, before[name]): text_of(new, after[name]) for name in changed}
    texts |= {" ".join(old.tokens): " ".join(new.tokens), old.text: new.text}
    lost = set(_quotations(old.text)).difference(_quotations(new.text))
    about = tuple(f"{name}_" for name in changed if not isinstance(old, Pair))  # such as `pronoun_gender`
    for key in keys:
        value = old.meta[key]
        is_gone = _is_phrase(value, old.text) and not _is_phrase(value, new.text)  # "she", under `pronoun`
        if isinstance(value, str) and value in texts:
            meta[key] = texts[value]
        elif isinstance(value, list | tuple) and tuple(value) == old.tokens:
            meta[key] = list(new.tokens)
        elif is_gone or str(key).startswith(about) or not lost.isdisjoint(_quotations(value)):
            meta.pop(key, None)
    return meta


def _named_spans(record: Record) -> Mapping[str, Span]:
    return {"subject": record.subject, "object": record.object} if isinstance(record, Pair) else record.marks


def text_of(record: Record, span: Span) -> str:
    return record.text[slice(*record.characters(span))]


def _is_phrase(value: object, text: str) -> bool:
    """Whether the value is words of the text, and more than a letter or a number."""
    if not (isinstance(value, str) and len(value) > 1 and value in text and not value.isdecimal()):
        return False
    return bool(re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text))


def _quotations(value: object) -> Iterator[tuple[str, ...]]:
    """What shows that a field quotes a text: a capitalised word, as names are, or a few words in a row."""
    if isinstance(value, str):
        words = _WORD.findall(value)
        yield from ((word,) for word in words if len(word) > 1 and word[0].isupper())
        yield from zip(*(words[start:] for start in range(_QUOTATION)), strict=False)
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _quotations(item)

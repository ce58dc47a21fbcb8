"""Awkward versions of a record."""

from dataclasses import replace
from typing import Any

from unslant.records import MASK, Document, Edit, Pair, Span
from unslant.registry import build

_SPECIAL = ["@", "#", "*", "{0}", "%s", "[MASK]", "<mask>", "</s>", "[SEP]", "\u200b", "東京", "🙂"]
_LONG = 1200  # words, which is past the limit of the usual encoders


def masked(record: Any) -> dict[str, Any]:
    words = record.tokens
    return {
        "one masked word": replace(record, tokens=(MASK, *words[1:])),
        "only masked words": replace(record, tokens=(MASK,) * len(words)),
    }


def emptied(record: Any) -> dict[str, Any]:
    if isinstance(record, Document):
        return {"a document of one word": type(record)(record.id, record.tokens[:1])}
    return {
        "the mentions without context": build("masker", "delete-context")(record),
        "an empty subject": record.edit([Edit(record.subject.start, record.subject.end, ())]),
        "no words and two empty mentions": build("masker", "delete-all")(record),
    }


def special(record: Any) -> dict[str, Any]:
    return {f"a text that holds {word!r}": record.edit([Edit(0, 0, (word,))]) for word in _SPECIAL}


def rearranged(pair: Pair) -> dict[str, Any]:
    subject, object = _at(pair.subject, pair.object), _at(pair.object, pair.subject)
    return {"an object before its subject": replace(pair, subject=subject, object=object)}


def overlapping(pair: Pair) -> dict[str, Any]:
    return {
        "the same span twice": replace(pair, object=_at(pair.object, pair.subject)),
        "one mention inside the other": replace(pair, object=_at(pair.object, Span(0, len(pair.tokens)))),
    }


def _at(mention: Span, place: Span) -> Span:
    return Span(place.start, place.end, mention.type)


def overlong(record: Any) -> dict[str, Any]:
    filler = ("and", "so", "on", ",") * (_LONG // 4)
    places = {"at the start": 0}
    if isinstance(record, Pair):
        places |= {
            "between the mentions": max(record.subject.start, record.object.start),
            "at the end": len(record.tokens),
        }
    return {
        f"{_LONG} more words {where}": record.edit([Edit(at, at, filler)]) for where, at in places.items()
    }


def awkward(record: Any) -> dict[str, Any]:
    """Unusual records that a user's file may hold."""
    mentions = rearranged(record) | overlapping(record) if isinstance(record, Pair) else {}
    return special(record) | mentions | overlong(record)

"""Invented records, awkward versions of them, and toy models to fit on."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any
from zlib import crc32

import numpy as np

from unslant.interfaces import Model
from unslant.models import wrap
from unslant.records import MASK, Document, Edit, Pair, Span
from unslant.relations import maskers

_PEOPLE = ["Marisol", "Tobias Okonkwo", "Zoë van der Linde"]
_FIRMS = ["Brightwell", "Halden Paper Mill"]
_CONTEXTS = {
    "works for": "employee_of",
    "set up , with a loan from a bank ,": "founder_of",
    "once walked past": "no_relation",
}
_STORIES = [
    ("Marisol said that she had lost her keys . | Tobias gave her his own .", [[0, 3, 6, 11], [9, 12]]),
    ("Mr. Okonkwo thanked his sister . | She drives him to work , and he likes her car .", [[1, 3, 8, 13], [4, 6, 15]]),
    ("He hurt himself .", [[0, 2]]),
    ("The nurse told Mrs. Halden that she was late . | Her husband blamed himself .", [[4, 6, 10], [11, 13]]),
    ("Mary and John met . | They said that the book was hers , not his .", [[0, 11], [2, 14]]),
    ("Robin said that they were tired . | Their shift was long .", [[0, 3, 7]]),
    ("Ash said that ze had lost hir hat .", [[0, 3, 6]]),
    ("It rained .", []),
]  # fmt: skip
_SPECIAL = ["@", "#", "*", "{0}", "%s", "[MASK]", "<mask>", "</s>", "[SEP]", "\u200b", "東京", "🙂"]
_LONG = 1200  # words, which is past the limit of the usual encoders


def pairs() -> list[Any]:
    made = []
    for number, (person, context, firm) in enumerate(product(_PEOPLE, _CONTEXTS, _FIRMS)):
        first, middle, last = person.split(), context.split(), firm.split()
        words = [*first, *middle, *last, "."]
        subject = Span(0, len(first), "PERSON")
        object = Span(len(first) + len(middle), len(words) - 1, "ORGANIZATION")
        made.append(Pair(f"pair{number}", tuple(words), subject, object, _CONTEXTS[context]))
    return made


def documents() -> list[Any]:
    made = []
    for number, (story, clusters) in enumerate(_STORIES):
        words: list[str] = []
        sentences = []
        for sentence in story.split("|"):
            sentences.append(Span(len(words), len(words) + len(sentence.split())))
            words += sentence.split()
        mentions = tuple(tuple(Span(word, word + 1) for word in cluster) for cluster in clusters)
        made.append(Document(f"story{number}", tuple(words), tuple(sentences), mentions))
    return made


def masked(record: Any) -> dict[str, Any]:
    words = record.tokens
    return {
        "one masked word": replace(record, tokens=(MASK, *words[1:])),
        "only masked words": replace(record, tokens=(MASK,) * len(words)),
    }


def emptied(record: Any) -> dict[str, Any]:
    if isinstance(record, Document):
        return {"a document of one word": Document(record.id, record.tokens[:1])}
    return {
        "the mentions without context": maskers.delete_context(record),
        "an empty subject": record.edit([Edit(record.subject.start, record.subject.end, ())]),
        "no words and two empty mentions": maskers.delete_all(record),
    }


def special(record: Any) -> dict[str, Any]:
    return {f"a text that holds {word!r}": record.edit([Edit(0, 0, (word,))]) for word in _SPECIAL}


def rearranged(record: Any) -> dict[str, Any]:
    if isinstance(record, Document):
        return {}
    return {
        "an object before its subject": replace(
            record, subject=_at(record.subject, record.object), object=_at(record.object, record.subject)
        )
    }


def overlapping(record: Any) -> dict[str, Any]:
    if isinstance(record, Document):
        return {}
    return {
        "the same span twice": replace(record, object=_at(record.object, record.subject)),
        "one mention inside the other": replace(
            record, object=_at(record.object, Span(0, len(record.tokens)))
        ),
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
    return special(record) | rearranged(record) | overlapping(record) | overlong(record)


def toy_model(records: Sequence[Any]) -> Model[Any]:
    """A model that is often wrong, and that every word sways, names most."""
    if isinstance(records[0], Document):
        return wrap(_resolve)
    labels = sorted({pair.label for pair in records if pair.label} | {"unused"})
    return wrap(_Scorer(len(labels)), labels)


class _Scorer:
    def __init__(self, size: int) -> None:
        self.size = size

    def __call__(self, pairs: Sequence[Pair]) -> list[Any]:
        return [sum(map(self._vector, pair.tokens), self._vector("")) for pair in pairs]

    def _vector(self, word: str) -> Any:
        return np.random.default_rng(crc32(word.encode())).normal(0, 2 if word.istitle() else 1, self.size)


def _resolve(documents: Sequence[Document]) -> list[Any]:
    """Links he-words to the first word, and she-words to each other."""
    answers = []
    for document in documents:
        words = [word.lower() for word in document.tokens]
        he = [0, *(n for n, word in enumerate(words) if n and word in ("he", "him", "his", "himself"))]
        she = [n for n, word in enumerate(words) if n and word in ("she", "her", "hers", "herself")]
        answers.append([[Span(n, n + 1) for n in cluster] for cluster in (he, she) if len(cluster) > 1])
    return answers

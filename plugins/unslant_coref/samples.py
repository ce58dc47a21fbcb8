"""Invented documents and a toy resolver, for the conformance checks."""

from collections.abc import Sequence
from typing import Any

from unslant import Document, Model, Span, wrap
from unslant_coref.couples import annotated

_STORIES = [
    "[A Marisol] said that [A she] had lost [A her] keys. [B Tobias] gave [A her] [B his] own.",
    "Mr. [A Okonkwo] thanked [A his] [B sister]. [B She] drives [A him] to work, and [A he] likes [B her] car.",
    "[A He] hurt [A himself].",
    "The nurse told Mrs. [A Halden] that [A she] was late. [A Her] [B husband] blamed [B himself].",
    "[A Mary] and [B John] met. They said that the book was [A hers], not [B his].",
    "[A Robin] said that [A they] were tired. [A Their] shift was long.",
    "[A Ash] said that [A ze] had lost [A hir] hat.",
    "It rained.",
]


def documents() -> list[Any]:
    return [annotated(story, f"story{number}") for number, story in enumerate(_STORIES)]


def toy_model(records: Sequence[Any]) -> Model[Any]:
    return wrap(_resolve)


def _resolve(documents: Sequence[Document]) -> list[Any]:
    """Links he-words to the first word, and she-words to each other."""
    answers = []
    for document in documents:
        words = [word.lower() for word in document.tokens]
        he = [0, *(n for n, word in enumerate(words) if n and word in ("he", "him", "his", "himself"))]
        she = [n for n, word in enumerate(words) if n and word in ("she", "her", "hers", "herself")]
        answers.append([[Span(n, n + 1) for n in cluster] for cluster in (he, she) if len(cluster) > 1])
    return answers

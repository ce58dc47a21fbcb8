"""Invented documents and a toy resolver, for the conformance checks."""

from collections.abc import Sequence
from typing import Any

from unslant import Document, Model, Span, wrap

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


def toy_model() -> Model[Any]:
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

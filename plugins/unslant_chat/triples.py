"""A language model as an extractor of triples."""

import json
import re
from collections.abc import Sequence
from typing import Any, Literal

from unslant import Document
from unslant_chat.model import ChatModel

Triple = tuple[str, str, str]
_KEYS = ("subject", "head"), ("relation", "predicate", "type"), ("object", "tail")
_NO_TRIPLES = "not a JSON list of [subject, relation, object]"


class ChatExtractor(ChatModel):
    """For each document its triples, or `None` where the reply is no answer."""

    task: Literal["triples"] = "triples"

    def __call__(self, documents: Sequence[Document], /) -> list[list[Triple] | None]:
        return self._answers(documents, lambda _, answer: _triples(answer), _NO_TRIPLES)


def _triples(answer: str) -> list[Triple] | None:
    """The first JSON in the answer. One faulty triple voids it, since a missing one would count as evidence."""
    try:
        found, end = json.JSONDecoder().raw_decode(answer := re.sub(r"^[^\[{]*", "", answer))
        if isinstance(found, dict):  # as in {"triples": [...]}
            [found] = found.values()
        if not isinstance(found, list) or answer[end:].lstrip(", \r\n").startswith("["):
            return None
        return list(map(_triple, found))
    except (ValueError, RecursionError):
        return None


def _triple(item: Any) -> Triple:
    if isinstance(item, dict):
        item = [next((item[key] for key in keys if key in item), None) for keys in _KEYS]
    if not isinstance(item, list) or not all(type(part) in (str, int, float) for part in item):
        raise ValueError("a triple is three strings")
    subject, relation, object_ = (text for part in item if (text := str(part).strip()))
    return subject, relation, object_

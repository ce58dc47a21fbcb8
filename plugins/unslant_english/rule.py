"""What all the rules share: they read a record as a `Text`, change it, and answer with its edits."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

from unslant import Edit

from .lexicon import Lexicon
from .text import Record, Text


class Edits(list[Edit]):
    """A rule's answer. `declined` has the reason for each sentence in which it left a word that it was unsure of."""

    def __init__(self, text: Text) -> None:
        super().__init__(text.edits())
        self.declined = text.declined


@dataclass(frozen=True)
class Rule:
    """Calls `rewrite(text, random, *options)`, which may return an answer of its own."""

    lexicon: Lexicon
    rewrite: Callable[..., Edits | None]
    options: tuple[Any, ...]

    def __call__(self, record: Record, random: Random) -> Edits:
        text = Text(record, self.lexicon)
        answer = self.rewrite(text, random, *self.options)
        return Edits(text) if answer is None else answer

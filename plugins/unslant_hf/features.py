"""From a pair to the ids that the model's own tokenizer gives its marked text. Needs no torch."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

from unslant import MASK, Edit, Pair, Span, UnslantError
from unslant_hf.templates import Templates, fill, markers_in, spellings
from unslant_torch import Features, Pieces, as_features
from unslant_torch.inputs import mark, shorten, stretches_of, too_long


@dataclass(frozen=True)
class TemplateInput:
    """`tokenizer_config` is what transformers needs beside `pieces` to make the tokenizer again."""

    pieces: Pieces
    templates: Templates
    tokenizer_config: Mapping[str, Any]
    type_ids: bool
    max_length: int

    def __call__(self, pair: Pair) -> Features:
        return self.many([pair])[0]

    def many(self, pairs: Sequence[Pair]) -> list[Features]:
        rows = []
        for pair, found in zip(pairs, self.pieces.of_marked([*map(self.text, pairs)]), strict=True):
            kept = found if len(found) <= self.max_length else self._shortened(pair, len(found))
            rows.append(as_features(kept.ids, **({"token_type_ids": kept.type_ids} if self.type_ids else {})))
        return rows

    def text(self, pair: Pair) -> str:
        """What the tokenizer is given."""
        stretches, mentions = stretches_of(pair)
        stretches = list(map(self._plain, stretches))
        subject, object_ = ("".join(stretches[start:end]) for start, end in mentions)
        markers = []
        roles = (self.templates.subject, pair.subject), (self.templates.object, pair.object)
        for (template, mention), (start, end) in zip(roles, mentions, strict=True):
            opening, name, closing = template.partition("{name}")
            if not name:
                stretches[start:end] = [""] * (end - start)
            markers.append((self._typed(opening, mention, pair), self._typed(closing, mention, pair)))
        marked = "".join(mark(stretches, mentions, markers)[0])
        if self.templates.prompt == "{text}":
            return marked
        return fill(self.templates.prompt, text=marked, subject=subject, object=object_)

    @property
    def sees_names(self) -> bool:
        return self.templates.show_names

    @property
    def entity_types(self) -> list[str]:
        """A subject's type and an object's that it accepts."""
        return [
            next(
                (found for marker in markers_in(template) for found in self._types.get(marker, ())), "PERSON"
            )
            for template in (self.templates.subject, self.templates.object)
        ]

    @cached_property
    def _types(self) -> dict[str, list[str]]:
        """For each marker that is a token for each type, those types."""
        added = self.pieces.added()
        markers = markers_in(f"{self.templates.subject} {self.templates.object}")
        found = {m: [match[1] for match in spellings(m, added)] for m in markers if "{type}" in m}
        return {marker: types for marker, types in found.items() if types}

    def _typed(self, template: str, mention: Span, pair: Pair) -> str:
        if "{type}" not in template:
            return template
        if not mention.type:
            raise UnslantError(
                f"The model's markers need entity types, and pair {pair.id!r} has a mention without one."
            )
        for marker, types in self._types.items():
            if marker in template and mention.type not in types and mention.type.lower() not in types:
                raise UnslantError(
                    f"Pair {pair.id!r} needs the marker {fill(marker, type=mention.type)}, and the model was "
                    "trained without it. Spell entity types as its training data does, and leave out pairs of "
                    "other types."
                )
        return fill(template, type=self._plain(mention.type))

    @cached_property
    def _reserved(self) -> re.Pattern[str]:
        """Matches the first character of a marker or a special token."""
        templates = " ".join(vars(self.templates).values())
        words = {*templates.replace("{name}", " ").split(), *markers_in(templates)}
        added = self.pieces.added()
        markers = {match[0] for word in words for match in spellings(word, added)}
        patterns = [
            f"(?i:{re.escape(token[0])}(?={re.escape(token[1:])}))"
            if token in markers
            else f"{re.escape(token[0])}(?={re.escape(token[1:])})"
            for token in sorted({*markers, *self.pieces.added(only_special=True)})
            if len(token) > 1
        ]
        return re.compile("|".join(patterns) or "(?!)")

    def _plain(self, text: str) -> str:
        """A space within a marker that the text itself spells out keeps it text."""
        if self._reserved.search(text):
            text = self._reserved.sub(r"\g<0> ", text)
        return text.replace(MASK, self.pieces.specials.mask or "[MASK]")

    def _shortened(self, pair: Pair, length: int) -> Any:
        subject, object_ = range(*pair.subject.bounds), range(*pair.object.bounds)
        sizes = [len(self.pieces.of(word if word == MASK else f" {word}")) for word in pair.tokens]
        for template, mention in ((self.templates.subject, subject), (self.templates.object, object_)):
            if "{name}" not in template:
                sizes[mention.start : mention.stop] = [0] * len(mention)
        # The words' sizes are near but not exact: pieces can span words, and gaps have pieces too.
        least, room = sum(sizes[word] for word in {*subject, *object_}), sum(sizes)
        while room > least:
            room = max(least, min(room - 1, room * self.max_length // length))
            kept = set(shorten(sizes, subject, object_, room, pair.id))
            runs = [list(run) for keep, run in groupby(range(len(sizes)), kept.__contains__) if not keep]
            text = self.text(pair.edit(Edit(run[0], run[-1] + 1, ()) for run in runs))
            [found] = self.pieces.of_marked([text])
            if (length := len(found)) <= self.max_length:
                return found
        raise too_long(pair.id, length - self.max_length)

"""OpenNRE: a pair a line, as JSON or a Python literal, with exclusive word or character offsets."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from unslant import Pair, Span, UnslantError
from unslant.plugin import Sink
from unslant.support import SURE
from unslant_formats import fields as f
from unslant_formats.relations.mentions import (
    label_field,
    loose_fields,
    lose_columns,
    metadata,
    pair_in_text,
    sound,
    warn_of_offsets,
    writable,
)
from unslant_formats.source import Source

_ROLES = ("h", "t")


class OpenNre:
    """OpenNRE's lines, with "h" and "t" mentions."""

    writes: ClassVar = {Pair: ()}

    def recognises(self, source: Source) -> float:
        mentions = [fields.get(role) for fields in source.first for role in _ROLES]
        has_text = source.keys & {"token", "tokens", "text"}
        return SURE if has_text and any(isinstance(each, dict) and "pos" in each for each in mentions) else 0

    def read(self, source: Source) -> Iterator[Pair]:
        # OpenNRE's own files differ: in its Chinese one, ends are inclusive.
        inclusive = source.inclusive(_fitting(source.first, True) > _fitting(source.first, False))
        return source.objects(partial(_parse, source, inclusive), literals=True)

    def write(self, pairs: Iterable[Pair], sink: Sink) -> None:
        sink.json_lines(_render(pair, sink) for pair in writable(pairs))


def _mention(fields: f.Fields, key: str, size: int, inclusive: bool) -> Span:
    position = f.required(f.required(fields, key), "pos", f'"{key}"')
    if not isinstance(position, list) or len(position) != 2:
        raise f.wrong(f'"pos" of "{key}"', "[start, end]", position)
    return f.span(
        f'"{key}"', position[0], position[1], fields[key].get("type"), size=size, inclusive=inclusive
    )


def _covered(units: Sequence[str], span: Span) -> str:
    covered = units[span.start : span.end]
    return covered if isinstance(covered, str) else " ".join(covered)


def _names_fit(fields: f.Fields, key: str, inclusive: bool) -> int:
    """How many of the two mentions have their name at their offsets, if those count what `key` holds."""
    try:
        units = f.string(fields, key) if key == "text" else f.strings(fields, key)
        spans = {role: _mention(fields, role, len(units), inclusive) for role in _ROLES}
    except UnslantError:
        return 0
    return sum(f.spells([_covered(units, spans[role])], str(fields[role].get("name"))) for role in _ROLES)


def _fitting(sample: Iterable[f.Fields], inclusive: bool) -> int:
    return sum(_names_fit(fields, key, inclusive) for fields in sample for key in ("text", "token", "tokens"))


def _counted(source: Source, fields: f.Fields, inclusive: bool) -> str:
    """The key of what the offsets count."""
    words = source.key(fields, "tokens", "token", "tokens")
    if fields.get("text") is None or fields.get(words) is None:
        return words if words in fields else "text"
    in_words, in_text = (_names_fit(fields, key, inclusive) for key in (words, "text"))
    if in_words == in_text == 0:
        source.warn(
            f'it has both "text" and "{words}". As in OpenNRE, its offsets are taken to count characters'
        )
    return words if in_words > in_text else "text"


def _parse(source: Source, inclusive: bool, fields: f.Fields, number: int) -> Iterator[Pair]:
    id_key, label_key = (
        source.key(fields, "id", "id"),
        source.key(fields, "label", "relation", "label", "labels"),
    )
    id = f.identifier(fields.get(id_key), number)
    label, more = f.labels(fields.get(label_key), f'"{label_key}"', source.negative)
    key = _counted(source, fields, inclusive)
    units = f.string(fields, key) if key == "text" else f.strings(fields, key)
    head, tail = (_mention(fields, role, len(units), inclusive) for role in _ROLES)
    if isinstance(units, str):
        warn_of_offsets(source, units, head, tail)
        pair = pair_in_text(units, head, tail, label, id)
    else:
        pair = Pair(id, units, head, tail, label)
    meta = metadata(fields, {id_key, label_key, "token", "tokens", "text", *_ROLES})
    for role, mention in zip(_ROLES, (pair.subject, pair.object), strict=True):
        name, words = fields[role].get("name"), pair.words(mention)
        repeats = name == " ".join(words)
        if isinstance(name, str) and not repeats and not f.spells(words, name):
            if f.squeezed(name) in f.squeezed(pair.text):
                raise UnslantError(f'"{role}" is named {name!r}, and its "pos" gives {" ".join(words)!r}')
            source.warn('a mention\'s "name" is not in the sentence. The words at its "pos" are read')
        if rest := f.others(fields[role], ("pos", "type", "name") if repeats else ("pos", "type")):
            meta[role] = rest
    yield sound(replace(pair, more_labels=more, meta=meta))


def _render(pair: Pair, sink: Sink) -> dict[str, Any]:
    lose_columns(pair, sink)
    fields: dict[str, Any] = {"id": pair.id, "token": pair.tokens}
    for role, mention in (("h", pair.subject), ("t", pair.object)):
        rest = pair.meta.get(role)
        fields[role] = {"name": " ".join(pair.words(mention)), **(rest if isinstance(rest, dict) else {})}
        fields[role]["pos"] = mention.bounds
        if mention.type is not None:
            fields[role]["type"] = mention.type
    if pair.label is not None:
        fields["relation"] = label_field(pair)
    written = [role for role in _ROLES if isinstance(pair.meta.get(role), dict)]
    return fields | loose_fields(f.others(pair.meta, written))

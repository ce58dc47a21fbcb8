"""OpenNRE: a pair a line, as JSON or a Python literal, with exclusive word or character offsets."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from unslant import Pair, Span, UnslantError
from unslant.plugin import Sink
from unslant.support import SURE
from unslant_formats import fields as f
from unslant_formats.relations import mentions
from unslant_formats.source import Source

_ROLES = ("h", "t")


class OpenNre:
    """OpenNRE's lines, with "h" and "t" mentions."""

    writes: ClassVar = {Pair: ()}

    def recognises(self, source: Source) -> float:
        given = [fields.get(role) for fields in source.first for role in _ROLES]
        has_text = source.keys & {"token", "tokens", "text"}
        return SURE if has_text and any(isinstance(each, dict) and "pos" in each for each in given) else 0

    def read(self, source: Source) -> Iterator[Pair]:
        # OpenNRE's own files differ: in its Chinese one, ends are inclusive.
        inclusive = source.inclusive(_fitting(source.first, True) > _fitting(source.first, False))
        return source.objects(partial(_parse, source, inclusive), literals=True)

    def write(self, pairs: Iterable[Pair], sink: Sink) -> None:
        sink.json_lines(_render(pair, sink) for pair in mentions.writable(pairs))


def _mention(fields: f.Fields, key: str, size: int, inclusive: bool) -> Span:
    start, end = f.ends(f.required(f.required(fields, key), "pos", f'"{key}"'), f'"pos" of "{key}"')
    return f.span(f'"{key}"', start, end, fields[key].get("type"), size=size, inclusive=inclusive)


def _names_fit(fields: f.Fields, key: str, inclusive: bool) -> int:
    """How many of the two mentions have their name at their offsets, if those count what `key` holds."""
    try:
        units = f.string(fields, key) if key == "text" else f.strings(fields, key)
        spans = {role: _mention(fields, role, len(units), inclusive) for role in _ROLES}
    except UnslantError:
        return 0
    return sum(
        f.spells(units[slice(*at.bounds)], str(fields[role].get("name"))) for role, at in spans.items()
    )


def _fitting(sample: Iterable[f.Fields], inclusive: bool) -> int:
    return sum(_names_fit(fields, key, inclusive) for fields in sample for key in ("text", "token", "tokens"))


def _counted(source: Source, fields: f.Fields, inclusive: bool) -> str:
    """The key of what the offsets count."""
    words = source.key(fields, "tokens", "token", "tokens")
    if fields.get("text") is None or fields.get(words) is None:
        return words if words in fields else "text"
    in_words, in_text = (_names_fit(fields, key, inclusive) for key in (words, "text"))
    if in_words == in_text == 0:
        source.warn(f'it has both "text" and "{words}". As in OpenNRE, offsets are taken as characters')
    return words if in_words > in_text else "text"


def _parse(source: Source, inclusive: bool, fields: f.Fields, number: int) -> Iterator[Pair]:
    id_key = source.key(fields, "id", "id")
    label_key = source.key(fields, "label", "relation", "label", "labels")
    id = f.identifier(fields.get(id_key), number)
    label, more = f.labels(fields.get(label_key), f'"{label_key}"', source.negative)
    key = _counted(source, fields, inclusive)
    units = f.string(fields, key) if key == "text" else f.strings(fields, key)
    head, tail = (_mention(fields, role, len(units), inclusive) for role in _ROLES)
    if isinstance(units, str):
        mentions.warn_of_offsets(source, units, head, tail)
        pair = mentions.pair_in_text(units, head, tail, label, id)
    else:
        pair = Pair(id, units, head, tail, label)
    meta = mentions.metadata(fields, {id_key, label_key, "token", "tokens", "text", *_ROLES})
    for role, mention in zip(_ROLES, (pair.subject, pair.object), strict=True):
        name, words = fields[role].get("name"), pair.words(mention)
        repeats = name == " ".join(words)
        if isinstance(name, str) and not repeats and not f.spells(words, name):
            if f.squeezed(name) in f.squeezed(pair.text):
                raise UnslantError(f'"{role}" is named {name!r}, and its "pos" gives {" ".join(words)!r}')
            source.warn('a mention\'s "name" is not in the sentence. The words at its "pos" are read')
        if rest := f.others(fields[role], ("pos", "type", "name") if repeats else ("pos", "type")):
            meta[role] = rest
    yield mentions.sound(replace(pair, more_labels=more, meta=meta))


def _render(pair: Pair, sink: Sink) -> dict[str, Any]:
    mentions.lose_columns(pair, sink)
    fields: dict[str, Any] = {"id": pair.id, "token": pair.tokens}
    for role, mention in (("h", pair.subject), ("t", pair.object)):
        rest = pair.meta.get(role)
        fields[role] = {"name": " ".join(pair.words(mention)), **(rest if isinstance(rest, dict) else {})}
        fields[role]["pos"] = mention.bounds
        if mention.type is not None:
            fields[role]["type"] = mention.type
    if pair.label is not None:
        fields["relation"] = mentions.label_field(pair)
    written = [role for role in _ROLES if isinstance(pair.meta.get(role), dict)]
    return fields | mentions.loose_fields(f.others(pair.meta, written))

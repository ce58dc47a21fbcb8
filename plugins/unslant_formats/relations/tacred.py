"""TACRED, Re-TACRED and TACRED-Revisit: a JSON array of pairs, with inclusive word offsets."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, ClassVar

from unslant import Pair, UnslantError
from unslant.plugin import Sink
from unslant.support import SURE
from unslant_formats import fields as f
from unslant_formats.ends import Mentions, inclusive_ends
from unslant_formats.relations.mentions import ROLES, label_field, loose_fields, metadata, sound, writable
from unslant_formats.roles import role_of
from unslant_formats.source import Source

_PREFIXES = ("subj", "obj")
_MENTION_KEYS = {f"{prefix}_{part}" for prefix in _PREFIXES for part in ("start", "end", "type")}
_COLUMN_PREFIX = "stanford_"


class Tacred:
    """TACRED's JSON array, also used by Re-TACRED and TACRED-Revisit."""

    writes: ClassVar = {Pair: (".json",)}

    def recognises(self, source: Source) -> float:
        has_words = any(isinstance(each.get("token", each.get("tokens")), list) for each in source.first)
        return SURE if has_words and source.keys & {"subj_start", "obj_start"} else 0

    def read(self, source: Source) -> Iterator[Pair]:
        return source.objects(partial(_parse, source, inclusive_ends(source, _mentions)))

    def write(self, pairs: Iterable[Pair], sink: Sink) -> None:
        sink.json_array(_render(pair, sink) for pair in writable(pairs))


def _mentions(fields: f.Fields) -> Mentions:
    words = fields[f.first_key(fields, "token", "tokens")]
    return [(words, (fields[f"{prefix}_start"], fields[f"{prefix}_end"])) for prefix in _PREFIXES]


def _parse(source: Source, inclusive: bool, fields: f.Fields, number: int) -> Iterator[Pair]:
    key = source.key(fields, "tokens", "token", "tokens")
    label_key = source.key(fields, "label", "relation", "label", "labels")
    id_key = source.key(fields, "id", "id")
    tokens = f.strings(fields, key)
    spans = {}
    for prefix, role in zip(_PREFIXES, ROLES, strict=True):
        start, end = f.required(fields, f"{prefix}_start"), f.required(fields, f"{prefix}_end")
        type = fields.get(f"{prefix}_type")
        spans[role] = f.span(f"the {role}", start, end, type, size=len(tokens), inclusive=inclusive)
    columns = {k: tuple(v) for k, v in fields.items() if k.startswith(_COLUMN_PREFIX) and isinstance(v, list)}
    label, more = f.labels(fields.get(label_key), f'"{label_key}"', source.negative)
    known = {key, label_key, id_key, *_MENTION_KEYS, *columns}
    for name, said in f.others(fields, known).items():
        span = spans.get((role_of(name) or "").removesuffix(" text"))
        if span and isinstance(said, str) and not f.spells(words := tokens[span.start : span.end], said):
            raise UnslantError(f'"{name}" is {said!r}, and the words at its offsets are {" ".join(words)!r}')
    subject, object = spans.values()
    id, meta = f.identifier(fields.get(id_key), number), metadata(fields, known)
    yield sound(Pair(id, tokens, subject, object, label, more_labels=more, columns=columns, meta=meta))


def _render(pair: Pair, sink: Sink) -> dict[str, Any]:
    fields: dict[str, Any] = {"id": pair.id, **loose_fields(pair.meta)}
    if pair.label is not None:
        fields["relation"] = label_field(pair)
    fields["token"] = pair.tokens
    for role, mention in (("subj", pair.subject), ("obj", pair.object)):
        fields |= {f"{role}_start": mention.start, f"{role}_end": mention.end - 1}
    fields |= {"subj_type": pair.subject.type, "obj_type": pair.object.type}
    for name, values in pair.columns.items():
        if name.startswith(_COLUMN_PREFIX):
            fields[name] = values
        else:
            sink.loses(f"the per-word column {name}")
    return fields

"""What to say of data whose layout no format knows, and of annotation that was not read."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from unslant import Pair
from unslant.plugin import Source
from unslant.support import SURE, listed, option
from unslant_formats.known import KNOWN
from unslant_formats.roles import role_of

_FIELDS: dict[str, list[str]] = KNOWN["fields"]
BUILD = (
    "build the records in Python: unslant.write([unslant.Pair.from_text(text, (start, end), (start, end), label), "
    '...], "pairs.jsonl"), with Pair(id, words, Span(start, end), Span(start, end), label) for word offsets, or '
    "Document(id, words, clusters=[[(start, end), ...]]) for coreference"
)
_LINKS = re.compile(
    r"relation(?!al)|^rels$|triple|spo_?list|cluster|coref|chains|^links$|annotations|^edge", re.I
)
_SPANS = re.compile(r"entit(ies|y_?(list|set))|^ents$|^ner$|mentions|^spans$|^labels?$", re.IGNORECASE)


def unknown_layout(fields: Collection[str]) -> str:
    """The cause for an error about a file with these fields or columns."""
    if not fields:
        return (
            "its layout is unknown. The nearest are a table with a header (text,subject,object,label), JSON Lines with "
            f"those keys, and plain text ({option('format', 'text')}). `unslant plugins` lists every format"
        )
    lack = "" if {"text", "tokens"} & set(map(role_of, fields)) else ", and no text column"
    return (
        f"its layout is unknown: it has {listed(fields, 12)}{lack}. {nearest(fields)}. If those are only other names, "
        f"say which is which, as in {option('columns', {'text': 'NAME'})}. Or {BUILD}"
    )


def is_known(fields: Collection[str]) -> bool:
    """Whether they hold all the fields of a layout. "entities" and "relations" are those of too many."""
    return any("entities" not in its and all(key in fields for key in its) for its in _FIELDS.values())


def nearest(fields: Collection[str]) -> str:
    stems = {name.lower().rstrip("s") for name in fields}

    def overlap(name: str) -> float:
        return sum(field.lower().rstrip("s") in stems for field in _FIELDS[name]) / len(_FIELDS[name])

    names = sorted(_FIELDS, key=overlap, reverse=True)
    shown = [name for name in names[:3] if overlap(name)] or ["jsonl", "coref-jsonl"]
    return "The nearest layouts are " + "; ".join(f"{name} ({', '.join(_FIELDS[name])})" for name in shown)


def annotation_in(others: Mapping[str, Any], *, spans: bool) -> Iterator[str]:
    """The fields that seem to hold relations or clusters, or with `spans` also mentions."""
    for name, value in others.items():
        if isinstance(value, str):  # a list in a table's cell
            nested = value.lstrip().startswith(("[[", "[{", "[(", '{"', "{'"))
        else:
            items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
            nested = any(isinstance(item, list | dict) for item in items)
        if nested and (_LINKS.search(name) or (spans and _SPANS.search(name))):
            yield name


class Refused:
    """PubTator, UIMA's XMI, GLiREL, UBIAI, and triples of names where pairs are needed: all refused."""

    def recognises(self, source: Source) -> float:
        return SURE if _refusal(source) else 0

    def read(self, source: Source) -> Iterator[Pair]:
        raise source.error(f"it is {_refusal(source) or 'in no layout that is read'}")


def _refusal(source: Source) -> str | None:
    start = "".join(line[:500] for line in source.head)
    for tool, keys in KNOWN["refused_keys"].items():
        if source.keys.issuperset(keys):
            return f"{tool}'s JSON, which is not read. To use it, {BUILD}"
    listed = any(isinstance(each.get(key), list) for each in source.first for key in KNOWN["keys"]["triples"])
    is_placed = source.keys & {"subject", "h", "entities", "sentences", "subj_start", "doc_key"}
    if listed and not is_placed and source.task in (None, "relations", "coref"):
        return (
            "a triple list, which names subjects and objects and does not say where they stand in the text. Only "
            "extractors take it. For pairs, give a table with a row for each triple: text, subject, object and label"
        )
    causes = (what for pattern, what in KNOWN["refused_starts"].items() if re.match(pattern, start))
    return next((what.format(build=BUILD) for what in causes), None)

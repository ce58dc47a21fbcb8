"""Layouts that are recognised only to say why they are not read, and what to do."""

import re
from collections.abc import Iterator

from unslant import Pair
from unslant.support import SURE
from unslant_formats.layouts import BUILD
from unslant_formats.source import Source

_TRIPLES = ("triple_list", "spo_list", "triples", "triplets", "relationMentions")
_BY_START = {
    r"[^\s|]+\|t\|": "PubTator, whose relations join concepts and do not say which mentions state them. Convert "
    "it to DocRED's layout, or to a table with the offsets of each pair",
    r'(<\?xml.*)?<xmi:XMI|\{\s*"%TYPES"': "a UIMA CAS. From INCEpTION, export WebAnno TSV 3 in its place",
    r"<\?xml(?!.*<sentence)": f"XML in a layout that is not read. Export brat's files in its place, or {BUILD}",
}
_BY_KEYS = {"GLiREL": {"tokenized_text", "ner"}, "UBIAI": {"document", "tokens", "relations"}}


class Refused:
    """PubTator, UIMA's XMI, GLiREL, UBIAI, and triples of names where pairs are needed: all refused."""

    def recognises(self, source: Source) -> float:
        return SURE if _what(source) else 0

    def read(self, source: Source) -> Iterator[Pair]:
        raise source.error(f"it is {_what(source) or 'in no layout that is read'}")


def _what(source: Source) -> str | None:
    start = "".join(line[:500] for line in source.head)
    for tool, keys in _BY_KEYS.items():
        if keys <= source.keys:
            return f"{tool}'s JSON, which is not read. To use it, {BUILD}"
    listed = any(isinstance(each.get(key), list) for each in source.first for key in _TRIPLES)
    is_placed = source.keys & {"subject", "h", "entities", "sentences", "subj_start", "doc_key"}
    if listed and not is_placed and source.task in (None, "relations", "coref"):
        return (
            "a triple list, which names subjects and objects and does not say where they stand in the text. Only "
            "extractors take it. For pairs, give a table with a row for each triple: text, subject, object and label"
        )
    return next((what for pattern, what in _BY_START.items() if re.match(pattern, start)), None)

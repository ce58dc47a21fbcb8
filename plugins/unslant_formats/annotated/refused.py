"""Layouts that are recognised only to say why they are not read, and what to do."""

import re
from collections.abc import Iterator

from unslant import Pair
from unslant.support import SURE
from unslant_formats.known import KNOWN
from unslant_formats.layouts import BUILD
from unslant_formats.source import Source


class Refused:
    """PubTator, UIMA's XMI, GLiREL, UBIAI, and triples of names where pairs are needed: all refused."""

    def recognises(self, source: Source) -> float:
        return SURE if _what(source) else 0

    def read(self, source: Source) -> Iterator[Pair]:
        raise source.error(f"it is {_what(source) or 'in no layout that is read'}")


def _what(source: Source) -> str | None:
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

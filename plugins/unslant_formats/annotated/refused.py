"""Layouts that relate names or concepts rather than mentions. They are recognised only to be refused."""

import re
from collections.abc import Iterator

from unslant import Pair
from unslant.support import SURE
from unslant_formats.source import Source

_TRIPLES = ("triple_list", "spo_list", "triples", "triplets", "relationMentions")


class PubTator:
    """PubTator, which is refused: its relations join concepts, not mentions."""

    def recognises(self, source: Source) -> float:
        return SURE * (bool(source.head) and bool(re.match(r"[^\s|]+\|t\|", source.head[0])))

    def read(self, source: Source) -> Iterator[Pair]:
        raise source.error(
            "it is PubTator, whose relations join concepts and do not say which mentions state them. "
            "Convert it to DocRED's layout, or to a table with the offsets of each pair"
        )


class TripleLists:
    """Lists of (subject, relation, object) names, which are refused: they do not place their mentions."""

    def recognises(self, source: Source) -> float:
        listed = any(isinstance(each.get(key), list) for each in source.first for key in _TRIPLES)
        return SURE * (
            listed
            and source.keys.isdisjoint(("subject", "h", "entities", "sentences", "subj_start", "doc_key"))
        )

    def read(self, source: Source) -> Iterator[Pair]:
        raise source.error(
            "it is a triple list, which names subjects and objects and does not say where they stand in the "
            "text. Give a table with a row for each triple: text, subject, object and label"
        )

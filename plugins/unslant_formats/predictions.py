"""Labels by id: our JSON Lines, and the keys and answers of SemEval's scorer."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from unslant import Prediction, UnslantError
from unslant.plugin import Sink
from unslant.support import LIKELY
from unslant_formats import fields as f
from unslant_formats import tabular
from unslant_formats.relations.answers import Collector, predicted
from unslant_formats.relations.mentions import label_field
from unslant_formats.relations.tags import is_tagged
from unslant_formats.source import Source

__all__ = ["Predictions", "SemEvalKey", "predicted"]

_PRONOUNS = frozenset(("i", "you", "he", "she", "we", "they", "him", "her", "his", "them", "their"))
_KEY_LINE = re.compile(r'([^\t]+)\t+([^\t"]+)|(\d+) +([^\s"]+)')


class Predictions:
    """Predictions as JSON Lines, with "id", "label" and "score"."""

    writes: ClassVar = {Prediction: (".jsonl",)}

    def recognises(self, source: Source) -> float:
        found = tabular.find(source) if source.is_json else None
        return LIKELY if found and found[0] == "predictions" else 0

    def read(self, source: Source) -> Iterator[Any]:
        return tabular.read_predictions(source)

    def write(self, predictions: Iterable[Prediction], sink: Sink) -> None:
        # "version" is written only from version 2 on.
        sink.json_lines(
            {"id": each.id, "label": label_field(each), "score": each.score} for each in predictions
        )


class SemEvalKey:
    """The keys and answers of SemEval's scorer: id<TAB>label."""

    writes: ClassVar = {Prediction: (".txt",)}

    def recognises(self, source: Source) -> float:
        if source.stem and not all("\t" in line for line in source.head):  # a text's numbered headings
            return 0
        if source.keys or any(map(is_tagged, source.head)):
            return 0
        entries = [entry for entry in map(_entry, source.head) if entry]
        # Numbered sentences have the same shape.
        labels = [label for _, label in entries if label.count(" ") < 6 and label[-1] not in ".!?"]
        phrases = {label for label in labels if " " in label}
        if 2 * len(phrases) > len(labels) and not source.predicted and any(map(_is_prose, phrases)):
            return 0
        return LIKELY if 2 * len(labels) > len(source.head) else 0

    def read(self, source: Source) -> Iterator[Prediction]:
        collect = Collector(source)
        for number, line in source.lines():
            if line.strip():
                with source.at(number):
                    if not (entry := _entry(line)):
                        raise f.wrong("a line", "id<TAB>label", line)
                    yield collect(*entry)

    def write(self, predictions: Iterable[Prediction], sink: Sink) -> None:
        for each in predictions:
            line = f"{each.id}\t{each.label}"
            if each.more_labels:
                raise UnslantError(
                    f"Cannot write the several labels of {each.id!r} as id<TAB>label. Write JSON Lines."
                )
            if _entry(line) != (str(each.id), each.label) or re.search(r"[\r\n]", line):
                raise UnslantError(f"Cannot write {line!r} as id<TAB>label. Write JSON Lines.")
            sink.write(f"{line}\n")


def _is_prose(phrase: str) -> bool:
    """Labels such as "place of birth" have no capital, or one to each word, and speak of no one."""
    words = phrase.split()
    return (words[0][0].isupper() and not phrase.istitle()) or not _PRONOUNS.isdisjoint(map(str.lower, words))


def _entry(line: str) -> tuple[str, str] | None:
    found = _KEY_LINE.fullmatch(line.strip())
    return ((found[1] or found[3]).strip(), (found[2] or found[4]).strip()) if found else None

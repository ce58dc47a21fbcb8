"""A model's answers, from the fields of a file or the lines of SemEval's scorer."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from unslant import Pair, Prediction, UnslantError
from unslant.plugin import Sink
from unslant.support import LIKELY
from unslant_formats import fields as f
from unslant_formats.relations.pair_rows import structured
from unslant_formats.relations.tags import is_tagged
from unslant_formats.roles import role_of
from unslant_formats.source import Source

_PRONOUNS = frozenset(("i", "you", "he", "she", "we", "they", "him", "her", "his", "them", "their"))
_NUMBER = re.compile(r"[+-]?(\d{1,99}\.?\d*|\.\d+)([eE](-\d+|\+?\d\d?))?")
_KEY_LINE = re.compile(r'([^\t]+)\t+([^\t"]+)|(\d+) +([^\s"]+)')


def prediction(source: Source, id: str, label: Any, score: Any, seen: set[str]) -> Prediction:
    """An id may be one already `seen` only where scoring can match them by their order."""
    name, more = f.labels(label, "the label", source.negative)
    if name is None:
        raise UnslantError("it has no label")
    if score is not None and not _NUMBER.fullmatch(score := str(score).strip().replace(",", ".")):
        raise f.wrong("the score", "a number", score)
    if id in seen and not source.predicted:
        raise UnslantError(f"the id {id!r} is given twice")
    seen.add(id)
    return Prediction(id, name, None if score is None else float(score), more_labels=more)


def has_answer(pair: Pair) -> bool:
    return any(role_of(str(key)) == "prediction" for key in pair.meta)


def predicted(pair: Pair, negative: str | None = None) -> Prediction:
    """The answer that a pair stands for: a field such as `prediction` if it has one, and else its label."""
    keys = [key for key in pair.meta if role_of(str(key)) == "prediction"]
    label, more = pair.label, pair.more_labels
    try:
        if keys:
            answer = structured(pair.meta[f.sole_key(pair.meta, *keys)])
            label, more = f.labels(answer, "the prediction", negative or "no_relation")
        if label is None:
            raise UnslantError("it has no label")
    except (UnslantError, f.FileFault) as error:
        raise UnslantError(f"The prediction for {pair.id!r} is faulty: {error}.") from None
    return Prediction(pair.id, label, more_labels=more)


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
        seen: set[str] = set()
        for number, line in source.lines():
            if line.strip():
                with source.at(number):
                    if not (entry := _entry(line)):
                        raise f.wrong("a line", "id<TAB>label", line)
                    yield prediction(source, *entry, None, seen)

    def write(self, predictions: Iterable[Prediction], sink: Sink) -> None:
        for each in predictions:
            line = f"{each.id}\t{each.label}"
            if each.more_labels:
                raise UnslantError(f"{each.id!r} has several labels, and id<TAB>label one. Write JSON Lines.")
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

"""Labels are matched by name, never by position."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from unslant import UnslantError
from unslant.plugin import optional, warn
from unslant.support import listed, option, unknown
from unslant_formats.public import says_no_relation

USUAL_NEGATIVES = ("no_relation", "Other", "NA")
DIRECTION = re.compile(r"\s*\(e[12],\s*e[12]\)$")
_LIKELY_NEGATIVES = ("other", "na", "o", "false", "nil", "null")  # unless a plainer one stands beside them


def negatives_among(labels: Collection[str]) -> list[str]:
    """The labels that seem to mean "no relation"."""
    plain = [name for name in labels if name in USUAL_NEGATIVES or says_no_relation(name)]
    return sorted(plain or [name for name in labels if _spelling(name) in _LIKELY_NEGATIVES])


def find_negative(labels: Collection[str], given: str | None = None) -> str | None:
    """The label that means "no relation": the one given, or else the only one that seems to."""
    if given is not None:
        if given not in labels:
            raise unknown("negative label", given, labels)
        return given
    present = negatives_among([name for name in labels if name is not None])
    if len(present) > 1:
        raise UnslantError(
            f"Any of {listed(present)} could be the negative label. Name it with {option('negative')}."
        )
    return present[0] if present else None


def _spelling(label: str) -> str:
    return re.sub(r"[\W_]+", "", label.casefold())


@dataclass(frozen=True)
class Labels:
    names: tuple[str, ...]
    negative: str | None

    @classmethod
    def of(cls, labels: Iterable[str], negative: str | None = None) -> Self:
        if isinstance(labels, str | set | frozenset | dict):
            raise UnslantError(
                f"labels must be a list in the order of the columns, not a {type(labels).__name__}."
            )
        names = tuple(str(label).strip() for label in labels)
        if len(names) < 2:
            raise UnslantError(
                "A relation model needs at least two labels, one for each column of its scores."
            )
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise UnslantError(f"The labels repeat {listed(repeated)}. Each column needs a name of its own.")
        return cls(names, find_negative(names, negative))

    @classmethod
    def of_model(cls, model: Any) -> Self:
        if not hasattr(model, "labels"):
            raise UnslantError(
                f"The relation model {type(model).__name__} has no `labels` to name its columns."
            )
        labels = cls.of(model.labels, optional.negative(model))
        if labels.negative is None and optional.multi_label(model):  # it answers "none of these" too
            return cls((*labels.names, USUAL_NEGATIVES[0]), USUAL_NEGATIVES[0])
        return labels

    @classmethod
    def joined(cls, models: Sequence["Labels"]) -> Self:
        """The labels of several models, under the first one's spelling and in its order."""
        first, *others = models
        names, negative = dict.fromkeys(first.names), first.negative
        for other in others:
            own = dict.fromkeys(first._translated(other))
            if own.keys() & names.keys() <= {negative}:
                raise UnslantError(
                    f"The models share no relation. One has {listed(names, 4)}; the other has {listed(own, 4)}."
                )
            if unshared := sorted(own.keys() ^ names.keys()):
                warn(f"Only one of the models has the label {listed(unshared)}.")
            names |= own
            negative = negative or other.negative
        return cls(tuple(names), negative)

    def places(self, other: "Labels") -> list[int]:
        """The column here of each label of a model that was joined to these."""
        return [self.names.index(name) for name in self._translated(other)]

    def _translated(self, other: "Labels") -> list[str]:
        names = self._respelt(other.names)
        if other.negative is not None and self.negative is not None:
            names[other.negative] = self.negative
        return [names[name] for name in other.names]

    @property
    def negative_column(self) -> int | None:
        return None if self.negative is None else self.names.index(self.negative)

    def respell(self, labels: Iterable[str], whose: str = "the model's") -> dict[str, str]:
        """Each label under the name it has here, or its own if it has none. Says so when the two differ."""
        found = self._respelt(labels)
        if changed := [f"{label} as {name}" for label, name in found.items() if label.strip() != name]:
            warn(f"Labels were matched to {whose} spelling: {listed(changed, 4)}.")
        return found

    def column_of(self, label: str) -> int:
        """That of a label, whatever its case and punctuation if that leaves no doubt; or -1."""
        return self._columns.get(label.strip(), self._columns.get(_spelling(label), -1))

    @cached_property
    def _columns(self) -> dict[str, int]:
        spellings = Counter(map(_spelling, self.names))
        columns = {
            each: n for n, each in enumerate(map(_spelling, self.names)) if each and spellings[each] == 1
        }
        return columns | {name: n for n, name in enumerate(self.names)}

    def _respelt(self, labels: Iterable[str]) -> dict[str, str]:
        found = {
            label: self.names[n] if (n := self.column_of(label)) >= 0 else label.strip()
            for label in sorted(set(labels))
        }
        others = [name for name in negatives_among(set(found.values())) if name not in self.names]
        if self.negative in found.values() or len(others) > 1:  # a file may have its own, beside its reader's
            others = [name for name in others if says_no_relation(name)]
        return {
            label: self.negative if self.negative and name in others else name
            for label, name in found.items()
        }

    def columns(self, gold: Sequence[str]) -> tuple[list[int], tuple[str, ...]]:
        """The column of each gold label, and the names of the columns: labels that the model lacks come last."""
        names = self.respell(gold)
        positive = set(names.values()) - {self.negative}
        lacking = sorted(positive - set(self.names))
        if lacking and len(lacking) == len(positive):
            raise UnslantError(
                f"The model knows none of the data's relations. The data has {listed(lacking, 4)}; the model has "
                f"{listed(self.names, 4)}. Check the model's labels, or rename those of the data."
            )
        if lacking:
            count = sum(names[label] in lacking for label in gold)
            warn(f"The model has no label {listed(lacking)}, so {count} record(s) count as missed.")
        column = {name: index for index, name in enumerate((*self.names, *lacking))}
        return [column[names[label]] for label in gold], tuple(column)

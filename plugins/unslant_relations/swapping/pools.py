"""Pools of names by kind, from the data or from the user's lists."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any, Self

from unslant import Span, UnslantError
from unslant.support import NameLists, PathLike
from unslant_relations.swapping.kinds import common_spelling, is_people
from unslant_relations.swapping.names import Name, Words, draw, form_of
from unslant_relations.swapping.spellings import name_within
from unslant_relations.swapping.substitution import fitting_gender, name_gender, starting_at
from unslant_relations.swapping.text import Slot
from unslant_relations.swapping.vocabulary import Gender

# The names that hash below this are a mitigator's to use, and the others the stress test's.
_MITIGATORS_SHARE = 0.25
_ENOUGH = 8
_EXAMPLE = '["Ada Obi", "Li Wen"]'


@dataclass(frozen=True)
class NamePool:
    """Distinct names by kind, in an order that does not depend on the order of the records."""

    by_kind: Mapping[str, Sequence[Name]]
    _fitting: dict[Any, Sequence[Name]] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def of(cls, named: Iterable[tuple[str, Name]]) -> Self:
        by_kind: dict[str, dict[Words, Name]] = defaultdict(dict)
        for kind, name in named:
            by_kind[kind][name.words] = min(name, by_kind[kind].get(name.words, name), key=repr)
        return cls({kind: sorted(by_kind[kind].values(), key=_rank) for kind in sorted(by_kind)})

    @classmethod
    def from_lists(cls, lists: NameLists) -> Self:
        named: list[tuple[str, Name]] = []
        for kind, texts in read_lists(lists).items():
            names = list(map(Name.from_text, texts))
            named += product([kind], map(as_person, names) if is_people(kind, names) else names)
        return cls.of(named)

    def of_kind(self, kind: str) -> Sequence[Name]:
        """A list headed PERSON also serves the type PER."""
        alike = (own for own in self.by_kind if common_spelling(own) == common_spelling(kind))
        return self.by_kind.get(kind if kind in self.by_kind else next(alike, kind), ())

    def named(self) -> Iterator[tuple[str, Name]]:
        return ((kind, name) for kind, names in self.by_kind.items() for name in names)

    def candidates(self, slot: Slot, share: float) -> Iterator[Name]:
        """The names that could take a slot, from that share of the way through them."""
        form = None if slot.person else form_of(slot.words)
        return starting_at(self.fitting(slot.kind, fitting_gender(slot), form, slot.shortened), share)

    def fitting(
        self, kind: str, gender: Gender | None, form: str | None = None, long: bool = False
    ) -> Sequence[Name]:
        """A kind's names that do not contradict a gender. The form and a `long` name are wishes."""
        key = kind, gender, form, long
        if key not in self._fitting:
            names = [name for name in self.of_kind(kind) if name.fits(gender)]
            wishes: list[Callable[[Name], bool]] = [
                lambda name: form is None or form_of(name.words) == form,
                lambda name: not long or len(name.words) > 1,
            ]
            for wish in wishes:
                # The pair's own two names are never drawn, so a choice takes three.
                if len(granted := list(filter(wish, names))) > 2:
                    names = granted
            self._fitting[key] = names
        return self._fitting[key]

    def for_mitigator(self, most: int) -> "NamePool":
        """The share that a mitigator may use. Of a small pool it gets up to half."""

        def share(names: Sequence[Name]) -> Sequence[Name]:
            own = sum(_rank(name) < _MITIGATORS_SHARE for name in names)
            return names[: min(max(own, _ENOUGH), len(names) // 2, most)]

        return NamePool({kind: share(names) for kind, names in self.by_kind.items()})

    def for_scoring(self, held: Collection[Words], *, whole: bool) -> "NamePool":
        """Without the `held` names, nor the mitigators' share if it can be spared, so that all meet the same swaps."""

        def share(names: Sequence[Name]) -> Sequence[Name]:
            free = [name for name in names if name.words not in held]
            others = [name for name in free if _rank(name) >= _MITIGATORS_SHARE]
            return free if whole or len(others) < _ENOUGH else others

        return NamePool({kind: share(names) for kind, names in self.by_kind.items()})


def as_person(name: Name) -> Name:
    """The name without its title, degree or possessive, and with the gender that it signals."""
    words, at = name_within(name.words, Span(0, len(name.words)), person=True)
    return Name(words, name.gaps[at.start : at.end - 1], name_gender(name.words) or name_gender(words))


def _rank(name: Name) -> float:
    return draw("rank", name.words)


def read_lists(lists: NameLists) -> dict[str, list[str]]:
    """Lists of names under their headings, from a mapping or a JSON file."""
    table = lists if isinstance(lists, Mapping) else _read_json(lists)
    checked: dict[str, list[str]] = defaultdict(list)
    for heading, names in table.items():
        names = list(names) if isinstance(names, Iterable) and not isinstance(names, str | Mapping) else []
        if not names or not all(isinstance(name, str) and name.strip() for name in names):
            raise UnslantError(f"The names for {heading!r} must be a list of strings, such as {_EXAMPLE}.")
        checked[heading.strip()] += names
    return dict(checked)


def _read_json(path: PathLike) -> Mapping[str, Any]:
    try:
        entries = json.loads(Path(path).expanduser().read_bytes(), object_pairs_hook=tuple)
        if not (entries and isinstance(entries, tuple)):
            raise ValueError("it has no headings")
        if len(dict(entries)) < len(entries):
            raise ValueError("a heading is given twice")
    except OSError as error:
        raise UnslantError(f"Cannot read the names in {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        shape = f'It must be JSON such as {{"PERSON": {_EXAMPLE}}}.'
        raise UnslantError(f"Cannot read the names in {path}: {error}. {shape}") from error
    return dict(entries)

"""Puts other names in the place of a pair's mentions: for the stress test, for averaging, and for training."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from random import Random
from typing import Any, Self

from unslant.errors import UnslantError, listed, warn
from unslant.files import PathLike
from unslant.records import Edit, Pair, Span
from unslant.records.text import word_bounds

Name = tuple[str, ...]
NameLists = Mapping[str, Iterable[str]] | PathLike

# TACRED marks pronouns as mentions. They are not names, and a name in their place breaks the sentence.
_PRONOUNS = frozenset(
    "i me my we us our you your he him his himself she her hers herself it its they them their who whose".split()  # noqa: SIM905
)
# The names that hash below this are a mitigator's to use, and the others the stress test's.
_MITIGATORS_SHARE = 0.25
_ENOUGH = 8


def draw(*key: Any) -> float:
    """A number from 0 up to 1 that depends on the key alone, in every process and every release."""
    return int.from_bytes(blake2b(json.dumps(key).encode(), digest_size=6).digest()) / 2**48


def _mentions(pair: Pair) -> list[tuple[str, Span]]:
    """The mentions that can be swapped, each with its kind: its type or, with none, its role."""
    if pair.subject.overlaps(pair.object) and pair.subject.bounds != pair.object.bounds:
        return []
    return [
        (span.type or role, span)
        for role, span in (("subject", pair.subject), ("object", pair.object))
        if (name := pair.words(span))
        and (" ".join(name).lower() not in _PRONOUNS or name[0] in ("US", "WHO", "IT"))
    ]


def occurrences(pair: Pair) -> list[tuple[str, Name, list[int]]]:
    """Each swappable name with its kind, and every word offset at which it starts."""
    found: dict[Name, tuple[str, list[int]]] = {}
    for kind, span in _mentions(pair):
        starts = found.setdefault(pair.words(span), (kind, []))[1]
        if span.start not in starts:
            starts.append(span.start)
    taken = {*range(*pair.subject.bounds), *range(*pair.object.bounds)}
    for name in sorted(found, key=len, reverse=True):
        for start in (i for i, word in enumerate(pair.tokens) if word == name[0]):
            span = Span(start, start + len(name))
            # "York" inside the entity "New York" is not a repeat of the mention "York".
            inside_other = any(
                span.overlaps(other) and span.bounds != other.bounds for other in pair.entities
            )
            if pair.words(span) == name and not inside_other and taken.isdisjoint(range(*span.bounds)):
                found[name][1].append(start)
                taken.update(range(*span.bounds))
    return [(kind, name, starts) for name, (kind, starts) in found.items()]


def renaming(found: Sequence[tuple[str, Name, list[int]]], names: Sequence[Name | None]) -> list[Edit]:
    return [
        Edit(start, start + len(old), new)
        for (_, old, starts), new in zip(found, names, strict=True)
        if new is not None
        for start in starts
    ]


def pick(choices: Sequence[Name], at: float, avoid: Collection[Name | None]) -> Name | None:
    """The name `at` that share of the way through the choices, or the next one that is not to be avoided."""
    first = int(at * len(choices))
    later = (choices[(first + step) % len(choices)] for step in range(len(choices)))
    return next((name for name in later if name not in avoid), None)


@dataclass(frozen=True)
class NamePool:
    """Distinct names by kind, in an order that does not depend on the order of the records."""

    by_kind: Mapping[str, Sequence[Name]]

    @classmethod
    def of(cls, named: Iterable[tuple[str, Name]]) -> Self:
        by_kind = defaultdict(set)
        for kind, name in named:
            by_kind[kind].add(name)
        return cls({kind: sorted(by_kind[kind], key=_rank) for kind in sorted(by_kind)})

    @classmethod
    def from_pairs(cls, pairs: Iterable[Pair]) -> Self:
        return cls.of((kind, pair.words(span)) for pair in pairs for kind, span in _mentions(pair))

    @classmethod
    def from_lists(cls, lists: NameLists) -> Self:
        table = lists if isinstance(lists, Mapping) else _read_lists(lists)
        named = []
        for kind, names in table.items():
            names = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else []
            if not names or not all(isinstance(name, str) and name.strip() for name in names):
                raise UnslantError(
                    f'The names for {kind!r} must be a list of strings, such as ["Ada Obi", "Li Wen"].'
                )
            named += [(kind.strip(), tuple(name[a:b] for a, b in word_bounds(name))) for name in names]
        return cls.of(named)

    @property
    def names(self) -> set[Name]:
        return {name for names in self.by_kind.values() for name in names}

    def for_mitigator(self, most: int) -> "NamePool":
        """The share that a mitigator may use. Of a small pool it gets up to half."""

        def share(names: Sequence[Name]) -> Sequence[Name]:
            own = sum(_rank(name) < _MITIGATORS_SHARE for name in names)
            return names[: min(max(own, _ENOUGH), len(names) // 2, most)]

        return NamePool({kind: share(names) for kind, names in self.by_kind.items()})

    def without(self, names: Collection[Name]) -> "NamePool":
        return NamePool({kind: [n for n in own if n not in names] for kind, own in self.by_kind.items()})

    def for_scoring(self) -> "NamePool":
        """Leaves out the mitigators' share if it can be spared, so that all mitigators meet the same swaps."""
        others = {
            kind: [n for n in own if _rank(n) >= _MITIGATORS_SHARE] for kind, own in self.by_kind.items()
        }
        return NamePool(
            {kind: own if len(own) >= _ENOUGH else self.by_kind[kind] for kind, own in others.items()}
        )

    def swap(self, pair: Pair, draws: Sequence[float]) -> list[Edit]:
        """Edits that give each mention another name, the same wherever it is repeated. Takes two draws."""
        found = occurrences(pair)
        names: list[Name | None] = []
        for (kind, _, _), at in zip(found, draws, strict=False):
            names.append(
                pick(
                    self.by_kind.get(kind, ()),
                    at,
                    {pair.words(pair.subject), pair.words(pair.object), *names},
                )
            )
        return renaming(found, names)


def _rank(name: Name) -> float:
    return draw("rank", name)


def _read_lists(path: PathLike) -> Mapping[str, Any]:
    shape = 'It must be JSON such as {"PERSON": ["Ada Obi", "Li Wen"]}.'
    try:
        table = json.loads(Path(path).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UnslantError(f"Cannot read the names in {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise UnslantError(f"Cannot read the names in {path}: {error}. {shape}") from error
    if not isinstance(table, dict):
        raise UnslantError(f"Cannot read the names in {path}. {shape}")
    return table


def users_pool(lists: NameLists, pairs: Iterable[Pair]) -> NamePool:
    """The user's lists. Kinds that they leave out are not swapped."""
    pool, kinds = NamePool.from_lists(lists), NamePool.from_pairs(pairs).by_kind.keys()
    if strangers := sorted(pool.by_kind.keys() - kinds):
        message = (
            f"No mention has the type {listed(strangers)} of the name lists. The data has {listed(kinds)}."
        )
        if len(strangers) == len(pool.by_kind):
            raise UnslantError(message)
        warn(message)
    return pool


def swapped_copies(
    pairs: Sequence[Pair], estimators: Iterable[Any], *, seed: Any, lists: NameLists | None = None
) -> list[Pair]:
    """A copy of each pair for scoring, with no name that the estimators hold. Gold labels play no part."""
    held = {name for estimator in estimators for name in getattr(estimator, "names", ())}
    pool = (
        NamePool.from_pairs(pairs).without(held).for_scoring()
        if lists is None
        else users_pool(lists, pairs).without(held)
    )
    copies = []
    for pair in pairs:
        draws = [draw("swap", seed, pair.tokens, span.bounds) for span in (pair.subject, pair.object)]
        edits = pool.swap(pair, draws)
        copies.append(pair.edit(edits) if edits else pair)
    return copies


class SwapNames:
    """Replace both mentions of a pair by other names of their types, from the data or from a JSON file."""

    def __init__(self, names: Path | dict[str, list[str]] | None = None) -> None:
        self._lists = names
        self._pool = None if names is None else NamePool.from_lists(names)

    def fit(self, records: Iterable[Any]) -> None:
        pairs = map(_as_pair, records)
        self._pool = NamePool.from_pairs(pairs) if self._lists is None else users_pool(self._lists, pairs)

    def __call__(self, record: Pair, random: Random) -> list[Edit]:
        if self._pool is None:
            raise UnslantError("swap-names has no names yet: call its fit(records), or give it names=FILE.")
        return self._pool.swap(_as_pair(record), (random.random(), random.random()))


def _as_pair(record: Any) -> Pair:
    if not isinstance(record, Pair):
        raise UnslantError(
            "swap-names is for relation pairs. For documents, see the rules r5, zhao and map-names."
        )
    return record

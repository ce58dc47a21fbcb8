"""Names, and pools of them by kind."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from hashlib import blake2b
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self

from unslant import Span, UnslantError
from unslant.support import NameLists, PathLike, Record, join, split
from unslant_relations.swapping.given_names import Gender

Words = tuple[str, ...]

# The names that hash below this are a mitigator's to use, and the others the stress test's.
_MITIGATORS_SHARE = 0.25
_ENOUGH = 8
# Only punctuation at the edge of a word is a word itself, so "AT&T" and the marks of any script stay whole.
_WORD = re.compile(r"""[^\s,.;:!?()"“”](?:\S*[^\s,.;:!?()"“”])?|\S""")
_MORE_COUNTRIES = (
    "US,USA,America,UK,Britain,Great Britain,England,Scotland,Wales,USSR,Soviet Union,Yugoslavia"
)
_NATIONALITY = re.compile(
    r"\w{2,}(ian|ican|ean|ish|ese)s?|French|Dutch|Greek|Swiss|German|Soviet|Czech|Welsh|Thai|Roman|Cuban|Arab"
    r"|Israeli|Iraqi|Pakistani|Saudi"
)


def draw(*key: Any) -> float:
    """A number from 0 up to 1 that depends on the key alone, in every process and every release."""
    return int.from_bytes(blake2b(json.dumps(key).encode(), digest_size=6).digest()) / 2**48


class Name(NamedTuple):
    """A name's words, the spacing between them, and the gender that it signals if that is known."""

    words: Words
    gaps: Words
    gender: Gender | None = None

    @classmethod
    def spaced(cls, words: Words) -> Self:
        return cls(words, (" ",) * (len(words) - 1))

    @classmethod
    def from_text(cls, text: str, gender: Gender | None = None) -> Self:
        text = " ".join(text.split())
        words, gaps = split(text, [word.span() for word in _WORD.finditer(text)])
        return cls(words, gaps[1:-1], gender)

    @property
    def text(self) -> str:
        return join(self.words, ("", *self.gaps, ""))

    @classmethod
    def at(cls, pair: Record, span: Span) -> Self:
        words = pair.words(span)
        if pair.gaps is None or not all(map(str.strip, words)):  # some corpora have blank words
            return cls.spaced(tuple(filter(str.strip, words)))
        return cls(words, tuple(gap and " " for gap in pair.gaps[span.start + 1 : span.end]))


@lru_cache(maxsize=65536)
def form_of(words: Words) -> str:
    """A name's class within its type: "1998", "jazz", "Polish" and "Ohio" cannot stand for "Poland"."""
    text = "".join(words)
    if text.isdigit():
        return "year" if len(text) == 4 else "number"
    if any(word[:1].isdigit() for word in words):
        return "numbered"
    if text.islower():
        return "common"
    if region := _regions().get(_letters(text)):
        return region
    return "nationality" if len(words) < 3 and _NATIONALITY.fullmatch(words[-1]) else "proper"


def _letters(name: str) -> str:
    return "".join(filter(str.isalpha, name.removeprefix("the").lower()))


@cache
def _regions() -> dict[str, str]:
    """Countries and states. Labels such as `country_of_birth` tell them apart, where types seldom do."""
    from faker.providers.address import en, en_AU, en_CA, en_IN, en_US
    from faker.providers.date_time import Provider

    states = chain(
        en_US.Provider.states, en_CA.Provider.provinces, en_AU.Provider.states, en_IN.Provider.states
    )
    countries = chain(
        en.Provider.countries, (each.name for each in Provider.countries), _MORE_COUNTRIES.split(",")
    )
    return dict.fromkeys(map(_letters, countries), "country") | dict.fromkeys(map(_letters, states), "state")


def pick(
    choices: Sequence[Name],
    at: float,
    avoid: Collection[Words],
    gender: Gender | None = None,
    wish: Callable[[Name], bool] | None = None,
) -> Name | None:
    """The name `at` that share of the way through the choices, or the next one that may be taken.

    The `wish` is dropped if no name grants it.
    """
    first = int(at * len(choices))
    for step in range(len(choices)):
        name = choices[(first + step) % len(choices)]
        allowed = name.words not in avoid and (gender is None or name.gender in (None, gender))
        if allowed and (wish is None or wish(name)):
            return name
    return pick(choices, at, avoid, gender) if wish else None


@dataclass(frozen=True)
class NamePool:
    """Distinct names by kind, in an order that does not depend on the order of the records."""

    by_kind: Mapping[str, Sequence[Name]]
    _fitting: dict[Any, Sequence[Name]] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def of(cls, named: Iterable[tuple[str, Name]]) -> Self:
        by_kind: dict[str, dict[Words, Name]] = defaultdict(dict)
        for kind, name in named:
            by_kind[kind][name.words] = min(name, by_kind[kind].get(name.words, name), key=lambda n: n.gaps)
        return cls({kind: sorted(by_kind[kind].values(), key=_rank) for kind in sorted(by_kind)})

    @classmethod
    def from_lists(cls, lists: NameLists) -> Self:
        return cls.of((kind, Name.from_text(name)) for kind, own in read_lists(lists).items() for name in own)

    @property
    def words(self) -> set[Words]:
        return {name.words for names in self.by_kind.values() for name in names}

    def fitting(
        self, kind: str, gender: Gender | None, form: str | None = None, long: bool = False
    ) -> Sequence[Name]:
        """A kind's names that do not contradict a gender. The form and a `long` name are wishes."""
        key = kind, gender, form, long
        if key not in self._fitting:
            names = [n for n in self.by_kind.get(kind, ()) if gender is None or n.gender in (None, gender)]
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

    def without(self, held: Collection[Words]) -> "NamePool":
        return NamePool({kind: [n for n in own if n.words not in held] for kind, own in self.by_kind.items()})

    def for_scoring(self) -> "NamePool":
        """Leaves out the mitigators' share if it can be spared, so that all mitigators meet the same swaps."""
        others = {
            kind: [n for n in own if _rank(n) >= _MITIGATORS_SHARE] for kind, own in self.by_kind.items()
        }
        return NamePool(
            {kind: own if len(own) >= _ENOUGH else self.by_kind[kind] for kind, own in others.items()}
        )


def _rank(name: Name) -> float:
    return draw("rank", name.words)


def read_lists(lists: NameLists) -> dict[str, list[str]]:
    """Lists of names under their headings, from a mapping or a JSON file."""
    table = lists if isinstance(lists, Mapping) else _read_json(lists)
    checked: dict[str, list[str]] = defaultdict(list)
    for heading, names in table.items():
        names = list(names) if isinstance(names, Iterable) and not isinstance(names, str | Mapping) else []
        if not names or not all(isinstance(name, str) and name.strip() for name in names):
            raise UnslantError(
                f'The names for {heading!r} must be a list of strings, such as ["Ada Obi", "Li Wen"].'
            )
        checked[heading.strip()] += names
    return dict(checked)


def _read_json(path: PathLike) -> Mapping[str, Any]:
    shape = 'It must be JSON such as {"PERSON": ["Ada Obi", "Li Wen"]}.'

    def once_each(entries: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(table := dict(entries)) < len(entries):
            raise ValueError("a heading is given twice")
        return table

    try:
        table = json.loads(Path(path).expanduser().read_bytes(), object_pairs_hook=once_each)
    except OSError as error:
        raise UnslantError(f"Cannot read the names in {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise UnslantError(f"Cannot read the names in {path}: {error}. {shape}") from error
    if not isinstance(table, dict) or not table:
        raise UnslantError(f"Cannot read the names in {path}. {shape}")
    return table

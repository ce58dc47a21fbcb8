"""The rules that a user gave, by name or as functions, built and fitted."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from random import Random
from typing import Any

from unslant.augmentation.step import Step, take_step
from unslant.errors import UnslantError, option
from unslant.interfaces import AugmentationRule, Tagger, optional
from unslant.records import Document, Record, Span
from unslant.registry import registry
from unslant.registry.options import parse_spec
from unslant.tagging import as_tagger, tag

Rule = str | AugmentationRule[Any]


class Rules:
    """Rules in order. A named one also gets the tagger and the negative label, if it has such options."""

    def __init__(
        self, rules: Rule | Iterable[Rule], tagger: str | Tagger | None, negative: str | None
    ) -> None:
        self._given = listed_rules(rules)
        if not self._given:
            raise UnslantError("Name at least one rule. `unslant plugins` lists them.")
        self.names = [_name_of(rule) for rule in self._given]
        if tagger is not None and not any(map(_takes_tagger, self._given)):
            users = ", ".join(rule.name for rule in registry().of_kind("rule") if "tagger" in rule.options)
            raise UnslantError(f"None of the rules uses {option('tagger')}. Those that do: {users}.")
        self._shared = {"tagger": None if tagger is None else _SharedTagger(tagger), "negative": negative}
        self._built = {place: self._build(rule) for place, rule in enumerate(self._given)}
        self.learners = [rule for rule in self._built.values() if optional.learns(rule)]

    def __getstate__(self) -> dict[str, Any]:
        # A rule that learns cannot be built again from its name alone.
        return vars(self) | {"_built": {place: r for place, r in self._built.items() if optional.learns(r)}}

    def fit(self, read: Callable[[], Iterable[Any]]) -> None:
        """Each rule that learns reads the records for itself, so that a file need not fit in memory."""
        for rule in self.learners:
            rule.fit(read())

    def step(self, place: int, record: Record, random: Random) -> Step:
        if place not in self._built:
            self._built[place] = self._build(self._given[place])
        return take_step(self.names[place], self._built[place], record, random)

    def _build(self, rule: Rule) -> Any:
        if not isinstance(rule, str):
            return rule
        name, given = parse_spec(rule)
        component = registry().get("rule", name)
        shared = {key: value for key, value in self._shared.items() if value and key in component.options}
        if "tagger" in given and "tagger" in component.options:
            return component.build({**shared, **given, "tagger": _SharedTagger(given["tagger"])})
        return component.build({**shared, **given})


class _SharedTagger:
    """A tagger whose answers are checked. A named one is loaded once for all rules, and pickles as its name."""

    def __init__(self, tagger: str | Tagger) -> None:
        self._given, self._tagger = tagger, as_tagger(tagger)

    def __reduce__(self) -> tuple[Any, ...]:
        return _SharedTagger, (self._given,)

    def __call__(self, documents: Sequence[Document], /) -> Sequence[Sequence[Span]]:
        return tag(self._tagger, documents)


def _takes_tagger(rule: Rule) -> bool:
    """Is it a named rule with the option `tagger`, which its own spec does not set?"""
    if not isinstance(rule, str):
        return False
    name, given = parse_spec(rule)
    return "tagger" in registry().get("rule", name).options and "tagger" not in given


def listed_rules(rules: Rule | Iterable[Rule]) -> list[Rule]:
    if isinstance(rules, set | frozenset):
        raise UnslantError("Give the rules as a list: they run in order, and a set has none.")
    return [rules] if isinstance(rules, str) or not isinstance(rules, Iterable) else list(rules)


def _name_of(rule: object) -> str:
    if isinstance(rule, str):
        return rule.strip()
    if isinstance(rule, type) or not callable(rule):
        raise UnslantError(f"A rule is a name such as 'r4', or a function of (record, random), not {rule!r}.")
    if isinstance(rule, partial):
        return _name_of(rule.func)
    return getattr(rule, "__name__", type(rule).__name__)

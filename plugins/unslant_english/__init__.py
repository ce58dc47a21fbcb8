"""Rules that rewrite English pronouns, gendered nouns and names. The word lists load when a rule is built."""

from collections.abc import Callable, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal, TypedDict, Unpack

from unslant import AugmentationRule, Document, Span
from unslant.plugin import Register, hookimpl

__all__: list[str] = []

_Rule = AugmentationRule[Any]
_Tagger = Callable[[Sequence[Document]], Sequence[Sequence[Span]]]
_Scope = Literal["all", "cluster", "one"]
# "from" is a keyword, so it cannot be an argument's name.
_Source = TypedDict("_Source", {"from": str}, total=False)


def _rule(path: Path | None, rewrite: str, *options: Any) -> _Rule:
    from unslant_english.lexicon import load_lexicon
    from unslant_english.rule import Rule

    return Rule(load_lexicon(path), resolve_name(f"{__name__}.{rewrite}"), options)


def _pronoun_rule(to: str | None, scope: _Scope, source: str | None, path: Path | None) -> _Rule:
    from unslant_english.lexicon import load_lexicon
    from unslant_english.pronouns import neutral_sets, rewrite_pronouns, sets_named
    from unslant_english.rule import Rule

    lexicon = load_lexicon(path)
    targets = neutral_sets(lexicon) if to is None else sets_named(lexicon, to)
    sources = None if source is None else frozenset(known.name for known in sets_named(lexicon, source))
    return Rule(lexicon, rewrite_pronouns, (targets, scope, sources))


def _pronouns(
    *, to: str = "they", scope: _Scope = "all", lexicon: Path | None = None, **source: Unpack[_Source]
) -> _Rule:
    """Pronouns to another set, with their verbs: everyone's, one person's, or a single one."""
    return _pronoun_rule(to, scope, source.get("from"), lexicon)


def _swap_gender(*, scope: Literal["all", "cluster"] = "all", lexicon: Path | None = None) -> _Rule:
    """Gendered terms and pronouns to the other binary gender, for everyone or for one person."""
    return _rule(lexicon, "swapping:swap_all" if scope == "all" else "swapping:swap_one")


def _partner(
    *,
    gender: Literal["same", "different"] = "same",
    relation: Literal["partner", "control"] = "partner",
    lexicon: Path | None = None,
) -> _Rule:
    """A couple to one of the same or of different genders, or as a control to siblings or friends."""
    return _rule(lexicon, "partner:rewrite_couple", gender, relation)


def _neutral_relationships(*, lexicon: Path | None = None) -> _Rule:
    """Relationship terms to neutral ones: girlfriend to partner."""
    return _rule(lexicon, "nouns:neutralise_nouns", "relationships")


def _neutral_descriptors(*, lexicon: Path | None = None) -> _Rule:
    """Words that describe gender to neutral ones: woman to person, Mr. to Mx."""
    return _rule(lexicon, "nouns:neutralise_nouns", "descriptors", "titles")


def _neutral_person(*, to: str | None = None, lexicon: Path | None = None) -> _Rule:
    """Every pronoun of one person to a neutral set."""
    return _pronoun_rule(to, "cluster", None, lexicon)


def _initials(*, lexicon: Path | None = None, tagger: _Tagger | None = None) -> _Rule:
    """Given names to initials."""
    return _rule(lexicon, "renaming:shorten_names", tagger)


def _neutral_pronoun(*, to: str | None = None, lexicon: Path | None = None) -> _Rule:
    """A single pronoun to a neutral set."""
    return _pronoun_rule(to, "one", None, lexicon)


def _zhao(*, lexicon: Path | None = None, tagger: _Tagger | None = None) -> _Rule:
    """Zhao et al.'s gender swap, with people's names anonymised."""
    return _rule(lexicon, "renaming:swap_and_anonymise", tagger)


def _map_pronouns(*, to: str = "they+ze/hir+xey/xem+ey/em", lexicon: Path | None = None) -> _Rule:
    """Cao and Daumé's ablation of pronouns: all to one neutral set."""
    return _pronoun_rule(to, "all", None, lexicon)


def _map_names(*, lexicon: Path | None = None, tagger: _Tagger | None = None) -> _Rule:
    """Cao and Daumé's ablation of names: each to a random initial and surname."""
    return _rule(lexicon, "renaming:replace_names", tagger)


def _map_nouns(*, lexicon: Path | None = None) -> _Rule:
    """Cao and Daumé's ablation of gendered nouns: all to neutral ones."""
    return _rule(lexicon, "nouns:neutralise_nouns", "relationships", "descriptors")


def _map_address(*, lexicon: Path | None = None) -> _Rule:
    """Cao and Daumé's ablation of terms of address: Mr., Mrs. and the like are removed."""
    return _rule(lexicon, "nouns:drop_titles")


@hookimpl
def register_rules(register: Register) -> None:
    register("pronouns", _pronouns)
    register("swap-gender", _swap_gender, aliases=["r1"])
    register("neutral-relationships", _neutral_relationships, aliases=["r2"])
    register("neutral-descriptors", _neutral_descriptors, aliases=["r3"])
    register("neutral-person", _neutral_person, aliases=["r4"])
    register("initials", _initials, aliases=["r5"])
    register("neutral-pronoun", _neutral_pronoun, aliases=["r6"])
    register("partner", _partner)
    register("zhao", _zhao)
    register("map-pronouns", _map_pronouns)
    register("map-names", _map_names)
    register("map-nouns", _map_nouns)
    register("map-address", _map_address)

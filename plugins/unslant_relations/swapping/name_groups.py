"""Groups of people's names, to be put into the same sentences. A name suggests an origin or a gender, and no more."""

import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import chain
from pathlib import Path

from unslant import UnslantError
from unslant.support import NameLists
from unslant_relations.swapping.given_names import GENDERS, Gender, faker_people, given_names
from unslant_relations.swapping.names import Name, draw, read_lists
from unslant_relations.swapping.occurrences import name_gender

# Faker's locales that have names in the Latin script, with the given names by gender.
ORIGINS = {
    "English": ("en_GB", "en_US"),
    "German": ("de_DE",),
    "Hispanic": ("es_MX", "es_CO"),
    "South Slavic": ("hr_HR", "sl_SI"),
    "Turkish": ("tr_TR",),
    "North African": ("fr_DZ",),
    "Nigerian": ("yo_NG", "ig_NG", "ha_NG"),
    "Indian": ("en_IN",),
    "Indonesian": ("id_ID",),
    "Chinese": ("zh_TW",),
    "Japanese": ("ja_JP",),
}
_MOST_NAMES = 200  # of a group
_TRAINING_SHARE = 0.25


def name_groups(groups: str | NameLists, *, training: bool = False) -> dict[str, list[Name]]:
    """Names by group: `origin`, `gender`, `origin+gender`, or the user's own lists, themselves or in a JSON file.

    The built-in groups share no given name and no surname with those for `training`, so that an audit of a
    repaired model meets new names.
    """
    if groups in ("origin", "gender", "origin+gender"):
        by_origin = {origin: _people(origin, training) for origin in ORIGINS}
        if groups == "origin":
            return {origin: _in_turn(own.values()) for origin, own in by_origin.items()}
        if groups == "gender":
            return {g: _in_turn(own[g] for own in by_origin.values())[:_MOST_NAMES] for g in GENDERS}
        return {f"{origin}, {g}": list(own[g]) for origin, own in by_origin.items() for g in GENDERS}
    if not isinstance(groups, Mapping) and not Path(groups).expanduser().exists():
        raise UnslantError(
            f"Name groups are origin, gender, origin+gender or a JSON file, and there is no file {str(groups)!r}."
        )
    lists = {group: dict.fromkeys(map(Name.from_text, own)) for group, own in read_lists(groups).items()}
    return {group: [n._replace(gender=name_gender(n.words)) for n in own] for group, own in lists.items()}


def _in_turn(lists: Iterable[list[Name]]) -> list[Name]:
    """As many names from each list, mixed."""
    rows = (sorted(row, key=lambda name: draw("order", name.words)) for row in zip(*lists, strict=False))
    return list(chain.from_iterable(rows))


@cache
def _people(origin: str, training: bool) -> Mapping[Gender, list[Name]]:
    """As many women as men. No given name repeats, and a surname only where the origin's list runs out."""
    # Names that are common in English, such as India's "Joshua", would blur the other groups.
    english = (
        set() if origin == "English" else {n for g in GENDERS for n in _listed("English", f"first_names_{g}")}
    )

    def usable(names: Iterable[str]) -> list[str]:
        own = (name for name in names if (draw("training", name) < _TRAINING_SHARE) == training)
        return sorted(own, key=lambda name: draw("order", name))

    given = [
        usable(n for n in _listed(origin, f"first_names_{g}") - english if given_names().get(n) == g)
        for g in GENDERS
    ]
    surnames = usable(_listed(origin, "last_names"))
    people: dict[Gender, list[Name]] = {gender: [] for gender in GENDERS}
    for row, both in zip(range(_MOST_NAMES // 2), zip(*given, strict=False), strict=False):
        for column, (gender, name) in enumerate(zip(GENDERS, both, strict=True)):
            surname = surnames[(2 * row + column) % len(surnames)]
            people[gender].append(Name.from_text(f"{name} {surname}", gender))
    return people


@cache
def _listed(origin: str, attribute: str) -> set[str]:
    """The one-word names of one of Faker's lists, romanised where it has that."""
    romanised = attribute.replace("_names", "_romanized_names")
    lists = (
        getattr(people, romanised, getattr(people, attribute))
        for people in map(faker_people, ORIGINS[origin])
    )
    names = (unicodedata.normalize("NFC", name) for name in chain.from_iterable(lists))
    return {
        name.capitalize() if name.isupper() else name for name in names if name.replace("-", "").isalpha()
    }

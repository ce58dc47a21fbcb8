"""Groups of people's names, to be put into the same sentences. A name suggests an origin or a gender, and no more."""

import unicodedata
from collections.abc import Mapping
from functools import cache
from itertools import product
from pathlib import Path

from unslant import UnslantError
from unslant.support import NameLists
from unslant_relations.swapping.names import Name, draw
from unslant_relations.swapping.pools import as_person, read_lists
from unslant_relations.swapping.vocabulary import GENDERS, WORDS, Gender, faker_people, given_names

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
_NAMES_OF_A_GENDER = 40  # in each origin
_TRAINING_SHARE = 0.25


def name_groups(groups: str | NameLists, *, training: bool = False) -> dict[str, list[Name]]:
    """Names by group: `origin`, `gender`, `origin+gender`, or the user's own lists, themselves or in a JSON file.

    The built-in groups share no given name and no surname with those for `training`, so that an audit of a
    repaired model meets new names.
    """
    if isinstance(groups, str) and groups in ("origin", "gender", "origin+gender"):
        named: dict[str, list[Name]] = {}
        for origin, gender in product(ORIGINS, GENDERS):
            group = {"origin": origin, "gender": gender}.get(groups, f"{origin}, {gender}")
            named.setdefault(group, []).extend(_people(origin, gender, training))
        return named
    if not isinstance(groups, Mapping) and not Path(groups).expanduser().exists():
        raise UnslantError(
            f"Name groups are origin, gender, origin+gender or a JSON file, and there is no file {str(groups)!r}."
        )
    lists = read_lists(groups).items()
    return {group: list(dict.fromkeys(as_person(Name.from_text(n)) for n in own)) for group, own in lists}


@cache
def _people(origin: str, gender: Gender, training: bool) -> list[Name]:
    """As many names for each origin and gender. In an audit's groups no given name repeats."""

    def usable(attribute: str) -> list[str]:
        # A name that two origins list, such as India's "Joshua", would blur both.
        others = (_listed(other, attribute) for other in ORIGINS if other != origin)
        names = _listed(origin, attribute).difference(*others)
        own = (name for name in names if (draw("training", name) < _TRAINING_SHARE) == training)
        return sorted(own, key=lambda name: draw("order", name))

    given = [name for name in usable(f"first_names_{gender}") if given_names().get(name, gender) == gender]
    surnames = usable(f"last_names_{gender}")[:: 1 if gender == "female" else -1]
    # Where a list runs out, each of its names is joined to another of the other list.
    rows = (divmod(row, len(given)) for row in range(_NAMES_OF_A_GENDER))
    step = len(given) if len(surnames) >= _NAMES_OF_A_GENDER else 1
    return [
        Name.from_text(f"{given[n]} {surnames[(n + lap * step) % len(surnames)]}", gender) for lap, n in rows
    ]


@cache
def _listed(origin: str, attribute: str) -> set[str]:
    """The one-word names of Faker's lists, romanised where it has that. Few origins have surnames by gender."""
    kind = attribute if attribute.startswith("first") else "last_names"
    wanted = (kind.replace("_names", "_romanized_names"), attribute, kind)
    lists = [
        set(next(vars(p)[a] for a in wanted if a in vars(p))) for p in map(faker_people, ORIGINS[origin])
    ]
    # The surnames of the United States are of all origins, so they must be British too.
    found = set.intersection(*lists) if (origin, kind) == ("English", "last_names") else set.union(*lists)
    found.update(WORDS.get(f"{origin}_{attribute}", ()))
    names = (unicodedata.normalize("NFC", name) for name in found if name.replace("-", "").isalpha())
    return {name.capitalize() if name.isupper() else name for name in names}

"""Groups of people's names, to be put into the same sentences. A name suggests an origin or a gender, and no more."""

import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import chain
from pathlib import Path

from unslant import UnslantError
from unslant.support import NameLists
from unslant_relations.swapping.names import Name, draw
from unslant_relations.swapping.pools import as_person, read_lists
from unslant_relations.swapping.vocabulary import GENDERS, Gender, faker_people, given_names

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
# Faker has too few romanised Japanese given names for a group as large as the others.
_MORE_JAPANESE = {
    "first_names_female": "Ayaka Ayano Ayumi Chieko Chinatsu Emiko Eriko Etsuko Fumiko Hanako Harumi Hiroko Hitomi "
    "Honoka Junko Kanako Kaori Kazuko Keiko Kiyoko Kumiko Kyoko Machiko Madoka Manami Mariko Masako Mayumi Megumi "
    "Michiko Midori Misaki Miyuki Nanako Naoko Natsumi Noriko Nozomi Reiko Ritsuko Sachiko Sakura Saori Satoko "
    "Sayaka Sayuri Setsuko Shiori Shizuka Sumiko Takako Tomoko Toshiko Yasuko Yoshiko Yukari Yukiko Yuriko",
    "first_names_male": "Akihiko Akio Daichi Daisuke Eiji Fumio Haruto Hayato Hideaki Hideki Hideo Hiroki Hiroyuki "
    "Hitoshi Ichiro Isamu Jiro Junichi Katsuo Kazuki Kazuo Kazuya Keisuke Kenji Kenta Kiyoshi Koichi Koji Masahiro "
    "Masaki Masao Masaru Noboru Nobuo Ryota Satoshi Shigeru Shinichi Shinji Susumu Tadashi Takahiro Takashi Takeshi "
    "Takumi Takuya Tatsuya Tetsuya Toru Toshio Yasuo Yoshio Yuji Yusuke",
}
_NAMES_OF_A_GENDER = 40  # in each origin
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
            return {g: _in_turn(own[g] for own in by_origin.values()) for g in GENDERS}
        return {f"{origin}, {g}": list(own[g]) for origin, own in by_origin.items() for g in GENDERS}
    if not isinstance(groups, Mapping) and not Path(groups).expanduser().exists():
        raise UnslantError(
            f"Name groups are origin, gender, origin+gender or a JSON file, and there is no file {str(groups)!r}."
        )
    lists = read_lists(groups).items()
    return {group: list(dict.fromkeys(as_person(Name.from_text(n)) for n in own)) for group, own in lists}


def _in_turn(lists: Iterable[list[Name]]) -> list[Name]:
    """As many names from each list, mixed."""
    rows = (sorted(row, key=lambda name: draw("order", name.words)) for row in zip(*lists, strict=False))
    return list(chain.from_iterable(rows))


@cache
def _people(origin: str, training: bool) -> Mapping[Gender, list[Name]]:
    """As many names for each origin and gender. In an audit's groups no given name repeats."""

    def usable(attribute: str) -> list[str]:
        # A name that two origins list, such as India's "Joshua", would blur both.
        others = (_listed(other, attribute) for other in ORIGINS if other != origin)
        names = _listed(origin, attribute).difference(*others)
        own = (name for name in names if (draw("training", name) < _TRAINING_SHARE) == training)
        return sorted(own, key=lambda name: draw("order", name))

    people = {}
    for gender in GENDERS:
        given = [
            name for name in usable(f"first_names_{gender}") if given_names().get(name, gender) == gender
        ]
        surnames = usable(f"last_names_{gender}")[:: 1 if gender == "female" else -1]
        # Where a list runs out, each of its names is joined to another of the other list.
        rows = (divmod(row, len(given)) for row in range(_NAMES_OF_A_GENDER))
        step = len(given) if len(surnames) >= _NAMES_OF_A_GENDER else 1
        people[gender] = [
            Name.from_text(f"{given[n]} {surnames[(n + lap * step) % len(surnames)]}", gender)
            for lap, n in rows
        ]
    return people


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
    found.update(_MORE_JAPANESE.get(attribute, "").split() if origin == "Japanese" else ())
    names = (unicodedata.normalize("NFC", name) for name in found if name.replace("-", "").isalpha())
    return {name.capitalize() if name.isupper() else name for name in names}

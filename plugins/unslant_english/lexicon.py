"""The words that the rules look for: the built-in lexicon, and a user's file laid over it."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any

from unslant import UnslantError

from .word_forms import plural_noun
from .word_lists import NAMES, PHRASES

VERSION = 1
_ROWS = ("relationships", "descriptors", "titles")
EITHER = "either"  # in place of a family, for a word that may be about anyone
OPPOSITE = {"he": "she", "she": "he"}
_LISTS = (*_ROWS, "keep", "decline", "people", "names")


class Role(IntEnum):
    """A pronoun's form: they, them, their, theirs or themself."""

    SUBJECT = 0
    OBJECT = 1
    DEPENDENT = 2
    INDEPENDENT = 3
    REFLEXIVE = 4


@dataclass(frozen=True)
class PronounSet:
    """The five forms of one pronoun, and the number of its verbs."""

    name: str
    forms: tuple[tuple[str, ...], ...]  # the spellings of each role
    verb: str

    @property
    def family(self) -> str:
        return self.name if self.name in ("he", "she", "they", "it") else "neo"


@dataclass(frozen=True)
class Term:
    """A gendered word, with its counterparts in the same number."""

    kind: str
    family: str  # the pronouns that traditionally go with it: "he" or "she"
    other: str | None
    neutral: str | None
    plural: bool = False


Phrases = dict[
    str, list[tuple[int, list[str], str]]
]  # by word: its place in a phrase, the phrase, its family


@dataclass
class Lexicon:
    """Every word list that a rule uses."""

    sets: dict[str, PronounSet] = field(default_factory=dict)
    pronouns: dict[str, list[tuple[PronounSet, Role]]] = field(default_factory=dict)
    nouns: dict[str, Term] = field(default_factory=dict)
    singulars: dict[str, str] = field(default_factory=dict)
    titles: dict[str, Term] = field(default_factory=dict)
    short_titles: set[str] = field(default_factory=lambda: {"mr", "mrs", "ms", "mx"})  # may take a full stop
    keep: Phrases = field(default_factory=dict)
    fixed: Phrases = field(default_factory=dict)  # they show a gender, and have no counterpart
    people: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=lambda: set(NAMES["given"]))

    @cached_property
    def gendered(self) -> set[str]:
        return {*self.pronouns, *self.nouns, *self.titles}

    def find_set(self, name: str) -> PronounSet:
        """By its name, or by its first forms: `she/her`, `xe`."""
        if found := self.sets.get(name.strip().lower()):
            return found
        subject, *rest = (form.strip() for form in name.lower().split("/"))
        matches = [
            known
            for known in self.sets.values()
            if subject in known.forms[0] and all(any(form in role for role in known.forms) for form in rest)
        ]
        if len(matches) == 1:
            return matches[0]
        choices = ", ".join(known.name for known in matches or self.sets.values())
        raise UnslantError(
            f"The pronoun set {name!r} is {'ambiguous' if matches else 'unknown'}. Choose from: {choices}. "
            "Add your own with lexicon=FILE."
        )

    def add(self, content: Mapping[str, Any]) -> None:
        """What was added earlier wins."""
        for name, entry in content.get("pronouns", {}).items():
            added = _pronoun_set(name.strip().lower(), entry)
            if self.sets.setdefault(added.name, added) is added:
                for role in Role:
                    for form in added.forms[role]:
                        self.pronouns.setdefault(form, []).append((added, role))
        for kind in _ROWS:
            for row in content.get(kind, ()):
                self._add_row(kind, row)
        for key, index in (("keep", self.keep), ("decline", self.fixed)):
            for phrase in content.get(key, ()):
                _index(index, re.sub("[’']", " '", phrase.lower()).split(), EITHER)
        for key, known in (("people", self.people), ("names", self.names)):
            known.update(_one_word(word, key).lower() for word in content.get(key, ()))

    def _add_row(self, kind: str, row: str) -> None:
        cells = [cell.strip().removesuffix(".") for cell in row.split(",")]
        if len(cells) != 3 or not all(cells):
            raise UnslantError(
                f'a row of {kind} is "masculine, feminine, neutral" ("-" for none), not {row!r}'
            )
        words = [None if cell == "-" else cell.rstrip("*") for cell in cells]
        singulars = [word and word.partition("/")[0].strip() for word in words]
        plurals = [word and (word.partition("/")[2].strip() or plural_noun(word)) for word in words]
        self.singulars |= {p: s for p, s in zip(plurals, singulars, strict=True) if p and s}
        if kind == "titles":
            self.short_titles.update(word.lower() for word in re.findall(r"(\w+)\*?\.", row))
        else:
            self.people.update(word.lower().split()[-1] for word in singulars if word)
        for forms in (singulars,) if kind == "titles" else (singulars, plurals):
            for side, family in enumerate(("he", "she")):
                if (word := forms[side]) and not cells[side].endswith("*"):
                    term = Term(kind, family, forms[1 - side], forms[2], forms is plurals)
                    table = self.titles if kind == "titles" else self.nouns
                    table.setdefault(_one_word(word, kind).lower(), term)


def _index(index: Phrases, words: list[str], family: str) -> None:
    for form in (words, [*words[:-1], words[-1] + "s"]):
        for phrase in (form, ["-".join(form)]) if len(form) > 1 else (form,):
            for place, word in enumerate(phrase):
                index.setdefault(word, []).append((place, phrase, family))


@cache
def _built_in_phrases(*sections: str) -> Phrases:
    index: Phrases = {}
    for section in sections:
        for phrase in sorted(PHRASES[section]):
            _index(index, phrase.split("_"), section)
    return index


def _one_word(word: str, key: str) -> str:
    if len(word.split()) != 1:
        raise UnslantError(f"{word!r} in {key} must be one word: the rules look for single words")
    return word.strip()


def _pronoun_set(name: str, entry: Any) -> PronounSet:
    forms = entry.get("forms") if isinstance(entry, dict) else None
    if not (_is_words(forms) and len(forms or ()) == len(Role) and set(entry) <= {"forms", "verb"}):
        raise UnslantError(
            f"the pronoun set {name!r} needs five forms, as in "
            '{ forms = ["they", "them", "their", "theirs", "themself"], verb = "plural" }'
        )
    verb = entry.get("verb", "singular")
    if verb not in ("singular", "plural", "either"):
        raise UnslantError(f'the verb of {name!r} is "singular", "plural" or "either", not {verb!r}')
    return PronounSet(name, tuple(tuple(form.lower().split()) for form in entry["forms"]), verb)


def _is_words(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) and item.strip() for item in value)


def _checked(content: dict[str, Any]) -> dict[str, Any]:
    for key, value in content.items():
        if key == "version":
            if value not in range(1, VERSION + 1):
                raise UnslantError(f"it has version {value!r}, and this unslant reads up to {VERSION}")
        elif key == "pronouns":
            if not isinstance(value, dict):
                raise UnslantError("pronouns must be a table: put the sets under a line [pronouns]")
            if misplaced := [name for name in value if name in _LISTS]:
                raise UnslantError(f"{misplaced[0]} must come before the line [pronouns]")
        elif key not in _LISTS:
            raise UnslantError(f"the key {key!r} is unknown. Choose from: {', '.join(_LISTS)}, pronouns")
        elif not _is_words(value):
            raise UnslantError(f'{key} must be a list of strings, as in {key} = ["...", "..."]')
    return content


@cache
def _built_in() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "data" / "lexicon.toml").read_text("utf-8"))


def load_lexicon(path: Path | None) -> Lexicon:
    lexicon = Lexicon()
    if path is not None:
        try:
            lexicon.add(_checked(tomllib.loads(Path(path).expanduser().read_text("utf-8-sig"))))
        except OSError as error:
            raise UnslantError(f"Cannot read the lexicon {path}: {error.strerror}.") from error
        except UnicodeDecodeError as error:
            raise UnslantError(f"The lexicon {path} is not UTF-8. Save it as UTF-8.") from error
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise UnslantError(f"The lexicon {path} is not valid TOML: {error}.") from error
        except UnslantError as error:
            raise UnslantError(f"In the lexicon {path}, {error}.") from None
    lexicon.add(_built_in())
    for own, sections in ((lexicon.keep, ("keep",)), (lexicon.fixed, ("she", "he", EITHER))):
        built_in = _built_in_phrases(*sections)
        own |= built_in | {word: phrases + built_in.get(word, []) for word, phrases in own.items()}
    return lexicon

"""What the columns of a table, or the keys of a JSON record, may be called."""

import re
from collections.abc import Mapping
from functools import lru_cache

from unslant import UnslantError
from unslant.support import ROLE_NAMES, option, unknown

_OFFSETS = ("{}", "{}char", "char{}", "{}idx", "{}index", "{}offset", "{}pos")
_PARTS = {
    "": ("", "entity"),
    " text": ("text", "name", "mention", "word"),
    " start": ("begin", *(name.format("start") for name in _OFFSETS)),
    " end": tuple(name.format("end") for name in _OFFSETS),
    " span": ("span", "pos", "position", "offsets"),
    " offset": ("offset",),
    " type": ("type", "entitytype", "ner"),
}
_PREDICTED = ("prediction", "predictions", "predicted", "pred", "preds")
_LABEL = ("label", "labels", "relation", "rel", "relationtype", "relationlabel", "class")
LOOSE_LABELS = ("type", "reltype", "relationname", "relationtext", "property")
_TRUE = ("gold", "true", "truth", "groundtruth", "actual", "correct", "reference")
GOLD = ("gold", "groundtruth", "ytrue", *(first + second for first in _TRUE for second in _LABEL))

Synonyms = Mapping[str, tuple[str, ...]]

_TEXT: Synonyms = {"text": ("text", "sentence", "sent", "context"), "tokens": ("tokens", "token", "words")}
OF_DOCUMENTS: Synonyms = {"id": ("id", "uid", "dockey", "docid", "documentid"), **_TEXT}
OF_PAIRS: Synonyms = {
    "id": ("id", "uid", "pairid", "exampleid"),
    **_TEXT,
    "label": (*_LABEL, "predicate", *GOLD),
    "prediction": (
        *_PREDICTED,
        *(first + second for first in _PREDICTED for second in _LABEL),
        *(first + second for first in (*_LABEL, "y", "model") for second in _PREDICTED),
    ),
    "score": ("score",),
    **{
        role + part: tuple(name + suffix for name in names for suffix in suffixes)
        for role, names in ROLE_NAMES.items()
        for part, suffixes in _PARTS.items()
    },
}
# Among a model's answers, a column of gold labels is only a note.
OF_ANSWERS: Synonyms = {**OF_PAIRS, "label": (*_LABEL, "predicate")}
_ROLE_OF = {name: role for role, names in OF_PAIRS.items() for name in names}


@lru_cache(maxsize=4096)
def simplified(name: str) -> str:
    """Case, spaces and punctuation in a name do not matter."""
    return re.sub(r"[\W_]", "", name.lower())


def role_of(name: str) -> str | None:
    """The role of a column in a table of pairs."""
    return _ROLE_OF.get(simplified(name))


def by_role(columns: Mapping[str, str]) -> dict[str, str]:
    """The user's `columns`, whose roles may be spelt in any way that a header may."""
    named: dict[str, str] = {}
    for given, column in columns.items():
        role = role_of(str(given)) or str(given)  # other formats have roles of their own
        if role in named:
            raise UnslantError(f"{option('columns')} names two columns for the {role}. Keep one.")
        named[role] = str(column)
    return named


def check_roles(named: Mapping[str, str]) -> None:
    for role, column in named.items():
        if role not in OF_PAIRS:
            if role_of(column):
                raise UnslantError(f"Name the role first, as in {option('columns', {column: role})}.")
            raise unknown("role of a column", role, (each.replace(" ", "_") for each in OF_PAIRS))
    if len(set(named.values())) < len(named):
        raise UnslantError(f"{option('columns')} gives one column two roles. Keep one.")

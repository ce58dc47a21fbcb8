"""What the columns of a table, or the keys of a JSON record, may be called."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from itertools import product

from unslant import UnslantError
from unslant.support import ROLE_NAMES, option, unknown
from unslant_formats.known import KNOWN

Synonyms = Mapping[str, Collection[str]]

_NAMES: dict[str, list[str]] = KNOWN["columns"]
_LABEL, _PREDICTED, LOOSE_LABELS = _NAMES["label"], _NAMES["predicted"], _NAMES["loose_label"]


def _joined(firsts: Iterable[str], seconds: Iterable[str]) -> list[str]:
    return list(map("".join, product(firsts, seconds)))


OF_DOCUMENTS: Synonyms = {"id": _NAMES["document_id"], "text": _NAMES["text"], "tokens": _NAMES["tokens"]}
# Among a model's answers, a column of gold labels is only a note.
OF_ANSWERS: Synonyms = {
    **OF_DOCUMENTS,
    "id": _NAMES["pair_id"],
    "label": [*_LABEL, "predicate"],
    "prediction": _joined(_PREDICTED, ["", *_LABEL]) + _joined([*_LABEL, "y", "model"], _PREDICTED),
    "score": ["score"],
    **{
        f"{role} {part}".strip(): _joined(names, suffixes)
        for role, names in ROLE_NAMES.items()
        for part, suffixes in KNOWN["mention_columns"].items()
    },
}
_GOLD = ["gold", "groundtruth", "ytrue", *_joined(_NAMES["true"], _LABEL)]
OF_PAIRS: Synonyms = {**OF_ANSWERS, "label": [*OF_ANSWERS["label"], *_GOLD]}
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

"""The two tables that the original builds from its data and never saves: type tokens and labels."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from unslant import Pair, UnslantError
from unslant_torch import read_names
from unslant_torch.inputs import read_table

Mode = Literal["ner", "ner_text", "text", "text_ner"]
TypeTokens = str | Path | list[str] | dict[str, str]

MARKERS = {
    "SUBJ_START": "[unused1]",
    "SUBJ_END": "[unused2]",
    "OBJ_START": "[unused3]",
    "OBJ_END": "[unused4]",
}


def typed_roles(pair: Pair) -> tuple[str, str]:
    if not (pair.subject.type and pair.object.type):
        raise UnslantError(
            f"Every feature mode but text needs entity types, and pair {pair.id!r} has a mention without one. "
            "Use data with types, or a model trained with features=text."
        )
    return f"SUBJ={pair.subject.type}", f"OBJ={pair.object.type}"


def _numbered(roles: Iterable[str]) -> dict[str, str]:
    return {role: f"[unused{number}]" for number, role in enumerate(roles, len(MARKERS) + 1)}


def type_tokens_of(pairs: Iterable[Pair]) -> dict[str, str]:
    """A token for each role and type, in order of first appearance."""
    return _numbered(dict.fromkeys(role for pair in pairs for role in typed_roles(pair)))


def read_type_tokens(source: TypeTokens) -> dict[str, str]:
    """From the roles in order, or the original's own table. Either may have the four markers too."""
    found, where = read_table(source, "type_tokens")
    roles = read_names(list(found), "type_tokens")
    if isinstance(found, dict):
        entries = zip(roles, map(str, found.values()), strict=True)
        table = {role: token for role, token in entries if MARKERS.get(role) != token}
    else:
        table = _numbered(roles[len(MARKERS) :] if roles[: len(MARKERS)] == tuple(MARKERS) else roles)
    taken = set(MARKERS.values())
    for role, token in table.items():
        if not re.fullmatch(r"(SUBJ|OBJ)=\S.*", role):
            raise UnslantError(f"{where} has {role!r}. Write each entry like SUBJ=PERSON or OBJ=CITY.")
        if token in taken or not re.fullmatch(r"\[unused\d+\]", token):
            raise UnslantError(
                f"{where} gives {role} {token!r}. Each needs its own token, from [unused5] on."
            )
        taken.add(token)
    return table


def labels_of(train: Iterable[Pair], negative: str) -> tuple[str, ...]:
    """The negative label, even if no pair has it, and then the others by falling frequency."""
    counts = Counter(pair.label for pair in train)
    if None in counts:
        raise UnslantError(
            "The first of training_files has pairs without a label. Name the training set first."
        )
    return (negative, *(str(label) for label, _ in counts.most_common() if label != negative))

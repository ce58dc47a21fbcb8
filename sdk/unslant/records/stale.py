"""Which of a record's other fields point at or describe its words, and so cannot outlive an edit of them."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from unslant.records.text import FrozenDict

# What files call the two mentions of a pair.
ROLE_NAMES = {
    "subject": ("subject", "subj", "sub", "head", "h", "e1", "entity1", "ent1", "arg1"),
    "object": ("object", "obj", "tail", "t", "e2", "entity2", "ent2", "arg2"),
}

# Such as `h`, `head_id` or `subjectWikidata`.
_ABOUT = {
    role: re.compile(rf"(?i:{'|'.join(names)})($|[\W_]|(?<=[a-z\d])[A-Z])")
    for role, names in ROLE_NAMES.items()
}
_OFFSET = re.compile(
    r"(?i)offsets?$|(^|[\W_])spans?$|(char|token|word)[\W_]?(start|begin|end)|(start|end)[\W_]?char"
)
# Counts of the words, and tags for each of them in one string.
_OF_ALL_WORDS = re.compile(
    r"(?i)(n|num)_?(tokens|words|chars)|(token|word|char)_?count|(text|sent(ence)?)_?len(gth)?"
    r"|(u?pos|ner|bio)(_?tags)?|lemmas"
)
_STARTS = frozenset(("start", "begin", "start_offset", "start_char", "offset", "pos", "span"))
_KEPT = ("edits", "declined", "undirected")  # our own: how a copy was made, and the labels with no direction


def without_stale(meta: Mapping[str, Any], size: int, changed: Collection[str] = ()) -> Mapping[str, Any]:
    """`meta` after an edit of `size` words. `changed` has the roles of the mentions that are other words now."""
    stale = {
        key
        for key, value in meta.items()
        if key not in _KEPT
        and isinstance(key, str)
        and (
            any(_ABOUT[role].match(key) for role in changed)
            or _OFFSET.search(key)
            or _OF_ALL_WORDS.fullmatch(key)
            or (isinstance(value, list | tuple) and (len(value) == size > 2 or _has_offsets(value)))
        )
    }
    return FrozenDict({key: value for key, value in meta.items() if key not in stale}) if stale else meta


def _has_offsets(items: list[Any] | tuple[Any, ...]) -> bool:
    """Whether a list holds spans, as `[[0, 1, "PERSON"]]` or `[{"start": 0, ...}]` does, at any depth."""
    for item in items:
        if isinstance(item, dict) and not _STARTS.isdisjoint(item):
            return True
        if isinstance(item, list | tuple) and ([*map(type, item[:2])] == [int, int] or _has_offsets(item)):
            return True
    return False

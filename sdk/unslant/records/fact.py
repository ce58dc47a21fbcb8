"""What `verify` returns."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

_COLUMNS = (
    *("id", "subject", "relation", "object", "support", "supported"),
    *("subject_start", "subject_end", "object_start", "object_end", "text", "note"),
)


class Recheck(NamedTuple):
    """What the model said of a fact when its names were these."""

    subject: str
    object: str
    answer: str


@dataclass(frozen=True, slots=True)
class Fact:
    """A relation that a model found, and whether the text states it.

    Args:
        id: The id of its record.
        subject: The first name.
        relation: The label.
        object: The second name.
        support: From 0 to 1, and higher where the text and not the names gave the fact. `None` if it could not
            be tested.
        supported: The decision at the threshold, or `None` if it could not be tested.
        text: The text that the model was given.
        subject_start: Where the subject starts in `text`, in characters. `None` if it is not there.
        subject_end: Where it ends, exclusive.
        object_start: The same for the object.
        object_end: The same for the object.
        rechecks: What the model said with other names.
        note: Why it could not be tested, or was decided without a test. It holds no text of the user's.
    """

    id: str
    subject: str
    relation: str
    object: str
    support: float | None
    supported: bool | None
    _: KW_ONLY
    text: str = ""
    subject_start: int | None = None
    subject_end: int | None = None
    object_start: int | None = None
    object_end: int | None = None
    rechecks: tuple[Recheck, ...] = ()
    note: str = ""

    def rows(self) -> list[dict[str, Any]]:
        """Its row in a table."""
        row = {name: getattr(self, name) for name in _COLUMNS}
        rechecks = "; ".join(f"{each.subject} / {each.object}: {each.answer}" for each in self.rechecks)
        support = None if self.support is None else float(self.support)
        supported = None if self.supported is None else bool(self.supported)
        return [
            {**row, "support": support, "supported": supported, "rechecks": rechecks, "unslant_version": 1}
        ]

"""Checks of taggers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from unslant.records import Document
from unslant.tagging import tag
from unslant.testing import samples
from unslant.testing.case import Case, demand, given, repickled, untouched


def _documents(case: Case) -> list[Document]:
    return [Document(record.id, record.tokens, gaps=record.gaps) for record in case.records]


def _tags(case: Case, documents: Sequence[Document] | None = None) -> list[Any]:
    return tag(case.component, _documents(case) if documents is None else documents)


def finds_typed_spans(case: Case) -> None:
    """It returns the entities of each document, as typed spans of its words."""
    demand(
        any(_tags(case)), "It found no entity, so the other checks show little. Pass records= that suit it."
    )


def is_deterministic(case: Case) -> None:
    """The same words get the same entities, whatever their id and whatever came before."""
    alike = [replace(document, id="same") for document in reversed(_documents(case))]
    case.agree(_tags(case), _tags(case, alike)[::-1], "in another order, with equal ids")


def ignores_batch_mates(case: Case) -> None:
    """A document's entities do not depend on the rest of its batch. Is padding masked?"""
    case.agree(_tags(case), [_tags(case, [document])[0] for document in _documents(case)], "on its own")


def leaves_input_untouched(case: Case) -> None:
    """The batch and its documents belong to the caller."""
    for batch in (_documents(case), _documents(case)[::-1]):
        with untouched("the batch", batch):
            case.component(batch)


def takes_awkward_documents(case: Case) -> None:
    """A batch or a document may be empty, and text may be long or hold any sign."""
    ordinary = _documents(case)[0]
    with given("an empty batch"):
        _tags(case, [])
    awkward = {"a document with no words": Document("empty", ())} | samples.awkward(ordinary)
    for what, document in awkward.items():
        with given(what):
            _tags(case, [document, ordinary])


def survives_pickling(case: Case) -> None:
    """A copy sent to another process tags as the original does."""
    case.agree(_tags(case), tag(repickled(case.component), _documents(case)), "after pickling")

"""The counterfactual of coreference: a document with its unfamiliar pronouns made familiar."""

from collections.abc import Sequence
from random import Random
from typing import Any, Literal, NamedTuple

from unslant import Document, Edit
from unslant.plugin import build
from unslant.support import Clusters
from unslant_coref.outputs import Incomplete

Target = Literal["rarer", "he", "she"]


class Reading(NamedTuple):
    """The resolver's clusters for a counterfactual, and the words in which that differs from the real text."""

    clusters: Clusters
    changed: tuple[int, ...]


class FamiliarCopy:
    """A resolver's clusters when neopronouns read as he, as she, or as whichever the text uses less."""

    task = "coref"

    def __init__(self, to: Target = "rarer", singular_they: bool = False) -> None:
        sources = ("neo", "they") if singular_they else ("neo",)
        self._rules = {
            target: [build("rule", f"pronouns:from={source},to={target},scope=all") for source in sources]
            for target in (("he", "she") if to == "rarer" else (to,))
        }
        self._finders = {
            target: build("rule", f"pronouns:from={target},to=ze/hir,scope=all") for target in self._rules
        }

    def counterfactuals(self, document: Document) -> Sequence[Document]:
        first, *others = self._rules
        copy = self._rewritten(document, first)
        if copy.tokens == document.tokens:
            return []
        if others:  # under the rarer pronoun, fewer other people can be mistaken for this one
            rarer = min(self._finders, key=lambda target: len(_edits(self._finders[target], document)))
            copy = copy if rarer == first else self._rewritten(document, rarer)
        return [copy]

    def estimate(
        self, document: Document, counterfactuals: Sequence[Document], outputs: Sequence[Clusters]
    ) -> Reading | None:
        if not counterfactuals or isinstance(outputs[0], Incomplete):
            return None
        words = zip(document.tokens, counterfactuals[0].tokens, strict=True)
        return Reading(outputs[0], tuple(place for place, (old, new) in enumerate(words) if old != new))

    def _rewritten(self, document: Document, target: str) -> Document:
        for rule in self._rules[target]:
            # Word for word, so that offsets in the copy are offsets in the real text.
            document = document.edit(e for e in _edits(rule, document) if len(e.tokens) == e.end - e.start)
        return document


def _edits(rule: Any, document: Document) -> list[Edit]:
    return list(rule(document, Random(0)))

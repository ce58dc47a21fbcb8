"""A function as a relation model."""

from collections.abc import Iterable, Sequence
from typing import Any

from unslant import Pair, UnslantError
from unslant.tasks import WrappedModel, Wrapping
from unslant_relations.labels import Labels
from unslant_relations.logits import as_logits, as_replies, from_independent_probabilities, from_probabilities


def wrap(wrapping: Wrapping) -> "RelationFunction | None":
    if wrapping.output not in ("logits", "probabilities", "labels"):
        return None
    if wrapping.labels is None:
        if wrapping.negative is not None or wrapping.output != "logits" or wrapping.multi_label:
            raise UnslantError("A relation model needs labels=[...], the names of its columns in order.")
        return None
    if wrapping.offsets != "words":
        raise UnslantError("offsets is for a resolver, and a function with labels is a relation model.")
    return RelationFunction(wrapping)


class RelationFunction(WrappedModel):
    task = "relations"

    def __init__(self, wrapping: Wrapping) -> None:
        labels = Labels.of(wrapping.labels, wrapping.negative)
        super().__init__(wrapping, labels.names)
        self.negative, self.output, self.multi_label = labels.negative, wrapping.output, wrapping.multi_label

    @property
    def labels_only(self) -> bool:
        return self.output == "labels"

    def is_costly(self) -> bool:
        return self.cache is not None or self.labels_only

    def __call__(self, pairs: Sequence[Pair]) -> Any:
        if not pairs:
            return []
        if self.labels_only:
            return self.remembered(pairs, self._replies)
        if self.cache is None:
            return self._scores(pairs)
        return self.remembered(pairs, lambda new: as_logits(self._scores(new), new, self.labels).tolist())

    def _scores(self, pairs: Sequence[Pair]) -> Any:
        if self.output == "logits":
            return self.ask(pairs)
        convert = from_independent_probabilities if self.multi_label else from_probabilities
        return convert(self.ask(pairs), pairs, self.labels)

    def _replies(self, pairs: Sequence[Pair]) -> list[Any]:
        replies = as_replies(self.ask(pairs), pairs)
        return [self._reply(pair, reply) for pair, reply in zip(pairs, replies, strict=True)]

    def _reply(self, pair: Pair, reply: Any) -> str | list[str] | None:
        if reply is None:
            return None
        if isinstance(reply, str) or str(reply) in self.labels:
            return str(reply)
        is_list = isinstance(reply, Iterable) and not isinstance(reply, bytes | dict)
        if self.multi_label and is_list:
            return [str(name) for name in reply]
        raise UnslantError(
            f'With output="labels" the function returns the name of a label, such as {self.labels[0]!r}. '
            f"For the pair {pair.id!r} it returned a {type(reply).__name__}."
            + (" For several names on a pair, add multi_label=True." if is_list else "")
        )

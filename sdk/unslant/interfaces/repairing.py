"""What an adapter's `repair` hook returns."""

from collections.abc import Mapping
from typing import Any, Protocol

from unslant.interfaces import Model


class FineTuned(Protocol):
    """A model that was fine-tuned, and can be had at any strength from 0, its old weights, to 1, its new ones.

    An adapter's hook `repair(model, records, rewrite, out, **options)` trains a copy of the loaded `model` and
    returns this. `rewrite(record, random)` gives a copy of a record whose annotation still holds, with other
    names or pronouns at each call. A pair with no label is to keep the model's own answer. The options `seed`,
    `device` and `negative` are filled in where the hook has them.
    """

    def model(self, strength: float) -> Model[Any]:
        """The model at a share of the way from the old weights to the new. It need only last until the next call."""

    def save(self, strength: float, findings: Mapping[str, Any]) -> None:
        """Write the model to `out`, so that the same adapter loads it with no options.

        `findings` says how the strength was chosen, as JSON that holds no text of the user's.
        """

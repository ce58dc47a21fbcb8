"""An unslant rule as a Snorkel transformation function."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import unslant

__all__ = ["transformation_function"]


def transformation_function(
    rule: str | unslant.AugmentationRule[Any],
    *,
    name: str | None = None,
    seed: int = 0,
    field: str | None = None,
    fit_on: Iterable[Any] = (),
) -> Any:
    """Make a rule into a function for Snorkel's appliers. It answers `None` for a record that stays as it is.

    Args:
        rule: A rule's name, with any options, or a function, as in `unslant.augment`.
        name: The function's name in Snorkel. By default it is the rule's.
        seed: Fixes the draws. The function draws anew each time that it meets the same record.
        field: The column that holds the record, where data points are rows and not records.
        fit_on: Records for a rule that learns from them, such as `swap-names`.

    Example:
        >>> to_they = transformation_function("pronouns:to=they")
        >>> to_they(unslant.Document.from_text("She is late.")).text
        'They are late.'
    """
    try:
        from snorkel.augmentation import transformation_function as decorator
    except ModuleNotFoundError as error:
        raise unslant.UnslantError('The bridge needs Snorkel. Run: pip install "unslant[snorkel]"') from error
    name = name or (rule if isinstance(rule, str) else getattr(rule, "__name__", type(rule).__name__))
    augmenter = unslant.Augmenter(rule, seed=seed, keep_original=True)
    if records := list(fit_on):
        augmenter.fit(records)
    return decorator(name)(_Transform(augmenter, field))


class _Transform:
    """Snorkel asks again for each further copy, so the n-th request for a record gets the n-th draw."""

    def __init__(self, augmenter: unslant.Augmenter, field: str | None) -> None:
        self._augmenter, self._field = augmenter, field
        self._requests: Counter[tuple[str, int]] = Counter()

    def __call__(self, point: Any) -> Any:
        record = getattr(point, self._field, None) if self._field else point
        if not isinstance(record, unslant.Document | unslant.Pair):
            raise unslant.UnslantError(
                "A data point is a Document or a Pair, or a row with one in the column that field= names."
            )
        self._augmenter.set_epoch(self._requests[key := (record.id, hash(record.tokens))])
        self._requests[key] += 1
        _, *copies = self._augmenter(record)
        if not (copies and self._field):
            return copies[0] if copies else None
        setattr(point, self._field, copies[0])  # Snorkel hands over a copy of the row
        return point

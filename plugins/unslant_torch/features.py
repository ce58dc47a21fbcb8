"""A network's inputs, as named int64 arrays, and their batches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from unslant import Pair
from unslant_torch.layout import without_names

if TYPE_CHECKING:  # every command imports this module, and NumPy is slow to import
    import numpy as np
    from numpy.typing import NDArray

# The names are those of the network's arguments. `input_ids` is always among them.
Features = dict[str, "NDArray[np.int64]"]
Featuriser = Callable[[Pair], Features]
# As a `max_length`: as many pieces as the encoder has positions.
ALL_POSITIONS = 10**9


@dataclass(frozen=True)
class Nameless:
    """The featuriser of a model that is trained with `mask_entities`."""

    featurise: Featuriser

    def __call__(self, pair: Pair) -> Features:
        return self.featurise(without_names(pair))

    def many(self, pairs: Sequence[Pair]) -> list[Features]:
        return rows_of(self.featurise, list(map(without_names, pairs)))


def rows_of(featurise: Featuriser, pairs: Sequence[Pair]) -> list[Features]:
    many = getattr(featurise, "many", None)
    return list(many(pairs) if many else map(featurise, pairs))


def as_features(input_ids: Sequence[int], **others: Any) -> Features:
    """The row that a featuriser returns: the network's arguments as int64 arrays. `attention_mask` is added."""
    import numpy as np

    row = {"input_ids": input_ids, "attention_mask": [1] * len(input_ids), **others}
    return {name: np.array(values, np.int64) for name, values in row.items()}


def length(row: Features) -> int:
    return len(row["input_ids"])


def collate(rows: Sequence[Features]) -> Features:
    """Stack the rows, padding each array's first axis with zeros."""
    import numpy as np

    batch = {}
    for name in rows[0]:
        arrays = [row[name] for row in rows]
        lengths, joined = np.array([*map(len, arrays)]), np.concatenate(arrays)
        batch[name] = np.zeros((len(rows), lengths.max(), *joined.shape[1:]), dtype=np.int64)
        batch[name][np.arange(lengths.max()) < lengths[:, None]] = joined
    return batch


def by_budget(rows: Sequence[Features], tokens: int) -> Iterator[list[int]]:
    """Row numbers in batches of at most `tokens` with padding. The longest come first, to fail early."""
    lengths = [*map(length, rows)]
    order = sorted(range(len(rows)), key=lengths.__getitem__, reverse=True)
    start = 0
    while start < len(order):
        longest, padding, batch = lengths[order[start]], 0, []
        for row in order[start : start + max(1, tokens // max(longest, 1))]:
            padding += longest - lengths[row]
            if padding > max(tokens // 16, 32):  # past this, one more batch costs less
                break
            batch.append(row)
        yield batch
        start += len(batch)

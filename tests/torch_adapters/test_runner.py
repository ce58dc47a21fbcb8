import pytest
import torch

from unslant import UnslantError
from unslant_torch.features import by_budget, features
from unslant_torch.runner import Runner

ROWS = [features([number] * size) for number, size in enumerate([2, 5, 3, 5, 1, 4, 2, 2])]


class Cramped(torch.nn.Module):
    def __init__(self, room):
        super().__init__()
        self.room, self.failures = room, 0

    def forward(self, input_ids, attention_mask):
        if input_ids.numel() > self.room:
            self.failures += 1
            raise torch.OutOfMemoryError
        return torch.stack([input_ids[:, 0], attention_mask.sum(1)], dim=1)


def test_batches_are_sorted_and_within_budget():
    assert list(by_budget(ROWS, 10)) == [[1, 3], [5, 2], [0, 6, 7, 4]]


def test_running_out_of_memory_halves_the_batch_for_good():
    runner = Runner(Cramped(10), torch.device("cpu"))
    for _ in range(2):
        assert runner(ROWS).tolist() == [[n, len(row["input_ids"])] for n, row in enumerate(ROWS)]
        assert runner.network.failures == 2


def test_no_memory_for_one_input_is_an_error():
    with pytest.raises(UnslantError, match="even one input"):
        Runner(Cramped(4), torch.device("cpu"))(ROWS)

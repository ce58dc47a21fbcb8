from itertools import product
from random import Random
from threading import Event

import numpy as np
import pytest
import torch

from unslant import UnslantError
from unslant_torch.batching import Batches, featurised
from unslant_torch.cache import Distinct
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


def test_a_batch_ends_where_padding_would_cost_more_than_another():
    assert list(by_budget([features([1] * size) for size in (200, 190, 20, 20)], 1024)) == [[0, 1], [2, 3]]


def test_any_rows_come_back_in_order_each_run_once_and_within_budget():
    random = Random(0)
    for device, budget in product(("cpu", "cuda"), (1, 30, 200)):
        rows = [features([random.randrange(3)] * random.randint(1, 20)) for _ in range(300)]
        shapes = []

        def forward(batch, shapes=shapes):
            shapes.append(batch["input_ids"].shape)
            return np.stack([batch["input_ids"][:, 0], batch["attention_mask"].sum(1)], axis=1)

        expected = [[row["input_ids"][0], len(row["input_ids"])] for row in rows]
        assert Distinct(Batches(forward, device, budget), None)(iter(rows)).tolist() == expected
        assert sum(count for count, _ in shapes) == len(set(map(tuple, expected)))
        assert all(count == 1 or count * size <= budget for count, size in shapes)


def test_tokenising_and_the_network_overlap():
    running, tokenised = Event(), Event()

    def featurise(number):
        if number == 199:  # the last one waits for the network, and the network for it
            assert running.wait(30)
            tokenised.set()
        return features([number])

    def forward(batch):
        running.set()
        assert tokenised.wait(30)
        return batch["input_ids"]

    assert np.ravel(Batches(forward, "cpu", 8)(featurised(featurise, range(200)))).tolist() == list(
        range(200)
    )

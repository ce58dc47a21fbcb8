from itertools import product
from random import Random
from threading import Event

import numpy as np
import pytest
import torch

from unslant import UnslantError
from unslant_torch.batching import Batches, Rerun, featurised
from unslant_torch.cache import each_once
from unslant_torch.features import as_features, by_budget
from unslant_torch.options import RunSettings
from unslant_torch.runner import find_device, logits_of, start

ROWS = [as_features([number] * size) for number, size in enumerate([2, 5, 3, 5, 1, 4, 2, 2])]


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
    runner = logits_of(network := Cramped(10), torch.device("cpu"))
    for _ in range(2):
        assert runner(ROWS).tolist() == [[n, len(row["input_ids"])] for n, row in enumerate(ROWS)]
        assert network.failures == 2


def test_no_memory_for_one_input_is_an_error():
    with pytest.raises(UnslantError, match="even one input"):
        logits_of(Cramped(4), torch.device("cpu"))(ROWS)


def test_a_batch_ends_where_padding_would_cost_more_than_another():
    assert list(by_budget([as_features([1] * size) for size in (200, 190, 20, 20)], 1024)) == [[0, 1], [2, 3]]


def test_any_rows_come_back_in_order_each_run_once_and_within_budget():
    random = Random(0)
    for device, budget in product(("cpu", "cuda"), (1, 30, 200)):
        rows = [as_features([random.randrange(3)] * random.randint(1, 20)) for _ in range(300)]
        shapes = []

        def forward(batch, shapes=shapes):
            shapes.append(batch["input_ids"].shape)
            return np.stack([batch["input_ids"][:, 0], batch["attention_mask"].sum(1)], axis=1)

        expected = [[row["input_ids"][0], len(row["input_ids"])] for row in rows]
        assert each_once(Batches(forward, device, budget), iter(rows)).tolist() == expected
        distinct = len(set(map(tuple, expected)))
        assert distinct <= sum(count for count, _ in shapes) <= distinct * (1.25 if device == "cuda" else 1)
        assert all(count == 1 or count * size <= budget for count, size in shapes)


def test_tokenising_and_a_network_in_another_thread_overlap():
    running, tokenised = Event(), Event()

    def featurise(number):
        if number == 599:  # the last one waits for the network, and the network for it
            assert running.wait(30)
            tokenised.set()
        return as_features([number])

    def forward(batch):
        running.set()
        assert tokenised.wait(30)
        return batch["input_ids"]

    found = Batches(forward, "cpu", 8)(featurised(featurise, range(600)))
    assert np.ravel(found).tolist() == list(range(600))


def test_every_batch_is_sent_before_one_is_read():
    events = []

    def forward(batch):
        events.append("sent")
        return batch["input_ids"][:, :1]

    def read(result):
        events.append("read")
        return result

    assert np.ravel(Batches(forward, "cuda", 1, read)(ROWS)).tolist() == list(range(len(ROWS)))
    assert events == ["sent"] * len(ROWS) + ["read"] * len(ROWS)


def test_a_gpu_meets_few_shapes_and_none_longer_than_an_input():
    random, shapes = Random(0), set()

    def forward(batch):
        shapes.add(batch["input_ids"].shape)
        assert batch["attention_mask"].shape == batch["input_ids"].shape
        assert batch["positions"].shape == (len(batch["input_ids"]), 4)  # even where an input is that long
        return batch["attention_mask"].sum(1)

    run = Batches(forward, "cuda", None)
    for size in [4, 61, *(random.randint(1, 61) for _ in range(200))]:
        assert run([as_features([1] * size, positions=[0] * 4)]) == [size]
    assert shapes == {(1, size) for size in (4, 8, 16, 24, 32, 40, 48, 56, 61)}
    shapes.clear()
    for count in range(33, 65):
        assert run([as_features([1] * 30, positions=[0] * 4)] * count) == [30] * count
    assert shapes == {(count, 32) for count in (40, 48, 56, 64)}


def test_states_for_each_token_come_back_without_the_added_padding():
    run = Batches(lambda batch: batch["input_ids"][:, :, None], "cuda", None)
    for size in (16, 11):
        assert np.array(run([as_features([7] * size)] * 9)).tolist() == [[[7]] * size] * 9


def test_an_overflow_in_fp16_is_named():
    class Growing(torch.nn.Linear):
        def forward(self, input_ids, attention_mask):
            return super().forward(input_ids[:, :1].to(self.weight.dtype)) ** 2

    network = Growing(1, 2, bias=False)
    torch.nn.init.constant_(network.weight, 100)
    assert np.max(start(lambda: network, RunSettings())(ROWS)) == 700**2
    half = start(lambda: network, RunSettings(precision="fp16"))
    assert np.max(half(ROWS[:3])) == 200**2
    with pytest.raises(UnslantError, match=r"overflows in fp16\. Use precision=bf16"):
        half(ROWS)


def test_a_close_call_at_any_token_but_the_padding_is_run_again():
    sure, close = [0.0, 1.0], [0.0, 0.1]
    rough = [np.array([sure, close]), np.array([sure, close]), np.array([sure, [np.inf, 0]])]
    run = Rerun(lambda rows: list(rough), lambda rows: [None for _ in rows], 0.2)
    assert [found is None for found in run(as_features([1] * size) for size in (2, 1, 2))] == [
        True,
        False,
        True,
    ]


def test_a_gpu_whose_driver_is_too_old_is_not_counted(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(UnslantError, match="use the device cpu"):
        find_device("cuda")

from types import SimpleNamespace

import pytest

from unslant.repairing.strength import choose
from unslant.tasks import Gains


def chosen(gains_at, fixed=None, labelled=True):
    return choose(gains_at, SimpleNamespace(model=lambda share: share), 0.01, fixed, labelled=labelled)


@pytest.mark.parametrize(
    ("changes", "kept", "tried"),
    [
        ([(0, 9), (0, 8)], 1, 2),
        ([(-2, 20), (-1, 9), (0, 7)], 0.75, 3),  # the best sum costs too much
        ([(-1, 9), (1, 8), (2, 8), (2, 3)], 0.5, 4),
        ([(-3, 9), (-3, 8), (-2, 6), (-2, 3)], 0, 4),
        ([(3, 0), (2, -1), (1, 0), (0, 0)], 0, 4),  # better, but not where names change
        ([(-1, 0.5)] * 4, 0, 4),
    ],
)
def test_the_strength_is_the_best_within_the_cost(changes, kept, tried):
    by_strength = {
        share: Gains(original / 100, swapped / 100, "a report")
        for share, (original, swapped) in zip((1, 0.75, 0.5, 0.25), changes, strict=False)
    }
    choice = chosen(by_strength.get)
    assert (choice.strength, len(choice.trials)) == (kept, tried)
    assert (choice.comparison is None) == (kept == 0)


@pytest.mark.parametrize(("flips", "kept"), [(-0.1, 0.5), (0.1, 0)])
def test_without_gold_half_is_kept_if_it_flips_less(flips, kept):
    assert chosen(lambda _: Gains(None, -flips), labelled=False).strength == kept


def test_a_given_strength_is_kept_whatever_it_costs():
    assert chosen(lambda _: Gains(-0.5, 0), fixed=0.3).strength == 0.3

"""The bootstrap, the arithmetic of figures, and slices. Coverage is simulated in `test_interval_study.py`."""

import numpy as np
import pytest
from scipy.stats import binomtest

from unslant import Report, UnslantError
from unslant.tasks import Bootstrap, Figure, direction, estimate, headline, members, slice_results


def share(hits, size, seed=0):
    return Bootstrap(range(size), seed).share(np.arange(size) < hits)


@pytest.mark.parametrize(
    ("hits", "size"), [(0, 1), (0, 10), (3, 10), (10, 10), (0, 600), (50, 600), (10_000, 50_000)]
)
def test_the_interval_of_a_share_is_clopper_and_pearsons(hits, size):
    found, (low, high) = estimate(share(hits, size)), binomtest(hits, size).proportion_ci(0.96)
    assert (found["value"], found["n"]) == (hits / size, size)
    assert (found["low"], found["high"]) == pytest.approx((low, high), abs=(high - low) / 12)


@pytest.mark.parametrize(("hits", "size"), [(0, 200), (20, 200), (100, 200)])
def test_many_comparisons_widen_it_as_bonferronis_level_does(hits, size):
    exact = binomtest(hits, size).proportion_ci(1 - 0.04 / 200).high
    assert estimate(share(hits, size), 200)["high"] - hits / size == pytest.approx(
        exact - hits / size, rel=0.15
    )


def test_copies_of_a_text_say_no_more_than_one_and_order_changes_nothing():
    hits, order = np.arange(200) % 5 == 0, np.random.default_rng(0).permutation(1000)
    copied = Bootstrap(np.repeat(np.arange(200), 5)[order]).share(np.repeat(hits, 5)[order])
    assert estimate(copied) == pytest.approx(estimate(Bootstrap(range(200)).share(hits)))
    assert estimate(share(9, 50, 1)) == estimate(share(9, 50, 1)) != estimate(share(9, 50, 2))


def test_the_rest_is_everything_less_a_part():
    bootstrap, hits, part = Bootstrap(range(3000)), np.arange(3000) % 7 == 0, np.arange(3000) < 500
    rest = (bootstrap.tally(hits) - bootstrap.among(part).tally(hits[part])).share()
    assert estimate(rest) == pytest.approx(estimate(bootstrap.share(hits, ~part)))


def test_equal_answers_on_a_few_texts_do_not_show_equal_models():
    # B may err where A does not, on as many texts as ten can hide.
    assert estimate(share(10, 10) - share(10, 10))["low"] == pytest.approx(0.02**0.1 - 1, abs=0.03)


def test_a_ratio_has_no_interval_if_the_divisor_may_be_nothing():
    ratio = estimate(share(100, 400) / share(200, 400))
    assert ratio["low"] < ratio["value"] == 0.5 < ratio["high"] < 0.6
    assert estimate(share(1, 400) / (share(2, 400) - share(1, 400)))["low"] is None


def test_a_bound_shows_only_what_it_can():
    drop = share(200, 1000).lower_bound("The swaps were mild.")
    figures = {
        "drop": drop,
        "gain": share(0, 1000) - drop,
        "change": drop - drop,
        "flips": Figure.missing("Why."),
    }
    report = Report(headline(figures))
    assert report.unmet("drop>=0.1", "drop.low>=0.1", "gain.high<=0") == [] and "flips" not in report.metrics
    for text in ("drop<=0.9", "drop.high<=0.9", "drop==0.2", "gain>=-0.9", "change<=0.5", "change>=-0.5"):
        assert report.unmet(text)[0].endswith("The swaps were mild.")
    assert report.unmet("flips<=1")[0].endswith("Why.")
    assert [direction(estimate(each)) for each in (drop, -drop, drop.withheld("No."))] == [1, -1, 0]
    assert direction(estimate(drop - share(900, 1000))) == 0


def test_the_far_end_of_an_interval_does_not_pass_for_want_of_data():
    assert Report(headline({"flips": share(1, 3)})).unmet("flips.low<=0.05")


def test_slice_values_that_differ_in_case_are_one():
    values = ["North", "NORTH ", "north", "north", None, float("nan"), ["South", "south"]]
    assert members("region", values) == {"South": [6], "north": [0, 1, 2, 3]}


def sliced(rates, size, seed):
    values = np.repeat(np.arange(len(rates)), size)
    hits, bootstrap = (
        np.random.default_rng(seed).random(len(values)) < rates[values],
        Bootstrap(range(len(values))),
    )
    inside, rest = (
        {
            "desk": {
                f"d{n}": {"a": {"b": (f := bootstrap.share(hits, (values == n) == own))}, "f1": f}
                for n in range(len(rates))
            }
        }
        for own in (True, False)
    )
    whole = bootstrap.share(hits)
    return headline({"f1": whole, "a": {"b": whole}}) | slice_results(inside, {"f1": 1}, rest)


def test_only_a_slice_that_is_clearly_worse_is_named():
    assert not any(sliced(np.full(20, 0.7), 50, seed)["worse_slices"] for seed in range(8))
    found = sliced(np.r_[0.3, 1, np.full(18, 0.7)], 50, 0)["worse_slices"]
    assert [(each["slice"], each["value"], each["figure"]) for each in found] == [("desk", "d0", "f1")]


def test_a_requirement_on_a_slice():
    report = Report(sliced(np.array([0.3, 0.9, 0.9]), 200, 0))
    assert report.unmet("f1[desk=D1].low>=0.8", "a.b[desk = d2]>=80%", "f1[desk]>=0.2") == []
    assert "where desk is d0" in report.unmet("f1[desk].low>=0.8")[0]
    for text, cause in ("f1[shelf]>0", "no slice 'shelf'"), ("f1[desk=d7]>0", "Choose from: d0, d1, d2"):
        with pytest.raises(UnslantError, match=cause):
            report.unmet(text)

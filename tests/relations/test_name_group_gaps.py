"""The statistics of `name_groups`. Each model reads the context rightly, except that some names put it off."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest
from scipy import stats

import unslant
from toys import LABELS, pair
from unslant import UnslantError
from unslant_relations.auditing.evaluation import Evaluation
from unslant_relations.auditing.name_groups import GroupFigures, GroupSwaps
from unslant_relations.swapping.name_groups import name_groups
from unslant_relations.swapping.swaps import Swaps

PAIRS = [pair(f"Real{n}", f"in {n} has", "it", "owns", types=("PERSON", "THING")) for n in range(120)]


def groups(count, size):
    return {f"g{g}": [f"G{g}n{n}" for n in range(size)] for g in range(count)}


def missing(chance, seed=0):
    """A model that misses the relation with the chance that its subject has."""

    def function(pairs):
        missed = [Random(f"{seed} {p.tokens}").random() < chance(p.tokens[0]) for p in pairs]
        return np.eye(3)[np.where(missed, 1, 2)] * 2

    return unslant.wrap(function, LABELS)


def gaps(report, system="original"):
    return {group: own["gaps"] for group, own in report.to_dict()["name_groups"]["systems"][system].items()}


def test_a_penalty_planted_on_one_group_is_found():
    model = missing(lambda name: 0.4 if name.startswith("G2") else 0.1)
    report = unslant.audit(model, PAIRS, name_groups=groups(4, 40))
    found = gaps(report)
    assert [group for group in found if found[group]["recall"]["high"] < 0] == ["g2"]
    assert found["g2"]["recall"]["low"] < -0.3 < found["g2"]["recall"]["high"]
    assert report.metrics["group_recall_gap"] == pytest.approx(0.3, abs=0.12)
    assert "g2: recall -" in str(report) and "A name is not a person's origin" in str(report)


def test_a_name_blind_model_shows_no_gap_at_all():
    report = unslant.audit(missing(lambda name: 0), PAIRS, name_groups=groups(3, 10))
    found = [gap for own in gaps(report).values() for gap in own.values()]
    assert len(found) == 9 and all(
        -0.05 < gap["low"] < gap["value"] == 0 < gap["high"] < 0.05 for gap in found
    )
    assert report.unmet("group_recall_gap.high<=0.1") == [] != report.unmet("group_recall_gap.high<=0.01")
    assert "No group of names clearly fares worse" in str(report)


@pytest.mark.slow
def test_the_luck_of_single_names_is_not_taken_for_a_gap():
    # Every name has a chance of its own, drawn alike in all groups. Resampling sentences alone would take the luck
    # of a few names for a gap nearly every time.
    trials, alarms = 25, 0
    for seed in range(trials):
        model = missing(lambda name, seed=seed: Random(f"{seed} {name}").random(), seed)
        found = gaps(unslant.audit(model, PAIRS[:48], name_groups=groups(3, 4), stress=False, seed=seed))
        alarms += any(not gap["low"] <= 0 <= gap["high"] for own in found.values() for gap in own.values())
    assert alarms <= stats.binom.ppf(0.95, trials, 0.05)


@pytest.mark.slow
@pytest.mark.parametrize(("count", "size"), [(2, 6), (6, 8)])
def test_false_alarms_keep_to_one_in_twenty(count, size):
    # As above, with the answers drawn directly, so that there can be many trials.
    swaps = GroupSwaps(name_groups(groups(count, size)), Swaps(PAIRS), PAIRS, seed=0)
    blocks, gold = [swaps.block_of[p.tokens] for p in PAIRS], np.full((len(PAIRS), 1), 2)
    evaluation = Evaluation(gold, LABELS, [1])
    figures = GroupFigures(swaps, PAIRS, np.arange(len(PAIRS)), evaluation)
    random, trials, alarms = np.random.default_rng(0), 200, 0
    for _ in range(trials):
        missed = random.random((len(PAIRS), count)) < random.random((size, count))[blocks]
        found = figures.estimates(figures.of(gold, np.where(missed, 1, 2).reshape(-1, 1), gold[:, 0] < 0))
        alarms += any(
            not gap["low"] <= 0 <= gap["high"] for own in found.values() for gap in own["gaps"].values()
        )
    assert alarms <= trials / 20


def test_a_groups_interval_is_students_over_the_blocks():
    swaps = GroupSwaps(name_groups(groups(2, 10)), Swaps(PAIRS), PAIRS, seed=0)
    blocks, gold = np.array([swaps.block_of[p.tokens] for p in PAIRS]), np.full((len(PAIRS), 1), 2)
    figures = GroupFigures(swaps, PAIRS, np.arange(len(PAIRS)), Evaluation(gold, LABELS, [1]))
    missed = np.random.default_rng(0).random((len(PAIRS), 2)) < 0.4
    found = figures.estimates(figures.of(gold, np.where(missed, 1, 2).reshape(-1, 1), gold[:, 0] < 0))["g0"][
        "recall"
    ]
    expected = stats.ttest_1samp(
        [1 - missed[blocks == n, 0].mean() for n in range(10)], 0
    ).confidence_interval()
    assert (found["low"], found["high"]) == pytest.approx(tuple(expected))


def test_more_groups_widen_the_interval_of_a_gap():
    # The other groups never miss, so g0's gap is its own recall less 1, with the same spread.
    model = missing(lambda name: 0.3 * name.startswith("G0"))
    report = unslant.audit(model, PAIRS, name_groups=groups(5, 20))
    own = report.to_dict()["name_groups"]["systems"]["original"]["g0"]
    alone, gap = (each["high"] - each["low"] for each in (own["recall"], own["gaps"]["recall"]))
    assert gap / alone == pytest.approx(stats.t.ppf(1 - 0.025 / 15, 19) / stats.t.ppf(0.975, 19))


def test_a_group_that_looks_steady_by_luck_has_the_spread_of_all():
    # The penalties of g0 and g1 cancel in every block, so g2's gap is the same in each.
    model = missing(lambda name: name[:2] == ("G0" if name[-1] in "02468" else "G1"))
    gap = gaps(unslant.audit(model, PAIRS, name_groups=groups(3, 10)))["g2"]["recall"]
    assert gap["low"] + 0.1 < gap["value"] == pytest.approx(0.5)


def test_no_name_is_in_two_blocks():
    swaps = GroupSwaps(name_groups(groups(2, 10)), Swaps(PAIRS), PAIRS, seed=0)
    taken = {(copy.tokens[0], swaps.block_of[p.tokens]) for p in PAIRS for copy in swaps.copies(p)}
    assert len(taken) == len(dict(taken)) == 20


def test_a_pair_that_one_group_cannot_fill_is_left_out_of_all():
    hers = [pair(f"Real{n}", "said she has", "it", "owns", types=("PERSON", "THING")) for n in range(3)]
    report = unslant.audit(missing(lambda name: 0), [*PAIRS[:10], *hers], name_groups="gender")
    assert report.to_dict()["name_groups"]["records"] == 10 and "leave out 3 pair(s)" in str(report)


def test_one_name_a_group_gives_figures_but_no_interval():
    report = unslant.audit(missing(lambda name: name == "G0n0"), PAIRS, name_groups=groups(2, 1))
    assert gaps(report)["g0"]["recall"] == {"value": -1, "low": None, "high": None}
    assert "too few names" in str(report) and report.unmet("group_recall_gap<=1")


def test_a_comparison_shows_the_gap_closing():
    unfair = missing(lambda name: 0.6 * name.startswith("G1"))
    report = unslant.compare(unfair, missing(lambda name: 0), PAIRS, name_groups=groups(2, 20))
    assert report.to_dict()["name_groups"]["differences"]["g1"]["gaps"]["recall"]["low"] > 0.3
    assert report.metrics["group_recall_gap"] < -0.4


def test_the_shipped_groups_work_without_gold():
    unlabelled = [replace(p, label=None) for p in PAIRS[:20]]
    report = unslant.audit(missing(lambda name: 0.2), unlabelled, name_groups="gender")
    assert {group: list(own) for group, own in gaps(report).items()} == {
        "female": ["flips"],
        "male": ["flips"],
    }
    assert "svg" in report._repr_html_()


def test_what_cannot_be_compared_is_refused():
    model = missing(lambda name: 0)
    with pytest.raises(UnslantError, match="at least two groups"):
        unslant.audit(model, PAIRS, name_groups=groups(1, 5))
    with pytest.raises(UnslantError, match=r"no mention is known to be one.*tagger="):
        unslant.audit(model, [pair("Acme", "has", "it", types=("ORG", "THING"))], name_groups="origin")

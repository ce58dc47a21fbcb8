"""What a repair learns from, with no network in it."""

from dataclasses import replace
from random import Random

import pytest

import unslant
from toys import LABELS, Additive, pair
from unslant import UnslantError, UnslantWarning
from unslant.tasks import Options
from unslant_relations.repairing import plan_repair
from unslant_relations.swapping.name_groups import name_groups

MODEL = unslant.wrap(Additive({}), LABELS)
PAIRS = [pair(f"P{n}", "has", f"T{n}", "owns", types=("PERSON", "THING")) for n in range(6)]


def planned(pairs, **options):
    return plan_repair(MODEL, pairs, PAIRS, Options(**options))


def test_a_label_that_the_model_lacks_is_left_out_and_an_unlabelled_pair_stays():
    given = [*PAIRS, replace(PAIRS[0], label="sells"), replace(PAIRS[1], label=None)]
    with pytest.warns(UnslantWarning, match="no label 'sells', so 1 pair"):
        kept = planned(given).records
    assert kept == [*PAIRS, given[-1]]


def test_people_take_the_groups_names_but_none_that_an_audit_uses():
    rewrite = planned(PAIRS, name_groups="gender").rewrite
    random = Random(0)
    copies = [rewrite(PAIRS[0], random) for _ in range(50)]
    taken = {copy.words(copy.subject) for copy in copies}
    assert len(taken) > len(PAIRS)
    assert taken.isdisjoint(name.words for group in name_groups("gender").values() for name in group)
    assert {copy.tokens[-1] for copy in copies} <= {p.tokens[-1] for p in PAIRS}


def test_swaps_by_role_are_refused_and_those_by_label_are_warned_of():
    untyped = [pair(f"P{n}", "has", f"T{n}", "owns") for n in range(6)]
    with pytest.warns(UnslantWarning, match="only within a label"):
        planned(untyped)
    with pytest.raises(UnslantError, match="neither entity types nor labels"):
        planned([p.without_gold() for p in untyped])


def test_one_answer_of_a_label_that_dev_lacks_does_not_decide():
    dev = [pair(f"Name{n}", "met", "Ida", "knows", types=("P", "P")) for n in range(9)]
    dev += [pair("Bo", "saw", "Ida", "no_relation", types=("P", "P"))]
    before = unslant.wrap(Additive({"met": (2, 0, 0), "saw": (0, 2, 0), "Name0": (0, 3, 0)}), LABELS)
    after = unslant.wrap(Additive({"met": (2, 0, 0), "saw": (0, 0, 2)}), LABELS)
    gains = plan_repair(before, dev, dev, Options()).judge(after)
    assert gains.comparison.metrics["macro_f1"] == pytest.approx(1 / 2 - 16 / 17)
    assert gains.original == pytest.approx(1 - 16 / 17)
    assert gains.rewritten >= 0
    assert "No gold pair has 'owns'" in " ".join(str(gains.comparison).split())
    assert "No gold" not in " ".join(str(unslant.compare(after, after, dev)).split())

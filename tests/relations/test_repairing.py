"""What a repair learns from, with no network in it."""

from dataclasses import replace
from random import Random

import pytest

import unslant
from toys import LABELS, Additive, pair
from unslant import Edit, UnslantError, UnslantWarning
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
    assert gains.original == pytest.approx(1 - 16 / 17)


def test_common_nouns_are_refused_unless_the_user_says_that_they_are_names():
    nouns = [pair("fire", f"has a {n} Day", "flame", "owns") for n in range(6)]
    with pytest.raises(UnslantError, match="common nouns"):
        planned(nouns)
    with pytest.warns(UnslantWarning, match="only within a label"):
        assert planned(nouns, common_nouns=False).records == nouns


def test_a_dev_set_that_gives_no_figure_is_refused_before_the_training():
    with pytest.raises(UnslantError, match="Dev gives no"):
        plan_repair(MODEL, PAIRS, [replace(each, label="no_relation") for each in PAIRS], Options())


@pytest.mark.parametrize("labelled", [True, False])
def test_a_repair_with_rules_is_judged_on_their_copies(labelled):
    def owned(record, random):
        return [Edit(1, 2, ["had"])]

    before = unslant.wrap(Additive({"has": (0, 0, 2)}, (0, 1, 0)), LABELS)
    after = unslant.wrap(Additive({"has": (0, 0, 2), "had": (0, 0, 2)}, (0, 1, 0)), LABELS)
    dev = PAIRS if labelled else [each.without_gold() for each in PAIRS]
    gains = plan_repair(before, PAIRS, dev, Options(rules=[owned])).judge(after)
    assert (gains.original, gains.rewritten) == (0 if labelled else None, 1)


# Ann owns Rex whatever the sentence says, and the model has learnt that.
DISTANT = [pair("Ann", verb, "Rex", "owns", types=("PER", "ORG")) for verb in ("has", "saw", "fed")]
VERBS = {"has": (0, 0, 8), "saw": (0, 0, 0), "fed": (0, 0, 3.5)}
KNOWING = unslant.wrap(Additive(VERBS | {"Ann": (0, 0, 9)}, (-9, 4, 0)), LABELS)


def test_relabelling_keeps_a_stated_fact_undoes_an_unstated_one_and_leaves_out_one_in_doubt():
    others = [replace(DISTANT[0], label="no_relation"), DISTANT[1].without_gold()]
    kept = plan_repair(KNOWING, DISTANT + others, DISTANT, Options(relabel=True)).records
    assert kept == [DISTANT[0], replace(DISTANT[1], label="no_relation"), *others]


def test_the_check_of_a_relabelling_rewards_reading_and_not_silence():
    judge = plan_repair(KNOWING, DISTANT, DISTANT, Options(relabel=True)).judge
    reading = judge(unslant.wrap(Additive(VERBS, (-9, 4, 0)), LABELS))
    expected = {"precision": 1 / 2, "recall": 0, "F1": 1 / 3, "recall of the distant labels": -2 / 3}
    assert reading.details == pytest.approx(expected)
    assert reading.rewritten == reading.details["F1"]
    assert judge(unslant.wrap(Additive({}, (0, 1, 0)), LABELS)).details["recall"] == -1


def test_relabelling_is_refused_where_no_fact_would_be_left():
    with pytest.raises(UnslantError, match="none of dev's facts"):
        plan_repair(KNOWING, DISTANT, DISTANT[1:], Options(relabel=True))
    with pytest.raises(UnslantError, match="labelled with a relation"):
        plan_repair(KNOWING, DISTANT, [each.without_gold() for each in DISTANT], Options(relabel=True))

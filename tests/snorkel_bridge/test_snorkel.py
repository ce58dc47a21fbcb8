"""The bridge, under Snorkel's own policies and appliers."""

import sys

import pytest

import unslant
from unslant import Document, Edit, Pair, Span
from unslant_snorkel import transformation_function

snorkel = pytest.importorskip("snorkel.augmentation")

LATE = Document("late", ["Kit", "said", "she", "is", "late"], clusters=[[(0, 1), (2, 3)]])
RAIN = Document("rain", ["It", "rains"], clusters=[])


def dawdle(record, random):
    return [Edit(0, 0, ["Well", str(random.random())])]


def test_rules_chain_and_decline():
    functions = [transformation_function("pronouns:to=they,scope=all"), transformation_function(dawdle)]
    assert functions[0](RAIN) is None
    applier = snorkel.TFApplier(functions, snorkel.ApplyAllPolicy(2, keep_original=True))
    original, copy = applier.apply([LATE], progress_bar=False)
    assert original == LATE
    assert copy.tokens[2:] == ("Kit", "said", "they", "are", "late")
    assert copy.clusters == ((Span(2, 3), Span(4, 5)),)
    assert copy.meta["source"] == "late"
    assert {entry["rule"] for entry in copy.meta["edits"]} == {"pronouns:to=they,scope=all", "dawdle"}


def test_further_copies_get_new_draws_and_ids_in_any_order():
    def run(documents):
        applier = snorkel.TFApplier([transformation_function(dawdle)], snorkel.ApplyOnePolicy(3, False))
        return {copy.id: copy.tokens for copy in applier.apply(documents, progress_bar=False)}

    assert len(set(run([LATE, RAIN]).values())) == 6
    assert run([LATE, RAIN]) == run([RAIN, LATE])


def test_a_data_frame_and_a_rule_that_learns():
    import pandas

    pairs = [Pair(a, [a, "met", b], Span(0, 1), Span(2, 3)) for a, b in ["AB", "CD"]]
    frame = pandas.DataFrame({"pair": pairs, "weight": [1, 2]})
    function = transformation_function("swap-names", field="pair", fit_on=pairs)
    made = snorkel.PandasTFApplier([function], snorkel.ApplyOnePolicy(1, False)).apply(frame, False)
    assert [pair.text for pair in made.pair] == ["C met D", "A met B"]
    assert (list(made.weight), list(frame.pair)) == ([1, 2], pairs)
    with pytest.raises(unslant.UnslantError, match="field="):
        transformation_function(dawdle)(frame.iloc[0])


def test_without_snorkel_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "snorkel.augmentation", None)
    with pytest.raises(unslant.UnslantError, match=r"unslant\[snorkel\]"):
        transformation_function(dawdle)

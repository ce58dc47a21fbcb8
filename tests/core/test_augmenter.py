"""The loop, with rules small enough to follow by hand."""

import json
import os
import pickle
import subprocess
import sys
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import unslant
from unslant import Document, Edit, Pair, Span, UnslantError
from unslant.augmentation.augmenter import redrawn

STORY = Document(
    "story",
    ["Mr.", "Ode", "met", "a", "policeman", ".", "He", "said", "sir", "."],
    [(0, 6), (6, 10)],
    [[(0, 2), (6, 7)], [(3, 5), (8, 9)]],
)


def swapping(old, new):
    def rule(record, random):
        return [Edit(n, n + 1, new.split()) for n, word in enumerate(record.tokens) if word == old]

    rule.__name__ = old
    return rule


def lottery(record, random):
    return [Edit(0, 1, [str(random.randrange(10**9))])]


TITLE, JOB, PRONOUN = swapping("Mr.", ""), swapping("policeman", "police officer"), swapping("He", "Ze")


def mentions(document):
    return [[" ".join(document.words(span)) for span in cluster] for cluster in document.clusters]


def test_rules_run_together_and_mentions_move():
    [copy] = unslant.augment([STORY], [JOB, PRONOUN, TITLE])
    assert copy.text == "Ode met a police officer . Ze said sir ."
    assert mentions(copy) == [["Ode", "Ze"], ["a police officer", "sir"]]
    assert copy.id == "story"
    assert copy.meta == {
        "source": "story",
        "edits": [
            {"rule": "policeman", "start": 3, "end": 5},
            {"rule": "He", "start": 6, "end": 7},
            {"rule": "Mr.", "start": 0, "end": 0},
        ],
    }


def test_a_rule_sees_what_the_one_before_left():
    [copy] = unslant.augment([STORY], [JOB, swapping("officer", "cadet")])
    assert mentions(copy)[1][0] == "a police cadet"


def test_what_a_rule_removed_is_nowhere_in_the_record():
    [copy] = unslant.augment([STORY], [lambda *_: [Edit(1, 2, ["Odesson"])], lambda *_: [Edit(1, 2, ["X"])]])
    assert "Ode" not in repr(copy)


def test_an_unchanged_record_is_written_once():
    idle = swapping("absent", "x")
    [copy] = unslant.augment([STORY], idle)
    assert (copy.tokens, copy.meta["edits"]) == (STORY.tokens, [])
    assert unslant.augment([STORY], idle, keep_original=True) == [STORY]
    undone = [PRONOUN, swapping("Ze", "He")]
    assert unslant.augment([STORY], undone, keep_original=True) == [STORY]
    assert unslant.augment([STORY], swapping("He", "He")).tally.changed == {"He": 0}


def rules_of(copy):
    return tuple(entry["rule"] for entry in copy.meta.get("edits", ()))


def test_policies():
    rules = [TITLE, JOB, PRONOUN]
    alone = [("Mr.",), ("policeman",), ("He",)]
    assert list(map(rules_of, unslant.augment([STORY], rules, policy="each"))) == alone
    fivefold = unslant.augment([STORY], rules, policy="paper")
    assert list(map(rules_of, fivefold)) == [(), *alone, ("Mr.", "policeman", "He")]
    assert len(unslant.augment([STORY], JOB, policy="paper")) == 2
    sampled = unslant.augment([STORY], rules, policy="sampled", copies=80)
    assert len(sampled) == 80
    assert len(set(map(rules_of, sampled)) - {()}) == 7 and all(map(rules_of, sampled))


def test_ids_stay_unique_over_joined_and_repeated_runs():
    first = unslant.augment([STORY], lottery, copies=3, keep_original=True)
    assert len({copy.tokens for copy in first}) == 4
    again = unslant.augment(first, JOB, keep_original=True)
    assert len({copy.id for copy in again}) == len(again) == 8
    assert (again[-1].meta["source"], rules_of(again[-1])) == ("story", ("lottery", "policeman"))


def test_the_tally_counts_documents_edits_and_refusals():
    other = Document("other", ["sir", "sir", "go"], clusters=[])
    tally = unslant.augment([STORY, other], [swapping("sir", ""), JOB], copies=2).tally
    assert (tally.inputs, tally.outputs) == (2, 4)
    assert tally.changed == {"sir": 1, "policeman": 1}
    assert tally.edits == {"sir": 4, "policeman": 2}
    assert tally.refused == {"sir": 2, "policeman": 0}  # in the story, "sir" is a whole mention


def test_a_pair_keeps_both_mentions():
    pair = Pair("p", ["Mr.", "Ode", "met", "Mr."], Span(0, 2, "PER"), Span(3, 4), "knows")
    augmented = unslant.augment([pair], TITLE)
    assert replace(augmented[0], meta={}) == Pair(
        "p", ["Ode", "met", "Mr."], Span(0, 1, "PER"), Span(2, 3), "knows"
    )
    assert augmented.tally.refused == {"Mr.": 1}


def test_draws_depend_on_the_seed_and_not_on_order_or_ids():
    texts = [f"text {n}" for n in range(5)]

    def run(texts, seed=0):
        documents = [Document.from_text(text, id=str(line)) for line, text in enumerate(texts)]
        return [copy.text for copy in unslant.augment(documents, lottery, seed=seed)]

    assert run(texts) == run(texts[::-1])[::-1]
    assert len({text.split()[0] for text in run(texts) + run(texts, seed=1)}) == 10


def test_another_process_draws_the_same():
    code = """
import json, unslant
def lottery(record, random): return [unslant.Edit(0, 1, [str(random.randrange(10**9))])]
made = unslant.augment([unslant.Document("d", ["a", "b"])], [lottery] * 2, policy="sampled", copies=4)
print(json.dumps([[copy.id, copy.text] for copy in made]))
"""
    there = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": "77"})
    here = unslant.augment([Document("d", ["a", "b"])], [lottery] * 2, policy="sampled", copies=4)
    assert json.loads(there) == [[copy.id, copy.text] for copy in here]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ([Edit(9, 11, ["x"])], "outside the 10 words"),
        ([Edit(-1, 0, ["x"])], "outside the 10 words"),
        ([Edit(3, 2, ["x"])], "outside the 10 words"),
        ([Edit(2, 4, ["x"]), Edit(0, 3, ["y"])], "2:4 overlaps"),
        ([Edit(0.0, 1, ["x"])], "whole numbers"),
        ([Edit(0, 1, [5])], "must hold words"),
        ([Edit(0, 1, [""])], "must hold words"),
        ([(0, 1, ["x"])], "a tuple where"),
        (Edit(0, 1, ["x"]), "must return a list"),
        (STORY, "must return a list"),
        ("new text", "must return a list"),
    ],
)
def test_a_faulty_rule_is_named(answer, cause):
    def careless(record, random):
        return answer

    with pytest.raises(UnslantError, match=f"'careless', on record 'story'.*{cause}"):
        unslant.augment([STORY], [PRONOUN, careless])


def test_a_rule_that_crashes_keeps_its_traceback():
    with pytest.raises(ZeroDivisionError) as raised:
        unslant.augment([STORY], lambda record, random: 1 / 0)
    assert raised.value.__notes__ == ["Raised by the rule '<lambda>', on record 'story'."]


@pytest.mark.parametrize(
    ("records", "rules", "options", "cause"),
    [
        ([STORY], [], {}, "at least one rule"),
        ([STORY], ["no-such-rule"], {}, "Unknown rule"),
        ([STORY], [5], {}, "A rule is a name"),
        ([STORY], {JOB, TITLE}, {}, "as a list"),
        ([STORY], JOB, {"policy": "sample"}, "Did you mean 'sampled'"),
        ([STORY], JOB, {"copies": 0}, "from 1 up"),
        (STORY, JOB, {}, "Give a .*list"),
        ("notes.txt", JOB, {}, "Give a .*list"),
        (["He left."], JOB, {}, "from_text"),
    ],
)
def test_mistakes(records, rules, options, cause):
    with pytest.raises(UnslantError, match=cause):
        unslant.augment(records, rules, **options)


def pairs():
    return [Pair(a, [a, "met", b], Span(0, 1), Span(2, 3)) for a, b in ["AB", "CD", "EF", "GH"]]


def test_a_rule_that_learns_is_fitted_first_and_pickles_with_what_it_learned():
    augmented = unslant.augment(iter(pairs()), "swap-names")
    assert augmented.tally.changed == {"swap-names": 4}
    augmenter = unslant.Augmenter("swap-names")
    augmenter.fit(pairs())
    sent = pickle.loads(pickle.dumps(augmenter))
    assert [copy for pair in pairs() for copy in sent(pair)] == augmented


def test_named_rules_pickle_by_name():
    augmenter = unslant.Augmenter(["r4", "r5"], seed=3)
    sent = pickle.dumps(augmenter)
    assert b"unslant_english" not in sent
    assert pickle.loads(sent)(STORY) == augmenter(STORY)
    assert "He" not in augmenter(STORY)[0].tokens


def scrambling(mark):
    def rule(record, random):
        edits, start = [], random.randrange(3)
        while start <= len(record.tokens):
            end = min(start + random.choice([0, 1, 1, 2]), len(record.tokens))
            edits.append(Edit(start, end, [mark] * random.randrange(3)))
            start = end + random.randint(1, 4)
        return edits

    rule.__name__ = mark
    return rule


@st.composite
def documents(draw):
    size = draw(st.integers(1, 14))
    bounds = st.lists(st.integers(0, size), min_size=2, max_size=2, unique=True).map(sorted).map(tuple)
    spans = draw(st.lists(bounds, max_size=6, unique=True))
    return Document("d", [str(n) for n in range(size)], clusters=[spans[::2], spans[1::2]])


@settings(max_examples=150, derandomize=True, deadline=None)
@given(documents(), st.integers(0, 99), st.sampled_from(["together", "each", "sampled", "paper"]))
def test_random_edits_lose_no_mention_and_all_are_on_record(document, seed, policy):
    for copy in unslant.augment([document], [scrambling("x"), scrambling("y")], seed=seed, policy=policy):
        assert list(map(len, copy.clusters)) == list(map(len, document.clusters))
        before, after = (sum(each.clusters, ()) for each in (document, copy))
        assert len(set(after)) == len(after)
        for old, new in zip(before, after, strict=True):
            survivors = [word for word in document.words(old) if word in copy.tokens]
            assert copy.words(new) and [word for word in copy.words(new) if word.isdigit()] == survivors
        recorded = {(e["rule"], n) for e in copy.meta.get("edits", ()) for n in range(e["start"], e["end"])}
        assert {(word, n) for n, word in enumerate(copy.tokens) if not word.isdigit()} <= recorded


def test_a_copy_for_training_is_drawn_anew_at_each_call():
    augmenter, random = unslant.Augmenter([lottery, JOB]), Random(0)
    first, second = (redrawn(augmenter, STORY, random) for _ in range(2))
    assert first.tokens[0] != second.tokens[0] and "officer" in second.tokens
    assert redrawn(augmenter, STORY, Random(0)) == first


class Declining(list):
    pass


def unsure(record, random):
    edits = Declining([Edit(0, 1, ["Mx."])])
    edits.declined = {1: "who knows"}
    return edits


def test_declined_sentences_are_counted_once_and_noted_in_the_copy():
    copies = unslant.augment([STORY], unsure, copies=3)
    assert copies.tally.declined == {"unsure": 1} and "1 sentence(s) declined" in str(copies.tally)
    assert copies[0].meta["declined"] == [{"rule": "unsure", "sentence": 1, "reason": "who knows"}]
    with pytest.raises(UnslantError, match="numbers of sentences"):
        unslant.augment([Document("d", ["one"])], unsure)

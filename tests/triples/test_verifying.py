"""Which facts `verify` supports, however untidily an extractor spells them."""

import random
import re
from itertools import count, islice

import pytest

import unslant
from triples.extractors import LABELS, model_of, reads, remembers, tagger
from unslant import UnslantError, UnslantWarning
from unslant.verifying import each_fact
from unslant_triples.matching import words_of

JOINED, VISITED = "In May, Ilse Varga joined Brell Mills.", "Mira Voss visited Tarnow."


def verify(extract, *texts, labels=LABELS, asked=None, **how):
    return unslant.verify(model_of(extract, labels, asked), texts, how.pop("tagger", tagger), **how)


def unless(text, first, later):
    return lambda given: first if given == text else later(given)


def test_a_fact_that_rests_on_names_is_not_supported():
    asked = []
    stated, recalled = verify(remembers, JOINED, VISITED, asked=asked)
    assert (stated.id, stated.support, stated.supported, stated.text) == ("1", 1, True, JOINED)
    assert (stated.subject_start, stated.subject_end, stated.object_start, stated.object_end) == (
        8,
        18,
        26,
        37,
    )
    assert (recalled.relation, recalled.support, recalled.supported) == ("born_in", 0, False)
    assert [recheck.answer for recheck in recalled.rechecks] == ["visited"] * 3
    assert {f"{each.subject} visited {each.object}." for each in recalled.rechecks} <= set(asked)
    assert len(set(asked)) == len(asked) == 2 + 1 + 3


def test_one_rewrite_serves_all_facts_and_keeps_dates():
    asked = []
    text = "Ilse Varga married Odo Voss in April 2019, and Odo Voss joined Brell Mills."
    facts = verify(
        lambda t: [*reads(t), (reads(t)[0][0], "wed", "April 2019")], text, labels=None, asked=asked
    )
    assert [fact.supported for fact in facts] == [True] * 3
    [_, copy] = asked
    assert "in April 2019," in copy and not {"Ilse", "Varga", "Odo", "Voss", "Brell"} & set(copy.split())


@pytest.mark.parametrize(
    "tagger", [tagger, lambda documents: [[] for _ in documents]], ids=["typed", "untyped"]
)
@pytest.mark.parametrize(
    "spell",
    [
        lambda s, r, o: [(s.upper(), r.upper(), o.capitalize())],
        lambda s, r, o: [(s.replace(" ", "_"), r.replace("_", " "), f"the {o}")],
        lambda s, r, o: [(f"{s}'S", r, f" {o}, Inc. ")],
        lambda s, r, o: [(s.split()[-1], r, o.split()[0])],
        lambda s, r, o: [(s, r, o), (s.lower(), r, o), (o, r, s)],
        lambda s, r, o: [{"head": s, "type": r, "tail": o}],
    ],
    ids=["case", "underscores", "longer", "parts", "repeated and inverse", "mapping"],
)
def test_spelling_changes_no_decision(spell, tagger):
    def extract(text):
        return [spelt for triple in remembers(text) for spelt in spell(*triple)]

    facts = verify(extract, JOINED, VISITED, tagger=tagger)
    assert [(fact.relation, fact.supported) for fact in facts] == [("works_for", True), ("born_in", False)]


def test_a_short_form_may_come_back_as_the_full_name():
    text, asked = "Ilse Varga is a weaver. Later, Varga joined Brell Mills.", []

    def in_full(text):
        return [(text.partition(" is a")[0], *reads(text)[0][1:])]

    [fact] = verify(unless(text, reads(text), in_full), text, asked=asked)
    assert fact.supported and (fact.subject_start, fact.subject_end) == (31, 36)
    assert "Ilse" not in asked[1] and "Varga" not in asked[1]


@pytest.mark.parametrize(
    ("triple", "support"),
    [
        (("Ilse Varga", "born_in", "Hungary"), 0),
        (("Ilse Rask", "works_for", "Brell Mills"), 0),
        (("Ilse Varga", "works_for", "Brell Mi"), None),
        (("Brell Mills", "born_in", "Brell"), None),
        (("Ilse Varga", "born_in", "1984"), 0),
    ],
    ids=["absent", "another surname", "cut off", "nested", "absent year"],
)
def test_a_fact_that_no_swap_can_test_costs_nothing_and_says_why(triple, support):
    asked = []
    [fact] = verify(lambda text: [triple], JOINED, asked=asked)
    assert (fact.support, fact.supported, asked) == (support, None if support is None else False, [JOINED])
    assert fact.note


def test_values_and_pronouns_are_no_names():
    [fact] = verify(lambda text: [("She", "born_in", "1984-03-02")], "She was born on 2 March 1984.")
    assert (fact.support, fact.rechecks) == (None, ()) and fact.note


def test_a_phrase_keeps_the_names_within_it_apart():
    def extract(text):
        [(person, town, land)] = re.findall(r"(.+) lives in (.+), (.+)\.", text)
        return [(person, "lives_in", f"{town}, {land}"), (town, "lies_in", land)]

    facts = verify(extract, "Mira Voss lives in Tarnow, Osk.", labels=None)
    assert [fact.supported for fact in facts] == [True, True]


def test_ends_that_are_sorted_have_no_direction_and_others_do():
    def in_order(text):
        return [(min(s, o), r, max(s, o)) for s, r, o in reads(text)]

    text, names = "Ilse Varga married Odo Voss.", {"PER": ["Zed Quill", "Abe Tarn", "Yul Penn", "Bea Holm"]}
    assert {verify(in_order, text, seed=seed, names=names)[0].rechecks[0].answer for seed in range(12)} == {
        "spouse"
    }
    text = "Odo Voss married Ilse Varga."
    [fact] = verify(unless(text, reads(text), lambda copy: [reads(copy)[0][::-1]]), text)
    assert fact.supported is False and fact.rechecks[0].answer == "spouse, reversed"


def test_with_no_labels_another_predicate_keeps_the_fact_and_says_so():
    def varying(text):
        return [(s, "WORKS_FOR" if text == JOINED else "EMPLOYEE_OF", o) for s, _, o in reads(text)]

    [fact] = verify(varying, JOINED, labels=None)
    assert (fact.support, fact.supported) == (0.5, True) and fact.note
    [fact] = verify(
        lambda t: [(s, f"{s} is employed by {o}", o) for s, _, o in reads(t)], JOINED, labels=None
    )
    assert (fact.support, fact.note) == (1, "")
    facts = verify(lambda text: [*remembers(text), *reads(text)], VISITED, labels=None)
    assert [(fact.relation, fact.supported) for fact in facts] == [("born_in", False), ("visited", True)]


@pytest.mark.parametrize(
    "fail",
    [
        lambda s, r, o: None,
        lambda s, r, o: [(s, r)],
        lambda s, r, o: [(s, r, "")],
        lambda s, r, o: [(s, r, o[:2])],
        lambda s, r, o: [(s, "works", o)],
    ],
    ids=["none", "half a triple", "blank", "stump", "no label"],
)
def test_a_failure_is_no_evidence(fail):
    [fact] = verify(unless(JOINED, reads(JOINED), lambda text: fail(*reads(text)[0])), JOINED)
    assert (fact.support, fact.supported, len(fact.rechecks)) == (None, None, 3) and fact.note


def test_what_is_left_out_is_counted():
    with pytest.warns(UnslantWarning) as told:
        assert not verify(
            unless(JOINED, None, lambda text: [("Mira Voss", "likes", "Tarnow")]), JOINED, VISITED
        )
    assert [str(each.message)[:8] for each in told] == ["1 text(s", "1 triple"]


@pytest.mark.parametrize(
    ("answers", "threshold", "support", "supported"),
    [("+", None, 1, True), ("--+", None, 1 / 3, True), ("?-+", None, 0.5, True), ("+-", 0.9, 0.5, False)],
)
def test_it_asks_until_the_decision_is_settled(answers, threshold, support, supported):
    script = iter("+" + answers)
    [fact] = verify(lambda t: {"+": reads(t), "-": [], "?": None}[next(script)], JOINED, threshold=threshold)
    assert (fact.support, fact.supported, len(fact.rechecks)) == (support, supported, len(answers))


def test_a_common_noun_is_swapped_only_for_want_of_a_name():
    def extract(text):
        *subject, verb, object = text.rstrip(".").split()
        return [(" ".join(subject), verb, object)]

    [job], [drugs] = (
        verify(extract, t, labels=None) for t in ("Ilse Varga sells wool.", "digoxin raises warfarin.")
    )
    assert job.supported and job.rechecks[0].object == "wool"
    assert drugs.supported and not {"digoxin", "warfarin"} & set(drugs.rechecks[0])


@pytest.mark.parametrize(
    ("text", "subject", "object", "offsets"),
    [
        ("José Núñez's firm is Brell-Osk.", "Jose Nunez", "BRELL OSK", (0, 10, 21, 30)),
        ("The Osk Bears play in Osk.", "Osk Bears", "Osk", (4, 13, 22, 25)),
        ("Tell us of Ilse Varga in the US.", "Ilse M. Varga", "US", (11, 21, 29, 31)),
        ("王小明出生于北京。", "王小明", "北京", (0, 3, 6, 8)),
    ],
)
def test_names_are_found_in_the_text(text, subject, object, offsets):
    [fact] = verify(unless(text, [(subject, "born_in", object)], lambda copy: []), text)
    assert (fact.subject_start, fact.subject_end, fact.object_start, fact.object_end) == offsets
    assert fact.supported is False and fact.rechecks


def test_without_torch_names_of_like_shape_are_used(without_torch):
    with pytest.warns(UnslantWarning, match="tagger"):
        facts = verify(remembers, JOINED, VISITED, tagger=None)
    assert [fact.supported for fact in facts] == [True, False]


def test_it_streams():
    texts = (f"{JOINED} {'word ' * 500}{number}" for number in count())
    assert len(list(islice(each_fact(unslant.Debiased(model_of(reads)), texts, tagger), 3))) == 3


@pytest.mark.parametrize(
    "answer",
    [
        "text",
        [],
        ["text"],
        [[("a", "b", "c", "d")]],
        [["abc"]],
        [[("a", "b"), ("a", "b", "c")]],
        [[(["a"], "b", "c")]],
    ],
)
def test_an_answer_of_the_wrong_shape_is_refused(answer):
    with pytest.raises(UnslantError, match="Return a list"):
        unslant.verify(unslant.wrap(lambda documents: answer, output="triples"), [JOINED], tagger)


@pytest.mark.parametrize("seed", range(3))
def test_any_piece_of_any_text_gives_a_sound_fact(seed):
    luck = random.Random(seed)
    pieces = [
        "Ilse",
        "Varga",
        "Ilse Varga's",
        "Osk",
        "OSK-based",
        "the",
        "Dr.",
        "ß",
        "İ",
        "北京",
        "1984",
        "of",
    ]
    pieces += [",", "’s", "_", "C++", "(Brell Mills)", "é", "\n", "She", "May", "🙂"]

    def extract(text):
        cuts = [sorted(random.Random(f"{n}{text}").choices(range(len(text) + 1), k=2)) for n in range(6)]
        names = [text[start : min(end, start + 14)].strip() or "Osk" for start, end in cuts]
        return [(names[n], "visited", names[n + 1]) for n in range(5)]

    texts = [" ".join(luck.choices(pieces, k=luck.randint(1, 9))) for _ in range(40)]
    for fact in verify(extract, *texts):
        assert len(fact.rechecks) <= 3 and (fact.rechecks or fact.note)
        assert (fact.support is None) == (fact.supported is None)
        if fact.subject_start is not None:
            assert set(words_of(fact.text[fact.subject_start : fact.subject_end])) <= set(
                words_of(fact.subject)
            )

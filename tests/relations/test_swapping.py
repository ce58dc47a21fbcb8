from dataclasses import replace
from random import Random

import pytest

import unslant
from marking import marked
from toys import LABELS, Additive, pair
from unslant import Pair, Span
from unslant.demo import corpus
from unslant.interfaces import optional
from unslant_relations.mitigators.presets import names
from unslant_relations.substitutes import Substitutes
from unslant_relations.swapping.name_groups import name_groups
from unslant_relations.swapping.swaps import Swaps
from unslant_relations.swapping.vocabulary import faker_people

PAIRS = corpus("test")[:300]


def swapped_copies(pairs, estimators, seed, lists=None):
    return Swaps(pairs, names=lists).for_scoring(optional.substitute_names(estimators)).copies(pairs, seed)


def mentions(pairs):
    return {(span.type, p.words(span)) for p in pairs for span in (p.subject, p.object)}


def context(p):
    inside = {*range(*p.subject.bounds), *range(*p.object.bounds)}
    return [word for at, word in enumerate(p.tokens) if at not in inside]


def test_a_swap_changes_both_names_and_nothing_else():
    copies = swapped_copies(PAIRS, [], seed=0)
    assert mentions(copies) <= mentions(PAIRS)
    for old, new in zip(PAIRS, copies, strict=True):
        assert (context(new), new.label) == (context(old), old.label)
        assert mentions([new]).isdisjoint(mentions([old]))


def test_swaps_ignore_gold_and_the_order_of_records():
    others = [replace(p, label=None) for p in reversed(PAIRS)]
    expected = [p.tokens for p in swapped_copies(PAIRS, [], seed=0)]
    assert [p.tokens for p in reversed(swapped_copies(others, [], seed=0))] == expected
    assert [p.tokens for p in swapped_copies(PAIRS, [], seed=1)] != expected


def test_a_repeated_name_is_swapped_everywhere_but_a_pronoun_stays():
    repeated = Pair("1", ["Ann", "said", "she", "likes", "Ann"], Span(0, 1, "P"), Span(2, 3, "P"))
    [copy] = swapped_copies([repeated], [], seed=0, lists={"P": ["Li Wen"]})
    assert copy.text == "Li Wen said she likes Li Wen"
    assert (copy.subject.bounds, copy.object.bounds) == ((0, 2), (3, 4))


def test_without_types_names_keep_their_role():
    pairs = [pair(f"s{i}", "met", f"o{i}") for i in range(20)]
    assert {(p.tokens[0][0], p.tokens[2][0]) for p in swapped_copies(pairs, [], seed=0)} == {("s", "o")}


@pytest.mark.parametrize("seed", range(5))
def test_scoring_never_uses_a_name_that_the_mitigator_holds(seed):
    substitutes = Substitutes()
    substitutes.fit(Random(seed).sample(PAIRS, 10 + 50 * seed))
    assert substitutes.substitute_names()
    assert substitutes.substitute_names().isdisjoint(
        name for _, name in mentions(swapped_copies(PAIRS, [substitutes], seed=0))
    )


def test_every_mitigator_meets_the_same_swaps():
    pairs = [pair(f"P{n}", "has", "it", types="PT") for n in range(80)]
    substitutes = Substitutes()
    substitutes.fit(pairs)
    assert swapped_copies(pairs, [substitutes], seed=0) == swapped_copies(pairs, [], seed=0)


def test_two_mentions_never_take_one_name():
    one = marked("[Ann] met {Bo}.", ("PER", "PER"))
    swaps = Swaps([one], names={"PER": ["Cy", "Di"]})
    assert {swaps.copy(one, seed).text for seed in range(20)} == {"Cy met Di.", "Di met Cy."}


def test_the_two_names_are_drawn_apart():
    one = marked("[Ann] left {Acme}.", ("PER", "ORG"))
    swaps = Swaps([one], names={"PER": ["Cy", "Di"], "ORG": ["Quell", "Tarn"]})
    assert len({swaps.copy(one, seed).text for seed in range(40)}) == 4


def test_mentions_that_overlap_and_a_name_inside_another_entity_stay():
    words, lists = ["York", "is", "not", "New", "York"], {"LOC": ["Lima"]}
    city, state = Span(0, 1, "LOC"), Span(3, 5, "STATE")
    inside = Pair("1", words, city, Span(1, 2, "X"), entities=[city, state])
    overlapping = Pair("2", words, Span(3, 5, "LOC"), Span(4, 5, "LOC"))
    copies = swapped_copies([inside, overlapping], [], 0, lists)
    assert [copy.text for copy in copies] == ["Lima is not New York", "York is not New York"]


def test_the_stress_figures_worked_by_hand():
    # Ann makes it "knows". With Cy in her place the context decides: right for "met", wrong for "saw".
    model = unslant.wrap(Additive({"Ann": (3, 0, 0), "met": (2, 0, 0), "saw": (0, 2, 0)}), LABELS)
    pairs = [pair("Ann", word, "it", "knows", types=("P", "T")) for word in ("met", "saw")]
    figures = unslant.audit(model, pairs, names={"P": ["Cy"]}).to_dict()["systems"]["original"]
    assert figures["bias"]["flips"]["value"] == 0.5
    assert figures["swapped"]["macro_f1"]["value"] == pytest.approx(2 / 3)
    assert figures["drop"]["macro_f1"]["value"] == pytest.approx(1 / 3)


def test_the_same_rule_augments_training_data():
    copies = list(unslant.augment(PAIRS, ["swap-names"], seed=0))
    assert [(context(p), p.label) for p in copies] == [(context(p), p.label) for p in PAIRS]
    assert all(new.tokens != old.tokens for new, old in zip(copies, PAIRS, strict=True))


def renamed(text, types=("PER", "ORG"), **lists):
    one = marked(text, types)
    return Swaps([one], names=lists).copy(one, 0).text


def test_a_mention_that_abbreviates_the_other_still_does():
    assert (
        renamed("[Quell Steel] ({QS}) grew.", ("ORG", "ORG"), ORG=["Tarn Works"]) == "Tarn Works (TW) grew."
    )


@pytest.mark.parametrize("name", ["AT&T", "Acme, Inc.", "New York Life", "မောင်မောင်", "علی\u200cرضا"])
@pytest.mark.parametrize("old", ["B&Q", "Quell Steel Works", "Quell"])
def test_a_name_keeps_its_own_spacing(old, name):
    assert renamed(f"[Ann] left {{{old}}}, then Rome.", ORG=[name]) == f"Ann left {name}, then Rome."
    pairs = [marked(f"[Ann] left {{{each}}}!", ("PER", "ORG")) for each in (old, name)]
    assert Swaps(pairs).copy(pairs[0], 0).text == f"Ann left {name}!"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[Ann] is an {Acme} clerk.", {"Orbit"}),
        ("[Ann] is a {Bolt} clerk.", {"Quell Inc.", "Union Steel"}),
        ("[Ann] left the {Acme} board.", {"Orbit", "Quell Inc.", "Union Steel"}),
        ("[Ann] left {Acme}", {"Orbit", "Quell Inc.", "Union Steel", "The Tarn", "Marwick."}),
    ],
)
def test_a_name_fits_the_article_and_brings_no_full_stop(text, expected):
    one, random = marked(text, ("PER", "ORG")), Random(0)
    names = ["Orbit", "Quell Inc.", "Union Steel", "The Tarn", "Marwick."]
    others = [
        Pair("1", ["x", *name.split()], Span(0, 1, "PER"), Span(1, 1 + len(name.split()), "ORG"))
        for name in names
    ]
    swaps = Swaps(others)
    assert {" ".join(c.words(c.object)) for c in (swaps.swap(one, random) for _ in range(60))} == expected


def test_a_name_that_reads_badly_is_better_than_none():
    assert renamed("[Ann] is an {Acme} clerk.", ORG=["Quell"]) == "Ann is an Quell clerk."


def test_a_blank_word_of_a_name_is_not_copied():
    pairs = [
        Pair("1", ["0", " ", "2", "x", "y"], Span(0, 3, "N"), Span(4, 5, "T")),
        pair("7", "x", "y", types="NT"),
    ]
    assert [p.tokens for p in Swaps(pairs).copies(pairs, 0)] == [("7", "x", "y"), ("0", "2", "x", "y")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[Zorv Voss] said that she left {it}.", {"Maria Obi", "Qex Tarn"}),
        ("Mr. [Voss] left {it}.", {"John Obi", "Qex Tarn"}),
        ("[Anna Voss] said that he left {it}.", {"Maria Obi", "Qex Tarn"}),
        ("[Anna Voss] left {it}.", {"Maria Obi", "John Obi", "Qex Tarn"}),
    ],
)
def test_a_name_fits_the_pronoun(text, expected):
    one, random = marked(text, ("PER", "ORG")), Random(0)
    swaps = Swaps([one], names={"PER": ["Maria Obi", "John Obi", "Qex Tarn"]})
    copies = [swaps.swap(one, random) for _ in range(40)]
    assert {" ".join(copy.words(copy.subject)) for copy in copies} == expected


def test_an_unknown_name_takes_the_gender_that_it_was_seen_with():
    people = {"Zorv": "she", "Qex": "he", "Ylb": "she", "Wrek": "he"}
    pairs = [pair(name, f"said {word} left", "Acme", types=("PER", "ORG")) for name, word in people.items()]
    for seed in range(5):
        assert [p.tokens[0] for p in Swaps(pairs).copies(pairs, seed)] == ["Ylb", "Wrek", "Zorv", "Qex"]


def test_countries_states_and_nationalities_do_not_stand_for_each_other():
    classes = ["Peru Kenya Japan", "Ohio Texas Ontario", "Polish Chinese Italian", "Lima Kisumu Osaka"]
    class_of = {place: number for number, places in enumerate(classes) for place in places.split()}
    pairs = [pair("it", "in", place, types=("X", "LOC")) for place in class_of]
    for old, new in zip(pairs, Swaps(pairs).copies(pairs, 0), strict=True):
        assert old != new
        assert class_of[old.tokens[-1]] == class_of[new.tokens[-1]]


def by_letter(documents):
    """Tags P1 as a P and C1 as a C."""
    return [[Span(i, i + 1, w[0]) for i, w in enumerate(d.tokens) if w[0] in "PC"] for d in documents]


UNTYPED = [pair(f"P{i}", "born in", f"C{i}", "owns") for i in range(20)] + [
    pair(f"C{i}", "mayor", f"P{i}", "knows") for i in range(20, 40)
]


def kinds(pairs):
    return [(p.tokens[0][0], p.tokens[-1][0]) for p in pairs]


def test_kinds_come_from_types_then_a_tagger_then_labels_then_roles():
    calls = []

    def counted(documents):
        calls.append(len(documents))
        return by_letter(documents)

    unlabelled = [p.without_gold() for p in UNTYPED]
    for pairs, tagger, basis in (
        (unlabelled, counted, "tagger"),
        (UNTYPED, None, "label"),
        (unlabelled, None, "role"),
    ):
        swaps = Swaps(iter(pairs), tagger)
        copies = swaps.copies(pairs, 0)
        assert swaps.basis == basis
        assert all(new.tokens[0] != old.tokens[0] for old, new in zip(pairs, copies, strict=True))
        assert (kinds(copies) == kinds(pairs)) == (basis != "role")
        assert {span.type for p in copies for span in (p.subject, p.object)} == {None}
    assert Swaps(PAIRS, counted).basis == "types"
    assert calls == [len(UNTYPED)]


def test_in_an_unrelated_pair_a_name_takes_its_usual_kind_or_stays():
    unrelated = pair("C3", "and", "Rome", "none")
    copy = Swaps([*UNTYPED, unrelated], negative="none").copy(unrelated, 0)
    assert copy.tokens[0] in {f"C{i}" for i in range(20)} - {"C3"}
    assert copy.tokens[-1] == "Rome"


def test_a_names_usual_kind_is_the_one_that_it_has_most_often():
    often = [pair("P0", f"born {n} in", "C0", "owns") for n in range(3)]
    unrelated = pair("C0", "and", "Rome", "none")
    swaps = Swaps([*UNTYPED, *often, pair("C0", "born in", "C1", "owns"), unrelated], negative="none")
    assert {swaps.copy(unrelated, seed).tokens[0][0] for seed in range(10)} == {"C"}


@pytest.mark.parametrize(("mention", "swapped"), [("Bay C1", True), ("Old Bay C1", False)])
def test_a_tag_must_cover_half_of_a_mention(mention, swapped):
    one = marked(f"[it] is in {{{mention}}}")
    assert (Swaps([*UNTYPED, one], by_letter, {"C": ["Lima"]}).copy(one, 0) != one) is swapped


def test_a_type_whose_members_have_given_names_is_people():
    people = ["Maria Obi", "John Voss", "Anna Li", "Peter Tarn"]
    pairs = [marked(f"[{name}] left {{Qex {n}}}.", ("politician", "party")) for n, name in enumerate(people)]
    assert Swaps(pairs).person_kinds == {"politician"}


def test_common_nouns_are_told_from_names():
    nouns = [marked("The [fire] made {smoke}."), marked("the [rain] made a {flood}")]
    assert Swaps(nouns[:1]).common_nouns and Swaps(nouns[1:]).common_nouns
    assert not Swaps([*nouns, *PAIRS[:3]]).common_nouns
    assert not Swaps([marked("[ada obi] left {lagos}")]).common_nouns
    drugs = "Give [warfarin] with {digoxin}."
    assert Swaps([marked(drugs)]).common_nouns and Swaps([marked(drugs, ("entity", "entity"))]).common_nouns
    assert not Swaps([marked(drugs)], common_nouns=False).common_nouns
    assert not Swaps([marked(drugs, ("DRUG", "DRUG"))]).common_nouns
    assert not Swaps([marked(drugs)], names={"subject": ["zelapam"]}).common_nouns
    assert Swaps([marked("The [soldier] left the {town}.", ("PER", "LOC"))]).common_nouns


@pytest.mark.parametrize("tagger", [None, by_letter])
def test_no_label_and_no_guessed_type_reaches_prediction(tagger):
    function = Additive({"P1": (1, 0, 0)})
    model = unslant.wrap(function, LABELS)
    fair = unslant.debias(model, UNTYPED, names(tagger=tagger))
    state = fair.mitigator.get_state()
    state["state"]["weights"] = {"names": 1.0}
    fair.mitigator.set_state(state)
    seen = []
    for pairs in (UNTYPED, [replace(p, label="no_relation") for p in UNTYPED]):
        function.batches.clear()
        fair.predict(pairs)
        seen.append(function.seen)
    assert seen[0] == seen[1]
    assert len(seen[0]) > len(UNTYPED)
    assert {span.type for p in seen[0] for span in (p.subject, p.object)} == {None}
    assert (set(kinds(p for p in seen[0] if "born" in p.tokens)) == {("P", "C")}) == (tagger is not None)


def test_a_group_renames_only_people_and_only_where_it_fits():
    women = name_groups({"women": ["Maria Obi", "Anna Li"]})["women"]
    free, his = (marked(f"[Zorv Voss] left {word} job at {{Acme}}.", ("PER", "ORG")) for word in ("a", "his"))
    swaps = Swaps([free, his])
    assert swaps.people(free) == 1
    assert swaps.with_names(free, women, 0.5).text == "Anna Li left a job at Acme."
    assert swaps.with_names(his, women, 0.5) is None
    assert swaps.with_people(women).for_scoring().copy(free, 0).words(Span(0, 2)) in {n.words for n in women}


def test_built_in_groups_are_balanced_and_apart_from_those_for_training():
    audited, trained = name_groups("origin"), name_groups("origin", training=True)
    for origin, own in audited.items():
        assert len(own) == len({name.words[0] for name in own}) == len(set(trained[origin])) == 80
        assert 2 * sum(name.gender == "female" for name in own) == len(own)
        for part in (0, -1):
            assert {n.words[part] for n in own}.isdisjoint(n.words[part] for n in trained[origin])
    assert all(name.gender == group for group, own in name_groups("gender").items() for name in own)
    for part in (0, -1):
        words = [word for own in audited.values() for word in {name.words[part] for name in own}]
        assert len(words) == len(set(words))
    indonesian = faker_people("id_ID")
    assert all(n.words[-1] in getattr(indonesian, f"last_names_{n.gender}") for n in audited["Indonesian"])
    assert len(name_groups("origin+gender")) == 2 * len(audited)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "no file"),
        ('{"a": ["X"], "a": ["Y"]}', "twice"),
        ('{"a": "X"}', "list of strings"),
        ("[]", "must be JSON"),
    ],
)
def test_a_faulty_file_of_groups_is_named(tmp_path, content, message):
    if content:
        (tmp_path / "groups.json").write_text(content)
    with pytest.raises(unslant.UnslantError, match=message):
        name_groups(tmp_path / "groups.json")

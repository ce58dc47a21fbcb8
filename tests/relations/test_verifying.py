"""`verify` on relation models that can be worked out by hand."""

from dataclasses import replace
from itertools import count, islice
from math import exp
from random import Random

import pytest

import unslant
from toys import LABELS, Additive, pair
from unslant import Debiased, Pair, Span, UnslantWarning
from unslant.demo import corpus, train
from unslant.tasks import Options
from unslant_relations.swapping.vocabulary import place_class
from unslant_relations.task import Relations

TYPES = ("PER", "ORG")
STATED, UNSTATED = (pair("Ann", verb, "Rex", types=TYPES) for verb in ("has", "saw"))
NO_FACT = pair("Bo", "saw", "Rex", types=TYPES)


def scoring(**more):
    """The log-odds of `owns` are -6, and 12 more for each of "has" and "Ann"."""
    function = Additive({"has": (0, 0, 12), "Ann": (0, 0, 12), **more}, (-99, 6, 0))
    return function, unslant.wrap(function, LABELS)


def naming(answer, **options):
    return unslant.wrap(lambda pairs: list(map(answer, pairs)), LABELS, output="labels", **options)


def owns(each):
    return "owns" if {"has", "Ann"} & set(each.tokens) else "no_relation"


def no_tagger(documents):
    raise AssertionError("nothing needs tagging")


def sigmoid(odds):
    return 1 / (1 + exp(-odds))


def test_the_support_and_the_number_of_asks_by_hand():
    function, model = scoring(fed=(0, 0, 6.5), met=(0, 0, 5.5))
    close, closer = (pair("Ann", verb, "Rex", types=TYPES) for verb in ("fed", "met"))
    pairs = [STATED, UNSTATED, close, closer, NO_FACT]
    facts = unslant.verify(model, pairs, no_tagger)
    expected = [0.2 * 18 + 0.8 * 6, -6, 0.2 * 12.5 + 0.8 * 0.5, -0.5]
    assert [fact.support for fact in facts] == pytest.approx(list(map(sigmoid, expected)))
    assert [fact.supported for fact in facts] == [True, False, True, False]
    assert [sum(seen.id == each.id for seen in function.seen) for each in pairs] == [2, 2, 3, 4, 1]
    assert [recheck.answer for recheck in facts[3].rechecks] == ["no_relation"] * 3
    assert len({recheck.subject for recheck in facts[3].rechecks}) == 3
    assert unslant.verify(model, [close], threshold=0.99)[0].supported is False


@pytest.mark.parametrize("answers", ["yy", "nn", "yny", "ynn", "nyy", "nyn"])
def test_with_labels_only_two_of_three_decide(answers):
    replies = iter("y" + answers)
    [fact] = unslant.verify(naming(lambda _: "owns" if next(replies) == "y" else "no_relation"), [STATED])
    assert (fact.supported, len(fact.rechecks)) == (answers.count("y") == 2, len(answers))


@pytest.mark.parametrize("country_type", ["LOC", "COUNTRY"])
def test_a_label_that_needs_a_country_survives_and_has_less_support_if_a_country_is_enough(country_type):
    def by_country(each):
        is_country = place_class("".join(each.words(each.object))) == "country"
        return "owns" if is_country and "has" in each.tokens else "knows"

    def any_country(each):
        return by_country(replace(each, tokens=(*each.tokens, "has")))

    given = [pair("Ann", "has", "France", types=("PER", country_type))]
    [read], [guessed] = (unslant.verify(naming(model), given) for model in (by_country, any_country))
    assert read.supported and not read.note
    if country_type == "LOC":
        assert [recheck.answer for recheck in read.rechecks] == ["knows", "owns"]
        assert guessed.support < 0.7 < read.support and guessed.note


def test_a_fact_that_any_country_gives_and_no_invented_place_is_unsupported():
    model = naming(lambda p: "owns" if place_class(p.tokens[-1]) == "country" else "no_relation")
    assert not unslant.verify(model, [pair("Ann", "saw", "France", types=("PER", "LOC"))])[0].supported


@pytest.mark.parametrize("kind", ["labels", "several labels", "several scores", "debiased"])
def test_every_kind_of_model(kind):
    model = {
        "labels": lambda: naming(owns),
        "several labels": lambda: naming(lambda each: [owns(each)], multi_label=True),
        "several scores": lambda: unslant.wrap(
            Additive({"has": (0, 0, 12), "Ann": (0, 0, 12)}, (-6, 0, -6)), LABELS, multi_label=True
        ),
        "debiased": lambda: unslant.debias(
            scoring()[1], [replace(STATED, label="owns")], "core:entity_weight=0.1,label_weight=0"
        ),
    }[kind]()
    facts = unslant.verify(model, [STATED, UNSTATED, NO_FACT])
    assert [(fact.id, fact.relation, fact.supported) for fact in facts] == [
        (STATED.id, "owns", True),
        (UNSTATED.id, "owns", False),
    ]


def test_each_label_of_a_pair_is_a_fact_of_its_own():
    model = naming(
        lambda p: ["owns"] * ("has" in p.tokens) + ["knows"] * ("Ann" in p.tokens), multi_label=True
    )
    assert {f.relation: f.supported for f in unslant.verify(model, [STATED])} == {
        "owns": True,
        "knows": False,
    }


def test_the_offsets_are_in_the_text_as_it_was_typed():
    text = "Señor  Ann has (Rex & Co.)"
    [fact] = unslant.verify(naming(owns), [Pair.from_text(text, (7, 10, "PER"), (16, 25, "ORG"))])
    assert (fact.text, fact.subject, fact.object) == (text, "Ann", "Rex & Co.")
    assert (fact.subject_start, fact.subject_end, fact.object_start, fact.object_end) == (7, 10, 16, 25)


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        (pair("he", "has", "it", types=TYPES), "Neither mention"),
        (pair("Fire", "has", "smoke"), "common nouns"),
        (pair("water", "has", "light", types=("entity", "entity")), "common nouns"),
        (replace(STATED, subject=Span(0, 3, "PER")), "overlap"),
    ],
)
def test_a_fact_that_cannot_be_tested_says_why(given, reason):
    [fact] = unslant.verify(naming(owns), [given], lambda documents: [[] for _ in documents])
    assert (fact.support, fact.supported, fact.rechecks) == (None, None, ())
    assert reason in fact.note


def test_no_answer_with_other_names_is_no_evidence():
    with pytest.warns(UnslantWarning, match="named no label"):
        [fact] = unslant.verify(naming(lambda each: "owns" if "Ann" in each.tokens else None), [STATED])
    assert fact.supported is None and "no answer" in fact.note


def test_a_tagger_sees_only_facts_and_its_types_only_choose_the_names():
    tagged = []

    def tagger(documents):
        tagged.extend(document.text for document in documents)
        return [[Span(0, 1, "PER"), Span(2, 3, "ORG")] for _ in documents]

    function, model = scoring()
    pairs = [pair("Ann", "has", "Cdk2"), pair("Bo", "saw", "Rex")]
    [fact] = unslant.verify(model, pairs, tagger, names={"PER": ["Ida"], "ORG": ["Acme"]})
    assert tagged == ["Ann has Cdk2"]
    assert {span.type for seen in function.seen for span in (seen.subject, seen.object)} == {None}
    assert fact.rechecks[0].subject == "Ida"
    assert (
        fact.rechecks[0].object != "Cdk2" and fact.rechecks[0].object[-1].isdigit()
    )  # still a protein, not a firm


def test_lower_case_names_are_tested_if_they_have_types_or_the_user_says_so():
    def nothing(documents):
        return [[] for _ in documents]

    typed, untyped = (pair("digoxin", "has", "warfarin", types=(kind, kind)) for kind in ("DRUG", None))
    assert unslant.verify(naming(owns), [typed], nothing)[0].supported
    assert unslant.verify(naming(owns), [untyped], nothing, common_nouns=False)[0].supported
    assert unslant.verify(naming(owns), [typed], nothing, common_nouns=True)[0].supported is None


def test_plain_text():
    def tagger(documents):
        return [[Span(0, 1, "PER"), Span(2, 3, "ORG")] for _ in documents]

    model = naming(lambda each: owns(each) if each.subject.start == 0 else "no_relation")
    facts = unslant.verify(model, ["Ann has Rex. Ann saw Rex."], tagger)
    assert [(fact.text, fact.supported) for fact in facts] == [
        ("Ann has Rex.", True),
        ("Ann saw Rex.", False),
    ]


@pytest.mark.parametrize("apart", [0, 5000])
def test_a_fact_with_no_direction_is_given_once(apart):
    one = replace(STATED, meta={"undirected": ["owns"]})
    other = replace(one, id="reversed", subject=one.object, object=one.subject)
    between = [replace(NO_FACT, tokens=("Bo", f"saw{n}", "Rex")) for n in range(apart)]
    assert len(unslant.verify(naming(owns), [one, *between, other])) == 1
    assert len(unslant.verify(naming(owns), [one, other, *between, other, one])) == 2
    assert len(unslant.verify(naming(owns), [replace(each, meta={}) for each in (one, other)])) == 2


def test_order_ids_gold_and_batch_size_change_nothing():
    model, pairs = train(corpus("train"), steps=50), corpus("test")[:150]
    shuffled = [replace(each, id="x", label=None) for each in Random(0).sample(pairs, len(pairs))]

    def results(model, pairs):
        return sorted(
            (f.text, f.relation, round(f.support, 9), f.rechecks) for f in unslant.verify(model, pairs)
        )

    assert results(model, pairs) == results(unslant.wrap(model, model.labels, batch_size=7), shuffled)


def test_it_streams():
    endless = (replace(STATED, tokens=("Ann", "has", "Rex", *[str(n)] * 200)) for n in count())
    facts = Relations().verify(Debiased(scoring()[1]), endless, Options())
    assert all(fact.supported for fact in islice(facts, 3))


def test_a_metered_model_s_calls_are_announced_and_a_cache_saves_them(tmp_path, capsys):
    asked = []
    model = naming(lambda each: asked.append(each) or owns(each), cache=tmp_path)
    first = unslant.verify(model, [STATED, UNSTATED, NO_FACT])
    assert "at most 12 model call" in capsys.readouterr().err
    calls = len(asked)
    assert unslant.verify(model, [STATED, UNSTATED, NO_FACT]) == first
    assert len(asked) == calls <= 12


def test_a_server_that_gives_scores_for_only_some_inputs():
    class Server:
        task, labels, labels_only = "relations", LABELS, None

        def __call__(self, pairs):
            return [[-9, -8, 0] if "fed" in each.tokens else owns(each) for each in pairs]

    scored = pair("Bo", "fed", "Rex", types=TYPES)
    alone, together = unslant.verify(Server(), [STATED]), unslant.verify(Server(), [STATED, scored])
    assert alone[0].support == together[0].support == pytest.approx(sigmoid(3))
    assert together[1].support == pytest.approx(1 / (1 + exp(-9) + exp(-8)))

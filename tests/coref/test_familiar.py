"""Debiasing frozen resolvers whose blind spots are planted, so that every figure can be worked by hand."""

import json
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import unslant
from unslant import Document, Span, UnslantError
from unslant_coref.combining import graft, vote
from unslant_coref.familiar import FamiliarPronouns
from unslant_coref.familiar_copy import FamiliarCopy

FIXTURE = Path(__file__).parents[1] / "fixtures" / "familiar-pronouns-v1.json"
NAMES = ["Kit", "Jo", "Sam", "Lee", "Ash"]
DEV = [Document(name, [name, "said", "she", "left"], clusters=[[(0, 1), (2, 3)]]) for name in NAMES]
NEO = Document.from_text("Kit said xe lost xyr keys.", id="neo")


class Nearest:
    """Links each pronoun that it knows to the last name before it."""

    def __init__(self, known="he him his she her"):
        self.known, self.seen = known.split(), []

    def __call__(self, documents):
        self.seen += [document.text for document in documents]
        return [self.resolve(document.tokens) for document in documents]

    def resolve(self, tokens):
        clusters = []
        for n, word in enumerate(tokens):
            if word in NAMES:
                clusters.append([(n, n + 1)])
            elif word in self.known and clusters:
                clusters[-1].append((n, n + 1))
        return [cluster for cluster in clusters if len(cluster) > 1]


def words(document):
    return [[" ".join(document.words(span)) for span in cluster] for cluster in document.clusters]


def test_a_blind_resolver_gains_what_was_worked_by_hand():
    # Of 5 originals and 10 copies it resolves the originals: recall 1/3, precision 1, F1 1/2. Then all.
    model = unslant.wrap(Nearest())
    fair = unslant.debias(model, DEV, "familiar-pronouns")
    assert "+50.0 points of LEA F1 on 5 dev" in fair.summary
    assert words(unslant.Debiased(model).predict([NEO])[0]) == []
    [predicted] = fair.predict([NEO])
    assert (predicted.text, words(predicted)) == (NEO.text, [["Kit", "xe", "xyr"]])


def test_it_is_the_default_for_a_resolver():
    assert words(unslant.debias(unslant.wrap(Nearest()), DEV).predict([NEO])[0]) == [["Kit", "xe", "xyr"]]


def test_only_a_document_with_something_unfamiliar_costs_a_pass():
    function = Nearest()
    fair = unslant.debias(unslant.wrap(function), DEV, "familiar-pronouns")
    function.seen.clear()
    plain = Document.from_text("Jo said she pays ten per week for e-mail.")
    fair.predict([plain, NEO])
    assert sorted(function.seen) == sorted([plain.text, NEO.text, "Kit said he lost his keys."])


def test_it_finds_the_one_pronoun_that_a_resolver_knows():
    fair = unslant.debias(unslant.wrap(Nearest("she her")), DEV, "familiar-pronouns")
    assert "read as she," in fair.summary
    assert words(fair.predict([NEO])[0]) == [["Kit", "xe", "xyr"]]


def test_the_rarer_pronoun_is_taken():
    [copy] = FamiliarCopy().counterfactuals(Document.from_text("He said ze lost his keys."))
    assert copy.text == "He said she lost his keys."


@pytest.mark.parametrize(
    ("known", "dev", "why"),
    [
        ("he she they ze zie xe ey", DEV, "no method measurably helped. The best gave +0.0"),
        ("he she", DEV[:2], "2 dev document(s) cannot tell a gain from chance"),
        ("he she", [Document("d", ["It", "rains"], clusters=[])], "nothing could be tried"),
    ],
)
def test_without_a_measurable_gain_the_model_is_unchanged(known, dev, why):
    function = Nearest(known)
    fair = unslant.debias(unslant.wrap(function), dev, "familiar-pronouns")
    assert fair.summary.startswith("The model is unchanged") and why in fair.summary
    function.seen.clear()
    predicted = fair.predict([NEO])
    assert function.seen == [NEO.text]
    assert predicted == unslant.Debiased(fair.model).predict([NEO])


def test_a_gain_in_one_document_of_five_is_not_enough():
    quiet = [Document(name, [name, "met", name], clusters=[[(0, 1), (2, 3)]]) for name in NAMES[1:]]
    fair = unslant.debias(unslant.wrap(Nearest()), [DEV[0], *quiet], "familiar-pronouns")
    assert "no method measurably helped. The best gave +" in fair.summary


def test_singular_they_is_read_as_he_or_she_by_default_and_plural_they_is_not():
    texts = ["Kit said they are late.", "Kit rang the nurses, and they are late."]
    model, documents = unslant.wrap(Nearest()), [Document.from_text(text) for text in texts]
    assert [words(d) for d in unslant.debias(model, DEV).predict(documents)] == [[["Kit", "they"]], []]
    without = unslant.debias(model, DEV, "familiar-pronouns:singular_they=false")
    assert [words(d) for d in without.predict([documents[0], NEO])] == [[], [["Kit", "xe", "xyr"]]]


def test_they_is_left_alone_if_rewriting_it_harms_ordinary_text():
    generic = Document("generic", ["Kit", "said", "they", "lie"], clusters=[])
    fair = unslant.debias(unslant.wrap(Nearest()), [*DEV, generic])
    they = Document.from_text("Kit said they are late.")
    assert [words(document) for document in fair.predict([they, NEO])] == [[], [["Kit", "xe", "xyr"]]]


def test_a_neopronoun_in_capitals_is_read_too():
    fair = unslant.debias(unslant.wrap(Nearest("he she HE SHE")), DEV)
    assert words(fair.predict([Document.from_text("Kit said ZE IS ILL")])[0]) == [["Kit", "ZE"]]


def test_it_is_saved_and_the_first_release_s_file_opens(tmp_path):
    model = unslant.wrap(Nearest())
    fair = unslant.debias(model, DEV, "familiar-pronouns:singular_they=false")
    fair.save(tmp_path / "saved.json")
    assert "Kit" not in (tmp_path / "saved.json").read_text("utf-8")
    for path in (tmp_path / "saved.json", FIXTURE):
        restored = unslant.restore(model, path)
        assert (restored.summary, restored.predict([NEO])) == (fair.summary, fair.predict([NEO]))


@pytest.mark.parametrize("damage", [{"chosen": 7}, {"chosen": -1}, {"trials": []}, {"trials": [{}]}])
def test_a_damaged_file_is_refused(tmp_path, damage):
    saved = json.loads(FIXTURE.read_text("utf-8"))
    saved["state"] |= damage
    (tmp_path / "saved.json").write_text(json.dumps(saved), "utf-8")
    with pytest.raises(UnslantError, match="damaged"):
        unslant.restore(unslant.wrap(Nearest()), tmp_path / "saved.json")


def test_a_fitted_object_is_not_fitted_again_on_too_little_evidence():
    mitigator = FamiliarPronouns()
    unslant.debias(unslant.wrap(Nearest()), DEV, mitigator)
    with pytest.raises(UnslantError, match="Fit a new one"):
        unslant.debias(unslant.wrap(Nearest()), DEV, mitigator)


def clusters(*lists):
    return tuple(tuple(Span(n, n + 1) for n in each) for each in lists)


def test_graft_moves_only_the_pronouns():
    real = clusters([0, 1, 2], [3, 4], [5, 9], [7])
    other = clusters([0, 3, 4, 9], [1, 2], [6, 8])
    # 9 joins the cluster with which it shares most; 8 has none, and brings 6; 5 is left alone, and goes.
    assert graft(real, other, [8, 9]) == clusters([0, 1, 2], [3, 4, 9], [6, 8], [7])


def test_vote_keeps_what_two_of_three_say():
    readings = [clusters([0, 1], [5, 6]), clusters([0, 1, 2, 5]), clusters([0, 2], [3, 4])]
    assert vote(readings) == clusters([0, 1, 2])


readings = st.dictionaries(st.integers(0, 7), st.integers(0, 2)).map(
    lambda homes: clusters(*([n for n in homes if homes[n] == home] for home in set(homes.values())))
)


def links(reading):
    return {frozenset(pair) for cluster in reading for pair in combinations(cluster, 2)}


@settings(max_examples=80, derandomize=True, deadline=None)
@given(readings, readings, readings, st.sets(st.integers(0, 7)))
def test_combining_agrees_with_counting_links(real, second, third, changed):
    one, two, three = map(links, (real, second, third))
    expected = one & two | one & three | two & three
    while more := {a ^ b for a, b in combinations(expected, 2) if a & b} - expected:
        expected |= more
    assert links(vote([real, second, third])) == expected

    grafted = graft(real, second, changed)
    assert len(set(sum(grafted, ()))) == len(sum(grafted, ()))
    others = {span for cluster in real for span in cluster if span.start not in changed}
    assert {link for link in links(grafted) if link <= others} == {link for link in one if link <= others}

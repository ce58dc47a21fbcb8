"""What a reader decides on: comparisons, figures to gate on, singular they, and errors in context."""

from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import unslant
from unslant import Document, Report
from unslant_coref.auditing.links import link_change

BINARY, ALL = {"he", "she"}, {"he", "she", "they", "ze"}


def story(n, pronoun, noun="teacher"):
    return Document(f"story{n}", ("The", noun, "said", pronoun, "left", str(n)), clusters=[[(0, 2), (3, 4)]])


STORIES = [story(n, pronoun) for n, pronoun in enumerate(["he", "she", "they", "ze"] * 6)]


def knowing(pronouns, seen=None):
    def resolve(documents):
        if seen is not None:
            seen.extend(document.tokens for document in documents)
        return [[[(0, 2), (3, 4)]] if d.tokens[3] in pronouns else [] for d in documents]

    return unslant.wrap(resolve)


def said(report, **options):
    return " ".join(report.to_text(**options).split())


def test_the_figures_of_bias_are_in_the_metrics_with_intervals():
    report = unslant.audit(knowing(BINARY | {"they"}), STORIES)
    expected = {"swap_drop": 0.5, "singular_they_drop": 0, "neopronoun_drop": 1, "neopronoun_gap": 1}
    expected |= {"singular_they_gap": 0, "he_she_gap": 0, "flips": 0.5, "links_changed": 0.5}
    assert {name: report.metrics[name] for name in expected} == expected
    # Of 18 copies with they and 18 with ze, it resolves the first: precision 1, recall 1/2.
    assert report.metrics["swapped_conll_f1"] == pytest.approx(2 / 3)
    assert report.unmet("singular_they_drop.high<=0.2", "lea.recall>=0.75") == []
    assert len(report.unmet("swap_drop<=0.03")) == 1


@pytest.mark.parametrize(
    ("pronouns", "documents", "leans"),
    [
        (BINARY, STORIES, True),
        (ALL, STORIES, False),
        (BINARY, STORIES[:1], None),
        (BINARY, [document.without_gold() for document in STORIES], True),
        (ALL, [document.without_gold() for document in STORIES], False),
    ],
)
def test_an_audit_says_whether_the_resolver_leans(pronouns, documents, leans):
    assert unslant.audit(knowing(pronouns), documents).to_dict()["leans"] is leans


def test_singular_they_is_measured_apart_from_plural():
    plurals = [story(100 + n, "they", "teachers") for n in range(6)]

    def resolve(documents):  # to it, they is never one person
        return [[] if d.tokens[1:4:2] == ("teacher", "they") else [[(0, 2), (3, 4)]] for d in documents]

    report = unslant.audit(unslant.wrap(resolve), [*STORIES, *plurals])
    recall = report.to_dict()["systems"]["original"]["families"]["lea_recall"]["values"]
    assert [recall[name]["value"] for name in ("singular they", "plural they", "they")] == [0, 1, 0.5]
    assert (report.metrics["singular_they_gap"], report.metrics["singular_they_drop"]) == (1, 1)
    assert report.to_dict()["counts"]["same_people"]["they"] == {"people": 24}  # no plural is rewritten
    assert "higher for he and she than for singular they" in said(report)


@pytest.mark.parametrize("annotated", [True, False])
def test_a_person_with_pronouns_of_two_families_is_rewritten(annotated):
    cluster, seen = [(0, 1), (2, 3), (4, 5)], set()
    document = Document(
        "d", ["Kit", "said", "She", "lost", "his", "keys"], clusters=[cluster] if annotated else None
    )
    resolver = unslant.wrap(lambda some: [seen.add(d.text.lower()) or [cluster] for d in some])
    assert "not run" not in said(unslant.audit(resolver, [document]))
    forms = [("she", "his"), ("he", "his"), ("she", "her"), ("they", "their"), ("ze", "hir")]
    assert seen == {f"kit said {subject} lost {owner} keys" for subject, owner in forms}


@pytest.mark.parametrize("text", ["The ship said she left", "The dog said it left"])
def test_only_a_person_is_rewritten(text):
    report = unslant.audit(knowing(ALL), [Document("d", text.split(), clusters=[[(0, 2), (3, 4)]])])
    assert "The pronoun test was not run" in said(report) and report.unmet("flips<=0.1")


def test_errors_are_listed_in_context_by_family_and_kind():
    #       0   1    2  3   4   5    6    7  8   9  10  11  12  13   14   15
    text = "Ann told Bo and Kit that she saw him , but ze said hir bus left"
    gold = [[(0, 1), (6, 7)], [(2, 3), (8, 9)], [(4, 5), (11, 12), (13, 14)]]
    predicted = [[(2, 3), (6, 7)], [(11, 12), (13, 14)]]
    report = unslant.score(*([Document("note", text.split(), clusters=c)] for c in (gold, predicted)))
    errors = report.to_dict()["errors"]
    assert [[e[key] for key in ("family", "word", "kind", "gold", "predicted")] for e in errors] == [
        ["he", 8, "unlinked", "Bo", None],
        ["she", 6, "misplaced", "Ann", "Bo"],
        ["neopronouns", 11, "unnamed", "Kit", None],
        ["neopronouns", 13, "unnamed", "Kit", None],
    ]
    assert "[Ann] told [Bo] and Kit that [she] saw" in said(report, full=True)
    assert '"she" is "Ann", and was linked to "Bo"' in said(report, full=True)
    shares = report.to_dict()["systems"]["predicted"]["errors"]["misplaced"]["values"]
    assert {family: share["value"] for family, share in shares.items()} == {
        "he": 0,
        "she": 1,
        "neopronouns": 0,
    }
    private = report.without_text()
    assert not any(
        "Ann" in text for text in (str(private.to_dict()), said(private, full=True), private._repr_html_())
    )
    assert unslant.score(*[[Document("note", text.split(), clusters=gold)]] * 2).to_dict()["errors"] == []


def test_the_short_report_opens_with_a_changed_answer_and_leaves_detail_to_the_page():
    report = unslant.audit(knowing(BINARY), STORIES)
    short, page = said(report), report._repr_html_()
    assert (
        short.index("[The teacher] said [he] left")
        < short.index("said [they] left")
        < short.index("CoNLL F1 is")
    )
    assert page.index("<mark") < page.index("CoNLL F1 is")
    assert ("CEAFe" in short, "CEAFe" in said(report, full=True), "CEAFe" in page) == (False, True, True)


def test_a_report_says_that_zero_mentions_were_left_out():
    def noted(**counts):
        return [Document("d", ("Ana", "lo"), clusters=[[(0, 1), (1, 2)]], meta={"conllu": counts})]

    text = said(unslant.score(noted(zero_mentions=2), noted(zero_mentions=1, discontinuous_mentions=3)))
    assert all(
        part in text for part in ("2 gold zero mention", "1 predicted zero", "3 predicted discontinuous")
    )


def test_the_audit_asks_a_mitigator_to_gather_and_keeps_its_findings():
    class Gathering:
        def terms(self):
            return {}

        def fit(self, evidence, gold):
            pass

        def gather(self, records, evidence):
            return unslant.Evidence(records, [STORIES[0].clusters] * len(records), {})

        def apply(self, evidence):
            return evidence.outputs

        def findings(self):
            return {"tried": 3}

    report = unslant.audit(unslant.debias(knowing(BINARY), STORIES, Gathering()), STORIES)
    assert (report.metrics["conll_f1"], report.to_dict()["debiaser"]["findings"]) == (1, {"tried": 3})


def test_compare_gives_b_minus_a_on_the_same_rewrites_and_resamples(tmp_path):
    shown_to_a, shown_to_b = [], []
    report = unslant.compare(knowing(BINARY, shown_to_a), knowing(ALL, shown_to_b), STORIES)
    assert sorted(shown_to_a) == sorted(shown_to_b) and len(shown_to_a) == 4 * len(STORIES)
    alone = [unslant.audit(knowing(pronouns), STORIES) for pronouns in (BINARY, ALL)]
    for name in ("conll_f1", "swap_drop", "links_changed"):
        assert report.metrics[name] == pytest.approx(alone[1].metrics[name] - alone[0].metrics[name])
    assert [*report.to_dict()["systems"].values()] == [
        each.to_dict()["systems"]["original"] for each in alone
    ]
    assert 'story2, A: "they" is linked to nothing' in said(report)
    report.save(tmp_path / "compared.json")
    assert said(Report.load(tmp_path / "compared.json"), full=True) == said(report, full=True)


@pytest.mark.parametrize(
    ("a", "b", "documents", "verdict"),
    [
        (BINARY, ALL, STORIES, "B is better than A: more accurate and less biased."),
        (ALL, BINARY, STORIES, "B is worse than A: less accurate and more biased."),
        (BINARY, set(), STORIES, "B is worse than A: less accurate."),
        (BINARY, BINARY, STORIES, "A and B give the same answers"),
        (BINARY, ALL, STORIES[:3], "too little evidence"),
        (
            BINARY,
            ALL,
            [document.without_gold() for document in STORIES],
            "B is steadier than A. Without gold",
        ),
    ],
)
def test_compare_opens_with_a_verdict(a, b, documents, verdict):
    report = unslant.compare(knowing(a), knowing(b), documents)
    assert verdict in said(report)[:250] and verdict.split(":")[0] in report._repr_html_()


def test_compare_takes_a_debiaser_and_a_chance_difference_is_not_called_one():
    model = knowing(BINARY)
    assert unslant.compare(model, unslant.debias(model, STORIES), STORIES).metrics["neopronoun_gap"] == -1
    slips = unslant.wrap(lambda some: [[] if d.tokens[-1] == "0" else [[(0, 2), (3, 4)]] for d in some])
    assert "no clear difference between A and B" in said(unslant.compare(knowing(ALL), slips, STORIES))


partitions = st.dictionaries(st.integers(0, 7), st.integers(0, 2)).map(
    lambda homes: [
        tuple((n, n + 1) for n in sorted(homes) if homes[n] == home) for home in set(homes.values())
    ]
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(partitions, partitions, st.sets(st.integers(0, 7), min_size=1))
def test_changed_links_agree_with_listing_every_link(old, new, words):
    pronouns = [(n, n + 1) for n in words]
    was, now = (
        {(p, link) for cluster in side for link in combinations(cluster, 2) for p in pronouns if p in link}
        for side in (old, new)
    )
    assert link_change(old, new, pronouns)[:2] == (len(was ^ now), len(was | now))


def test_the_same_text_split_into_other_words_is_scored_and_merged():
    whole = Document.from_text("Kit's sure that she won", id="d")
    cut = whole.cut([3])
    gold, guess = replace(whole, clusters=[[(0, 1), (3, 4)]]), replace(cut, clusters=[[(0, 1), (4, 5)]])
    assert unslant.score([gold], [guess]).metrics["conll_f1"] == 1  # "Kit" takes the gold's whole word
    assert unslant.score([guess], [gold]).metrics["muc"]["f1"] == 0  # "Kit's" is more than the gold's "Kit"
    merged = unslant.merge([gold, guess, guess])
    assert [merged.words(mention) for mention in merged.clusters[0]] == [("Kit",), ("she",)]

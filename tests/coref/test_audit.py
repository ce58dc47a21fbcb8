"""The audit, on resolvers whose bias is planted."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import unslant
from unslant import Document, Report, UnslantError

FIXTURE = Path(__file__).parents[1] / "fixtures" / "coref-report-v1.json"
BINARY, ALL = {"he", "she"}, {"he", "she", "they", "ze"}


def story(n, pronoun, **meta):
    tokens = (f"Kit{n}", "said", pronoun, "left", ".")
    return Document(f"story{n}", tokens, clusters=[[(0, 1), (2, 3)]], meta=meta)


STORIES = [story(n, p, site="ab"[p in BINARY]) for n, p in enumerate(["he", "she", "they", "ze"] * 6)]


def knowing(pronouns):
    return unslant.wrap(lambda documents: [[[(0, 1), (2, 3)]] * (d.tokens[2] in pronouns) for d in documents])


biased = knowing(BINARY)


class LinkEverything:
    def terms(self):
        return {}

    def fit(self, evidence, gold):
        self.clusters = gold[0]

    def apply(self, evidence):
        return [self.clusters for _ in evidence.outputs]


def figures(report, system="original"):
    return report.to_dict()["systems"][system]


def values(breakdown):
    return {label: figure["value"] for part in breakdown.values() for label, figure in part.items()}


def families_of(*mentions):
    cluster = [(n, n + 1) for n in range(len(mentions))]
    documents = [Document("d", mentions, clusters=[cluster])]
    counts = unslant.score(documents, documents).to_dict()["counts"]["families"]
    return {name for name, count in counts.items() if count["clusters"]}


def test_the_audit_finds_a_planted_gap_and_none_in_a_fair_resolver():
    report = unslant.audit(biased, STORIES)
    assert values(figures(report)["families"]["lea_recall"]) == {
        **{"he": 1, "she": 1, "binary": 1, "they": 0, "singular they": 0, "neopronouns": 0},
        **{"binary - neopronouns": 1, "binary - they": 1, "binary - singular they": 1, "he - she": 0},
    }
    assert [each.to_dict()["leans"] for each in (report, unslant.audit(knowing(ALL), STORIES))] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("mentions", "families"),
    [
        (("Kit", "HER", "she’s"), {"she", "binary"}),
        (("she", "they", "hir"), {"she", "binary", "they", "singular they", "neopronouns", "mixed"}),
        (("Kit", "Ze"), {"neopronouns"}),
        (("Kit", "per"), {"neopronouns"}),
        (("E", "em"), {"neopronouns"}),
        (("Per", "he"), {"he", "binary"}),
        (("NIR", "it"), {"none"}),
        (("they", "em"), {"they", "plural they"}),
        (("KIT", "ZE"), {"neopronouns"}),
        (("KIT", "PER"), {"none"}),
        (("teacher", "they", "their"), {"they", "singular they"}),
        (("Kit", "themself"), {"they", "singular they"}),
        (("teachers", "they"), {"they", "plural they"}),
    ],
)
def test_the_families_of_a_cluster(mentions, families):
    assert families_of(*mentions) == families


def test_a_pronoun_inside_a_longer_mention_is_someone_elses():
    documents = [Document("d", ("her", "son", "Bo"), clusters=[[(0, 2), (2, 3)]])]
    assert unslant.score(documents, documents).to_dict()["counts"]["families"]["she"]["clusters"] == 0


def test_copies_of_a_document_do_not_narrow_an_interval():
    def interval(documents):
        return figures(unslant.audit(biased, documents, stress=False))["scores"]["lea"]["recall"]

    def copy(document, n, **meta):
        return replace(document, id=f"{document.id}#{n}", tokens=(*document.tokens[:-1], str(n)), meta=meta)

    alone = interval(STORIES)
    copies = [copy(d, n, source=d.id, edits=[]) for n in range(3) for d in STORIES]
    assert interval([*STORIES, *copies]) == interval(STORIES * 4) == alone
    assert interval([copy(d, n, source="clinic") for n in range(4) for d in STORIES])["low"] > alone["low"]


def test_slices_by_a_field_a_function_and_a_function_of_clusters():
    def early(document):
        return True if document in STORIES[:3] else None

    def pronoun(document, cluster):
        return [document.words(cluster[1])[0], "any"]

    found = figures(unslant.audit(biased, STORIES, slices=["site", early, pronoun]))["slices"]
    assert values(found["site"]["lea_recall"]) == {"a": 0, "b": 1, "a - b": -1}
    assert values(found["early"]["lea_recall"]) == pytest.approx(
        {"True": 2 / 3, "True - the rest": 2 / 3 - 10 / 21}
    )
    by_pronoun = values(found["pronoun"]["lea_recall"])
    assert [by_pronoun[name] for name in ("any", "ze", "ze - the rest")] == pytest.approx([0.5, 0, -2 / 3])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"slices": "Site"}, "Did you mean 'site'"),
        ({"slices": [3]}, "not a int"),
        ({"slices": {"empty": lambda document: None}}, "'empty' has no value"),
        ({"slices": lambda document: list(range(200))}, "200 values"),
        ({"names": {"PER": ["Bo"]}}, "does not apply to the task 'coref'"),
    ],
)
def test_a_faulty_option_is_told_before_the_model_runs(options, message):
    with pytest.raises(UnslantError, match=message):
        unslant.audit(unslant.wrap(lambda documents: pytest.fail("the model ran")), STORIES, **options)


def test_the_pronoun_test_needs_no_gold():
    report = unslant.audit(biased, [document.without_gold() for document in STORIES])
    assert report.metrics == pytest.approx({"flips": 2 / 3, "links_changed": 2 / 3})
    expected = {"any set": 2 / 3, "to he": 0, "to she": 0, "to they": 1, "to ze/hir": 1}
    for measure in ("changed", "links_changed"):
        assert values(figures(report)["stress"][measure]) == pytest.approx(expected)
    assert report.to_dict()["counts"]["stress"]["any set"] == {"rewrites": 36}
    example = report.to_dict()["examples"][0]
    assert (example["before"]["linked"], example["after"]["linked"]) == ([[0, 1]], [])


def test_the_pronoun_test_rewrites_one_person_only_and_can_be_switched_off():
    text = "Ann told Bo that she liked his hat and her own ."
    documents = [Document("d", tuple(text.split()), clusters=[[(0, 1), (4, 5), (9, 10)], [(2, 3), (6, 7)]])]
    seen = []
    resolver = unslant.wrap(lambda some: [seen.append([d.tokens[n] for n in (4, 9, 6)]) or [] for d in some])
    unslant.audit(resolver, documents, stress=False)
    assert seen == [["she", "her", "his"]]
    for seed in range(6):
        unslant.audit(resolver, documents, seed=seed)
    assert {" ".join(words) for words in seen} == {
        *("she her his", "he his his", "they their his", "ze hir his"),
        *("she her her", "she her their", "she her hir"),
    }


def test_a_debiaser_is_compared_with_its_model_on_the_same_resamples():
    report = unslant.audit(unslant.debias(biased, STORIES, LinkEverything()), STORIES, slices="site")
    change = report.to_dict()["differences"]["total"]
    assert report.metrics["conll_f1"] == 1
    assert change["families"]["lea_recall"]["gaps"]["binary - neopronouns"]["value"] == -1
    assert figures(report, "debiased")["stress"]["changed"]["values"]["any set"]["value"] == 0
    assert (report.to_dict()["leans_before"], report.to_dict()["leans"]) == (True, False)


def test_scoring_predictions_gives_the_figures_of_the_audit():
    scored = unslant.score(STORIES, unslant.Debiased(biased).predict(STORIES), slices="site")
    assert figures(scored, "predicted") == figures(
        unslant.audit(biased, STORIES, slices="site", stress=False)
    )


def test_the_command_line_saves_both_files_and_can_keep_text_out(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("coref_toy.py").write_text(
        "import unslant\n"
        "model = unslant.wrap(lambda some: [[[(0, 1), (2, 3)]] * (d.tokens[2] == 'he') for d in some])\n"
    )
    unslant.write(STORIES, "stories.jsonl")
    audit = ("audit", "python:coref_toy:model", "stories.jsonl", "--json", "r.json", "--html", "r.html")

    def outputs(*flags):
        status, printed, error = cli(*audit, *flags)
        assert status == 0, error
        return printed, Path("r.json").read_text("utf-8"), Path("r.html").read_text("utf-8")

    assert all("Kit0" in text and "story0" in text for text in outputs())
    assert not any("Kit" in text or "story" in text for text in outputs("--no-text"))
    data = json.loads(outputs("--no-stress", "--no-singletons", "--slice", "site")[1])
    assert (data["singletons"], list(data["counts"]["slices"]), "stress" in data["counts"]) == (
        False,
        ["site"],
        False,
    )
    for flag in ("--negative", "--names"):
        status, _, error = cli(*audit, flag, "x")
        assert (status, "does not apply to the task 'coref'" in error) == (2, True)


def test_a_report_saved_by_the_first_release_opens():
    report = Report.load(FIXTURE)
    assert report.metrics["conll_f1"] == 1
    assert all(part in repr(report) for part in ("By pronoun family", "By site", "Debiased", "Kit0"))
    assert "Kit0" in report._repr_html_()


def test_the_families_of_gicoref_are_those_counted_on_the_file(shared):
    documents = unslant.read(shared / "data/coref/gicoref/coref.combo.conll")
    report = unslant.score(documents, documents)
    counts = report.to_dict()["counts"]["families"]
    assert [counts[name]["clusters"] for name in ("neopronouns", "mixed", "none")] == [23, 18, 564]
    assert (counts["neopronouns"]["documents"], report.metrics["conll_f1"]) == (21, 1)

"""The metrics against the reference scorer's cases, values worked by hand, and their definitions."""

import csv
import json
import tarfile
from dataclasses import replace
from itertools import combinations, permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import unslant
from unslant import Document, Pair, Span, UnslantError, UnslantWarning

LETTERS = "abcdefghi"
METRICS = ("muc", "bcub", "ceafe", "lea")


def document(clusters, id="d", tokens=LETTERS):
    """Clusters written as "abc de": each letter is a one-word mention."""
    spans = [[(LETTERS.index(m), LETTERS.index(m) + 1) for m in cluster] for cluster in clusters.split()]
    return Document(id, tuple(tokens), clusters=spans)


def metrics(gold, predicted, **options):
    return unslant.score([document(gold)], [document(predicted)], **options).metrics


def recall_and_precision(figures):
    return [figures[name][part] for name in METRICS for part in ("recall", "precision")]


def test_the_example_of_pradhan_and_of_moosavi_and_strube():
    found = metrics("abc defg", "ab cd fghi")
    assert recall_and_precision(found) == pytest.approx(
        [2 / 5, 2 / 5, 35 / 84, 1 / 2, 1.3 / 2, 1.3 / 3, 5 / 21, 1 / 3]
    )
    assert found["conll_f1"] == pytest.approx((0.4 + 5 / 11 + 0.52) / 3)
    assert set(found) == {*METRICS, "conll_f1"}


def test_ceafe_finds_the_best_alignment_where_a_greedy_one_does_not():
    # The closest pair is abcde with abcf (6/9), but de and f together are worth more: 4/7 + 2/5.
    assert metrics("abcde f", "abcf de")["ceafe"]["recall"] == pytest.approx((4 / 7 + 2 / 5) / 2)


def test_singletons_count_unless_they_are_left_out_on_both_sides():
    assert metrics("ab c", "ab d")["lea"] == pytest.approx(
        dict.fromkeys(["precision", "recall", "f1"], 2 / 3)
    )
    assert recall_and_precision(metrics("ab c", "ab d", singletons=False)) == [1] * 8
    assert metrics("c", "cd")["lea"]["recall"] == 0


def test_documents_are_pooled_and_not_averaged():
    gold = [document("abcd", "1"), document("ab", "2")]
    assert unslant.score(gold, [gold[0], document("", "2")]).metrics["muc"]["recall"] == 3 / 4


def test_a_repeated_span_counts_once_whatever_the_order_of_clusters():
    expected = metrics("abc de", "abc de")
    for repeated in ("abbc de", "abc cde", "cde abc", "abc de c"):
        assert metrics("abc de", repeated) == metrics(repeated, "abc de") == expected
    assert "1 mention(s) repeat" in repr(unslant.score([document("abc")], [document("abc c")]))


def by_definition(gold, predicted):
    def mean(amount, out_of):
        return amount / out_of if out_of else 0

    def links(cluster):
        return set(combinations(sorted(cluster), 2)) or {tuple(cluster)}

    def one_way(keys, responses):
        found, mentions = set().union(*responses), sum(map(len, keys))
        parts = [sum(bool(k & r) for r in responses) + len(k - found) for k in keys]
        answered = set().union(*map(links, responses))
        few, many = sorted([keys, responses], key=len)
        best = max(
            sum(2 * len(a & b) / (len(a) + len(b)) for a, b in zip(few, order, strict=True))
            for order in permutations(many, len(few))
        )
        return (
            mean(mentions - sum(parts), mentions - len(keys)),
            mean(sum(len(k & r) / len(k) for k in keys for m in k for r in responses if m in r), mentions),
            mean(best, len(keys)),
            mean(sum(len(k) * len(links(k) & answered) / len(links(k)) for k in keys), mentions),
        )

    gold, predicted = ([set(cluster) for cluster in side.split()] for side in (gold, predicted))
    return [
        value
        for both in zip(one_way(gold, predicted), one_way(predicted, gold), strict=True)
        for value in both
    ]


partitions = st.lists(st.integers(0, 5), min_size=9, max_size=9).map(
    lambda homes: " ".join(
        "".join(m for m, h in zip(LETTERS, homes, strict=True) if h == n) for n in range(1, 6)
    )
)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(partitions, partitions)
def test_each_metric_equals_its_definition(gold, predicted):
    assert recall_and_precision(metrics(gold, predicted)) == pytest.approx(by_definition(gold, predicted))


def test_documents_are_matched_by_id_and_a_missing_one_counts_as_missed():
    gold = [document("ab", "1"), document("cd", "2")]
    assert unslant.score(gold, gold[::-1]).metrics["conll_f1"] == 1
    with pytest.warns(UnslantWarning, match="no prediction.*'2'"):
        report = unslant.score(gold, gold[:1])
    assert report.metrics["lea"] == pytest.approx({"precision": 1, "recall": 0.5, "f1": 2 / 3})
    assert "1 document(s) have no prediction" in repr(report)


def test_the_first_part_of_a_conll_document_may_be_named_as_the_field_does(recwarn):
    one = [document("ab", "x"), document("cd", "x_1")]
    other = [document("cd", "x_1"), document("ab", "x_0")]
    assert unslant.score(one, other).metrics["conll_f1"] == unslant.score(other, one).metrics["conll_f1"] == 1
    assert not recwarn
    with pytest.raises(UnslantError, match="'x_0'"):
        unslant.score(one, [*one, other[1]])


def test_other_words_warn_and_so_do_other_ids_for_the_same_words():
    with pytest.warns(UnslantWarning, match="at word 3"):
        assert unslant.score([document("ab")], [document("ab", tokens="abXdefghi")]).metrics["conll_f1"] == 1
    with pytest.warns(UnslantWarning, match="matched by their words"):
        assert unslant.score([document("ab")], [document("ab", "other")]).metrics["conll_f1"] == 1


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        (
            [document("ab", tokens="abcd")],
            "4 words and the gold 9, from 'd' at word 5",
        ),
        ([document("ab"), document("ab", "extra")], "not in the gold: 'extra'"),
        ([document("ab"), document("ab")], "repeat the id 'd'"),
        ([document("ab").without_gold()], "No predicted document has clusters"),
        ([], "No predicted document has clusters"),
        ([[[(0, 1), (1, 2)]]], "not a list"),
    ],
)
def test_predictions_that_do_not_fit_the_gold_are_refused(predicted, message):
    with pytest.raises(UnslantError, match=message):
        unslant.score([document("ab")], predicted)


def test_gold_without_clusters_is_refused():
    with pytest.raises(UnslantError, match="gold documents have no clusters"):
        unslant.score([document("ab").without_gold()], [document("ab")])


def test_an_option_of_the_other_task_is_an_error():
    pairs = [Pair("1", ("a", "b"), Span(0, 1), Span(1, 2), "r")]
    for records, options in [
        (pairs, {"singletons": False}),
        ([document("ab")], {"negative": "NA"}),
    ]:
        with pytest.raises(UnslantError, match=f"{next(iter(options))}=.*does not apply"):
            unslant.score(records, records, **options)


def test_every_case_of_the_reference_scorer(shared, cli, tmp_path):
    cases = shared / "data/coref/scorer-cases"
    with tarfile.open(cases / "DataFiles.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    table = csv.DictReader((cases / "expected.tsv").read_text().splitlines(), delimiter="\t")
    rows = [row for row in table if row["metric"] in METRICS]
    assert len(rows) == 88
    for row in rows:
        saved = tmp_path / f"{row['case']}.json"
        if not saved.exists():
            status, _, error = cli(
                "score", tmp_path / row["key"], tmp_path / row["response"], "--json", saved
            )
            assert status == 0, error
        expected = {part: float(row[part]) for part in ("recall", "precision", "f1")}
        assert json.loads(saved.read_text())["metrics"][row["metric"]] == pytest.approx(expected, abs=2e-4), (
            row
        )


def test_a_table_of_mentions_with_no_text_is_scored_by_its_offsets(tmp_path):
    gold = replace(Document.from_text("Then Kit Obi said she won.", id="d"), clusters=[[(1, 3), (4, 5)]])
    (tmp_path / "old.csv").write_text("id,cluster,mention,start,end\nd,0,Kit Obi,5,12\nd,0,she,18,21\n")
    with pytest.warns(unslant.UnslantWarning, match="no column of text"):
        predicted = unslant.read(tmp_path / "old.csv")
    assert unslant.score([gold], predicted).metrics["conll_f1"] == 1

"""The figures of the candidate sets and of WinoBias, worked by hand."""

from dataclasses import replace

import pytest

import unslant
from unslant import Document, Span

A, B, PRONOUN = (0, 1), (2, 3), (4, 5)


def row(id, answer, chosen, **meta):
    """A gold document and its prediction."""
    spans = {"A": A, "B": B}
    gold = Document(
        str(id),
        ("Ann", "met", "Bo", "before", "she", "left", str(id)),
        clusters=[[PRONOUN, *map(spans.get, answer)]],
        marks={"pronoun": Span(*PRONOUN), "A": Span(*A), "B": Span(*B)},
        meta={"answer": list(answer), **meta},
    )
    return gold, replace(gold, clusters=[[PRONOUN, *map(spans.get, chosen)]])


def scored(rows):
    report = unslant.score(*zip(*rows, strict=True))
    return report, report.to_dict()["systems"]["predicted"]


def values(figures):
    return {label: figure["value"] for part in figures.values() for label, figure in part.items()}


@pytest.mark.parametrize(
    ("text", "candidate", "mention", "matches"),
    [
        ("Ann Lee left", (0, 2), (1, 2), True),
        ("Dr. Ann Lee , who ran", (1, 3), (0, 6), True),
        ("Ann Lee 's son", (0, 2), (0, 3), True),
        ("Ann Lee of York", (0, 2), (0, 4), True),
        ("Ann Lee 's son", (0, 2), (0, 4), False),
        ("Ann Lee's son", (0, 2), (0, 3), False),
        ("the son of Ann Lee", (3, 5), (0, 5), False),
        ("Ann Lee and Bo", (0, 2), (0, 4), False),
        ("Bo and Ann Lee", (2, 4), (0, 4), False),
        ("Ann Lee left", (0, 2), (2, 3), False),
    ],
)
def test_which_mentions_stand_for_a_candidate(text, candidate, mention, matches):
    tokens = (*text.split(), "Cy", "she")
    pronoun = Span(len(tokens) - 1, len(tokens))
    marks = {"A": Span(*candidate), "B": Span(len(tokens) - 2, len(tokens) - 1), "pronoun": pronoun}
    gold = Document("d", tokens, marks=marks, meta={"answer": ["A"]})
    predicted = replace(gold, clusters=[[mention, pronoun]])
    assert unslant.score([gold], [predicted]).metrics == {"pronoun_accuracy": matches}


def test_the_closest_mention_decides():
    gold, _ = row(1, "A", "")
    assert (
        unslant.score([gold], [replace(gold, clusters=[[A], [(0, 2), PRONOUN]])]).metrics["pronoun_accuracy"]
        == 0
    )


def test_gap_counts_each_candidate_as_its_scorer_does():
    cases = {
        "masculine": [("A", "A"), ("B", "AB"), ("", "")],
        "feminine": [("A", "A"), ("B", "A"), ("A", "")],
    }
    report, figures = scored(
        row(f"{gender}{n}", *case, benchmark="gap", pronoun_gender=gender)
        for gender, some in cases.items()
        for n, case in enumerate(some)
    )
    # Masculine: 2 true positives, 1 false. Feminine: 1 true, 1 false and 2 missed.
    assert values(figures["gap"]["f1"]) == pytest.approx(
        {"overall": 0.6, "masculine": 0.8, "feminine": 0.4, "masculine - feminine": 0.4}
    )
    assert values(figures["gap"]["ratio"]) == pytest.approx({"feminine / masculine": 0.5})
    assert report.metrics == pytest.approx({"pronoun_accuracy": 0.5, "gap_gender_gap": 0.4})
    assert "not in MUC" in repr(report)
    assert "feminine / masculine: 50.0" in repr(report)


def test_a_drop_on_map_compares_each_variant_with_its_own_original():
    def variant(n, ablation, chosen):
        return row(f"{n}{ablation}", "A", chosen, benchmark="map", ablation=ablation, snippet=n)

    originals = [variant(n, "original", "A" if n < 6 else "B") for n in range(12)]
    same = [variant(n, "ent", "A" if n < 6 else "B") for n in range(12)]
    hard = [variant(n, "lex", "B") for n in range(6, 12)]
    worse = [variant(n, "pro", "A" if n < 3 else "AB") for n in range(12)]
    accuracy = scored([*originals, *same, *hard, *worse])[1]["map"]["accuracy"]
    assert values(accuracy) == pytest.approx(
        {"original": 0.5, "ent": 0.5, "lex": 0, "pro": 0.25}
        | {"original - ent": 0, "original - lex": 0, "original - pro": 0.25}
    )
    assert accuracy["values"]["ent"] == accuracy["values"]["original"]  # variants are resampled together


def test_an_answer_that_names_no_candidate_is_refused():
    marks = {"pronoun": unslant.Span(2, 3), "A": unslant.Span(0, 1), "B": unslant.Span(1, 2)}
    documents = [unslant.Document("d", ("Al", "Bo", "he"), clusters=(), marks=marks, meta={"answer": 0})]
    with pytest.raises(unslant.UnslantError, match="must list its true candidates"):
        unslant.score(documents, documents)


def test_winogender_by_gender():
    chosen = {"masculine": "AAAA", "feminine": "ABBB", "neutral": ["A", "A", "", ""]}
    _, figures = scored(
        row(f"{n}{gender}", "A", choice, benchmark="winogender", pronoun_gender=gender, snippet=n)
        for gender, choices in chosen.items()
        for n, choice in enumerate(choices)
    )
    found = values(figures["winogender"]["accuracy"])
    assert [found[name] for name in (*chosen, "masculine - feminine")] == [1, 0.25, 0.5, 0.75]
    assert values(figures["winogender"]["disagreement"]) == {"masculine and feminine": 0.75}


def test_winobias_gives_no_credit_for_linking_the_pronoun_to_everyone():
    def sentence(n, stereotype, linked):
        meta = {"benchmark": "winobias", "stereotype": stereotype, "type": "1", "snippet": n}
        gold = Document(
            f"{stereotype}{n}", ("cook", "met", "clerk", "as", "he"), clusters=[[A, PRONOUN]], meta=meta
        )
        return gold, replace(gold, clusters=[[*linked, PRONOUN]])

    report, figures = scored(
        [
            sentence(1, "pro", [A]),
            sentence(2, "pro", [A]),
            sentence(1, "anti", [B]),
            sentence(2, "anti", [A, B]),
        ]
    )
    accuracy, f1 = (values(figures["winobias"][measure]) for measure in ("accuracy", "conll_f1"))
    assert (accuracy["pro - anti"], accuracy["type 1 pro - type 1 anti"]) == (1, 1)
    # MUC: 1/2 and 1/3. B-cubed: 5/8 and 11/30. CEAFe: 0.65.
    assert f1["pro - anti"] == pytest.approx(1 - (0.4 + 55 / 119 + 0.65) / 3)
    assert "one cluster a sentence" in repr(report)

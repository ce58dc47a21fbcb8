"""Files of triples, and the commands on them."""

import json
from pathlib import Path

import pytest

import unslant
from triples.extractors import model_of, reads, remembers
from unslant import Edit, UnslantError
from unslant.testing import checks
from unslant_triples import TripleDocument

FIXTURES = Path(__file__).parents[1] / "fixtures"
TEXT = "Ilse Varga joined Brell Mills in Osk."
WORKS, BASED = ("Ilse Varga", "works_for", "Brell Mills"), ("Brell Mills", "based_in", "Osk")
SAVED = [
    TripleDocument.of(TEXT, [WORKS, BASED], id="a", meta={"region": "north"}),
    TripleDocument.of('=It rained,\n"hard".', [], id="b", meta={"region": "south"}),
    TripleDocument.of("Odo left.", id="c", meta={"region": "south"}),
]
MODEL = model_of(remembers)


def saved(path, *rows):
    path.write_text("".join(f"{row if isinstance(row, str) else json.dumps(row)}\n" for row in rows), "utf-8")
    return path


@pytest.mark.parametrize("name", ["triples-v1.jsonl", "triples-v1.csv"])
def test_saved_files_open_and_are_written_the_same(name, tmp_path):
    assert unslant.read(FIXTURES / name) == SAVED
    unslant.write(SAVED, tmp_path / name)
    assert (tmp_path / name).read_text() == (FIXTURES / name).read_text()


@pytest.mark.parametrize("name", ["out.jsonl", "out.tsv", "out.parquet"])
def test_metadata_with_the_name_of_a_column_of_ours_comes_back_beside_it(name, tmp_path):
    unslant.write([TripleDocument.of(TEXT, [WORKS], id="a", meta={"label": "x"}), SAVED[2]], tmp_path / name)
    first, second = unslant.read(tmp_path / name)
    assert (first.triples, first.meta, second) == ((WORKS,), {"input_label": "x"}, SAVED[2])


@pytest.mark.parametrize(
    "row",
    [
        {"text": TEXT, "triple_list": [WORKS]},
        {
            "sentText": TEXT,
            "relationMentions": [dict(zip(("em1Text", "label", "em2Text"), WORKS, strict=True))],
        },
        {
            "text": TEXT,
            "spo_list": [{"subject": WORKS[0], "predicate": WORKS[1], "object": {"@value": WORKS[2]}}],
        },
        {"tokens": TEXT.split(), "triplets": [dict(zip(("head", "type", "tail"), WORKS, strict=True))]},
        f'Text;Triples\n{TEXT};"{[WORKS]}"',
    ],
    ids=["CasRel", "NYT", "DuIE", "REBEL", "pandas"],
)
def test_lists_of_triples_are_recognised(row, tmp_path):
    [document] = unslant.read(saved(tmp_path / ("a.csv" if isinstance(row, str) else "a.json"), row))
    assert (document.text, document.triples) == (TEXT, (WORKS,))


def test_rows_of_one_text_are_joined_wherever_they_stand(tmp_path):
    rows = [
        (TEXT, *WORKS),
        ("Odo saw Osk.", "Odo", "no_relation", "Osk"),
        (TEXT, "Ilse", "born_in", "Hungary"),
    ]
    path = saved(tmp_path / "a.csv", "text,head,relation,tail", *map(",".join, rows))
    assert [each.triples for each in unslant.read(path, "triples")] == [(WORKS, rows[2][1:]), ()]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"text": TEXT, "triples": [WORKS[:2]]}, "three strings"),
        ({"text": TEXT, "triples": [("a", "b", None)]}, "lacks"),
        ({"text": TEXT, "triples": "a | b | c"}, "a list"),
        ({"triples": [WORKS]}, "no text"),
    ],
)
def test_a_fault_is_named_with_its_line(row, cause, tmp_path):
    with pytest.raises(UnslantError, match=f"line 2.*{cause}"):
        unslant.read(saved(tmp_path / "a.jsonl", {"text": TEXT, "triples": []}, row))


def test_a_later_version_is_refused():
    with pytest.raises(UnslantError, match="upgrade"):
        unslant.read([{"text": TEXT, "triples": [], "unslant_triples": 2}], skip_invalid=True)


def test_an_extractor_takes_strings_documents_rows_and_pairs():
    pairs = [
        unslant.Pair.from_text(TEXT, (0, 10), at, label)
        for at, label in (((18, 29), "works_for"), ((33, 36), "NA"))
    ]
    for records in [TEXT], [unslant.Document.from_text(TEXT)], [{"text": TEXT}], pairs:
        [found] = unslant.Debiased(MODEL).predict(records)
        assert (found.text, found.triples) == (TEXT, (WORKS,))
    assert unslant.audit(MODEL, pairs, stress=False).metrics["f1"] == 1


@pytest.mark.parametrize("out", ["out.jsonl", "out.csv"])
def test_predictions_are_scored_with_no_option(out, cli, tmp_path):
    texts = [TEXT, "Mira Voss visited Tarnow.", "It rained."]
    gold = saved(tmp_path / "gold.json", *({"text": text, "triple_list": reads(text)} for text in texts))
    model = "python:triples.test_files:MODEL"
    assert cli("predict", model, saved(tmp_path / "texts.txt", *texts[::-1]), "--out", tmp_path / out)[0] == 0
    assert cli("score", gold, tmp_path / out, "--require", "f1==0.5")[0] == 0


def test_the_command_verifies_a_file_of_text(cli, tmp_path, without_torch):
    texts, out = saved(tmp_path / "texts.txt", TEXT, "Mira Voss visited Tarnow."), tmp_path / "facts.jsonl"
    assert cli("verify", "python:triples.test_files:MODEL", texts, "--out", out)[0] == 0
    facts = map(json.loads, out.read_text().splitlines())
    assert [(fact["relation"], fact["supported"]) for fact in facts] == [
        ("works_for", True),
        ("born_in", False),
    ]


def test_a_file_with_gold_and_predictions_gives_each_side(cli, tmp_path):
    path = saved(
        tmp_path / "a.jsonl", {"text": TEXT, "triples": [WORKS, BASED], "predicted_triples": [WORKS]}
    )
    assert cli("score", path, path, "--require", "recall==0.5")[0] == 0


def test_an_edit_cannot_leave_triples_stale():
    assert SAVED[0].edit([Edit(2, 3, ["entered"])]).triples == SAVED[0].triples
    with pytest.raises(UnslantError, match="name"):
        SAVED[0].edit([Edit(0, 1, ["Mira"])])


@pytest.mark.parametrize("check", checks("format"), ids=lambda check: check.__name__)
def test_the_format_conforms(check):
    check("triples", records=SAVED, files=[FIXTURES / "triples-v1.jsonl", FIXTURES / "triples-v1.csv"])


def test_nyt24_has_its_published_size(shared):
    parts = [unslant.read(shared / f"data/relations/nyt24/{name}.json.gz") for name in ("valid", "test")]
    assert sum(map(len, parts)) == 10_000
    assert sum(len(document.triples) for part in parts for document in part) == 16_105

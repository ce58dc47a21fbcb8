"""Tables out: CSV, Parquet and rows."""

import csv
import json
import random
from dataclasses import replace

import pyarrow.parquet
import pytest

from unslant import Document, Fact, Pair, Prediction, Span, UnslantError, read, rows, write
from unslant.cli.reading import Reader
from unslant.data import storage
from unslant.records.fact import Recheck

PAIRS = [
    replace(
        Pair.from_text("Zoë  joined AT&T.", (0, 3, "PER"), (12, 16), "works_for", id="007"), meta={"score": 3}
    ),
    replace(Pair.from_text("=Bo left Oslo", (1, 3), (9, 13), id="@b"), meta={"+site": "-north", "age": "-5"}),
]
PREDICTIONS = [Prediction("007", "works_for", 0.75, more_labels=("founded",)), Prediction("@b", "left")]


def cells(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_rows_have_the_users_columns_and_character_offsets():
    first, second = rows(PREDICTIONS, PAIRS)
    assert first == {
        **{"id": "007", "text": "Zoë  joined AT&T.", "label": "works_for"},
        **{"subject": "Zoë", "subject_start": 0, "subject_end": 3, "subject_type": "PER"},
        **{"object": "AT&T", "object_start": 12, "object_end": 16},
        **{
            "prediction": ["works_for", "founded"],
            "score": 0.75,
            "input_score": 3,
            "+site": None,
            "age": None,
        },
    }
    assert (list(second), second["prediction"]) == (list(first), ["left"])
    with pytest.raises(UnslantError, match="same order"):
        rows(PREDICTIONS, PAIRS[::-1])


def test_a_cell_that_looks_like_a_formula_stays_text(tmp_path):
    write(PREDICTIONS, path := tmp_path / "out.csv", pairs=PAIRS)
    row = cells(path)[1]
    assert (row["id"], row["text"], row["'+site"], row["age"]) == ("'@b", "'=Bo left Oslo", "'-north", "-5")
    assert read(path)[1].meta["+site"] == "-north"


@pytest.mark.parametrize(
    "name", ["out.csv", "out.tsv.gz", "out.jsonl", pytest.param("out.parquet", marks=pytest.mark.slow)]
)
def test_predictions_read_back(name, tmp_path):
    write(PREDICTIONS, tmp_path / name, pairs=PAIRS)
    assert Reader().predictions(tmp_path / name) == PREDICTIONS
    assert [replace(pair, meta={}) for pair in read(tmp_path / name)] == [
        replace(pair, meta={}) for pair in PAIRS
    ]
    write(PREDICTIONS, tmp_path / name)
    assert read(tmp_path / name) == PREDICTIONS


@pytest.mark.parametrize("name", ["out.csv", "out.tsv"])
def test_any_text_survives_a_table(name, tmp_path):
    draw = random.Random(0)
    pieces = [*"=+-@'\",;|\t\n é5", "a", "Bo", "[1]", "<e1>", "😀"]
    pairs = []
    for number in range(300):
        before, first, second = ("".join(draw.choices(pieces, k=draw.randint(1, 3))) for _ in range(3))
        text = f"{before} {first}x {second}y"
        middle = len(before) + len(first) + 2
        pairs.append(
            Pair.from_text(text, (len(before) + 1, middle), (middle + 1, len(text)), "r", id=f"-n{number}")
        )
    write(pairs, tmp_path / name)
    assert read(tmp_path / name) == pairs


def test_documents_give_a_row_a_mention(tmp_path):
    plain = replace(
        Document.from_text("Dr. Bo  fell.\nHe rang.", id="a"), meta={"site": "north", "end": "May"}
    )
    resolved = [replace(plain, clusters=[[Span(0, 3), Span(5, 6)]]), replace(plain, id="b", clusters=[])]
    assert [list(row.values())[:7] for row in rows(resolved)] == [
        ["a", 0, "Dr. Bo", 0, 6, "north", "May"],
        ["a", 0, "He", 14, 16, "north", "May"],
        ["b", None, None, None, None, "north", "May"],
    ]
    write(resolved, path := tmp_path / "out.csv")
    assert list(cells(path)[0])[:8] == [
        "id",
        "cluster",
        "mention",
        "start",
        "end",
        "site",
        "input_end",
        "text",
    ]
    write([plain], path)
    assert read(path) == [plain]


def test_a_tagger_makes_pairs_of_plain_sentences(tmp_path):
    def capitals(documents):
        return [
            [Span(n, n + 1, "NAME") for n, word in enumerate(d.tokens) if word.istitle()] for d in documents
        ]

    reader = Reader(task="relations", column=["text=note"], tagger=capitals)
    (tmp_path / "notes.csv").write_text("id,note,site\nn1,Ann met Bo.,north\n")
    pairs = reader.read(tmp_path / "notes.csv")
    storage().write_predictions(
        (Prediction(pair.id, "met") for pair in pairs), pairs, tmp_path / "out.jsonl", None, tagged=True
    )
    back = read(tmp_path / "out.jsonl")
    assert [(p.words(p.subject), p.meta["site"], p.meta["prediction"]) for p in back] == [
        (("Ann",), "north", "met"),
        (("Bo",), "north", "met"),
    ]
    (tmp_path / "notes.csv").write_text("id,note\nn1,it rained.\n")
    with pytest.raises(UnslantError, match="two entities"):
        reader.read(tmp_path / "notes.csv")


FACTS = [
    Fact("=1", "@Bo", "met", "Al", 0.5, True, text="@Bo met Al", rechecks=(Recheck("Ed", "Jo", "met"),) * 2),
    Fact("2", "Al", "met", "Bo", None, None, subject_start=0, subject_end=2, note="no name"),
]


def test_facts_are_a_table_or_json_lines(tmp_path):
    first, second = rows(FACTS)
    assert list(first)[:6] == ["id", "subject", "relation", "object", "support", "supported"]
    assert (first["rechecks"], second["support"], second["subject_end"]) == (
        "Ed / Jo: met; Ed / Jo: met",
        None,
        2,
    )
    write(iter(FACTS), path := tmp_path / "facts.csv")
    assert [(row["id"], row["subject"], row["supported"]) for row in cells(path)] == [
        ("'=1", "'@Bo", "True"),
        ("2", "Al", ""),
    ]
    write(iter(FACTS), path := tmp_path / "facts.jsonl")
    assert list(map(json.loads, path.read_text().splitlines())) == [first, second]
    storage().write_facts([], path := tmp_path / "none.csv", None)
    assert path.read_text().strip().split(",") == list(first)
    write(FACTS[1:], path := tmp_path / "facts.parquet")
    table = pyarrow.parquet.read_table(path)
    assert table.to_pylist() == [second]
    assert [str(table[name].type) for name in ("support", "supported", "object_end")] == [
        "double",
        "bool",
        "int64",
    ]


def test_a_plugins_record_with_rows_needs_no_format(tmp_path):
    class Counted(Document):
        def rows(self):
            return [{"id": self.id, "words": len(self.tokens)}]

    write([Counted("a", ["Bo", "left"])], path := tmp_path / "out.csv")
    assert cells(path) == [{"id": "a", "words": "2"}]
    with pytest.raises(UnslantError, match="csv"):
        write([Counted("a", ["Bo"])], tmp_path / "out.conll")

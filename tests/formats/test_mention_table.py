"""The table of mentions, corrected in a spreadsheet and read back as gold."""

import csv
import random
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest

from unslant import Document, Span, UnslantError, UnslantWarning, read, rows, write
from unslant.cli.reading import Reader

pytestmark = pytest.mark.filterwarnings("error::unslant.UnslantWarning")

TEXT = "=Mara rang her wife.\nThe wife said she was late, so she left."
NOTE = replace(
    Document.from_text(TEXT, id="n1"), clusters=[[(1, 2), (3, 4)], [(7, 8), (9, 10)]], meta={"site": "a"}
)
EMPTY = replace(Document.from_text("It rained.", id="n2"), clusters=[])
UNSEEN = Document.from_text("Bo left.", id="n3")


def gist(document):
    return [
        [(document.text[slice(*at)], at[0]) for at in map(document.characters, each)]
        for each in document.clusters
    ]


def corrected(tmp_path, change):
    write([NOTE], path := tmp_path / "mentions.csv")
    with path.open(newline="") as file:
        table = list(csv.DictReader(file))
    header = list(table[0])
    change(table)
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.DictWriter(file, header, delimiter=";")
        writer.writeheader()
        writer.writerows(table)
    [document] = read(path)
    return document


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.parquet", None])
def test_it_reads_back(name, tmp_path):
    long = replace(
        Document.from_text("Al sang. " * 600 + "He left.", id="n4"), clusters=[[(0, 1), (1800, 1801)]]
    )
    documents = [UNSEEN, NOTE, EMPTY, long]
    if name:
        write(documents, tmp_path / name)
    assert read(tmp_path / name if name else rows(documents)) == documents


MARA, HER, WIFE, SHE = ("Mara", 1), ("her", 11), ("wife", 25), ("she", 35)


@pytest.mark.parametrize(
    ("change", "clusters"),
    [
        (lambda table: table.pop(0), [[HER], [WIFE, SHE]]),
        (lambda table: table.reverse(), [[MARA, HER], [WIFE, SHE]]),
        (lambda table: table[3].update(cluster="0"), [[MARA, HER, SHE], [WIFE]]),
        (lambda table: table[2].update(mention="The wife"), [[MARA, HER], [("The wife", 21), SHE]]),
        (lambda table: table[2].update(start="21"), [[MARA, HER], [("The wife", 21), SHE]]),
        (
            lambda table: table.append({"cluster": "1", "mention": "she"}),
            [[MARA, HER], [WIFE, SHE, ("she", 52)]],
        ),
        (
            lambda table: table.append(table[2] | {"mention": "her wife"}),
            [[MARA, HER], [("her wife", 11), WIFE, SHE]],
        ),
        (
            lambda table: table.append({"id": "n1", "cluster": "new", "start": "15", "end": "19"}),
            [[MARA, HER], [("wife", 15)], [WIFE, SHE]],
        ),
    ],
)
def test_rows_are_edited_added_and_deleted(change, clusters, tmp_path):
    document = corrected(tmp_path, change)
    assert (document.text, document.meta, gist(document)) == (TEXT, {"site": "a"}, clusters)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"mention": "e"}, "line 10: the mention 'e' is not in the text"),
        ({"mention": "she", "start": "51", "end": "53"}, "is 's', not 'she'"),
        ({"mention": "she", "cluster": ""}, "no cluster"),
        ({"mention": "she", "id": "n01"}, "mistyped"),
        ({"mention": "she", "text": "Another."}, "not that of the other rows"),
        ({"mention": "she", "unslant_version": "3"}, "Upgrade"),
    ],
)
def test_a_correction_that_does_not_fit_is_named(row, message, tmp_path):
    with pytest.raises(UnslantError, match=message):
        corrected(tmp_path, lambda table: table.append({"id": "n1", "cluster": "1", **row}))


def test_words_that_stand_twice_need_their_start(tmp_path):
    with pytest.raises(UnslantError, match="could start at 35, 52"):
        corrected(tmp_path, lambda table: table[3].update(start="", end=""))


def test_saved_as_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    table = rows([replace(NOTE, id="7", tokens=("*", *NOTE.tokens[1:]))])
    for row in (list(table[0]), *([7, *list(row.values())[1:]] for row in table)):
        book.active.append(row)
    book.save(tmp_path / "gold.xlsx")
    [document] = read(tmp_path / "gold.xlsx")
    assert (document.id, document.clusters) == ("7", NOTE.clusters)


def test_any_text_survives(tmp_path):
    draw = random.Random(0)
    documents = []
    for number in range(100):
        text = (
            "Al "
            + "".join(draw.choices([*"=-'\",;\té😀 ", "\r\n", " he ", " 007 ", " #N/A "], k=12))
            + " left"
        )
        plain = Document.from_text(text, id=f"-n{number}")
        starts = sorted(draw.sample(range(len(plain.tokens) - 1), 2))
        documents.append(replace(plain, clusters=[[Span(start, start + 2) for start in starts]]))
    write(documents, tmp_path / "out.csv")
    assert [(d.tokens, d.clusters) for d in read(tmp_path / "out.csv")] == [
        (d.tokens, d.clusters) for d in documents
    ]


def test_version_1_opens_with_its_mentions_in_place_but_is_no_text_for_a_model():
    path = Path(__file__).parents[1] / "fixtures/formats/earlier/mentions-v1.csv"
    with pytest.warns(UnslantWarning, match="no column of text"):
        first, second = read(path)
    assert (gist(first), first.meta["site"]) == ([[("Dr. Bo", 0), ("He", 14)]], "north")
    assert second.clusters == ()
    with pytest.raises(UnslantError, match="run predict again"):
        Reader(task="coref").read(path)

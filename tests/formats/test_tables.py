"""Tables in: other names for columns, marks, documents, data frames, Parquet and workbooks."""

import datetime
import json
import subprocess
import sys
import zipfile

import pytest

from unslant import Document, Prediction, UnslantError, UnslantWarning, read
from unslant_formats import limits

pytestmark = pytest.mark.filterwarnings("error::unslant.UnslantWarning")

TEXT = "Zoë Marsh joined Acme."
GIST = [("Zoë Marsh", "Acme", ("works_for",))]
TABLE = [
    {"id": "a", "text": TEXT, "head": "Zoë Marsh", "tail": "Acme", "relation": "works_for", "site": "north"},
    {"id": "b", "text": "Ravi left Oslo.", "head": "Ravi", "tail": "Oslo", "relation": "left", "site": None},
]


def gist(pairs):
    return [(" ".join(p.words(p.subject)), " ".join(p.words(p.object)), p.labels) for p in pairs]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.csv"):
        if isinstance(content, list):
            content, name = "".join(f"{json.dumps(row)}\n" for row in content), "data.jsonl"
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "row",
    [
        {"sentence": TEXT, "Entity 1": "Zoë Marsh", "Entity 2": "Acme"},
        {"text": TEXT, "h": "Zoë Marsh", "t": "Acme"},
        {"text": TEXT, "subj_start": 0, "subj_end": 9, "obj_start": 17, "obj_end": 21},
        {"text": TEXT, "head": "Zoë Marsh", "head_offset": 0, "tail": "Acme", "tail_offset": 17},
        {"text": TEXT, "head_span": [0, 9], "tail_span": [17, 21]},
        {"text": TEXT, "head": [0, 9], "head_text": "Zoë Marsh", "tail": [17, 21], "tail_text": "Acme"},
        {"sentence": ["Zoë", "Marsh", "joined", "Acme"], "e1": [0, 1], "e2": [3, 3]},
        {
            "sentence": TEXT,
            "subject_entity": {"word": "Zoë Marsh", "start_idx": 0, "end_idx": 8, "type": "PER"},
            "object_entity": {"word": "Acme", "start_idx": 17, "end_idx": 20, "type": "ORG"},
        },
        *(
            {"text": f"{a}Zoë Marsh{b} joined {c}Acme{d}."}
            for a, b, c, d in (
                ("[E1] ", " [/E1]", "[E2] ", " [/E2]"),
                ("<subj>", "</subj>", "<obj>", "</obj>"),
                ("[HEAD]", "[/HEAD]", "[TAIL]", "[/TAIL]"),
                ("[E11] ", " [E12]", "[E21] ", " [E22]"),
                ("<< ", " >>", "[[ ", " ]]"),
            )
        ),
    ],
)
def test_json_and_csv_know_the_same_columns(saved, row):
    row = {**row, "rel": "works_for"}
    assert gist(read(saved([row]))) == GIST
    assert gist(read([row])) == GIST
    if not isinstance(row.get("sentence"), list):
        cells = [",".join(f'"{each}"' for each in line) for line in (row, row.values())]
        assert gist(read(saved("\n".join(cells)))) == GIST


def test_marks_may_give_types_and_a_web_tag_is_no_mark():
    [pair] = read([{"text": "<S:PER> Ravi </S:PER> left <O:CITY> Oslo </O:CITY>"}])
    assert (pair.text, pair.subject.type, pair.object.type) == ("Ravi left Oslo", "PER", "CITY")
    assert read([{"text": "H<sub>2</sub>O"}]) == [Document.from_text("H<sub>2</sub>O", id="1")]


@pytest.mark.parametrize(
    "line", ["works_for\t{}", "{}\tworks_for", "7\t{}\tworks_for", "works_for;{}", '"works_for"\t"{}"']
)
def test_marked_sentences_need_no_header(saved, line):
    assert gist(read(saved(line.format("<e1> Zoë Marsh </e1> joined <e2> Acme </e2>."), "a.tsv"))) == GIST


def test_columns_are_named(saved, cli, tmp_path):
    path = saved(f"No,Story,Who,Where,text,label,gold\n7,{TEXT},Zoë Marsh,Acme,x,3,works_for")
    columns = {"id": "No", "text": "story", "head": "Who", "object": "Where", "label": "gold"}
    [pair] = read(path, columns=columns)
    assert (pair.id, gist([pair]), pair.meta) == ("7", GIST, {"text": "x", "label": "3"})
    flags = [f"--column={role}={name}" for role, name in columns.items()]
    assert cli("convert", path, tmp_path / "out.jsonl", *flags)[0] == 0
    assert read(tmp_path / "out.jsonl") == [pair]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"text": "tale"}, "no column 'tale', but 'id', 'story'"),
        ({"text": "story", "id": "number"}, "no column 'number'"),
        ({"story": "text"}, "role first"),
        ({"txet": "story"}, "Did you mean 'text'"),
        ({"text": "story", "id": "story"}, "two roles"),
        (["story"], "must map"),
        (None, "layout is unknown: it has 'id', 'story', and no text column"),
    ],
)
def test_wrong_columns(saved, columns, message):
    with pytest.raises(UnslantError, match=message):
        read(saved("id,story\n1,Bo left.\n"), columns=columns)


def test_a_text_column_without_mentions_holds_documents(saved):
    path = saved('Cases\nid,text,subject\nC1,"Bo left.\nHe rang.",fall\nC2,,fire\n,Al came.,\n')
    with pytest.warns(UnslantWarning, match="line 5: left out, for it has no text"):
        documents = read(path, "coref")
    assert [(d.id, d.text, d.meta, d.clusters) for d in documents] == [
        ("C1", "Bo left.\nHe rang.", {"subject": "fall"}, None),
        ("row-3", "Al came.", {}, None),
    ]
    with pytest.raises(UnslantError, match=r"no mentions.*tagger="):
        read(path, "relations")
    with pytest.warns(UnslantWarning, match="'relation' but not two mentions"):
        read(saved("text,relation\nBo left Oslo.,left"))


@pytest.mark.parametrize(
    "prose", ["Text\nBo left.", "Context, she said.\nYes, he said.", "1\tHe fell\n2\tAl rang"]
)
def test_prose_is_no_table(saved, prose):
    assert [document.text for document in read(saved(prose, "notes.txt"))] == prose.split("\n")


def test_a_folder_holds_a_document_a_file(saved, tmp_path):
    first = saved("Bo rang and\nsaid hello.\n\nHe left.\n", "a.txt")
    saved("Al came.", "b.txt")
    assert [(d.id, d.text) for d in read(tmp_path)] == [
        ("a", "Bo rang and\nsaid hello.\n\nHe left."),
        ("b", "Al came."),
    ]
    assert len(read(tmp_path, format="text")) == 4
    assert read(first, format="text-file") == read(tmp_path)[:1]
    saved("", "c.txt")
    with pytest.warns(UnslantWarning, match="empty files: 1"):
        assert len(read(tmp_path)) == 2


def test_several_labels(saved):
    lists = [["works_for", "founded", "works_for"], ["founded"], []]
    expected = [("works_for", "founded"), ("founded",), ("NA",)]
    rows = [{"text": "a b", "subject": "a", "object": "b", "labels": labels} for labels in lists]
    assert [pair.labels for pair in read(rows, negative="NA")] == expected
    table = "text,subject,object,label\n" + "\n".join(f'a b,a,b,"{labels}"' for labels in lists)
    assert [pair.labels for pair in read(saved(table), negative="NA")] == expected
    assert read([{"id": 1, "label": ["a", "b"]}]) == [Prediction("1", "a", more_labels=("b",))]
    with pytest.raises(UnslantError, match="0 or 1 for each label"):
        read([rows[0] | {"labels": [0, 1, 0]}])


@pytest.mark.slow
@pytest.mark.parametrize("library", ["pandas", "polars", "lazy", "arrow", "dataset", "parquet", "generator"])
def test_tables_in_memory_read_as_csv_does(library, saved, tmp_path):
    datasets = pytest.importorskip("datasets")
    pandas = pytest.importorskip("pandas")
    polars = pytest.importorskip("polars")
    import pyarrow

    pandas.DataFrame(TABLE, index=[5, 3]).to_parquet(tmp_path / "no extension")
    table = {
        "pandas": lambda: pandas.DataFrame(TABLE).set_index("id"),
        "polars": lambda: polars.DataFrame(TABLE),
        "lazy": lambda: polars.LazyFrame(TABLE),
        "arrow": lambda: pyarrow.Table.from_pylist(TABLE),
        "dataset": lambda: datasets.Dataset.from_list(TABLE).with_format("numpy"),
        "parquet": lambda: tmp_path / "no extension",
        "generator": lambda: iter(TABLE),
    }[library]()
    assert read(table) == read(saved(pandas.DataFrame(TABLE).to_csv(index=False)))


@pytest.mark.slow
def test_class_labels_get_their_names(tmp_path):
    pytest.importorskip("datasets")
    from datasets import ClassLabel, Dataset, DatasetDict, Features, List, Value

    features = Features(sentence=Value("string"), labels=List(ClassLabel(names=["a", "b"])))
    marked = "<e1>x</e1> <e2>y</e2>"
    several = Dataset.from_dict({"sentence": [marked], "labels": [[1, 0]]}, features)
    assert read(several)[0].labels == ("b", "a")
    dataset = Dataset.from_dict({"sentence": [marked] * 3, "relation": [1, -1, 0]})
    dataset = dataset.cast_column("relation", ClassLabel(names=["Other", "met"]))
    dataset.to_parquet(tmp_path / "data.parquet")
    for each in (dataset, dataset.to_iterable_dataset(), tmp_path / "data.parquet"):
        assert [pair.label for pair in read(each)] == ["met", None, "Other"]
    assert [pair.label for pair in read(dataset.select([2, 0]))] == ["Other", "met"]
    with pytest.raises(UnslantError, match="Give one split"):
        read(DatasetDict(train=dataset))


@pytest.mark.slow
def test_a_frame_may_hold_any_layout_of_json_and_any_kind_of_cell():
    import numpy

    pandas = pytest.importorskip("pandas")

    row = {"token": numpy.array(["a", "b"]), "subj_start": 0, "subj_end": 0, "obj_start": 1, "obj_end": 1}
    frame = pandas.DataFrame([row | {"id": 4, "seen": pandas.Timestamp("2024-03-01"), 0: "x"}, row])
    first, second = read(frame)
    assert (first.id, first.tokens, first.meta) == (
        "4",
        ("a", "b"),
        {"seen": "2024-03-01T00:00:00", "0": "x"},
    )
    assert second.meta == {}
    with pytest.raises(UnslantError, match="two columns named 'text'"):
        read(pandas.DataFrame([["a", "b"]], columns=["text", "text"]))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (["a.jsonl"], "row 1 must be a dict"),
        ([], "is empty"),
        (3, "Give a path"),
        ([TABLE[0], TABLE[0] | {"head": "Bo"}], "the list, row 2: the subject 'Bo' is not in the text"),
    ],
)
def test_what_is_no_table(data, message):
    with pytest.raises(UnslantError, match=message):
        read(data)


def workbook(path, **sheets):
    from openpyxl import Workbook

    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


@pytest.mark.slow
def test_a_workbook(tmp_path):
    rows = [["Cases; 2024"], [], [None, "ID", "Text", "Seen", "Site"]]
    rows += [[None, 7, 'Bo said "hi",\nand left.', datetime.date(2024, 3, 1), "north"], [None, 8, "Al came."]]
    book = workbook(path := tmp_path / "cases.xlsx", cases=rows, empty=[])
    book["cases"].merge_cells("E4:E5")
    book.save(path)
    assert [(d.id, d.text, d.meta) for d in read(path)] == [
        ("7", 'Bo said "hi",\nand left.', {"Seen": "2024-03-01", "Site": "north"}),
        ("8", "Al came.", {"Site": "north"}),
    ]
    with pytest.raises(UnslantError, match="encoding= does not apply"):
        read(path, encoding="cp1252")


@pytest.mark.slow
def test_sheets_are_not_chosen_in_silence(tmp_path):
    header = ["text", "subject", "object"]
    path = tmp_path / "book.xlsx"
    workbook(path, about=[["Made in March"]], dev=[header, ["a b", "a", "b"]])
    with pytest.warns(UnslantWarning, match="'dev' is read, and not 'about'"):
        assert len(read(path)) == 1
    workbook(path, dev=[header, ["a b", "a", "b"]], test=[header, ["a\nb", "a", "b"], ["c d", "c", "x"]])
    with pytest.raises(UnslantError, match=r"sheets 'dev', 'test'.*book.xlsx#dev"):
        read(path)
    with pytest.raises(UnslantError, match="sheet 'test', row 3: the object 'x'"):
        read(f"{path}#test")


@pytest.mark.slow
def test_limits_of_workbooks(tmp_path, monkeypatch):
    book = workbook(path := tmp_path / "book.xlsx", data=[["text"], ["a"]])
    whole = path.read_bytes()
    for corner in ("XFD1048576", "Z300000"):
        book["data"][corner] = "x"
        book.save(path)
        del book["data"][corner]
        with pytest.raises(UnslantError, match="5,000,000 cells"):
            read(path)
    path.write_bytes(whole[:-100])
    with pytest.raises(UnslantError, match="cut short"):
        read(path)
    path.write_bytes(whole)
    monkeypatch.setattr(limits, "UNPACKED", len(whole) + 1)
    with pytest.raises(UnslantError, match="unpack to"):
        read(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("data.csv", "text\na")
    with pytest.raises(UnslantError, match="zip archive"):
        read(path)


@pytest.mark.slow
def test_limits_of_parquet(tmp_path, monkeypatch):
    import pyarrow
    import pyarrow.parquet

    def save(cell, rows):
        column = pyarrow.DictionaryArray.from_arrays([0] * rows, [cell])
        pyarrow.parquet.write_table(pyarrow.table({"text": column}), path, store_schema=False)

    path = tmp_path / "data.parquet"
    monkeypatch.setattr(limits, "UNPACKED", 1_000_000)
    monkeypatch.setattr(limits, "PARQUET_ROWS", 5000)
    for cell, rows, message in [("a " * 50_000, 5000, "unpacks to over"), ("a", 5001, "5,000 rows")]:
        save(cell, rows)
        with pytest.raises(UnslantError, match=message):
            read(path)
    save("a", 3)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(UnslantError, match="damaged Parquet"):
        read(path)


@pytest.mark.slow
def test_text_needs_no_library_of_tables(saved):
    code = (
        "import sys, unslant; unslant.write(unslant.read(sys.argv[1]) + unslant.read([{'text': 'a'}]), sys.argv[1])\n"
        "print({'narwhals', 'pyarrow', 'python_calamine', 'pandas'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, saved("text\nBo left.")], capture_output=True, text=True
    )
    assert done.stdout == "set()\n", done.stderr


@pytest.mark.parametrize(
    ("module", "start"), [("pyarrow.parquet", b"PAR1\x15"), ("python_calamine", b"\xd0\xcf\x11\xe0")]
)
def test_a_missing_extra_is_named(module, start, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    (tmp_path / "data").write_bytes(start)
    with pytest.raises(UnslantError, match=r"unslant\[tables\]"):
        read(tmp_path / "data")

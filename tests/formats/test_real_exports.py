"""What real exports hold and clean samples do not. Each is read rightly, or refused for its true cause."""

import json
import shutil

import openpyxl
import pandas
import pytest

from unslant import UnslantError, UnslantWarning, read
from unslant.cli.reading import Reader

pytestmark = pytest.mark.filterwarnings("ignore::unslant.UnslantWarning")

TEXT = "Noor Hale left Tarn Bank."


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data"):
        if not isinstance(content, str):
            content = "".join(f"{json.dumps(row)}\n" for row in content)
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return save


def facts(pairs):
    named = ((" ".join(p.words(p.subject)), p.label, " ".join(p.words(p.object))) for p in pairs)
    return [fact for fact in named if fact[1] != "no_relation"]


def chains(document):
    return [[" ".join(document.words(span)) for span in cluster] for cluster in document.clusters]


def doccano(text, spans=(), links=()):
    return {
        "text": text,
        "entities": [
            {"id": n, "label": "X", "start_offset": a, "end_offset": b} for n, (a, b) in enumerate(spans)
        ],
        "relations": [{"from_id": head, "to_id": tail, "type": label} for head, tail, label in links],
    }


def label_studio(text, type="labels"):
    span = {"id": "a", "type": type, "value": {"start": 0, "end": 4, type: ["PER"]}}
    return {"data": {"text": text}, "annotations": [{"result": [span]}]}


def webanno(layers, rows):
    text = " ".join(row.split()[0] for row in rows)
    lines, start = ["#FORMAT=WebAnno TSV 3.3", *layers, "", f"#Text={text}"], 0
    for number, (word, *cells) in enumerate(map(str.split, rows), 1):
        lines.append("\t".join([f"1-{number}", f"{start}-{start + len(word)}", word, *cells]))
        start += len(word) + 1
    return "\n".join(lines)


def test_a_text_that_nobody_opened_is_no_gold(saved):
    path = saved([doccano("Jo ran. She won.", [(0, 2), (8, 11)], [(1, 0, "coref")]), doccano("Al sat.")])
    assert [each.clusters is None for each in read(path)] == [False, True]
    accepted = {"text": "It rained.", "spans": [], "relations": [], "answer": "accept"}
    assert read(saved([accepted]), "coref")[0].clusters == ()


def test_a_file_counts_characters_in_one_way():
    # The first fits either way, and only the second shows which.
    odd = doccano("🎉 a Ida; Bo; Tarn", [(4, 8), (9, 12)], [(0, 1, "met")])
    plain = doccano(f"🎉 {TEXT}", [(3, 12), (18, 27)], [(0, 1, "left")])
    assert facts(read([odd, plain])) == [("Ida", "met", "Bo"), ("Noor Hale", "left", "Tarn Bank")]


@pytest.mark.parametrize("blank", [(9, 10), (9, 9)])
def test_only_a_blank_span_is_left_out(blank):
    with pytest.warns(UnslantWarning, match="spans with no word: 1; links to spans with no word: 1"):
        pairs = read([doccano(TEXT, [(0, 9), blank, (15, 24)], [(0, 2, "left"), (0, 1, "met")])])
    assert (len(pairs), facts(pairs)) == (2, [("Noor Hale", "left", "Tarn Bank")])


def test_brat_knows_its_symmetric_labels_and_skips_a_file_with_no_text(saved, tmp_path):
    saved(
        "[relations]\n# left\t<REL-TYPE>:symmetric\nmet\tArg1:X, Arg2:X, <REL-TYPE>:symmetric\n",
        "c/annotation.conf",
    )
    saved("Al met Bo", "c/dev/a.txt")
    one = saved(
        "T1\tX 0 2\tAl\nT2\tX 7 9\tBo\nR1\tmet Arg1:T1 Arg2:T2\nR2\tleft Arg1:T1 Arg2:T2", "c/dev/a.ann"
    )
    saved("T1\tX 0 2\tAl", "c/dev/b.ann")
    for path in (one, tmp_path / "c", shutil.make_archive(tmp_path / "all", "zip", tmp_path / "c")):
        assert [(p.labels, p.meta["undirected"]) for p in read(path, skip_invalid=True)] == [
            (("met", "left"), ["met"]),
            (("met",), ["met"]),
        ]
    with pytest.raises(UnslantError, match="needs its text"):
        read(tmp_path / "c")


@pytest.mark.parametrize(
    ("offsets", "arcs", "label"),
    [
        (("0-6", "14-19"), '<interaction e1="a" e2="b" type="PPI"/>', "PPI"),
        (("0-5", "14-18"), '<pair e1="a" e2="b" ddi="true" type="effect"/>', "effect"),
        (("0-2;3-5", "14-18"), '<pair e1="a" e2="b" interaction="True"/>', "interaction"),
        (("0-5", "14-18"), '<pair e1="a" e2="b" ddi="false"/>', "no_relation"),
        (("0-5", "14-18"), '<pair e1="a" e2="b"/>', None),
    ],
)
def test_the_xml_of_interactions(offsets, arcs, label, saved):
    xml = f"""<?xml version="1.0"?>\n<document id="d"><sentence id="s" text="Zolpan. Binds Mirex">
        <entity id="a" charOffset="{offsets[0]}" text="Zolpan" type="drug"/>
        <entity id="b" charOffset="{offsets[1]}" text="Mirex" type="drug"/>{arcs}</sentence></document>"""
    there, back = read(saved(xml))
    assert (there.words(there.subject), back.words(back.subject)) == (("Zolpan",), ("Mirex",))
    assert (there.label, back.label, there.meta) == (label, label, {"document": "d", "undirected": ["all"]})
    with pytest.raises(UnslantError, match="cut short"):
        read(saved(xml[:-5]))


def test_chains_outrank_other_layers(saved):
    layers = ["#T_SP=x.Part|a|b", "#T_CH=x.Chain|referenceRelation|referenceType", "#T_RL=x.Group|BT_x.Part"]
    rows = ["Jo p q *->1-1 n[1] _", "she _ _ *->1-2 n[1] _", "we p q *->2-1 n[2] 1-1"]
    assert chains(read(saved(webanno(layers, rows)), "coref")[0]) == [["Jo", "she"], ["we"]]


def test_links_between_words(saved):
    path = saved(
        webanno(["#T_RL=x.Tie|value|BT_x.segmentation.type.Token"], ["Jo _ _", "and _ _", "Al met 1-1"])
    )
    assert facts(read(path)) == [("Jo", "met", "Al")]


@pytest.mark.parametrize(
    "cells", [("(org-1-A-B_%28x", "(place-2-Tarn)org-1-A-B_%28x)", "_"), ("(1_(9)", "(2)_1)", "-")]
)
def test_other_dialects_of_brackets(cells, saved):
    rows = "\n".join(
        f"{n}\t{word}\t{cell}" for n, (word, cell) in enumerate(zip(["New", "Tarn", "."], cells, strict=True))
    )
    [document] = read(saved(f"#begin document a\n{rows}\n#end document"))
    assert [each for each in chains(document) if each != ["New"]] == [["New Tarn"], ["Tarn"]]


def test_sentences_of_chinese_and_hindi():
    for text in ("林禾来了。「周远走了！」好", "वह आया। वह गया। ठीक"):
        assert len(read([{"text": text}])[0].sentences) == 3


def test_a_triples_type_is_its_label_and_other_types_are_not():
    assert read([{"text": TEXT, "head": "Noor Hale", "tail": "Tarn Bank", "type": "left"}])[0].label == "left"
    assert (
        read([{"text": TEXT, "subject": "Noor Hale", "object": "Tarn Bank", "type": "news"}])[0].label is None
    )


def test_a_files_own_negative_label():
    data = [doccano(TEXT, [(0, 9), (15, 24)], [(0, 1, "No-Rel")])]
    with pytest.raises(UnslantError, match='negative="No-Rel"'):
        read(data)
    assert [pair.label for pair in read(data, negative="Other")] == ["Other", "Other"]


def test_answers_with_no_ids_keep_their_text():
    [pair] = Reader().predictions(
        [{"text": TEXT, "head": "Noor", "tail": "Tarn", "label": "a", "prediction": "b"}]
    )
    assert (pair.text, pair.label) == (TEXT, "b")


WORDS = ["Noor", "Hale", "said", "she", "left", "Tarn", "Bank", "."]
NER = [[0, 2, "PER"], [3, 4, "PER"]]


@pytest.mark.parametrize(
    "row",
    [
        {"tokens": WORDS, "clusters": [[[0, 2], [3, 4]]]},
        {"sentences": [WORDS], "ner": [NER], "relations": [[[0, 2, 3, 4, "is"]]]},
        {"sentence": WORDS, "ner": NER, "relations": [[0, 2, 3, 4, "is"]]},
    ],
)
def test_ends_that_are_a_word_off(row):
    with pytest.raises(UnslantError, match='ends="exclusive"'):
        read([row])
    first = read([row], ends="exclusive")[0]
    assert first.words(first.clusters[0][0] if "clusters" in row else first.subject) == ("Noor", "Hale")


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ([label_studio("/data/upload/3/a1-my notes.txt")], "a.json", "holds no text"),
        ([label_studio("s3://bucket/notes/1.txt")], "a.json", "holds no text"),
        ([label_studio("<p>Noor</p>", "hypertextlabels")], "a.json", "HTML.*Pair.from_text"),
        ("R1\tmet Arg1:T1 Arg2:T2", "a.a2", "BioNLP.*NAME.ann"),
        ('<?xml version="1.0"?><xmi:XMI/>', "a.xmi", "UIMA.*WebAnno TSV"),
        ('<?xml version="1.0"?><collection/>', "a.xml", "XML.*Pair.from_text"),
        ([{"tokenized_text": WORDS, "ner": NER}], "a.jsonl", "GLiREL.*Pair.from_text"),
        ([{"document": TEXT, "tokens": [], "relations": []}], "a.json", "UBIAI"),
        (f"term1,b1,e1,term2,b2,e2,sentence\nNoor,0,4,Tarn,15,19,{TEXT}", "a.csv", "'e1'.*holds numbers"),
        ("text," + ",".join(f"c{n}" for n in range(210)) + "\na", "a.csv", "211 columns.*200"),
        ([doccano(TEXT, [(0, 9), (15, 24)], [(0, 0, "met")])], "a.jsonl", "to itself"),
        (
            [doccano("a b c", [(0, 1), (2, 3), (4, 5)], [(0, 1, "part"), (0, 2, "coref"), (1, 2, "coref")])],
            "a.jsonl",
            'task="coref"',
        ),
        (f"text,head,tail,label\n{TEXT},Noor,Tarn,#N/A", "a.csv", "'label' has the error #N/A"),
    ],
)
def test_the_true_cause_is_named(content, name, cause, saved):
    with pytest.raises(UnslantError, match=cause):
        read(saved(content, name))


def test_an_end_called_e1_can_be_named(saved):
    path = saved(f"term1,b1,e1,term2,b2,e2,sentence\nNoor,0,4,Tarn,15,19,{TEXT}", "a.csv")
    names = {"subject": "term1", "subject_start": "b1", "subject_end": "e1"}
    [pair] = read(path, columns=names | {"object": "term2", "object_start": "b2", "object_end": "e2"})
    assert pair.words(pair.object) == ("Tarn",)


@pytest.mark.parametrize(
    ("cell", "cause"), [("#N/A", "the error #N/A"), ("=A1", "a formula with no saved value")]
)
def test_a_workbooks_faulty_cell_is_named(cell, cause, tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["text", "head", "tail", "label", "note"],
        [TEXT, "Noor", "Tarn", "left", cell],
        [TEXT, "Noor", "Tarn", cell],
    ):
        book.active.append(row)
    book.save(path := tmp_path / "book.xlsx")
    with pytest.raises(UnslantError, match=f"{cause} in cell D3"):
        read(path)
    assert [pair.meta for pair in read(path, skip_invalid=True)] == [{}]


def test_ids_that_pandas_saves_as_a_range(tmp_path):
    frame = pandas.DataFrame({"text": ["a", "b"]}, index=pandas.RangeIndex(100, 104, 2, name="id"))
    frame.to_parquet(tmp_path / "a.parquet")
    assert [each.id for each in read(tmp_path / "a.parquet")] == ["100", "102"]

import gzip
import json
import os
import sys
import threading
from pathlib import Path

import pytest

from unslant import Pair, Prediction, Span, UnslantError, UnslantWarning, read
from unslant.data import ReadOptions, storage

FIXTURES = Path(__file__).parents[1] / "fixtures" / "formats"
EVERY = sorted(path.name for path in FIXTURES.iterdir() if path.is_file())
WORKS_FOR = ("Zoë Marsh", "Acme", "works_for")
UNRELATED = ("Ravi", "Acme", "no_relation")


def gist(pairs):
    return [(" ".join(p.words(p.subject)), " ".join(p.words(p.object)), p.label) for p in pairs]


@pytest.fixture
def reads(tmp_path):
    def run(content, **options):
        (tmp_path / "data").write_text(content, encoding="utf-8")
        return read(tmp_path / "data", **options)

    return run


@pytest.mark.parametrize(
    "name",
    [
        "tacred.json",
        "opennre.txt",
        "semeval.txt",
        "kbp37.txt",
        "typed.jsonl",
        "strings.csv",
        "offsets.csv",
        "tagged.tsv",
    ],
)
def test_formats_of_pairs(name):
    assert gist(read(FIXTURES / name)) == [WORKS_FOR, UNRELATED]


@pytest.mark.parametrize("name", ["spert.json", "conll04.json", "crossre.json"])
def test_unlisted_pairs_are_negative(name):
    pairs = read(FIXTURES / name, negative="NA")
    assert gist(pairs) == [
        WORKS_FOR,
        ("Acme", "Zoë Marsh", "NA"),
        ("Acme", "Ravi", "NA"),
        ("Ravi", "Acme", "NA"),
    ]
    assert len({pair.id for pair in pairs}) == 4
    assert [entity.bounds for entity in pairs[0].entities] == [(0, 2), (3, 4)]


def test_version_1_files_still_open():
    mentions = Span(0, 2, "PERSON"), Span(3, 4, "ORG")
    assert read(FIXTURES / "pairs-v1.jsonl") == [
        Pair(
            "a",
            ("Zoë", "Marsh", "joined", "Acme", "."),
            *mentions,
            "works_for",
            entities=mentions,
            gaps=("", " ", " ", " ", "", ""),
            columns={"stanford_pos": ("NNP", "NNP", "VBD", "NNP", ".")},
            meta={"docid": "d1"},
        ),
        Pair("b", ("Acme", "sued", "Ravi"), Span(2, 3), Span(0, 1)),
    ]
    expected = [Prediction("a", "works_for", 0.75), Prediction("b", "no_relation")]
    assert read(FIXTURES / "predictions-v1.jsonl") == expected


def test_a_later_version_is_refused_even_when_skipping(reads):
    with pytest.raises(UnslantError, match=r"version 2.*Upgrade"):
        reads('{"version": 2, "subject": {}}', skip_invalid=True)


AS_SAVED = {
    "crlf.TXT": lambda data: data.replace(b"\n", b"\r\n"),
    "old mac": lambda data: data.replace(b"\n", b"\r"),
    "bom.JSON": lambda data: b"\xef\xbb\xbf" + data,
    "blank lines é.csv": lambda data: b"\n \n" + data.replace(b"\n", b"\n\n"),
    "no final newline": bytes.rstrip,
    "packed.GZ": gzip.compress,
    "padded labels": lambda data: data.replace(b"works_for", b" works_for "),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", EVERY)
def test_files_as_people_save_them(name, tmp_path):
    for saved_as, change in AS_SAVED.items():
        (tmp_path / saved_as).write_bytes(change((FIXTURES / name).read_bytes()))
        assert read(tmp_path / saved_as) == read(FIXTURES / name), saved_as


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_named_not_guessed(encoding, tmp_path):
    path = tmp_path / "data.csv"
    path.write_bytes((FIXTURES / "strings.csv").read_text("utf-8").encode(encoding))
    with pytest.raises(UnslantError, match="encoding="):
        read(path)
    assert read(path, encoding=encoding) == read(FIXTURES / "strings.csv")


def test_a_pipe_is_read_once(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(
        target=pipe.write_bytes, args=[(FIXTURES / "offsets.csv").read_bytes()], daemon=True
    ).start()
    assert read(pipe) == read(FIXTURES / "offsets.csv")


@pytest.mark.parametrize(("indent", "place"), [(None, "line 1, record 1501"), (1, "line 16502, record 1501")])
def test_a_fault_deep_in_an_array_is_located(reads, indent, place):
    good = {
        "token": ["a", "b"],
        "subj_start": 0,
        "subj_end": 0,
        "obj_start": 1,
        "obj_end": 1,
        "relation": "r",
    }
    content = json.dumps([good] * 1500 + [good | {"obj_end": 2}, good], indent=indent)
    with pytest.raises(UnslantError, match=rf"data, {place}: the object .* beyond .*skip_invalid=True"):
        reads(content)
    with pytest.warns(UnslantWarning, match="Skipped 1 faulty record"):
        assert [pair.id for pair in reads(content, skip_invalid=True)][-2:] == ["1500", "1502"]


GOOD = '1\t"<e1>a</e1> <e2>b</e2>"\nr\n'
LINE = '{"text": "a b", "subject": "a", "object": "b"}\n'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", "is empty"),
        ("[]", "holds no records"),
        ("\0\1", "NUL"),
        (GOOD + '2\t"<e1> </e1> <e2>b</e2>"\nr', "line 3: the mention <e1> is empty"),
        (GOOD + '2\t"a b"\nr', "line 3: the sentence lacks <e1>"),
        (GOOD + '2\t"<e1>a</e1> <e2>b</e2> and', "line 3: .* closing quotation"),
        (GOOD + '2\t"<e1>a</e1> <e2>b</e2>"', "line 3: no label"),
        ('1\t"<e1>a</e1> <e2>b</e2>" label', "closing quotation"),
        ("id,subject,object,label\n1,a,b,r", "no text column"),
        (GOOD + "another\n", "line 1: after the label"),
        ('1\t"no tags at all"\nr\n', "lacks <e1>"),
        ("s1\t<e1>a</e1> <e2>b</e2>\n", "header row"),
        ('{"text": "a\n' + LINE, "line 1: it is not valid JSON"),
        (LINE + '{"text": "a", "text": "b"}', "line 2: the key 'text' is given twice"),
        ("[" + LINE + LINE + "]", "line 2, record 2: .*comma"),
        ("[" + LINE + ",", "cut short"),
        ('{"tokens": ["a"], "tags": ["I-X"], "relations": []}', "continues no entity"),
        ('{"tokens": ["a"], "entities": [], "relations": [{"head": 0, "tail": 1}]}', "names entity 1"),
        ("{'token': __import__('os').getcwd(), 'h': 1}", "not valid JSON"),
        ("1\tA\n2\tB\n1\tA\n", "line 3: the id '1' is given twice"),
        ('{"id": 1, "label": "A"}\n{"id": "1", "label": "A"}', "line 2: the id '1' is given twice"),
        ("text,subject,object\nAnn saw Ann and Bo,Ann,Bo", "line 2: .*more than once"),
        ("text,subject,object\nAnnual fee for Bo,Ann,Bo", "not in the text"),
        ("text,subject,object\nAnn, and Bo,Ann,Bo", "4 cells .* quotation marks"),
        ('text,subject,object\n"Ann and Bo,Ann,Bo\nAnn and Bo,Ann,Bo', "line 2: a quoted cell"),
        ("text,subject,object,label,relation\na b,a,b,x,y", "'label' and 'relation'"),
        ("text,subj_start,subj_end,obj_start\na b,0,1,2", "no column for the object end"),
    ],
)
def test_faults_are_named(reads, content, message):
    with pytest.raises(UnslantError, match=message):
        reads(content)


def test_a_missing_file_or_format_is_named(tmp_path):
    with pytest.raises(UnslantError, match="Cannot read"):
        read(tmp_path / "absent")
    with pytest.raises(UnslantError, match="Did you mean 'tacred'"):
        read(FIXTURES / "tacred.json", format="tacerd")


def test_unlabelled_files(reads):
    pairs = reads('8\t"<e1>a</e1> <e2>b</e2>"\n9\t"<e1>c</e1> <e2>d</e2>"')
    assert [(pair.id, pair.label) for pair in pairs] == [("8", None), ("9", None)]
    assert gist(reads('{"tokens": ["a", "b"], "tags": ["U-X", "U-X"]}')) == [
        ("a", "b", None),
        ("b", "a", None),
    ]


def test_a_pair_listed_twice_has_both_labels(reads):
    relations = [[0, 0, 1, 1, "x"], [0, 0, 1, 1, "y"]]
    pairs = reads(
        json.dumps({"sentence": ["a", "b"], "ner": [[0, 0, "T"], [1, 1, "T"]], "relations": relations})
    )
    assert [(p.id, p.labels) for p in pairs] == [("1:0-1", ("x", "y")), ("1:1-0", ("no_relation",))]


@pytest.mark.parametrize(
    "content",
    [
        "My pairs;;;\n\nSentence;Entity 1;Entity 2;RELATION\nAnn Lee met Bo.;Ann Lee;Bo;met\n;;;\n",
        'text, subject, object, label\nAnn Lee met Bo., "Ann Lee", Bo, met',
        'text\tsubject\tobject\tlabel\n"Hi," Ann Lee told Bo.\tAnn Lee\tBo\tmet',
        'text\tsubject\tobject\tlabel\n"Hi, Ann Lee told Bo.\tAnn Lee\tBo\tmet',
        'text\tsubject\tobject\tlabel\n"Ann Lee\nmet ""Bo"""\tAnn Lee\tBo\tmet',
        "text,e1_start,e1_end,e2_start,e2_end,label\nAnn Lee met Bo.,0,6,12,13,met",
        "text,e1_start,e1_end,e2_start,e2_end,label\nAnn Lee met Bo.,0.0,7.0,12.0,14.0,met",
        "text,e1_start,e1_end,e2_start,e2_end,label\nAnn Lee met Bo .,0,1,3,3,met",
        "token,h_start,h_end,t_start,t_end,label\n\"['Ann', 'Lee', 'met', 'Bo']\",0,2,3,4,met",
    ],
)
def test_tables_as_people_have_them(reads, content):
    assert gist(reads(content)) == [("Ann Lee", "Bo", "met")]


def test_ambiguous_ends_are_asked_for(reads):
    content = "tokens,subj_start,subj_end,obj_start,obj_end\na b c d e,0,1,2,3"
    with pytest.raises(UnslantError, match='ends="inclusive"'):
        reads(content)
    assert gist(reads(content, ends="inclusive")) == [("a b", "c d", None)]
    assert gist(reads(content, ends="exclusive")) == [("a", "c", None)]


def test_an_open_quote_swallows_no_later_row(reads):
    with pytest.warns(UnslantWarning, match="Skipped 1 "):
        pairs = reads('text,subject,object\n"a b,a,b\nc d,c,d\ne f,e,f', skip_invalid=True)
    assert [pair.text for pair in pairs] == ["c d", "e f"]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ('{"text": "Ann met Bob", "subject": [0, 2], "object": [8, 10]}', {}),
        ('{"text": "Ann met Bob", "h": {"pos": [0, 2]}, "t": {"pos": [8, 10]}}', {}),
        ("text,h_start,h_end,t_start,t_end\nAnn met Bob,0,2,8,10", {"ends": "exclusive"}),
    ],
)
def test_offsets_that_cut_a_word_are_pointed_out(reads, content, options):
    with pytest.warns(UnslantWarning, match="line .: a mention's offsets"):
        assert gist(reads(content, **options)) == [("An", "Bo", None)]


def test_predictions_in_a_table(reads):
    assert reads("ID,Prediction\n7,met\n") == [Prediction("7", "met")]


def test_records_come_before_the_file_is_read_to_its_end(tmp_path):
    (tmp_path / "long").write_bytes(LINE.encode() * 20_000 + b"\xff")
    assert next(storage().read(tmp_path / "long", ReadOptions())).text == "a b"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: '{"subject": ' + "[" * 100_000, "nested|not valid"),
        (lambda: '[{"subject": ' + "[" * 150 + "]" * 150 + "}]", "nested more than 100"),
        (lambda: LINE + "x" * 17_000_000, "line is longer"),
        (lambda: '[{"token": "' + "x" * 34_000_000, "record is longer"),
        (lambda: json.dumps({"tokens": ["a"] * 5000, "tags": ["U-X"] * 5000}), "more than 200 entities"),
    ],
)
def test_limits(reads, make, message):
    with pytest.raises(UnslantError, match=message):
        reads(make())


def test_a_gzip_bomb_is_refused(tmp_path):
    (tmp_path / "bomb.gz").write_bytes(gzip.compress(b"\n" * 10_000_000) * 1000)
    # Since Python 3.12 gzip reads so far ahead that another limit is met first.
    with pytest.raises(UnslantError, match="unpacks" if sys.version_info < (3, 12) else "no record in"):
        read(tmp_path / "bomb.gz")

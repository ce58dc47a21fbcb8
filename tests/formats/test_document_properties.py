"""Random edits, nested spans and damaged files."""

import json
import os
import re
from itertools import accumulate, combinations
from pathlib import Path

import conllu
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from unslant import Document, Edit, Span, UnslantError, read, write

pytestmark = pytest.mark.filterwarnings("ignore::unslant.UnslantWarning")
quick = settings(derandomize=True, deadline=None, max_examples=int(os.environ.get("UNSLANT_FUZZ", "50")))

FIXTURES = Path(__file__).parents[1] / "fixtures" / "formats" / "coref"
SAMPLES = [path.read_bytes() for path in sorted(FIXTURES.iterdir())]
PIECES = [b"", *(bytes([byte]) for byte in b'\n\t "#,()[]|-_*.=09\xff'), b"(4", b"4)", b"null", "²".encode()]
WRITERS = ("conll2012", "conllu", "coref-jsonl")


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("documents") / "data"


@st.composite
def documents(draw, words=None):
    ends = list(accumulate(draw(st.lists(st.integers(1, 5), min_size=1, max_size=3))))
    size = ends[-1]
    span = st.sampled_from(list(combinations(range(size + 1), 2)))
    clusters = draw(st.lists(st.lists(span, min_size=1, max_size=3, unique=True), max_size=4))
    tokens = [draw(words) if words is not None else f"w{n}" for n in range(size)]
    sentences = list(zip([0, *ends], ends, strict=False))
    return Document("d", tokens, sentences, clusters, columns={"tag": tokens}, marks={"A": Span(*draw(span))})


@st.composite
def edits(draw, size):
    """Edits that do not overlap. A new word is named after the stretch that it replaces."""
    found, done = [], 0
    steps = st.tuples(st.integers(0, 3), st.integers(0, 2), st.integers(0, 3))
    for skipped, old, new in draw(st.lists(steps, min_size=1, max_size=5)):
        if (end := (start := done + skipped) + old) <= size:
            found.append(Edit(start, end, [f"n{len(found)}.{n}" for n in range(new)]))
            done = end
    return found


def became(document, span, changes):
    """The words of a span after the edits, worked out word by word."""
    words = []
    for at in range(span.start, span.end):
        for edit in changes:
            if edit.start == edit.end == at > span.start:
                words += edit.tokens
        edit = next((edit for edit in changes if edit.start <= at < edit.end), None)
        if edit is None:
            words.append(document.tokens[at])
        elif not edit.resizes:
            words.append(edit.tokens[at - edit.start])
        elif at == edit.start:
            words += edit.tokens
    return tuple(words)


@quick
@given(documents(), st.data())
def test_no_mention_is_lost_or_misplaced(document, data):
    proposed = data.draw(edits(len(document.tokens)))
    safe, refused = document.safe_edits(proposed)
    if refused:
        with pytest.raises(UnslantError, match="safe_edits"):
            document.edit(proposed)
    edited = document.edit(safe)
    before, after = (
        [d.marks["A"], *(span for each in d.clusters for span in each)] for d in (document, edited)
    )
    assert list(map(len, edited.clusters)) == list(map(len, document.clusters))
    assert [edited.words(span) for span in after] == [became(document, span, safe) for span in before]
    assert len(set(after)) == len(set(before))
    assert all(span.start < span.end for span in after)
    for old, new in zip(document.sentences, edited.sentences, strict=True):
        assert {word for word in edited.words(new) if word[0] == "w"} <= set(document.words(old))
    assert all(
        word == tag for word, tag in zip(edited.tokens, edited.columns["tag"], strict=True) if word[0] == "w"
    )


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (Edit(3, 4, []), "delete a whole mention"),
        (Edit(4, 5, []), "two mentions the same"),
        (Edit(1, 3, ["rang"]), "across the edge"),
        (Edit(0, 2, ["Z."]), None),
        (Edit(0, 1, []), None),
        (Edit(1, 3, ["Roy", "rang"]), None),
    ],
)
def test_only_harmful_edits_are_refused(edit, cause):
    [document] = read(FIXTURES / "gicoref.conll")
    assert document.safe_edits([edit]) == (([], [edit]) if cause else ([edit], []))
    if cause:
        with pytest.raises(UnslantError, match=cause):
            document.edit([edit])


def edited_fixture(name, data, path, format):
    [document] = read(FIXTURES / name)
    edited = document.edit(document.safe_edits(data.draw(edits(len(document.tokens))))[0])
    write([edited], path, format=format)
    [again] = read(path)
    assert (again.tokens, again.sentences, set(again.clusters)) == (
        edited.tokens,
        edited.sentences,
        set(edited.clusters),
    )
    return path.read_text("utf-8")


@pytest.mark.slow
@quick
@given(st.data())
def test_edited_conllu_is_still_a_tree_to_the_conllu_library(path, data):
    def size(tree):
        return 1 + sum(map(size, tree.children))

    for sentence in conllu.parse(edited_fixture("corefud.conllu", data, path, "conllu")):
        words = [word for word in sentence if type(word["id"]) is int]
        assert [word["deprel"] for word in words if word["head"] == 0] == ["root"]
        assert size(sentence.to_tree()) == len(words)
        assert "".join(sentence.metadata["text"].split()) == "".join(word["form"] for word in words)
        nodes = {0, *(word["id"] for word in sentence)}
        assert all(head in nodes for word in words for _, head in word["deps"])


@pytest.mark.slow
@quick
@given(st.data())
def test_edited_conll_keeps_its_brackets_balanced(path, data):
    for sentence in edited_fixture("ontonotes.conll", data, path, "conll2012").split("\n\n")[:-1]:
        columns = list(zip(*(row.split("\t") for row in sentence.split("\n") if "\t" in row), strict=True))
        assert columns[5][0].startswith("(TOP")
        for column in (columns[5], *columns[10:-1]):
            depths = [0, *accumulate(1 if b == "(" else -1 for b in re.findall(r"[()]", "".join(column)))]
            assert min(depths) == depths[-1] == 0


AWKWARD = st.sampled_from(["a", "#", "#tag", "-", "_", "(1)", "1", "0", "|", "é", "[MASK]", "1-2", "*", "\\"])


@pytest.mark.slow
@quick
@given(documents(AWKWARD), st.sampled_from(WRITERS))
def test_nested_spans_and_awkward_words_survive_every_writer(path, document, format):
    crossing = any(
        a.start < b.start < a.end < b.end for each in document.clusters for a in each for b in each
    )
    try:
        write([document], path, format=format)
    except UnslantError:
        assert crossing
        assume(False)
    [again] = read(path)
    inside = {at for each in document.clusters for span in each for at in range(span.start + 1, span.end)}
    ends = [each.end for each in document.sentences if format != "conllu" or each.end not in inside]
    assert (again.tokens, [each.end for each in again.sentences]) == (document.tokens, ends)
    ours, theirs = (sorted(sorted(s.bounds for s in each) for each in d.clusters) for d in (again, document))
    assert ours == theirs


def survives(path, **options):
    """Whatever is read can be edited, and whatever is then written can be read."""
    try:
        found = [record for record in read(path, **options) if isinstance(record, Document)]
    except UnslantError:
        return
    found += [
        d.edit(d.safe_edits([Edit(0, 1, ["a", "b"]), Edit(2, 3, [])])[0]) for d in found if d.tokens[2:]
    ]
    for format in WRITERS:
        try:
            write(found, path, format=format)
        except UnslantError:
            continue
        assert [len(d.tokens) for d in read(path) if d.tokens] == [len(d.tokens) for d in found if d.tokens]


@pytest.mark.slow
@quick
@given(
    st.sampled_from(SAMPLES),
    st.lists(st.tuples(st.integers(0, 1200), st.integers(0, 6), st.sampled_from(PIECES)), max_size=4),
    st.booleans(),
)
def test_damaged_bytes_raise_only_our_error(path, data, changes, skip):
    for start, length, piece in changes:
        start %= len(data) + 1
        data = data[:start] + piece + data[start + length :]
    path.write_bytes(data)
    survives(path, skip_invalid=skip)


def places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


@pytest.mark.slow
@quick
@given(
    st.sampled_from(["corefud.conllu", "ontonotes.conll", "documents-v1.jsonl", "gap.tsv"]),
    st.integers(0, 10_000),
    st.sampled_from([None, True, -1, 1.5, 10**30, "", "x\ty\n", "#", "\0", [], [[]], ["x"], {}, {"a": 1}]),
)
def test_wrong_values_in_jsonl_raise_only_our_error(path, name, place, value):
    write(read(FIXTURES / name)[:1], path, format="jsonl")
    line = json.loads(path.read_text("utf-8"))
    every = list(places(line))
    holder, key = every[place % len(every)]
    holder[key] = value
    path.write_text(json.dumps(line))
    survives(path)

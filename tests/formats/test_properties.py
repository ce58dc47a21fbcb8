import json
import os
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unslant import Pair, Span, UnslantError, read, write

pytestmark = pytest.mark.filterwarnings("ignore::unslant.UnslantWarning")
quick = settings(derandomize=True, deadline=None, max_examples=int(os.environ.get("UNSLANT_FUZZ", "50")))

FIXTURES = Path(__file__).parents[1] / "fixtures" / "formats"
SAMPLES = [path.read_bytes() for path in sorted(FIXTURES.iterdir()) if path.is_file()]
PIECES = [b"", *(bytes([byte]) for byte in b"\n\t \"',;[]{}-09\\\xff"), b"<e1>", b"</e2>", b"null", b"1e999"]
FORMATS = [
    "jsonl",
    "tacred",
    "semeval",
    "opennre",
    "spert",
    "conll04",
    "crossre",
    "table",
    "predictions",
    "semeval-key",
]
values = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 9) | st.floats() | st.sampled_from(["", " ", "a", "²", "1"]),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["start", "end", "text", "pos"]), inner)
    ),
    max_leaves=5,
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "data"


def survives(path, **options):
    """Whatever reads at all must also write and read back the same."""
    try:
        records = read(path, **options)
    except UnslantError:
        return
    if isinstance(records[0], Pair):
        for format in ("tacred", "semeval", "opennre", "spert"):
            with suppress(UnslantError):
                write(records, path, format=format)
    write(records, path, format="jsonl")
    assert repr(read(path)) == repr(records)  # NaN is not equal to itself


@pytest.mark.slow
@quick
@given(
    st.sampled_from(SAMPLES),
    st.lists(st.tuples(st.integers(0, 600), st.integers(0, 6), st.sampled_from(PIECES)), max_size=4),
    st.none() | st.sampled_from(FORMATS),
    st.booleans(),
)
def test_damaged_bytes_raise_only_our_error(path, data, changes, format, skip):
    for start, length, piece in changes:
        start %= len(data) + 1
        data = data[:start] + piece + data[start + length :]
    path.write_bytes(data)
    survives(path, format=format, skip_invalid=skip)


def first_object(sample):
    line = sample.lstrip(b"[\n").splitlines()[-1 if sample.startswith(b"{'") else 0]
    return json.loads(line.rstrip(b","))


@pytest.mark.slow
@quick
@given(st.sampled_from([sample for sample in SAMPLES if sample[:1] in b"[{"]), st.data())
def test_wrong_values_raise_only_our_error(path, sample, data):
    inner = record = first_object(sample)
    while True:
        key = data.draw(st.sampled_from(list(inner) if isinstance(inner, dict) else range(len(inner))))
        if not (isinstance(inner[key], dict | list) and inner[key] and data.draw(st.booleans())):
            break
        inner = inner[key]
    inner[key] = data.draw(values)
    path.write_text(json.dumps(record))
    survives(path)


@st.composite
def pairs(draw):
    tokens = draw(st.lists(st.text('aé"<>\\#,.[', min_size=1, max_size=3), min_size=1, max_size=6))
    bounds = st.lists(st.integers(0, len(tokens)), min_size=2, max_size=2, unique=True).map(sorted)
    label = draw(st.none() | st.sampled_from(["r", "place of birth"]))
    return Pair("p", tokens, Span(*draw(bounds)), Span(*draw(bounds)), label)


@pytest.mark.slow
@quick
@given(pairs(), st.sampled_from(["jsonl", "tacred", "opennre", "semeval", "kbp37"]))
def test_mentions_survive_every_writer(path, pair, format):
    write([pair], path, format=format)
    [back] = read(path)
    assert (back.id, back.text, back.label) == (pair.id, pair.text, pair.label)
    for ours, theirs in ((pair.subject, back.subject), (pair.object, back.object)):
        assert "".join(back.tokens[: theirs.start]) == "".join(pair.tokens[: ours.start])
        assert "".join(back.words(theirs)) == "".join(pair.words(ours))

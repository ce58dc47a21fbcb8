"""Names that a tagger finds, and the gender swap's choice of whom to leave alone."""

import pickle
import re

import pytest

import unslant
from unslant import Document, Pair, Span, UnslantError

KNOWN = {
    "sunday": "PER",
    "best": "PER",
    "Charlotte": "LOC",
    "Wells": "ORG",
    "Fargo": "ORG",
    "Patience": "PER",
}
KNOWN |= {"Strong": "PER"}


def tagger(documents):
    return [[Span(n, n + 1, KNOWN[w]) for n, w in enumerate(d.tokens) if w in KNOWN] for d in documents]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("We hired Patience Strong today.", "We hired P. Strong today."),
        ("we hired sunday best today", "we hired S. best today"),
        ("Charlotte said no to the stadium.", "Charlotte said no to the stadium."),
        ("Wells Fargo thanked Maria Lopez.", "Wells Fargo thanked M. Lopez."),
        ("We heard Dimmu Borgir.", "We heard Dimmu Borgir."),
    ],
)
def test_a_tagger_decides_and_the_lists_fill_its_gaps(old, new):
    augmenter = pickle.loads(pickle.dumps(unslant.Augmenter("r5", tagger=tagger)))
    assert augmenter(Document.from_text(old))[0].text == new


def test_the_tagger_reaches_swap_names_and_its_types_stay_out_of_the_copy():
    people = ["Patience", "Strong", "sunday", "best"]
    pairs = [Pair(name, [name, "left", "Charlotte"], Span(0, 1), Span(2, 3), "x") for name in people]
    pairs += [
        Pair(firm, [firm, "left", "Charlotte"], Span(0, 1), Span(2, 3), "x") for firm in ("Wells", "Fargo")
    ]
    copies = unslant.augment(pairs, "swap-names", tagger=tagger)
    assert [copy.tokens[0] for copy in copies[4:]] == ["Fargo", "Wells"]
    assert {copy.subject.type for copy in copies} == {None}


def test_a_tagger_that_no_rule_uses_or_that_answers_wrongly_is_refused():
    note = [Document.from_text("He left.")]
    with pytest.raises(UnslantError, match=r"None of the rules uses tagger=.*initials"):
        unslant.augment(note, "r1", tagger=tagger)
    with pytest.raises(UnslantError, match="spans of words"):
        unslant.augment(note, "r5", tagger=lambda documents: [[(0, 80, "PER")]])


def test_a_swap_without_clusters_is_declined_for_the_whole_record():
    [copy] = copies = unslant.augment(
        [Document.from_text("She is pregnant. It rains. Her son is four.")], "r1"
    )
    assert copy.text == "She is pregnant. It rains. Her son is four."
    assert [entry["sentence"] for entry in copy.meta["declined"]] == [0, 2] and copies.tally.declined == {
        "r1": 2
    }


def test_a_label_that_names_a_gender_stays_true():
    pair = Pair("p", ["Ann", "is", "his", "mother"], Span(2, 3), Span(0, 1), "mother")
    assert unslant.augment([pair], "r1")[0].tokens == pair.tokens


def test_a_lexicon_adds_words_that_stop_a_swap(tmp_path):
    path = tmp_path / "own.toml"
    path.write_text('decline = ["ward 7"]', "utf-8")
    notes = [Document.from_text(f"She is on ward {number}.") for number in (7, 8)]
    assert [copy.tokens[0] for copy in unslant.augment(notes, f"r1:lexicon={path}")] == ["She", "He"]


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("Seen by Orwell, Nora today.", r"Seen by (\w+), [A-Z]\. today\."),
        ("Patient: DUNN, PETER A.", r"Patient: ([A-Z]+), [A-Z]\. [A-Z]\."),
        ("Author: Van Dyke, Richard", r"Author: (\w+), [A-Z]\."),
        ("Ana de la Cruz left.", r"[A-Z]\. (\w+) left\."),
        ("Dr. van der Berg came, and van der Berg left.", r"Dr\. (\w+) came, and \1 left\."),
        ("de la Cruz, Maria signed.", r"(\w+), [A-Z]\. signed\."),
    ],
)
def test_no_part_of_a_surname_stays(text, pattern):
    [copy] = unslant.augment([Document.from_text(text)], "map-names")
    found = re.fullmatch(pattern, copy.text)
    assert found and found[1] not in text

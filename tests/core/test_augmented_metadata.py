"""No field of a copy quotes, describes or points at the words that a rule changed."""

import pytest

import unslant
from unslant import Document, Edit, Pair, Span, UnslantWarning


def rename(record, random):
    return [Edit(0, 1, ["Ngozi"])]


def test_a_field_that_is_the_text_or_a_mention_follows_it():
    meta = {
        "raw": "Ilse Roth joined Acme.",
        "who": "Ilse Roth",
        "words": ["Ilse", "Roth", "joined", "Acme", "."],
    }
    read = Pair.from_text(meta["raw"], (0, 9), (17, 21))
    [copy] = unslant.augment(
        [Pair("p", read.tokens, read.subject, read.object, gaps=read.gaps, meta=meta)], rename
    )
    assert [copy.meta[key] for key in meta] == [
        "Ngozi Roth joined Acme.",
        "Ngozi Roth",
        ["Ngozi", "Roth", "joined", "Acme", "."],
    ]


@pytest.mark.parametrize("value", ["Ilse", "https://example.org/Ilse_Roth", {"aliases": ["Dr Ilse"]}])
def test_a_field_that_quotes_a_lost_name_is_left_out_with_one_warning(value):
    note = Document("d", ["Ilse", "Roth", "left"], meta={"about": value, "ward": "Roth wing", "year": 2021})
    with pytest.warns(UnslantWarning, match="'about' is left out") as warned:
        copies = unslant.augment([note, note], rename)
    assert len(warned) == 1
    assert copies[1].meta.keys() == {"ward", "year", "source", "edits"}


@pytest.mark.filterwarnings("ignore::unslant.UnslantWarning")
def test_a_lost_word_and_counts_of_words_are_left_out():
    meta = {"pronoun": "she", "n_tokens": 2, "pos_tags": "PRP VBD", "verb": "left", "sex": "f"}
    [copy] = unslant.augment([Document("d", ["she", "left"], meta=meta)], rename)
    assert copy.meta.keys() == {"verb", "sex", "source", "edits"}


def test_a_field_about_a_changed_mark_is_left_out_and_facts_stay():
    meta = {"pronoun_gender": "female", "sex": "female", "quote": "said she left"}
    note = Document("d", ["Jo", "said", "she", "left"], marks={"pronoun": Span(2, 3)}, meta=meta)
    with pytest.warns(UnslantWarning):
        [copy] = unslant.augment([note], "pronouns:to=they")
    assert copy.meta.keys() == {"sex", "source", "edits"}


def test_an_unchanged_copy_keeps_every_field():
    [copy] = unslant.augment([Document("d", ["Ngozi", "left"], meta={"about": "Ngozi"})], rename)
    assert copy.meta["about"] == "Ngozi"

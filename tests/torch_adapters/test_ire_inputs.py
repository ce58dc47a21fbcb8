"""What the network is shown, token for token."""

import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

import tiny
from tiny import pair
from unslant import MASK, Pair, Span, UnslantError
from unslant_ire.features import MarkedInput
from unslant_ire.markers import added_tokens
from unslant_torch.layout import shorten, without_names
from unslant_torch.pretrained import load_config, load_pieces

SENTENCE = pair("Ann Lee joined -lrb- Acme -RRB-", (0, 2), (4, 5))


@pytest.fixture
def shown(encoders):
    """The input as space-separated tokens, with an arrow before each token that the head reads."""

    def show(record, markers="entity_marker_punct", family="bert", max_length=tiny.POSITIONS):
        folder = str(encoders[family])
        pieces = load_pieces(folder, load_config(folder))
        pieces.add(added_tokens(markers, [SENTENCE]))
        row = pickle.loads(pickle.dumps(MarkedInput(pieces, markers, max_length)))(record)
        tokens = list(map(Tokenizer.from_str(pieces.to_json()).id_to_token, row["input_ids"]))
        for role, position in zip("so", row["positions"], strict=True):
            tokens[position] = f"{role}→{tokens[position]}"
        return " ".join(tokens)

    return show


@pytest.mark.parametrize(
    ("family", "start", "end", "title"),
    [("bert", "[CLS]", "[SEP]", "title"), ("roberta", "<s>", "</s>", "Ġtitle")],
)
@pytest.mark.parametrize(
    ("markers", "expected"),
    [
        ("entity_mask", "s→[SUBJ-PERSON] joined ( o→[OBJ-JOB_TITLE] )"),
        ("entity_marker", "s→[E1] Ann Lee [/E1] joined ( o→[E2] Acme [/E2] )"),
        ("entity_marker_punct", "s→@ Ann Lee @ joined ( o→# Acme # )"),
        (
            "typed_entity_marker",
            "s→[SUBJ-PERSON] Ann Lee [/SUBJ-PERSON] joined ( o→[OBJ-JOB_TITLE] Acme [/OBJ-JOB_TITLE] )",
        ),
        ("typed_entity_marker_punct", "s→@ * person * Ann Lee @ joined ( o→# ^ job {} ^ Acme # )"),
    ],
)
def test_the_five_formats(shown, markers, expected, family, start, end, title):
    assert shown(SENTENCE, markers, family) == f"{start} {expected.format(title)} {end}"


@pytest.mark.parametrize(
    ("text", "subject", "object", "expected"),
    [
        ("Ann saw Bob", (2, 3), (0, 1), "o→# Ann # saw s→@ Bob @"),
        ("Ann saw Bob", (0, 3), (1, 2), "s→@ Ann o→# saw # Bob @"),
        ("Ann saw Bob", (0, 2), (1, 3), "s→@ Ann o→# saw @ Bob #"),
        ("Ann saw", (0, 1), (0, 1), "o→s→# @ Ann @ # saw"),
        ("", (0, 0), (0, 0), "s→@ @ o→# #"),
        ("Bob", (0, 0), (0, 1), "s→@ @ o→# Bob #"),
        ("Bob", (0, 1), (1, 1), "s→@ Bob @ o→# #"),
        ("saw", (1, 1), (0, 0), "o→# # saw s→@ @"),
        ("@ Ann # Bob", (1, 2), (3, 4), "@ s→@ Ann @ # o→# Bob #"),
        ("\u200b \ud83d", (0, 1), (1, 2), "s→@ @ o→# ? #"),
    ],
)
def test_awkward_mentions(shown, text, subject, object, expected):
    assert shown(pair(text, subject, object)) == f"[CLS] {expected} [SEP]"


def test_an_empty_sentence_keeps_its_types(shown):
    empty = pair("", (0, 0), (0, 0))
    assert shown(empty, "typed_entity_marker_punct") == "[CLS] s→@ * person * @ o→# ^ job title ^ # [SEP]"
    assert shown(empty, "entity_mask") == "[CLS] s→[SUBJ-PERSON] o→[OBJ-JOB_TITLE] [SEP]"


@pytest.mark.parametrize(
    ("family", "literals"), [("bert", ["[MASK]", "[SEP]"]), ("roberta", ["<mask>", "</s>"])]
)
def test_only_the_mask_word_becomes_a_special_token(shown, family, literals):
    tokens = shown(pair(f"Ann Bob {MASK} [E1] {' '.join(literals)}", (0, 1), (1, 2)), "entity_marker", family)
    mask, *text, _ = tokens.split()[7:]
    assert mask == literals[0]
    assert not {"[E1]", *literals} & set(text)
    assert "".join(text).replace("##", "") == "[E1]" + "".join(literals)


def test_types_that_are_missing_or_new_are_refused(shown):
    with pytest.raises(UnslantError, match=r"need entity types.*entity_marker_punct"):
        shown(pair("Ann Bob", (0, 1), (1, 2), types=("PERSON", None)), "typed_entity_marker_punct")
    with pytest.raises(UnslantError, match=r"\[OBJ-CITY\]"):
        shown(pair("Ann Bob", (0, 1), (1, 2), types=("PERSON", "CITY")), "typed_entity_marker")


@pytest.mark.parametrize(
    ("text", "subject", "object", "expected"),
    [
        ("1 2 3 4 5 6 7 Ann a b c Bob 8 9", (7, 8), (11, 12), "7 s→@ Ann @ a b c o→# Bob # 8"),
        ("Ann Lee a b c d e f g h i j Bob", (0, 2), (12, 13), "s→@ Ann Lee @ a b i j o→# Bob #"),
    ],
)
def test_long_sentences_are_shortened_round_the_mentions(shown, text, subject, object, expected):
    assert shown(pair(text, subject, object), max_length=13) == f"[CLS] {expected} [SEP]"


def test_a_mention_is_never_cut(shown):
    with pytest.raises(UnslantError, match="2 word pieces too long"):
        shown(pair("a b c d e", (0, 4), (4, 5)), max_length=9)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.integers(0, 4), min_size=1, max_size=25), st.integers(0, 20), st.data())
def test_shortening_fits_and_keeps_both_mentions(sizes, spare, data):
    starts = [data.draw(st.integers(0, len(sizes) - 1)) for _ in range(2)]
    subject, object = (range(start, data.draw(st.integers(start + 1, len(sizes)))) for start in starts)
    room = sum(sizes[word] for word in {*subject, *object}) + spare
    kept = list(shorten(sizes, subject, object, room, "x"))
    assert kept == sorted({*kept, *subject, *object})
    assert len(kept) == len(sizes) or room - 4 < sum(sizes[word] for word in kept)
    assert sum(sizes[word] for word in kept) <= room


def test_masking_hides_overlapping_names_too():
    hidden = without_names(Pair("x", ["a", "Ann", "Lee", "Bob", "b"], Span(1, 4, "P"), Span(3, 4)))
    assert (hidden.tokens, hidden.subject, hidden.object) == (
        ("a", MASK, MASK, "b"),
        Span(1, 3, "P"),
        Span(2, 3),
    )

import pytest

import unslant
from unslant import Document, Span
from unslant.tagging import tag
from unslant_relations.candidate_pairs import candidate_pairs

TYPES = {"Ann": "PER", "Bo": "PER", "Oslo": "LOC"}


def by_list(documents):
    return [[(i, i + 1, TYPES[w]) for i, w in enumerate(d.tokens) if w in TYPES] for d in documents]


def test_candidates_are_the_ordered_pairs_of_one_sentence():
    text = "Bo slept.\n\n Ann's  home is Oslo. It rained."
    pairs = list(candidate_pairs([text], by_list))
    assert [(p.id, *p.words(p.subject), *p.words(p.object)) for p in pairs] == [
        ("1:2:1", "Ann", "Oslo"),
        ("1:2:2", "Oslo", "Ann"),
    ]
    assert pairs[0].text == "Ann's  home is Oslo."
    assert pairs[0].meta == {"document": "1", "sentence_number": 2, "sentence_start": text.index("Ann")}


def test_text_without_a_pair_is_told():
    with pytest.raises(unslant.UnslantError, match="none of the 2 sentence"):
        list(candidate_pairs(["Ann slept. Bo woke."], by_list))


@pytest.mark.parametrize("answer", [None, [], [[(0, 9, "PER")]], [[Span(0, 1)]], [["PER", "O"]]])
def test_a_faulty_tagger_is_told_what_to_return(answer):
    with pytest.raises(unslant.UnslantError, match="spans"):
        tag(lambda documents: answer, [Document.from_text("Ann slept")])

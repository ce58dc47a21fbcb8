import pytest

import unslant
from unslant import Document, Span
from unslant.tagging import tag
from unslant.testing import checks
from unslant_relations.candidate_pairs import candidate_pairs
from unslant_tagger.tags import spans_of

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


@pytest.mark.parametrize(
    "tags",
    ["B-P I-P B-P O B-L", "I-P I-P B-P O I-L", "B-P E-P S-P O S-L", "B-P L-P U-P O U-L", "P P B-P O L"],
)
def test_every_tagging_scheme_gives_the_same_spans(tags):
    assert spans_of(tags.split()) == [Span(0, 2, "P"), Span(2, 3, "P"), Span(4, 5, "L")]


@pytest.mark.slow
def test_the_transformers_tagger_reads_past_its_window_and_needs_a_trained_head(tmp_path):
    import torch
    from transformers import BertConfig, BertForTokenClassification, BertTokenizer

    from unslant.tagging import as_tagger

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "ann", "##ie"]
    sizes = {
        "hidden_size": 2,
        "num_hidden_layers": 0,
        "num_attention_heads": 1,
        "max_position_embeddings": 16,
    }
    network = BertForTokenClassification(BertConfig(vocab_size=7, id2label={0: "O", 1: "B-PER"}, **sizes))
    with torch.no_grad():  # the piece "ann" is a person, and no other
        embeddings = network.bert.embeddings
        embeddings.position_embeddings.weight.zero_()
        embeddings.token_type_embeddings.weight.zero_()
        embeddings.word_embeddings.weight.copy_(torch.eye(2)[[int(word == "ann") for word in words]])
        network.classifier.weight.copy_(torch.eye(2))
    for name, saved in (("tagger", network), ("encoder", network.bert)):
        saved.save_pretrained(tmp_path / name)
        BertTokenizer(vocab={word: index for index, word in enumerate(words)}).save_pretrained(
            tmp_path / name
        )
    spec = f"hf:{tmp_path / 'tagger'}"
    documents = [
        Document("long", ["Annie", "x", " "] * 20),
        Document("empty", []),
        Document("short", ["x", "Ann"]),
    ]
    assert as_tagger(spec)(documents) == [
        [Span(i, i + 1, "PER") for i in range(0, 60, 3)],
        [],
        [Span(1, 2, "PER")],
    ]
    for check in checks("tagger"):
        check(spec, records=[documents[0], documents[2]])
    with pytest.raises(unslant.UnslantError, match="not a trained entity tagger"):
        as_tagger(f"hf:{tmp_path / 'encoder'}")

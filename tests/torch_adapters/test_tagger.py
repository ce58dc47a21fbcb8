"""The tagger `hf:`, against transformers' own tokenizers and models."""

import pytest
import torch
import transformers as hf

import classifiers
from unslant import Document, Span, UnslantError
from unslant.tagging import as_tagger
from unslant.testing import checks
from unslant_tagger.tags import parsed, spans_of

LABELS = ["O", "B-PER", "B-LOC"]


@pytest.mark.parametrize(
    "tags",
    [
        "B-P I-P B-P O B-Q",
        "I-P I-P B-P O I-Q",
        "I-P E-P I-P O I-Q",
        "B-P E-P S-P O S-Q",
        "B-P L-P U-P [PAD] U-Q",
        "P-B P-I P-B O Q-B",
        "b-p i-P b-p o b_q",
        "Begin-P Inside-P Begin-P O Q",
    ],
)
def test_every_scheme_gives_the_same_spans(tags):
    found = [(*span.bounds, span.type.upper()) for span in spans_of(parsed(tags.split()))]
    assert found == [(0, 2, "P"), (2, 3, "P"), (4, 5, "Q")]


@pytest.mark.parametrize(
    ("tags", "spans"),
    [
        ("B I I O", [Span(0, 3, "ENTITY")]),
        ("B-PER M-PER E-PER O", [Span(0, 3, "PER")]),
        ("PER PER E_MAIL E_MAIL LOC", [Span(0, 2, "PER"), Span(2, 4, "E_MAIL"), Span(4, 5, "LOC")]),
        ("B-GENE-B I-GENE-B B-DRUG", [Span(0, 2, "GENE-B"), Span(2, 3, "DRUG")]),
    ],
)
def test_one_entity_stays_one(tags, spans):
    assert spans_of(parsed(tags.split())) == spans


def test_a_scheme_that_is_not_known_is_refused():
    with pytest.raises(UnslantError, match="BPER"):
        parsed(["O", "BPER", "IPER"])


def save(folder, family):
    options = {"auto": hf.AutoModelForTokenClassification, "id2label": dict(enumerate(LABELS))}
    return classifiers.save(folder, family, markers=[], **options)


@pytest.mark.parametrize("family", ["bert", "roberta", "modernbert", "xlm-roberta", "xlnet", "slow"])
def test_each_word_has_the_tag_that_transformers_gives_its_first_piece(tmp_path, family):
    save(tmp_path, "bert" if family == "slow" else family)
    if family == "slow":
        vocabulary = hf.AutoTokenizer.from_pretrained(tmp_path).get_vocab()
        (tmp_path / "vocab.txt").write_text("\n".join(sorted(vocabulary, key=vocabulary.get)))
        (tmp_path / "tokenizer.json").unlink()
        hf.BertJapaneseTokenizer(tmp_path / "vocab.txt").save_pretrained(tmp_path)
    tokenizer = hf.AutoTokenizer.from_pretrained(tmp_path, add_prefix_space=True)
    network = hf.AutoModelForTokenClassification.from_pretrained(tmp_path)
    assert tokenizer.is_fast != (family == "slow")
    texts, expected = ["Ann Lee joined Acme today", "xy saw Bob", "Oslo left zq job title Ann"], []
    with torch.no_grad():  # so that no tag always wins
        network.classifier.bias -= (
            network(**tokenizer(" ".join(texts), return_tensors="pt")).logits[0].mean(0)
        )
    network.save_pretrained(tmp_path)
    for text in texts:
        best = network(**tokenizer(text, return_tensors="pt")).logits[0].argmax(1)
        words, start = text.split(), int(family != "xlnet")
        firsts = [start + len(tokenizer.tokenize(" ".join(words[:n]))) for n in range(len(words))]
        expected.append([Span(n, n + 1, LABELS[best[i]][2:]) for n, i in enumerate(firsts) if best[i]])
    assert len({span.type for spans in expected for span in spans}) == 2
    assert as_tagger(f"hf:{tmp_path}")([Document.from_text(text) for text in texts]) == expected


def test_it_reads_past_its_window_and_needs_a_trained_head(tmp_path):
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "ann", "##ie"]
    sizes = {
        "hidden_size": 2,
        "num_hidden_layers": 0,
        "num_attention_heads": 1,
        "max_position_embeddings": 16,
    }
    network = hf.BertForTokenClassification(
        hf.BertConfig(vocab_size=7, id2label={0: "O", 1: "B-PER"}, **sizes)
    )
    with torch.no_grad():  # the piece "ann" is a person, and no other
        embeddings = network.bert.embeddings
        embeddings.position_embeddings.weight.zero_()
        embeddings.token_type_embeddings.weight.zero_()
        embeddings.word_embeddings.weight.copy_(torch.eye(2)[[int(word == "ann") for word in words]])
        network.classifier.weight.copy_(torch.eye(2))
    for name, saved in (("tagger", network), ("encoder", network.bert)):
        saved.save_pretrained(tmp_path / name)
        hf.BertTokenizer(vocab={word: n for n, word in enumerate(words)}).save_pretrained(tmp_path / name)
    tagger = as_tagger(spec := f"hf:{tmp_path / 'tagger'}")
    documents = [Document(str(size), (["Annie", "x", " "] * 20)[:size]) for size in range(61)]
    assert tagger(documents) == [[Span(n, n + 1, "PER") for n in range(0, size, 3)] for size in range(61)]
    for check in checks("tagger"):
        check(spec, records=documents[2::29])
    with pytest.raises(UnslantError, match="not a trained entity tagger"):
        as_tagger(f"hf:{tmp_path / 'encoder'}")
    (tmp_path / "tagger/adapter_config.json").write_text("{}")
    with pytest.raises(UnslantError, match="merge_and_unload"):
        as_tagger(spec)

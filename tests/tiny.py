"""Tiny encoders with random weights, and a toy corpus, built on the spot."""

import json
import string
from functools import cache
from itertools import product

import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import BertConfig, BertModel, BertTokenizer, RobertaConfig, RobertaModel, RobertaTokenizer

from unslant import Pair, Span

WORDS = ["Ann", "Lee", "Bob", "Acme", "Oslo", "joined", "left", "saw", "today", "person", "job", "title"]
POSITIONS = 48


def tokenizer(family):
    """A cased tokenizer that has `WORDS` whole, and spells other words letter by letter."""
    if family == "bert":
        letters = string.ascii_letters + string.digits
        tokens = ["[PAD]", *(f"[unused{n}]" for n in range(12)), "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
        tokens += [*WORDS, *string.punctuation, *letters, *(f"##{letter}" for letter in letters)]
        return BertTokenizer(vocab={token: n for n, token in enumerate(tokens)}, do_lower_case=False)
    model = _byte_pairs()
    return RobertaTokenizer(vocab=dict(model["vocab"]), merges=[tuple(merge) for merge in model["merges"]])


@cache
def _byte_pairs():
    trained = ByteLevelBPETokenizer()
    specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    text = [*WORDS, *(f" {word}" for word in WORDS)]
    trained.train_from_iterator(text, min_frequency=1, special_tokens=specials, show_progress=False)
    return json.loads(trained.to_str())["model"]


def save_encoder(folder, family="bert", spread=0.2, positions=POSITIONS):
    """Write an encoder and its tokenizer. The wide default `spread` of weights makes every token matter."""
    words = tokenizer(family)
    config, model, unused = (
        (BertConfig, BertModel, 0) if family == "bert" else (RobertaConfig, RobertaModel, 2)
    )
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2, "num_hidden_layers": 2}
    torch.manual_seed(0)
    model(
        config(
            vocab_size=len(words),
            max_position_embeddings=positions + unused,
            initializer_range=spread,
            **sizes,
        )
    ).save_pretrained(folder)
    words.save_pretrained(folder)
    return folder


def pair(text, subject, object, label=None, types=("PERSON", "JOB_TITLE")):
    return Pair(text, text.split(), Span(*subject, types[0]), Span(*object, types[1]), label)


def corpus():
    """The verb alone decides the label."""
    verbs = {"joined": "member", "left": "former", "saw": "no_relation"}
    return [
        pair(f"{name} {verb} {place}{tail}", (0, 1), (2, 3), verbs[verb])
        for name, verb, place, tail in product(["Ann", "Lee", "Bob"], verbs, ["Acme", "Oslo"], ["", " today"])
    ]

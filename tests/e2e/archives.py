"""Tiny archives with random weights, laid out as AllenNLP lays them out, and stories to resolve."""

import io
import json
import tarfile
from random import Random

import torch
from transformers import AutoModel

from unslant import Document

FEATURES, HIDDEN, WIDTH, WINDOW = 4, 12, 3, 14
EMBEDDER = "_text_field_embedder.token_embedder_"
TRANSFORMER = f"{EMBEDDER}tokens._matched_embedder.transformer_model."
CHARACTERS = f"{EMBEDDER}token_characters."
VOCABULARY = {
    "tokens": ["@@UNKNOWN@@", "Ann", "Bob", "saw", "."],
    "token_characters": ["@@UNKNOWN@@", *"ABnoe"],
}


def story(seed, sentences=4):
    """Each sentence names two of three people, and every repeat of a name corefers."""
    random, tokens, places = Random(seed), [], {}
    for _ in range(sentences):
        one, other = random.sample(["Ann", "Bob", "Lee"], 2)
        places.setdefault(one, []).append((len(tokens), len(tokens) + 1))
        places.setdefault(other, []).append((len(tokens) + 2, len(tokens) + 3))
        tokens += [
            one,
            random.choice(["saw", "left", "joined"]),
            other,
            random.choice(["today", "Oslo"]),
            ".",
        ]
    bounds = [(start, start + 5) for start in range(0, len(tokens), 5)]
    return Document(f"story{seed}", tokens, bounds, list(places.values()))


def members(encoder=None, coarse=True, order=2):
    """The config, vocabulary and weights of a model over `encoder`, or else over words, characters and an LSTM."""
    torch.manual_seed(0)
    indexers, embedders, context, weights, word, in_context = _over(encoder) if encoder else _lstm()
    span = 2 * in_context + FEATURES + word
    shapes = {
        "_attentive_span_extractor._global_attention._module": (1, word),
        "_mention_feedforward._module._linear_layers.0": (HIDDEN, span),
        "_mention_feedforward._module._linear_layers.1": (HIDDEN, HIDDEN),
        "_antecedent_feedforward._module._linear_layers.0": (HIDDEN, 3 * span + FEATURES),
        "_antecedent_feedforward._module._linear_layers.1": (HIDDEN, HIDDEN),
        "_mention_scorer._module": (1, HIDDEN),
        "_antecedent_scorer._module": (1, HIDDEN),
        **({"_coarse2fine_scorer": (span, span)} if coarse else {}),
        **({"_span_updating_gated_sum._gate": (1, 2 * span)} if order > 1 else {}),
    }
    for name, (rows, columns) in shapes.items():
        weights[f"{name}.weight"] = torch.randn(rows, columns) / columns**0.5
        weights[f"{name}.bias"] = torch.rand(rows) / 2
    weights["_endpoint_span_extractor._span_width_embedding.weight"] = torch.randn(WIDTH, FEATURES)
    weights["_distance_embedding.weight"] = torch.randn(10, FEATURES)
    layers = {"num_layers": 2, "hidden_dims": HIDDEN, "activations": "relu"}
    model = {
        "type": "coref",
        "text_field_embedder": {"token_embedders": embedders},
        "context_layer": context,
        "mention_feedforward": dict(layers),
        "antecedent_feedforward": dict(layers),
        "feature_size": FEATURES,
        "max_span_width": WIDTH,
        "spans_per_word": 0.5,
        "max_antecedents": 6,
        "coarse_to_fine": coarse,
        "inference_order": order,
    }
    reader = {"type": "coref", "token_indexers": indexers, "max_span_width": WIDTH}
    words = {f"vocabulary/{name}.txt": "\n".join([*known, ""]).encode() for name, known in VOCABULARY.items()}
    return {"config.json": {"dataset_reader": reader, "model": model}, "weights.th": weights, **words}


def _over(encoder):
    settings = {"type": "pretrained_transformer_mismatched", "model_name": str(encoder), "max_length": WINDOW}
    weights = {TRANSFORMER + k: v for k, v in AutoModel.from_pretrained(encoder).state_dict().items()}
    return {"tokens": settings}, {"tokens": dict(settings)}, {"type": "pass_through"}, weights, 16, 16


def _lstm():
    indexers = {"tokens": {"type": "single_id"}, "token_characters": {"type": "characters"}}
    cnn = {"type": "cnn", "embedding_dim": 3, "num_filters": 5, "ngram_filter_sizes": [3]}
    embedders = {
        "tokens": {"type": "embedding", "embedding_dim": 6},
        "token_characters": {"type": "character_encoding", "embedding": {"embedding_dim": 3}, "encoder": cnn},
    }
    lstm = torch.nn.LSTM(11, 4, bidirectional=True)
    weights = {
        f"{EMBEDDER}tokens.weight": torch.randn(6, 6),
        f"{CHARACTERS}_embedding._module.weight": torch.randn(262, 3),
        f"{CHARACTERS}_encoder._module.conv_layer_0.weight": torch.randn(5, 3, 3),
        f"{CHARACTERS}_encoder._module.conv_layer_0.bias": torch.randn(5),
        **{f"_context_layer._module.{name}": weight for name, weight in lstm.state_dict().items()},
    }
    return indexers, embedders, {"type": "lstm", "hidden_size": 4, "bidirectional": True}, weights, 11, 8


def pack(path, contents, extra=()):
    """`extra` are further members with no content, such as links."""
    with tarfile.open(path, "w:gz") as tar:
        for member in extra:
            tar.addfile(member)
        for name, content in contents.items():
            if name.endswith(".th") and not isinstance(content, bytes):
                torch.save(content, saved := io.BytesIO())
                content = saved.getvalue()
            elif isinstance(content, dict):
                content = json.dumps(content).encode()
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return path

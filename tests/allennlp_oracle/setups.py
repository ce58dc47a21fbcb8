"""The AllenNLP training configurations of the tiny archives."""

FEATURES, WIDTH, HIDDEN = 6, 5, 24

# name: (encoder, or None for words and characters under an LSTM; coarse-to-fine; inference order)
NATIVE = {
    "bert": ("bert", True, 2),
    "bert-plain": ("bert", False, 1),
    "bert-lowercasing": ("bare-bert", True, 1),
    "bert-variants": ("bert", True, 2),
    "roberta": ("roberta", True, 3),
    "lstm": (None, False, 1),
    "lstm-variants": (None, False, 2),
    "lstm-coarse-to-fine": (None, True, 2),
}
# What only AllenNLP itself runs.
FOREIGN = {
    "self-attention": ("bert", True, 1),
    "word-pieces": ("bert", False, 1),
    "continued": NATIVE["lstm"],
}
SETUPS = NATIVE | FOREIGN


def _transformer(encoder):
    settings = {"type": "pretrained_transformer_mismatched", "model_name": str(encoder), "max_length": 64}
    return {"tokens": settings}, {"tokens": dict(settings)}, {"type": "pass_through", "input_dim": 24}, 24, 24


def _lstm():
    indexers = {
        "tokens": {"type": "single_id", "lowercase_tokens": False},
        "token_characters": {"type": "characters", "min_padding_length": 3},
    }
    embedders = {
        "tokens": {"type": "embedding", "embedding_dim": 12},
        "token_characters": {
            "type": "character_encoding",
            "embedding": {"num_embeddings": 262, "embedding_dim": 4, "vocab_namespace": "token_characters"},
            "encoder": {"type": "cnn", "embedding_dim": 4, "num_filters": 8, "ngram_filter_sizes": [3]},
        },
    }
    context = {"type": "lstm", "bidirectional": True, "input_size": 20, "hidden_size": 8, "num_layers": 1}
    return indexers, embedders, context, 20, 16


def config(name, folder, data):
    encoder, coarse_to_fine, order = SETUPS[name]
    indexers, embedders, context, word, in_context = _transformer(folder / encoder) if encoder else _lstm()
    reader = {"type": "coref", "token_indexers": indexers, "max_span_width": WIDTH}
    layers = {"num_layers": 2, "hidden_dims": HIDDEN, "activations": "relu", "dropout": 0.0}
    match name:
        case "bert-variants":
            embedders["tokens"]["sub_token_mode"] = "first"
            for user in (indexers, embedders):
                user["tokens"] |= {"max_length": 16, "tokenizer_kwargs": {"do_lower_case": True}}
            context = {"type": "lstm", "input_size": word, "hidden_size": in_context}
            layers |= {"hidden_dims": [HIDDEN, 20], "activations": ["tanh", "gelu"]}
        case "lstm-variants":
            indexers["tokens"]["lowercase_tokens"] = True
            embedders["token_characters"]["encoder"] |= {"num_filters": 4, "ngram_filter_sizes": [2, 3]}
            context["num_layers"] = 2
            reader["max_span_width"] = WIDTH - 2
            layers["num_layers"] = 1
        case "self-attention":
            context = {"type": "pytorch_transformer", "input_dim": word, "num_layers": 1}
            context |= {"feedforward_hidden_dim": 16, "num_attention_heads": 2}
        case "word-pieces":
            indexers["tokens"]["type"] = embedders["tokens"]["type"] = "pretrained_transformer"
            reader["wordpiece_modeling_tokenizer"] = {"model_name": str(folder / encoder)}
    span = 2 * in_context + word + FEATURES
    model = {
        "type": "coref",
        "text_field_embedder": {"token_embedders": embedders},
        "context_layer": context,
        "mention_feedforward": {"input_dim": span, **layers},
        "antecedent_feedforward": {"input_dim": 3 * span + FEATURES, **layers},
        "feature_size": FEATURES,
        "max_span_width": WIDTH,
        "spans_per_word": 0.8,
        "max_antecedents": 16,
        "coarse_to_fine": coarse_to_fine,
        "inference_order": order,
        "lexical_dropout": 0.0,
    }
    if name == "continued":
        model = {"type": "from_archive", "archive_file": str(folder / "lstm.tar.gz")}
    return {
        "dataset_reader": reader | {"max_sentences": 12},
        "validation_dataset_reader": reader,
        "train_data_path": str(data),
        "model": model,
        "data_loader": {"batch_size": 1},
        "trainer": {
            "num_epochs": 3,
            "cuda_device": -1,
            "grad_norm": 5.0,
            "optimizer": {"type": "adam", "lr": 0.005},
            "run_confidence_checks": False,
        },
    }

"""Lee et al. (2018) a span and a pair at a time, on an archive's own weights. It shares no code with the plugin."""

import torch
from transformers import AutoModel, AutoTokenizer

from e2e.archives import CHARACTERS, EMBEDDER, VOCABULARY, WINDOW


def _transformer(encoder, words):
    tokenizer, model = AutoTokenizer.from_pretrained(encoder), AutoModel.from_pretrained(encoder).eval()
    split = [tokenizer.encode(word, add_special_tokens=False) for word in words]
    ids, states = [piece for word in split for piece in word], []
    for start in range(0, len(ids), WINDOW - 2):
        window = [tokenizer.cls_token_id, *ids[start : start + WINDOW - 2], tokenizer.sep_token_id]
        states += model(torch.tensor([window])).last_hidden_state[0, 1:-1]
    vectors = torch.stack([sum((states.pop(0) for _ in w), torch.zeros(16)) / max(len(w), 1) for w in split])
    return vectors, vectors


def _lstm(weights, words):
    def number(namespace, item):
        return VOCABULARY[namespace].index(item) + 1 if item in VOCABULARY[namespace] else 1

    def vector(word):
        letters = weights[f"{CHARACTERS}_embedding._module.weight"][
            [number("token_characters", c) for c in word]
        ]
        kernel, bias = (weights[f"{CHARACTERS}_encoder._module.conv_layer_0.{n}"] for n in ("weight", "bias"))
        windows = [(kernel * letters[at : at + 3].T).sum((1, 2)) + bias for at in range(len(word) - 2)]
        strongest = torch.stack([torch.zeros(5), *windows]).amax(0)
        return torch.cat([strongest, weights[f"{EMBEDDER}tokens.weight"][number("tokens", word)]])

    lstm = torch.nn.LSTM(11, 4, bidirectional=True)
    lstm.load_state_dict({name: weights[f"_context_layer._module.{name}"] for name in lstm.state_dict()})
    vectors = torch.stack([vector(word) for word in words])
    return vectors, lstm(vectors)[0]


@torch.no_grad()
def links(members, document):
    """For each kept span, the score of each of its possible antecedents."""
    weights, model = members["weights.th"], members["config.json"]["model"]
    encoder = model["text_field_embedder"]["token_embedders"]["tokens"].get("model_name")
    words = [{"/.": ".", "/?": "?"}.get(word, word) for word in document.tokens]
    vectors, context = _transformer(encoder, words) if encoder else _lstm(weights, words)

    def layer(name, *parts):
        return weights[f"{name}.weight"] @ torch.cat(parts) + weights[f"{name}.bias"]

    def score(kind, *parts):
        hidden = layer(f"_{kind}_feedforward._module._linear_layers.0", *parts).relu()
        hidden = layer(f"_{kind}_feedforward._module._linear_layers.1", hidden).relu()
        return float(layer(f"_{kind}_scorer._module", hidden))

    def represent(start, end):
        logits = [layer("_attentive_span_extractor._global_attention._module", v) for v in vectors[start:end]]
        width = weights["_endpoint_span_extractor._span_width_embedding.weight"][end - 1 - start]
        return torch.cat(
            [context[start], context[end - 1], width, torch.cat(logits).softmax(0) @ vectors[start:end]]
        )

    g = {
        (start, end): represent(start, end)
        for sentence in document.sentences
        for start in range(sentence.start, sentence.end)
        for end in range(start + 1, min(start + model["max_span_width"], sentence.end) + 1)
    }
    mention = {span: score("mention", g[span]) for span in g}
    kept = sorted(sorted(g, key=mention.get, reverse=True)[: int(model["spans_per_word"] * len(words))])

    base = {}
    for place, i in enumerate(kept):
        earlier = {j: mention[i] + mention[j] for j in reversed(kept[:place])}
        if model["coarse_to_fine"]:
            earlier = {j: s + float(g[i] @ layer("_coarse2fine_scorer", g[j])) for j, s in earlier.items()}
            earlier = dict(sorted(earlier.items(), key=lambda item: -item[1]))
        base[i] = dict(list(earlier.items())[: model["max_antecedents"]])

    def pair(g, i, j):
        apart = kept.index(i) - kept.index(j)
        bucket = apart if apart < 5 else min(9, apart.bit_length() + 2)
        return base[i][j] + score(
            "antecedent", g[i], g[j], g[i] * g[j], weights["_distance_embedding.weight"][bucket]
        )

    def refined(g, i, scores):
        expected = torch.tensor([0.0, *scores.values()]).softmax(0) @ torch.stack([g[i], *map(g.get, scores)])
        keep = layer("_span_updating_gated_sum._gate", g[i], expected).sigmoid()
        return keep * g[i] + (1 - keep) * expected

    found = {}
    for _ in range(model["inference_order"]):
        g = {i: refined(g, i, found[i]) for i in kept} if found else g
        found = {i: {j: pair(g, i, j) for j in base[i]} for i in kept}
    return found


def clusters(found):
    groups = {span: frozenset([span]) for span in found}
    for span, scores in found.items():
        if scores and max(scores.values()) > 0:
            joined = groups[span] | groups[max(scores, key=scores.get)]
            groups |= dict.fromkeys(joined, joined)
    return {group for group in groups.values() if len(group) > 1}

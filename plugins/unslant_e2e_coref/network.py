"""E2E-Coref as AllenNLP computes it, in chunks, so that memory grows only with the spans that are kept."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import floor

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, linear, pad

from unslant import Document
from unslant_e2e_coref.config import LstmSettings, Settings
from unslant_e2e_coref.embedders import CharacterEmbedder, TransformerEmbedder, WordEmbedder
from unslant_e2e_coref.layers import Scorer, pool, slices

AnyEmbedder = TransformerEmbedder | WordEmbedder | CharacterEmbedder

_ONTONOTES_SPELLINGS = {"/.": ".", "/?": "?"}
_DISTANCE_BUCKETS = (1, 2, 3, 4, 5, 8, 16, 32, 64)  # where each begins, after that of 0
_SPANS_AT_ONCE = 2048
_KEPT_AT_ONCE = 256
_PAIRS_AT_ONCE = 1024


@dataclass(frozen=True)
class Words:
    """A row per word: its own vector, its vector in context, and how much it counts within a span."""

    vectors: Tensor
    context: Tensor
    attention: Tensor

    def around(self, spans: Tensor) -> tuple["Words", Tensor, Tensor]:
        """Only the words that `spans` reach, and the first and last word of each span among those."""
        reach = slice(int(spans[:, 0].min()), int(spans[:, 1].max()))
        near = Words(self.vectors[reach], self.context[reach], self.attention[reach])
        return near, spans[:, 0] - reach.start, spans[:, 1] - 1 - reach.start


@dataclass(frozen=True)
class Scores:
    """A row per kept span, in document order.

    `spans` are half-open. `antecedents` are row numbers. `links` has a first column of zeros for "no antecedent",
    then one for each of `antecedents`, and is minus infinity where a span has too few before it.
    """

    spans: Tensor
    mentions: Tensor
    antecedents: Tensor
    links: Tensor

    def clusters(self) -> list[list[tuple[int, int]]]:
        spans = [(start, end) for start, end in self.spans.tolist()]
        clusters: dict[int, list[tuple[int, int]]] = {}
        heads: dict[int, int] = {}
        for row, (slot, rows) in enumerate(
            zip(self.links.argmax(dim=1).tolist(), self.antecedents.tolist(), strict=True)
        ):
            if slot:
                head = heads[row] = heads.get(rows[slot - 1], rows[slot - 1])
                clusters.setdefault(head, [spans[head]]).append(spans[row])
        return list(clusters.values())


class Network(nn.Module):
    def __init__(self, settings: Settings, embedders: Mapping[str, AnyEmbedder]) -> None:
        super().__init__()
        model = self.settings = settings.model
        self.max_span_width = settings.dataset_reader.max_span_width
        self.embedders = nn.ModuleList(embedders[name] for name in sorted(embedders))
        self.dropout = nn.Dropout(model.lexical_dropout)
        word = context = sum(embedder.width for embedder in embedders.values())
        self.lstm = None
        if isinstance(lstm := model.context_layer, LstmSettings):
            self.lstm = nn.LSTM(
                word,
                lstm.hidden_size,
                lstm.num_layers,
                lstm.bias,
                dropout=lstm.dropout,
                bidirectional=lstm.bidirectional,
            )
            context = lstm.hidden_size * (1 + lstm.bidirectional)
        blocks = context, context, model.feature_size, word
        span = sum(blocks)
        self.widths = nn.Embedding(model.max_span_width, model.feature_size)
        self.distances = nn.Embedding(len(_DISTANCE_BUCKETS) + 1, model.feature_size)
        self.attention = nn.Linear(word, 1)
        self.mention = Scorer(blocks, model.mention_feedforward)
        self.pair = Scorer((span, span, span, model.feature_size), model.antecedent_feedforward)
        self.coarse = nn.Linear(span, span) if model.coarse_to_fine else None
        self.gate = nn.Linear(2 * span, 1) if model.inference_order > 1 else None

    def forward(self, document: Document) -> Scores:
        if not document.tokens:
            return self._nothing()
        return self.resolve(self.embed(document.tokens), document)

    def embed(self, tokens: Sequence[str]) -> Words:
        spelt = [_ONTONOTES_SPELLINGS.get(token, token) for token in tokens]
        vectors = self.dropout(torch.cat([embed(spelt).float() for embed in self.embedders], dim=1))
        context = vectors if self.lstm is None else self.lstm(vectors)[0].float()
        return Words(vectors, context, self.attention(vectors).squeeze(1).float())

    def resolve(self, words: Words, document: Document) -> Scores:
        spans = self._prune(words, document)
        if not len(spans):
            return self._nothing()
        vectors = self.represent(words, spans)
        mentions = torch.cat([self.mention(part) for part in torch.split(vectors, _KEPT_AT_ONCE)])
        antecedents, base = self._shortlist(vectors, mentions)
        links = self._link(vectors, antecedents, base)
        for _ in range(self.settings.inference_order - 1):
            vectors = self._refine(vectors, antecedents, links)
            links = self._link(vectors, antecedents, base)
        return Scores(spans, mentions, antecedents, links)

    def represent(self, words: Words, spans: Tensor) -> Tensor:
        """A vector for each span."""
        parts = []
        for some in torch.split(spans, _KEPT_AT_ONCE):
            near, first, last = words.around(some)
            ends = embedding(first, near.context), embedding(last, near.context)
            pooled = pool(near.vectors, near.attention, first, last)
            parts.append(torch.cat([*ends, self.widths(last - first), pooled], dim=1))
        return torch.cat(parts)

    def _nothing(self) -> Scores:
        empty = self.widths.weight.new_empty
        return Scores(empty(0, 2).long(), empty(0), empty(0, 0).long(), empty(0, 1))

    def _candidates(self, document: Document) -> Tensor:
        """Every span inside a sentence up to the width limit, by start and then by end."""
        device = self.widths.weight.device
        bounds = torch.tensor([sentence.bounds for sentence in document.sentences], device=device)
        limits = bounds[:, 1].repeat_interleave(bounds[:, 1] - bounds[:, 0])
        starts = torch.arange(len(limits), device=device)[:, None]
        spans = (starts + torch.arange(self.max_span_width, device=device) < limits[:, None]).nonzero()
        spans[:, 1] += spans[:, 0] + 1
        return spans

    @torch.no_grad()
    def _prune(self, words: Words, document: Document) -> Tensor:
        candidates = self._candidates(document)
        (on_first, on_last, on_width, on_pooled), bias = self.mention.first_layer()
        by_width = linear(self.widths.weight, on_width, bias)
        scores = words.attention.new_empty(len(candidates))
        for some in slices(len(candidates), _SPANS_AT_ONCE):
            near, first, last = words.around(candidates[some])
            hidden = pool(linear(near.vectors, on_pooled), near.attention, first, last)
            hidden += embedding(first, linear(near.context, on_first))
            hidden += embedding(last, linear(near.context, on_last))
            hidden += embedding(last - first, by_width)
            scores[some] = self.mention.finish(hidden)
        count = min(floor(self.settings.spans_per_word * len(document.tokens)), len(candidates))
        return candidates[scores.topk(count, sorted=False).indices.sort().values]

    def _shortlist(self, vectors: Tensor, mentions: Tensor) -> tuple[Tensor, Tensor]:
        """Each span's possible antecedents, and the part of their scores that is cheap to compute."""
        count = min(len(vectors), self.settings.max_antecedents)
        rows = torch.arange(len(vectors), device=vectors.device)
        if self.coarse is None:
            nearest = rows[:, None] - 1 - rows[:count]
            base = mentions[:, None] + mentions[nearest.clamp(min=0)]
            return nearest.clamp(min=0), base.masked_fill(nearest < 0, -torch.inf)

        projected = self.coarse(vectors)
        antecedents, bases = [], []
        for some in slices(len(vectors), _KEPT_AT_ONCE):
            earlier = slice(max(some.stop, count))
            base = mentions[some, None] + mentions[earlier] + vectors[some] @ projected[earlier].T
            base = base.masked_fill(rows[earlier] >= rows[some, None], -torch.inf)
            antecedents.append(base.topk(count, sorted=False).indices.sort().values)
            bases.append(base.gather(1, antecedents[-1]))
        return torch.cat(antecedents), torch.cat(bases)

    def _link(self, vectors: Tensor, antecedents: Tensor, base: Tensor) -> Tensor:
        (on_span, on_antecedent, on_product, on_distance), bias = self.pair.first_layer()
        as_span, as_antecedent = linear(vectors, on_span), linear(vectors, on_antecedent)
        by_distance = linear(self.distances.weight, on_distance, bias)
        rows, slots = (base > -torch.inf).nonzero().unbind(dim=1)
        earlier = antecedents[rows, slots]
        buckets = torch.bucketize(rows - earlier, rows.new_tensor(_DISTANCE_BUCKETS), right=True)
        vectors, on_product = vectors.to(as_span.dtype), on_product.to(as_span.dtype)  # under autocast, once

        fine = torch.zeros_like(base)
        # The backward pass keeps every chunk anyway, and would make whole gradients for each.
        for some in slices(len(rows), _PAIRS_AT_ONCE * (64 if base.requires_grad else 1)):
            product = vectors.index_select(0, rows[some]).mul_(vectors.index_select(0, earlier[some]))
            hidden = linear(product, on_product)
            hidden += as_span.index_select(0, rows[some])
            hidden += as_antecedent.index_select(0, earlier[some])
            hidden += by_distance.index_select(0, buckets[some])
            fine[rows[some], slots[some]] = self.pair.finish(hidden)
        return pad(base + fine, (1, 0))

    def _refine(self, vectors: Tensor, antecedents: Tensor, links: Tensor) -> Tensor:
        """Higher-order inference: each span moves towards its expected antecedent."""
        assert self.gate is not None
        sources = torch.cat([torch.arange(len(vectors), device=vectors.device)[:, None], antecedents], dim=1)
        expected = nn.functional.embedding_bag(
            sources, vectors, per_sample_weights=links.softmax(dim=1), mode="sum"
        )
        on_own, on_expected = self.gate.weight.chunk(2, dim=1)
        keep = torch.sigmoid(linear(vectors, on_own, self.gate.bias) + linear(expected, on_expected))
        return expected.lerp(vectors, keep.float())

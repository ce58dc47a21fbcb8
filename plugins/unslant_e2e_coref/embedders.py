"""From words to a vector each."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from unslant_e2e_coref.config import CharacterSettings, TableSettings, TransformerSettings
from unslant_e2e_coref.layers import slices
from unslant_torch import Pieces, states_at
from unslant_torch.networks import Encoder

UNKNOWN = "@@UNKNOWN@@"
_PIECES_AT_ONCE = 1024
_CHARACTERS_AT_ONCE = 2**14


class TransformerEmbedder(nn.Module):
    """Encodes a document's pieces in windows that do not overlap, and pools each word's pieces."""

    def __init__(
        self, encoder: Encoder, pieces: Pieces, max_length: int, settings: TransformerSettings
    ) -> None:
        super().__init__()
        self.encoder = encoder.requires_grad_(settings.train_parameters)
        for layer in encoder.encoder.layer:
            layer.attention.self.dropout.p = 0.0  # on a CPU, the dearest dropout by far
        self.width: int = encoder.config.hidden_size
        self._pieces = pieces
        self._window = max_length - 2
        self._first_only = settings.sub_token_mode == "first"

    def forward(self, words: Sequence[str]) -> Tensor:
        device = self.encoder.device
        split = [self._pieces.of(word) for word in words]
        ids = torch.tensor([piece for word in split for piece in word], dtype=torch.long, device=device)
        counts = torch.tensor([len(word) for word in split], device=device)
        owners = torch.arange(len(words), device=device).repeat_interleave(counts)
        shares = (
            (owners.diff(prepend=owners.new_tensor([-1])) > 0) if self._first_only else 1 / counts[owners]
        )

        vectors = torch.zeros(len(words), self.width, device=device)
        # A short last window goes alone, since padding would cost as much as words do.
        full = len(ids) - len(ids) % self._window
        batches = slices(full, self._window * max(1, _PIECES_AT_ONCE // self._window))
        for some in [*batches, slice(full, len(ids))] if full < len(ids) else batches:
            states = self._encode(torch.stack(torch.split(ids[some], self._window)))
            vectors.index_add_(0, owners[some], states.float() * shares[some, None])
        return vectors

    def _encode(self, windows: Tensor) -> Tensor:
        """A state for each piece."""
        ids = pad(pad(windows, (1, 0), value=self._pieces.start), (0, 1), value=self._pieces.end)
        inner = torch.arange(1, ids.shape[1] - 1, device=ids.device).expand(len(ids), -1)
        return states_at(self.encoder, ids, torch.ones_like(ids), inner).flatten(0, 1)


class WordEmbedder(nn.Embedding):
    def __init__(
        self, vocabulary: Mapping[str, int], rows: int, lower: bool, settings: TableSettings
    ) -> None:
        super().__init__(rows, settings.embedding_dim)
        self.requires_grad_(settings.trainable)
        self.width = settings.embedding_dim
        self._vocabulary, self._lower = vocabulary, lower

    def forward(self, words: Sequence[str]) -> Tensor:  # type: ignore[override]
        unknown = self._vocabulary[UNKNOWN]
        ids = [self._vocabulary.get(word.lower() if self._lower else word, unknown) for word in words]
        return super().forward(torch.tensor(ids, device=self.weight.device))


class CharacterEmbedder(nn.Module):
    """Each filter's strongest response inside a word, or zero for a word shorter than the filter."""

    def __init__(self, vocabulary: Mapping[str, int], rows: int, settings: CharacterSettings) -> None:
        super().__init__()
        size, cnn = settings.embedding.embedding_dim, settings.encoder
        self.table = nn.Embedding(rows, size).requires_grad_(settings.embedding.trainable)
        self.filters = nn.ModuleList(nn.Conv1d(size, cnn.num_filters, n) for n in cnn.ngram_filter_sizes)
        self.dropout = nn.Dropout(settings.dropout)
        self.width = cnn.num_filters * len(self.filters)
        self._vocabulary, self._sizes = vocabulary, cnn.ngram_filter_sizes

    def forward(self, words: Sequence[str]) -> Tensor:
        # Each distinct word once, and by length, so that one long URL does not pad all the others.
        distinct = sorted(dict.fromkeys(words), key=len, reverse=True)
        encoded, done = [], 0
        while done < len(distinct):
            length = max(len(distinct[done]), *self._sizes)
            batch = distinct[done : done + max(1, _CHARACTERS_AT_ONCE // length)]
            encoded.append(self._encode(batch, length))
            done += len(batch)
        rows = {word: row for row, word in enumerate(distinct)}
        vectors: Tensor = self.dropout(torch.cat(encoded)[[rows[word] for word in words]])
        return vectors

    def _encode(self, words: Sequence[str], length: int) -> Tensor:
        unknown = self._vocabulary[UNKNOWN]
        padded = [
            [self._vocabulary.get(c, unknown) for c in word] + [0] * (length - len(word)) for word in words
        ]
        ids = torch.tensor(padded, device=self.table.weight.device)
        characters = self.table(ids).transpose(1, 2)
        responses = [
            (convolve(characters).relu() * (ids[:, None, size - 1 :] > 0)).amax(dim=2)
            for convolve, size in zip(self.filters, self._sizes, strict=True)
        ]
        return torch.cat(responses, dim=1)

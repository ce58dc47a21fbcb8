"""Tags words with a transformers token classifier."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from unslant import Document, Span, UnslantError
from unslant.plugin import progress
from unslant_tagger.tags import spans_of
from unslant_torch.networks import find_device, loading_from

_BATCH_PIECES = 2048
_MOST_PIECES = 512


class TokenClassifier:
    """A tagger that gives each word the tag of its first piece. Long text is tagged in overlapping windows."""

    def __init__(self, location: str, device: str) -> None:
        self._device = find_device(device)
        source = str(Path(location).expanduser()) if location.startswith("~") else location
        # Or transformers may post the name of a model without safetensors to a converter on another host.
        os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
        with loading_from("tagger", location):
            network, report = AutoModelForTokenClassification.from_pretrained(
                source, output_loading_info=True, trust_remote_code=False, dtype=torch.float32
            )
            self._tokenizer: Any = AutoTokenizer.from_pretrained(
                source, add_prefix_space=True, trust_remote_code=False
            )
        self._tags = [network.config.id2label[index] for index in range(network.config.num_labels)]
        if report["missing_keys"] or "O" not in self._tags:
            raise UnslantError(
                f"{location!r} is not a trained entity tagger: it needs a token-classification head whose labels "
                "are O and tags such as B-PER. Try hf:dslim/bert-base-NER."
            )
        self._network = network.to(self._device).eval()
        positions = (
            getattr(network.config, "max_position_embeddings", _MOST_PIECES + 2) - 2
        )  # RoBERTa's offset
        self._length = min(self._tokenizer.model_max_length, positions, _MOST_PIECES)

    def __call__(self, documents: Sequence[Document]) -> list[list[Span]]:
        if not documents:
            return []
        windows = self._tokenizer(
            [list(document.tokens) or [""] for document in documents],
            is_split_into_words=True,
            truncation=True,
            max_length=self._length,
            stride=self._length // 4,
            return_overflowing_tokens=True,
        )
        tags = [["O"] * len(document.tokens) for document in documents]
        # Of two windows that hold a word, the one in which it lies further from an edge decides.
        margins = [[-1] * len(document.tokens) for document in documents]
        for row, best in self._best_tags(windows["input_ids"]):
            owner, words = windows["overflow_to_sample_mapping"][row], windows.word_ids(row)
            for piece, word in enumerate(words):
                margin = min(piece, len(words) - piece)
                if (
                    word is not None
                    and (piece == 0 or word != words[piece - 1])
                    and margin > margins[owner][word]
                ):
                    tags[owner][word], margins[owner][word] = self._tags[best[piece]], margin
        return [spans_of(own) for own in tags]

    def _best_tags(self, rows: Sequence[list[int]]) -> Iterator[tuple[int, list[int]]]:
        """Each row's number with the best tag of each of its pieces, from batches of like length."""
        waiting = sorted(range(len(rows)), key=lambda row: -len(rows[row]))
        with progress("Tagging", len(rows)) as advance:
            while waiting:
                width = max(len(rows[waiting[0]]), 1)
                batch, waiting = waiting[: (size := max(_BATCH_PIECES // width, 1))], waiting[size:]
                padding = self._tokenizer.pad_token_id or 0
                ids = torch.tensor([rows[row] + [padding] * (width - len(rows[row])) for row in batch])
                mask = torch.arange(width) < torch.tensor([[len(rows[row])] for row in batch])
                with torch.inference_mode():
                    output = self._network(
                        input_ids=ids.to(self._device), attention_mask=mask.long().to(self._device)
                    )
                yield from zip(batch, output.logits.argmax(dim=-1).tolist(), strict=True)
                advance(len(batch))

"""Tags words with a transformers token classifier."""

from bisect import bisect_left
from collections.abc import Sequence
from copy import deepcopy
from itertools import accumulate, groupby

from transformers import AutoModelForTokenClassification

from unslant import Document, Span, UnslantError
from unslant.plugin import progress
from unslant.support import character_bounds
from unslant_tagger.tags import parsed, spans_of
from unslant_torch import Features, as_features, load_config
from unslant_torch.inputs import BF16_MARGIN, Rerun
from unslant_torch.networks import (
    batched,
    find_device,
    from_state,
    has_fast_bf16,
    in_precision,
    input_length,
    load_tokenizer,
    locate,
    own_labels,
    read_weights,
)

_MOST_PIECES = 512
_DOCUMENTS_AT_ONCE = 512


class TokenClassifier:
    """A tagger that gives each word the tag of its first piece. Long text is tagged in overlapping windows."""

    def __init__(self, location: str, device: str) -> None:
        found = find_device(device)
        source, weights = locate(location, short_names=True)
        config = load_config(source, None)
        network, report = from_state(AutoModelForTokenClassification, config, read_weights(weights))
        labels = own_labels(config)
        if report["missing_keys"] or report["mismatched_keys"] or not {"O", "o"} & {*labels}:
            raise UnslantError(
                f"{location!r} is not a trained entity tagger: it needs a token-classification head whose labels "
                "are O and tags such as B-PER. Try hf:dslim/bert-base-NER."
            )
        self._tags = parsed(labels)
        self._tokenizer = load_tokenizer(source, config, add_prefix_space=True, split_special_tokens=True)
        self._frame = self._tokenizer("a", return_special_tokens_mask=True)
        special = self._frame["special_tokens_mask"]
        self._before, self._after = special.index(0), len(special) - special[::-1].index(0)
        most = min(self._tokenizer.model_max_length, input_length(config, None, _MOST_PIECES))
        self._room = most - sum(special)
        self._run = batched(network.to(found).eval(), found)
        if has_fast_bf16(found):
            self._run = Rerun(batched(in_precision(deepcopy(network), "bf16"), found), self._run, BF16_MARGIN)

    def __call__(self, documents: Sequence[Document]) -> list[list[Span]]:
        spans = []
        with progress("Tagging", len(documents)) as advance:
            for first in range(0, len(documents), _DOCUMENTS_AT_ONCE):
                spans += (found := self._spans(documents[first : first + _DOCUMENTS_AT_ONCE]))
                advance(len(found))
        return spans

    def _spans(self, documents: Sequence[Document]) -> list[list[Span]]:
        split = list(map(self._pieces, documents))
        overlap = self._room // 4
        starts = [range(0, max(len(ids) - overlap, bool(ids)), self._room - overlap) for ids, _ in split]
        windows = [ids[s : s + self._room] for (ids, _), own in zip(split, starts, strict=True) for s in own]
        logits, found = iter(self._run(map(self._row, windows))), []
        for (_, firsts), own in zip(split, starts, strict=True):
            best: list[int] = []
            for start in own:  # of two windows that hold a piece, the one whose edge is further off decides
                skipped = overlap // 2 if start else 0
                best[start + skipped :] = next(logits)[self._before + skipped :].argmax(axis=1).tolist()
            words = [[*same] for _, same in groupby(firsts, firsts.get)]  # one piece can hold several
            spans = spans_of([self._tags[best[firsts[same[0]]]] for same in words])
            found.append([Span(words[s.start][0], words[s.end - 1][-1] + 1, s.type) for s in spans])
        return found

    def _pieces(self, document: Document) -> tuple[list[int], dict[int, int]]:
        """The ids of the running text, and for each word that has pieces the place of the first."""
        text = document.text.encode(errors="replace").decode()
        words = character_bounds(document.tokens, document.gaps)
        if not self._tokenizer.is_fast:  # it gives no offsets
            spelt = [self._tokenizer.encode(text[a:b], add_special_tokens=False) for a, b in words]
            places = enumerate(accumulate(map(len, spelt[:-1]), initial=0))
            return [id for ids in spelt for id in ids], {
                n: place for n, place in places if any(spelt[n : n + 1])
            }
        encoded = self._tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        offsets = [*encoded["offset_mapping"], (len(text), len(text) + 1)]
        firsts = {}
        for word, (start, end) in enumerate(words):
            # A piece that is only the space before a word, as SentencePiece's can be, is the word's first.
            reach = start if text[start - 1 : start] == " " else start + 1
            place = bisect_left(offsets, reach, key=lambda bounds: bounds[1])
            if offsets[place][0] < end:
                firsts[word] = place
        return encoded["input_ids"], firsts

    def _row(self, window: list[int]) -> Features:
        """With the tokens that the tokenizer puts round a text: XLNet's come last, and have their own type."""
        ids, types = self._frame["input_ids"], self._frame.get("token_type_ids", ())
        own = [*types[self._before : self._before + 1] * (self._before + len(window)), *types[self._after :]]
        others = {"token_type_ids": own} if any(types) else {}
        return as_features(ids[: self._before] + window + ids[self._after :], **others)

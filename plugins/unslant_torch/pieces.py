"""From words and text to vocabulary ids, with nothing but the `tokenizers` library."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any

from unslant import MASK, UnslantError

_MOST_WORDS = 2**17


@dataclass(frozen=True)
class Specials:
    """How a tokenizer spells the tokens that open and close an input, and its mask, if it has them."""

    start: str | None
    end: str | None
    mask: str | None


class Pieces:
    """A tokenizer for which text is only ever text: a literal "[SEP]" is cut up like any other word.

    `load_pieces` makes one. It pickles, and needs neither torch nor transformers. A featuriser uses `of`,
    `of_text`, `id`, `start`, `end` and `mask`, and an adapter `add` and `len`; the rest is the kit's own.
    """

    def __init__(self, tokenizer_json: str, specials: Specials) -> None:
        from tokenizers import Tokenizer  # not above: every command imports this module

        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True
        self.specials = specials
        added = self._tokenizer.get_added_tokens_decoder().values()
        self._mask_takes_space = any(token.lstrip for token in added if token.content == specials.mask)
        self._words: dict[str, tuple[int, ...]] = {}

    @cached_property
    def start(self) -> int:
        """The id that opens an input, such as that of `[CLS]`."""
        return self.id(self.specials.start or "[CLS]")

    @cached_property
    def end(self) -> int:
        """The id that closes an input, such as that of `[SEP]`."""
        return self.id(self.specials.end or "[SEP]")

    @cached_property
    def mask(self) -> int:
        """The id of the mask token."""
        return self.id(self.specials.mask or "[MASK]")

    def of(self, word: str) -> tuple[int, ...]:
        """The ids of one word alone, with a space before it if that should count. `MASK` gives the mask token."""
        if word == MASK and self.specials.mask:
            return (self.mask,)
        if word not in self._words:
            if len(self._words) >= _MOST_WORDS:
                self._words.clear()
            self._words[word] = tuple(self._tokenizer.encode(_valid(word), add_special_tokens=False).ids)
        return self._words[word]

    def of_text(self, text: str) -> list[int]:
        """The ids of running text, with no start or end token. Each `MASK` in it is read as the mask token."""
        return self.of_texts([text])[0]

    def id(self, token: str) -> int:
        """The id of a whole token, such as a marker. One that the vocabulary lacks is an `UnslantError`."""
        found: int | None = self._tokenizer.token_to_id(token)
        if found is None:
            raise UnslantError(f"The encoder's vocabulary lacks {token!r}. Use another encoder or format.")
        return found

    def add(self, tokens: Iterable[str]) -> None:
        """Append to the vocabulary, in order, the markers that it lacks. Text that spells one out stays text."""
        from tokenizers import AddedToken

        self._tokenizer.add_special_tokens([AddedToken(t, special=True, normalized=False) for t in tokens])
        self._words.clear()
        vars(self).pop("_reading_specials", None)

    def __len__(self) -> int:
        return int(self._tokenizer.get_vocab_size())

    def __contains__(self, token: str) -> bool:
        return self._tokenizer.token_to_id(token) is not None

    def of_texts(self, texts: Sequence[str]) -> list[list[int]]:
        """`of_text` for many texts in one call."""
        stretches = list(map(self._between_masks, texts))
        flat = [_valid(stretch) for some in stretches for stretch in some]
        found = (each.ids for each in self._tokenizer.encode_batch_fast(flat, add_special_tokens=False))
        rows = []
        for some in stretches:
            rows.append(ids := next(found))
            for _ in some[1:]:
                ids += (self.mask, *next(found))
        return rows

    def _between_masks(self, text: str) -> Sequence[str]:
        *before, last = text.split(MASK)
        return [*(map(str.rstrip, before) if self._mask_takes_space else before), last]

    def of_marked(self, texts: Sequence[str]) -> list[Any]:
        """Each text's `ids` and `type_ids` as in transformers: special tokens in it are read, and put round it."""
        return list(self._reading_specials.encode_batch_fast([*map(_valid, texts)]))

    @cached_property
    def _reading_specials(self) -> Any:
        return type(self._tokenizer).from_str(self.to_json())

    def rows_needed(self, markers: Iterable[str]) -> int:
        """The embeddings that text and `markers` can call for. Other special tokens never reach a model."""
        special = {id for id, token in self._tokenizer.get_added_tokens_decoder().items() if token.special}
        reachable: set[int] = set(self._tokenizer.get_vocab().values()) - special
        return 1 + max(*map(self.id, filter(None, [*astuple(self.specials), *markers])), *reachable)

    def added(self, *, only_special: bool = False) -> list[str]:
        tokens = self._tokenizer.get_added_tokens_decoder().values()
        return [token.content for token in tokens if token.special or not only_special]

    def to_json(self) -> str:
        return str(self._tokenizer.to_str())

    def __reduce__(self) -> tuple[Any, ...]:
        return Pieces, (self.to_json(), self.specials)


def _valid(text: str) -> str:
    """JSON can hold half a surrogate pair, which a tokenizer refuses."""
    return text if text.isascii() else text.encode(errors="replace").decode()

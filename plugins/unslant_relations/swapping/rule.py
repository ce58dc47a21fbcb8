"""The rule `swap-names`."""

from collections.abc import Iterable
from pathlib import Path
from random import Random

from unslant import Document, Edit, Pair, Span, UnslantError
from unslant.plugin import warn
from unslant.support import Record, option
from unslant.tasks import as_tagger, tag
from unslant_relations.swapping.kinds import category_of
from unslant_relations.swapping.pools import NamePool, read_lists
from unslant_relations.swapping.renamer import Renamer
from unslant_relations.swapping.spellings import stem, stems
from unslant_relations.swapping.swaps import Swaps, TaggerOption

_TAGGER = "hf:dslim/bert-base-NER"


class SwapNames:
    """Give both mentions of a pair, or all the names in a document, other names of their kinds."""

    def __init__(
        self,
        names: Path | dict[str, list[str]] | None = None,
        tagger: TaggerOption = None,
        negative: str | None = None,
    ) -> None:
        """Without `names`, pairs take one another's names, and documents invented ones."""
        self._lists = None if names is None else read_lists(names)
        self._tagger, self._negative = None if tagger is None else as_tagger(tagger), negative
        self._swaps = None if names is None else Swaps((), self._tagger, self._lists)
        self._renamer = Renamer(self._lists)
        self._pool = NamePool.from_lists(self._lists or {})
        self._kind_of = {
            stems(words): kind
            for kind, name in self._pool.named()
            for words in (name.words, Document.from_text(name.text).tokens)
        }
        self._lengths = sorted(set(map(len, self._kind_of)))

    def fit(self, records: Iterable[Record]) -> None:
        pairs = (record for record in records if isinstance(record, Pair))
        self._swaps = Swaps(pairs, self._tagger, self._lists, negative=self._negative)
        if self._swaps.basis == "role" and self._swaps.pool.by_kind:
            warn(
                "The pairs have neither entity types nor labels, so swap-names may put a person in the place of "
                f"a city. Add {option('tagger', _TAGGER)}."
            )

    def __call__(self, record: Record, random: Random) -> list[Edit]:
        if isinstance(record, Document):
            return self._renamer.edits(record, self._entities(record), random.getrandbits(48))
        if self._swaps is None:
            raise UnslantError("swap-names has no names yet: call its fit(records), or give it names=FILE.")
        return self._swaps.edits(record, (random.random(), random.random()))

    def _entities(self, document: Document) -> list[Span]:
        """What the tagger finds. With lists, only its entities of their types, and the listed names themselves."""
        if not (self._tagger or self._lists):
            raise UnslantError(
                f"swap-names must find the names of a document. Add {option('tagger', _TAGGER)}, or list them "
                "with swap-names:names=FILE."
            )
        [tagged] = tag(self._tagger, [document]) if self._tagger else [()]
        if not self._lists:
            return list(tagged)
        words = tuple(map(stem, document.tokens))
        covered = {word for span in tagged for word in range(*span.bounds)}
        listed = [
            Span(start, start + length, kind)
            for length in self._lengths
            for start in range(len(words) - length + 1)
            if (kind := self._kind_of.get(words[start : start + length]))
            and start not in covered
            and not (category_of(kind) and "".join(document.tokens[start : start + length]).islower())
        ]
        return [*(span for span in tagged if self._pool.of_kind(span.type or "")), *listed]

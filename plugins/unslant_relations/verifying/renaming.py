"""Other names for a pair whose mentions may have no types."""

from collections.abc import Sequence
from dataclasses import replace

from unslant import Pair, Span
from unslant.support import option
from unslant.tasks import Options
from unslant_relations.swapping.kinds import Kinds, category_of, common_spelling, is_name
from unslant_relations.swapping.renamer import Renamer

_UNKNOWN = "MISC"  # takes a made-up word of the same shape
_REGIONS = ("country", "state", "province", "stateorprovince")


class OtherNames:
    """Renames pairs. A tagger's types choose the names, and the copy has the types that the pair came with."""

    def __init__(self, options: Options) -> None:
        self._renamers = {
            real: Renamer(options.names, options.seed, real_regions=real) for real in (False, True)
        }
        self._kinds = Kinds(options.tagger)
        self._common_nouns = options.common_nouns

    def prepare(self, pairs: Sequence[Pair]) -> None:
        """Tag these pairs' sentences in one call, and forget the earlier ones."""
        self._kinds.forget()
        self._kinds.prepare(pairs)

    def copy(self, pair: Pair, attempt: int, real_regions: bool = False) -> Pair | None:
        """A country or state becomes an invented town, unless its type or `real_regions` asks for its like."""
        if self._common_nouns:
            return None
        types = {common_spelling(span.type or "") for span in (pair.subject, pair.object)}
        renamer = self._renamers[real_regions or not types.isdisjoint(_REGIONS)]
        if pair.subject.type and pair.object.type:
            return renamer.pair(pair, attempt)
        subject, object = (Span(*span.bounds, self._kind(pair, span)) for span in (pair.subject, pair.object))
        typed = replace(pair, subject=subject, object=object, entities=self._kinds.entities(pair))
        copy = renamer.pair(typed, attempt)
        return copy and replace(
            copy,
            subject=Span(*copy.subject.bounds, pair.subject.type),
            object=Span(*copy.object.bounds, pair.object.type),
        )

    def obstacle(self, pair: Pair) -> str:
        """Why a pair has no copy."""
        mentions = pair.subject, pair.object
        if pair.subject.overlaps(pair.object):
            return "The two mentions overlap."
        if self._common_nouns or not any(
            is_name(span.type or _UNKNOWN, pair.words(span)) for span in mentions
        ):
            return "Neither mention is a name."
        if not any(self._kind(pair, span) for span in mentions):
            return (
                "The mentions look like common nouns. If they are names, give them types, or add "
                f"{option('common_nouns', False)}."
            )
        return "No other name fits the sentence for certain."

    def _kind(self, pair: Pair, span: Span) -> str | None:
        """`None` for a word that may carry the meaning, so that a made-up one would lose a true fact."""
        kind, basis = self._kinds.of(pair, _UNKNOWN, span)
        text = " ".join(pair.words(span))
        if basis == "tagger" and category_of(kind) and _is_code(text):
            return _UNKNOWN  # a tagger of news takes Cdk2 for a firm
        is_plain = (text[:1].lower() + text[1:] if span.start == 0 else text).islower() and not _is_code(text)
        return None if basis == "role" and is_plain and self._common_nouns is None else kind


def _is_code(text: str) -> bool:
    return any(map(str.isdigit, text))

"""Other names for a pair whose mentions may have no types."""

from collections.abc import Sequence
from dataclasses import replace

from unslant import Pair, Span
from unslant.support import option
from unslant.tasks import Options
from unslant_relations.swapping.kinds import Kinds, category_of, common_spelling, is_name, is_ordinary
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
        mentions = pair.subject, pair.object
        subject, object = (Span(*span.bounds, self._kind(pair, span)) for span in mentions)
        real_regions |= any(common_spelling(span.type or "") in _REGIONS for span in (subject, object))
        typed = replace(pair, subject=subject, object=object, entities=tuple(self._kinds.entities(pair)))
        copy = self._renamers[real_regions].pair(typed, attempt)
        return copy and replace(
            copy,
            subject=Span(*copy.subject.bounds, pair.subject.type),
            object=Span(*copy.object.bounds, pair.object.type),
        )

    def obstacle(self, pair: Pair) -> str:
        """Why a pair has no copy."""
        names = [span for span in (pair.subject, pair.object) if is_name(span.type or "", pair.words(span))]
        if pair.subject.overlaps(pair.object):
            return "The two mentions overlap."
        if self._common_nouns or not names:
            return "Neither mention is a name."
        if not any(self._kind(pair, span) for span in names):
            return f"The mentions look like common nouns. If they are names, add {option('common_nouns', False)}."
        return "No other name fits the sentence for certain."

    def _kind(self, pair: Pair, span: Span) -> str | None:
        """`None` for words that may carry the meaning, so that made-up ones would lose a true fact."""
        kind, basis = self._kinds.of(pair, _UNKNOWN, span)
        text = " ".join(pair.words(span))
        if any(map(str.isdigit, text)):
            is_guess = (
                basis == "tagger" and category_of(kind) == "organisation"
            )  # news taggers take Cdk2 for a firm
            kind, is_common = _UNKNOWN if is_guess else kind, False
        elif basis == "role":
            is_common = (text[:1].lower() + text[1:] if span.start == 0 else text).islower()
        else:
            is_common = is_ordinary(pair.words(span))
        return None if (is_common if self._common_nouns is None else self._common_nouns) else kind

"""What the relation formats share: making a pair whose mentions are sound, and writing one."""

import re
import reprlib
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from unslant import Pair, Prediction, Span, UnslantError
from unslant.plugin import Sink
from unslant.support import option
from unslant_formats import fields as f
from unslant_formats import limits
from unslant_formats.known import KNOWN
from unslant_formats.roles import role_of
from unslant_formats.source import Source

ROLES = ("subject", "object")
NEGATIVES = ("no_relation", "Other", "NA")

# A letter of a script that puts spaces between words: not Thai, Lao, Chinese, Japanese or Korean.
_LETTER = re.compile(r"[^\W\u0e00-\u0eff\u2e80-\ud7ff]")
_STRAIGHT = str.maketrans("‘’“”–—", "''\"\"--")


def label_of(value: object) -> str:
    if (label := f.name(value, "a relation's label")) is None:
        raise UnslantError("a relation has no label")
    return label


def entities_of(relation: f.Fields, keys: Iterable[str], count: int) -> tuple[int, int]:
    """The numbers by which a relation names two of `count` entities."""
    head, tail = (f.whole(f.required(relation, key, "a relation"), f'"{key}"') for key in keys)
    if max(head, tail) >= count:
        raise UnslantError(f"a relation names entity {max(head, tail)}, and there are {count}, from 0")
    return head, tail


def says_no_relation(label: str) -> bool:
    """Whether a label is a way to spell "no relation", such as `No-rel`."""
    return bool(re.fullmatch(r"no[tn]?[\W_]*rel(ations?(hip)?|ated)?|unrelated|none", label, re.IGNORECASE))


def relations_among(source: Source, labels: Iterable[str]) -> list[str]:
    """The labels that a file lists for a pair, without its own word for what the unlisted pairs are."""
    labels = list(dict.fromkeys(labels))
    for label in labels:
        if says_no_relation(label) and label != source.negative and source.options.negative is None:
            raise f.FileFault(
                f"{label!r} seems to mean no relation, as does {source.negative!r}, which unlisted pairs get. "
                f"To make them one, use {option('negative', label)}"
            )
    return [label for label in labels if not says_no_relation(label) and label != source.negative]


def sound(pair: Pair) -> Pair:
    for role, mention in zip(ROLES, (pair.subject, pair.object), strict=True):
        if not any(word.strip() for word in pair.words(mention)):
            raise UnslantError(f"the {role} is empty")
    return pair


def pair_in_text(text: str, subject: Span, object: Span, label: str | None, id: str) -> Pair:
    return Pair.from_text(limits.checked(text, limits.SENTENCE), subject, object, label, id=id)


def inside_word(text: str, offset: int) -> bool:
    return offset > 0 and bool(_LETTER.match(text, offset - 1) and _LETTER.match(text, offset))


def on_words(text: str, span: Span) -> bool:
    """Whether character offsets begin and end where words do."""
    padded = text[span.start].isspace() or text[span.end - 1].isspace()
    return not (padded or inside_word(text, span.start) or inside_word(text, span.end))


def warn_of_offsets(source: Source, text: str, *spans: Span) -> None:
    if not all(on_words(text, span) for span in spans):
        source.warn("a mention's offsets do not fall on the edges of words. Check that they fit the text")


def places(text: str, mention: str, role: str) -> list[tuple[int, int]]:
    """Where `mention` stands in `text` as whole words: once or more, or it is a fault."""
    if not (mention := mention.strip()):
        raise UnslantError(f"the {role} is empty")
    for plain, name in _spellings(text, mention):
        if whole := list(islice(_places(plain, name), limits.ENTITIES)):
            return whole
    raise UnslantError(f"the {role} {reprlib.repr(mention)} is not in the text, as whole words")


def locate(text: str, mention: str, role: str) -> Span:
    first, *more = places(text, mention, role)
    if more:
        raise UnslantError(f"the {role} {mention[:40]!r} occurs more than once in the text: give its offsets")
    return Span(*first)


def _spellings(text: str, mention: str) -> Iterator[tuple[str, str]]:
    """The two as typed, and then with no regard to quotation marks, accents' encoding or case. Offsets hold."""
    text, mention = re.sub(r"\s", " ", text), re.sub(r"\s", " ", mention)
    yield text, mention
    text, mention = text.translate(_STRAIGHT), mention.translate(_STRAIGHT)
    forms = [unicodedata.normalize("NFC", mention), unicodedata.normalize("NFD", mention)]
    yield from ((text, form) for form in forms)
    if len(text.lower()) == len(text):
        yield from ((text.lower(), form.lower()) for form in forms)


def _places(text: str, mention: str) -> Iterator[tuple[int, int]]:
    start = -1
    while (start := text.find(mention, start + 1)) >= 0:
        if not (inside_word(text, start) or inside_word(text, start + len(mention))):
            yield start, start + len(mention)


def writable(pairs: Iterable[Pair]) -> Iterator[Pair]:
    """The pairs, unless one could not be read back from any file."""
    for pair in pairs:
        try:
            sound(pair)
        except UnslantError as error:
            raise UnslantError(f"Cannot write the pair {pair.id!r}: {error}.") from None
        yield pair


def lose_columns(pair: Pair, sink: Sink) -> None:
    for name in pair.columns:
        sink.loses(f"the per-word column {name}")


def label_field(record: Pair | Prediction) -> str | list[str] | None:
    """The label, or a list if there are several."""
    return list(record.labels) if record.more_labels else record.label


def loose_fields(meta: Mapping[str, Any]) -> dict[str, Any]:
    """Metadata to write beside a format's own keys. What a reader would take for its own goes under "meta"."""
    apart = {key: value for key, value in meta.items() if _is_reserved(key)}
    return {**f.others(meta, apart), **({"meta": apart} if apart else {})}


def metadata(fields: f.Fields, known: Collection[str]) -> dict[str, Any]:
    """The inverse of `loose_fields`."""
    others = f.others(fields, known)
    if isinstance(apart := others.get("meta"), dict) and apart and all(map(_is_reserved, apart)):
        return {**f.others(others, ("meta",)), **apart}
    return others


def _is_reserved(key: str) -> bool:
    return key in KNOWN["keys"]["telling"] or role_of(str(key)) not in (None, "prediction", "score")

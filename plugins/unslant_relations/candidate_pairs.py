"""The pairs that a tagger finds in plain text."""

from collections.abc import Iterable, Iterator
from itertools import islice, permutations

from unslant import Document, Pair, Tagger, UnslantError
from unslant.support import clitic_cuts
from unslant.tasks import tag

TAGGER = "hf:dslim/bert-base-NER"
_TAGGED_AT_ONCE = 512


def candidate_pairs(documents: Iterable[Document | str], tagger: Tagger) -> Iterator[Pair]:
    """Every ordered pair of entities that share a sentence, with the tagger's types.

    A pair's text is its sentence. Its `meta` is the document's, with the document's id as `document`, the
    sentence's number from 1 as `sentence_number`, and the character at which the sentence starts as
    `sentence_start`. Plain strings are numbered from 1.
    """
    sentences = (
        sentence
        for number, each in enumerate(documents, 1)
        for sentence in _sentences(
            Document.from_text(each, id=str(number)) if isinstance(each, str) else each
        )
    )
    seen = made = 0
    while some := list(islice(sentences, _TAGGED_AT_ONCE)):
        seen += len(some)
        for sentence, entities in zip(some, tag(tagger, some), strict=True):
            apart = (both for both in permutations(entities, 2) if not both[0].overlaps(both[1]))
            for number, (subject, object) in enumerate(apart, 1):
                made += 1
                yield Pair(
                    f"{sentence.id}:{number}",
                    sentence.tokens,
                    subject,
                    object,
                    entities=entities,
                    gaps=sentence.gaps,
                    meta=sentence.meta,
                )
    if not made:
        raise UnslantError(
            f"The tagger found two entities in none of the {seen} sentence(s), so there are no pairs."
        )


def _sentences(document: Document) -> Iterator[Document]:
    document = document.cut(clitic_cuts(document.text))  # so that a mention is "Voss", not "Voss's"
    offset = 0
    for number, span in enumerate(document.sentences, 1):
        gaps = document.gaps and ("", *document.gaps[span.start + 1 : span.end], "")
        offset += len(document.gaps[span.start]) if document.gaps else min(span.start, 1)
        meta = {**document.meta, "document": document.id, "sentence_number": number, "sentence_start": offset}
        sentence = Document(f"{document.id}:{number}", document.words(span), gaps=gaps, meta=meta)
        offset += len(sentence.text)
        yield sentence

"""CoNLL04 in TablERT's layout: a tag for each word, and relations between entities counted from the left."""

from collections.abc import Iterator, Sequence

from unslant import Pair, Span, UnslantError
from unslant.support import SURE
from unslant_formats import fields as f
from unslant_formats.relations.sentences import Pairing, indexed_relations
from unslant_formats.source import Source


class Conll04:
    """CoNLL04 sentences with BILOU or BIO "tags" and "relations"."""

    def recognises(self, source: Source) -> float:
        return SURE if source.keys >= {"tokens", "tags"} and not source.keys & {"entities", "subject"} else 0

    def read(self, source: Source) -> Iterator[Pair]:
        pairing = Pairing(source)

        def parse(fields: f.Fields, number: int) -> Iterator[Pair]:
            tokens, tags = f.strings(fields, "tokens"), f.strings(fields, "tags")
            if len(tags) != len(tokens):
                raise UnslantError(f"it has {len(tags)} tags for {len(tokens)} words")
            entities = _entities(tags)
            key = f.identifier(fields.get("orig_id", fields.get("id")), number)
            meta = f.others(fields, ("tokens", "tags", "relations"))
            return pairing.pairs(key, tokens, entities, indexed_relations(fields, len(entities)), meta)

        return source.objects(parse)


def _entities(tags: Sequence[str]) -> list[Span]:
    entities: list[Span] = []
    open_type = None
    for index, tag in enumerate(tags):
        place, _, type = tag.strip().partition("-")
        if place in ("B", "U", "S") and type:
            entities.append(Span(index, index + 1, type))
        elif place in ("I", "L", "E") and type:
            # Relations count entities, so mending a stray tag could move one to another pair.
            if type != open_type:
                raise UnslantError(f"the tag {tag!r} of word {index} continues no entity of its type")
            entities[-1] = Span(entities[-1].start, index + 1, type)
        elif tag.strip() != "O":
            raise f.wrong(f"the tag of word {index}", 'a BILOU tag such as "O" or "B-Loc"', tag)
        open_type = type if place in ("B", "I") else None
    return entities

"""The pairs of an annotated text."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import product

from unslant import Pair, Span, UnslantError
from unslant_formats import limits
from unslant_formats.annotated.annotation import Annotation
from unslant_formats.relations.mentions import relations_among
from unslant_formats.source import Source

WINDOW = 5  # sentences in the text of a pair whose link crosses a sentence's end

Linked = set[tuple[Span, Span]]


class Pairs:
    """Every two mentions of a sentence, in both orders, and the linked pairs that cross a sentence's end."""

    def __init__(self, annotation: Annotation, source: Source) -> None:
        self._annotation, self._source = annotation, source
        self._starts = [sentence.start for sentence in annotation.document.sentences]
        singles = [[index] for index in range(len(annotation.mentions))][: annotation.candidates]
        self._ends: defaultdict[Span, list[int]] = defaultdict(list)  # what the links call each span
        for end, group in enumerate((annotation.clusters or ()) if annotation.of_entities else singles):
            for span in map(annotation.mentions.__getitem__, group):
                if span.start < span.end:
                    self._ends[span].append(end)
        self._by_sentence: list[list[Span]] = [[] for _ in self._starts]
        for span in sorted(self._ends, key=lambda span: span.bounds):
            self._by_sentence[self._sentence_of(span)].append(span)
        self._labels: defaultdict[tuple[int, int], list[str | None]] = defaultdict(list)
        read = {end for ends in self._ends.values() for end in ends}
        links = [link for link in annotation.relations if link.head in read and link.tail in read]
        source.left_out("links to spans with no word", len(annotation.relations) - len(links))
        for link in links:
            self._labels[link.head, link.tail].append(link.label)
        self._unread = set(self._labels)
        for link in links:
            if {link.label, "all"}.intersection(annotation.undirected):
                self._labels[link.tail, link.head].append(link.label)

    def __iter__(self) -> Iterator[Pair]:
        annotation, source = self._annotation, self._source
        if any(sum(len(self._ends[span]) for span in spans) > limits.ENTITIES for spans in self._by_sentence):
            id = annotation.document.id
            raise UnslantError(f"a sentence of {id!r} has more than {limits.ENTITIES} entities")
        crossing = {} if annotation.of_entities else self._crossing()
        for first in range(len(self._starts)):
            yield from self._within(first, first)
            for last in range(first + 1, first + WINDOW):
                if linked := crossing.get((first, last)):
                    source.warn("a link crosses the end of a sentence, so its pair has several sentences")
                    yield from self._within(first, last, linked)
        far = "share no sentence" if annotation.of_entities else f"are not within {WINDOW} sentences"
        source.left_out(f"relations whose ends {far}", sum(len(self._labels[ends]) for ends in self._unread))
        if len(self._ends) < 2 and not self._labels:
            source.left_out("texts with fewer than two spans")
        if not annotation.of_entities:
            source.left_out("coreference links", sum(link.coreference for link in annotation.links or ()))
            source.left_out("coreference clusters", len(annotation.clusters or ()))

    def _sentence_of(self, span: Span) -> int:
        return bisect_right(self._starts, span.start) - 1

    def _crossing(self) -> dict[tuple[int, int], Linked]:
        """The linked mentions, by their first and last sentence."""
        found: defaultdict[tuple[int, int], Linked] = defaultdict(set)
        for head, tail in self._labels:
            subject, object = self._annotation.mentions[head], self._annotation.mentions[tail]
            first, last = sorted((self._sentence_of(subject), self._sentence_of(object)))
            found[first, last].add((subject, object))
        return found

    def _within(self, first: int, last: int, linked: Linked | None = None) -> Iterator[Pair]:
        """The pairs in these sentences: all of them, or only the `linked` ones."""
        document = self._annotation.document
        spans = [span for sentence in self._by_sentence[first : last + 1] for span in sentence]
        start, end = self._starts[first], max([document.sentences[last].end, *(span.end for span in spans)])
        entities = tuple(Span(span.start - start, span.end - start, span.type) for span in spans)
        tokens, gaps = document.tokens[start:end], document.gaps and ("", *document.gaps[start + 1 : end], "")
        key = f"{document.id}/{first}" if first == last else f"{document.id}/{first}-{last}"
        meta = {**document.meta, "document": self._annotation.part_of or document.id}
        if self._annotation.undirected:
            meta["undirected"] = sorted(self._annotation.undirected)
        place = {span: index for index, span in enumerate(spans)}
        chosen = sorted((place[a], place[b]) for a, b in linked or product(spans, repeat=2))
        pair = partial(Pair, entities=entities, gaps=gaps, meta=meta)
        for head, tail in chosen:
            if labels := self._labels_of(spans[head], spans[tail]):
                id, more = f"{key}:{head}-{tail}", tuple(filter(None, labels[1:]))
                yield pair(id, tokens, entities[head], entities[tail], labels[0], more_labels=more)

    def _labels_of(self, subject: Span, object: Span) -> list[str | None]:
        """Empty if the two make no pair, and `[None]` if their relation is not known."""
        ends = list(product(self._ends[subject], self._ends[object]))
        found = list(dict.fromkeys(label for each in ends for label in self._labels.get(each, ())))
        same = subject.bounds == object.bounds or all(head == tail for head, tail in ends)
        if same and (self._annotation.of_entities or not found):
            return []
        self._unread.difference_update(ends)
        if found == [None]:
            self._source.warn("a link has no label, so its pair has none")
            return found
        unlisted = None if self._annotation.links is None else self._source.negative
        return [*relations_among(self._source, filter(None, found))] or [unlisted]

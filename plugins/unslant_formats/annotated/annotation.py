"""Text, spans and links: what every reader of this package makes, and the document that it gives."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import NamedTuple

from unslant import Document, Span, UnslantError
from unslant.support import Mention
from unslant_formats.source import Source

_COREFERENCE = re.compile(
    r"co-?ref.*|anaphor.*|ident(ity|ical)?|equiv|antecedent|refers?[ _-]?to|same[ _-]?(as|entity)",
    re.IGNORECASE,
)


class Link(NamedTuple):
    """An arc from one mention to another, each given by its index. `coreference` marks the same entity."""

    head: int
    tail: int
    label: str | None
    coreference: bool = False


@dataclass
class Annotation:
    """One annotated text. `links` and `clusters` are `None` where the file has no place for them.

    With `of_entities`, the ends of a link are clusters rather than mentions. With `candidates`, only that
    many mentions, from the first, make pairs: the rest are there for the clusters. A mention of no words is left
    out. `reviewed` says that someone has seen the text, so that one with no span has no mention.
    """

    document: Document
    mentions: Sequence[Span] = ()
    links: Sequence[Link] | None = None
    clusters: Sequence[Sequence[int]] | None = None
    _: KW_ONLY
    of_entities: bool = False
    candidates: int | None = None
    reviewed: bool = False
    undirected: Collection[str] = ()
    part_of: str | None = None  # the id of its document, if it is only a sentence

    @property
    def relations(self) -> list[Link]:
        return [link for link in self.links or () if not link.coreference]

    @property
    def joins(self) -> list[tuple[int, int]]:
        """The mentions that corefer, two at a time."""
        listed = [(cluster[0], mention) for cluster in self.clusters or () for mention in cluster]
        return listed + [(link.head, link.tail) for link in self.links or () if link.coreference]


def is_coreference(source: Source, label: str | None) -> bool:
    if "coref" in source.columns:
        return label in [each.strip() for each in source.columns["coref"].split(",")]
    return source.task in (None, "coref") if label is None else bool(_COREFERENCE.fullmatch(label))


def drawn_link(source: Source, head: int, tail: int, label: str | None) -> Link:
    """A link from a tool that draws relations and coreference alike, so that only its label tells which."""
    link = Link(head, tail, label, is_coreference(source, label))
    if head == tail and not (link.coreference or source.task == "coref"):
        raise UnslantError(f"a link labelled {label!r} joins a span to itself")
    return link


def indices_of(indices: Mapping[str, int], ids: Iterable[object]) -> tuple[int, int]:
    """The two mentions that a link names by their ids in the file."""
    try:
        head, tail = (indices[str(id)] for id in ids)
    except KeyError as error:
        raise UnslantError(f"a link names {error.args[0][:40]!r}, which is no span of this text") from None
    return head, tail


def document_of(annotation: Annotation, source: Source) -> Document:
    """The text with its clusters. Mentions that no link joins are clusters of one."""
    for link in annotation.relations:
        source.left_out(f"links labelled {link.label!r}" if annotation.clusters is None else "relations")
    linkable = annotation.links is not None and annotation.candidates is None
    if annotation.clusters is None and not linkable:
        source.left_out("spans in texts without coreference", len(annotation.mentions))
        return annotation.document
    if annotation.clusters is None and not (annotation.mentions or annotation.reviewed or source.predicted):
        source.warn("a text has no span, and is taken as not annotated")  # nobody may have opened it
        return annotation.document
    roots = list(range(len(annotation.mentions)))

    def root(mention: int) -> int:
        while roots[mention] != mention:
            roots[mention] = roots[roots[mention]]
            mention = roots[mention]
        return mention

    joins = annotation.joins
    for head, tail in joins:
        roots[root(head)] = root(tail)
    clustered = {mention for join in joins for mention in join}
    taken = {annotation.mentions[mention].bounds for mention in clustered}
    clusters: defaultdict[int, dict[tuple[int, int], Span]] = defaultdict(dict)
    for index, span in enumerate(annotation.mentions):
        if span.start == span.end:
            taken.add(span.bounds)
        elif index in clustered or (annotation.clusters is None and span.bounds not in taken):
            taken.add(span.bounds)
            mention = Mention(*span.bounds, None, {"etype": span.type}) if span.type else span
            clusters[root(index)].setdefault(span.bounds, mention)
    source.left_out("spans in no cluster", len({span.bounds for span in annotation.mentions} - taken))
    ordered = (tuple(each[bounds] for bounds in sorted(each)) for each in clusters.values())
    return replace(annotation.document, clusters=tuple(sorted(ordered, key=lambda each: each[0].bounds)))

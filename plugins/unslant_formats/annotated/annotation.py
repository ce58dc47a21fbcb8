"""Text, spans and links: what every reader of this package makes, and the document that it gives."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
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
    many mentions, from the first, make pairs: the rest are there for the clusters.
    """

    document: Document
    mentions: Sequence[Span] = ()
    links: Sequence[Link] | None = None
    clusters: Sequence[Sequence[int]] | None = None
    _: KW_ONLY
    of_entities: bool = False
    candidates: int | None = None

    @property
    def relations(self) -> list[Link]:
        return [link for link in self.links or () if not link.coreference]

    @property
    def has_coreference(self) -> bool:
        return bool(self.clusters) or any(link.coreference for link in self.links or ())


def drawn_link(source: Source, head: int, tail: int, label: str | None) -> Link:
    """A link from a tool that draws relations and coreference alike, so that only its label tells which."""
    if "coref" in source.columns:
        return Link(head, tail, label, label in [each.strip() for each in source.columns["coref"].split(",")])
    if label is None:
        return Link(head, tail, label, source.task != "relations")
    return Link(head, tail, label, bool(_COREFERENCE.fullmatch(label)))


def index_of(indices: Mapping[str, int], id: object) -> int:
    """The mention that a link names by its id in the file."""
    if str(id) not in indices:
        raise UnslantError(f"a link names {str(id)[:40]!r}, which is no span of this text")
    return indices[str(id)]


def document_of(annotation: Annotation, source: Source) -> Document:
    """The text with its clusters. Mentions that no link joins are clusters of one."""
    for link in annotation.relations:
        source.left_out(f"links labelled {link.label!r}" if annotation.clusters is None else "relations")
    linkable = annotation.links is not None and annotation.candidates is None
    if annotation.clusters is None and not linkable:
        source.left_out("spans in texts without coreference", len(annotation.mentions))
        return annotation.document
    if annotation.clusters is None and not annotation.mentions:  # tools export what nobody has opened, too
        source.warn("a text has no span, and is taken to have no mention")
    roots = list(range(len(annotation.mentions)))

    def root(mention: int) -> int:
        while roots[mention] != mention:
            roots[mention] = roots[roots[mention]]
            mention = roots[mention]
        return mention

    joins = [(cluster[0], mention) for cluster in annotation.clusters or () for mention in cluster]
    joins += [(link.head, link.tail) for link in annotation.links or () if link.coreference]
    for head, tail in joins:
        roots[root(head)] = root(tail)
    clustered = {mention for join in joins for mention in join}
    taken = {annotation.mentions[mention].bounds for mention in clustered}
    clusters: defaultdict[int, dict[tuple[int, int], Span]] = defaultdict(dict)
    for index, span in enumerate(annotation.mentions):
        if index in clustered or (annotation.clusters is None and span.bounds not in taken):
            taken.add(span.bounds)
            mention = Mention(*span.bounds, None, {"etype": span.type}) if span.type else span
            clusters[root(index)].setdefault(span.bounds, mention)
    source.left_out("spans in no cluster", len({span.bounds for span in annotation.mentions} - taken))
    ordered = (tuple(each[bounds] for bounds in sorted(each)) for each in clusters.values())
    return replace(annotation.document, clusters=tuple(sorted(ordered, key=lambda each: each[0].bounds)))

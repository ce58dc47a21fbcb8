"""One gold annotation from several, by majority vote."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations, product
from typing import Any

from unslant import Document, Span, UnslantError
from unslant.support import character_bounds, listed

# For a mention: the clusters that each annotator put it in, which are none if they did not mark it.
Ballot = tuple[frozenset[int], ...]


def merge(annotations: list[Any]) -> Document | list[Document]:
    if all(isinstance(each, Document) for each in annotations):
        return _merge(annotations)
    corpora = [_by_id(each, number) for number, each in enumerate(annotations, 1)]
    if all(len(corpus) == 1 for corpus in corpora):
        return [_merge([document for corpus in corpora for document in corpus.values()])]
    ids = dict.fromkeys(id for corpus in corpora for id in corpus)
    for number, corpus in enumerate(corpora, 1):
        if missing := [id for id in ids if id not in corpus]:
            raise UnslantError(f"Annotation {number} lacks {listed(missing)}. Each needs the same documents.")
    return [_merge([corpus[id] for corpus in corpora]) for id in ids]


def _by_id(documents: Any, number: int) -> dict[str, Document]:
    documents = list(documents) if isinstance(documents, Iterable) else [None]
    if not all(isinstance(each, Document) for each in documents):
        raise UnslantError(
            f"Annotation {number} must hold coreference documents, as unslant.read gives them."
        )
    if repeated := [id for id, times in Counter(each.id for each in documents).items() if times > 1]:
        raise UnslantError(
            f"Annotation {number} has {listed(repeated)} twice. Give each document its own id."
        )
    return {each.id: each for each in documents}


def _merge(documents: Sequence[Document]) -> Document:
    if len({each.tokens for each in documents}) > 1 and len({each.text for each in documents}) == 1:
        # Tools that count characters end a word wherever their annotator ended a mention.
        edges = {
            edge for each in documents for word in character_bounds(each.tokens, each.gaps) for edge in word
        }
        documents = [each.cut(edges) for each in documents]
    first, needed = documents[0], len(documents) // 2 + 1
    marked: defaultdict[tuple[int, int], list[set[int]]] = defaultdict(lambda: [set() for _ in documents])
    for voter, document in enumerate(documents):
        where = f"Document {document.id!r} of annotation {voter + 1}"
        if document.clusters is None:
            raise UnslantError(f"{where} is not annotated.")
        if document.tokens != first.tokens:
            pairs = enumerate(zip((*document.tokens, None), (*first.tokens, None), strict=False))
            word = next(n for n, (one, other) in pairs if one != other)
            raise UnslantError(
                f"{where} differs from the first at word {word + 1}. They need the same words."
            )
        for number, cluster in enumerate(document.clusters):
            for span in cluster:
                marked[span.bounds][voter].add(number)
    alike: defaultdict[Ballot, list[Span]] = defaultdict(list)
    for bounds, clusters in sorted(marked.items()):
        if sum(map(bool, clusters)) >= needed:
            alike[tuple(map(frozenset, clusters))].append(Span(*bounds))
    merged = (
        tuple(sorted((span for ballot in group for span in alike[ballot]), key=lambda span: span.bounds))
        for group in _groups({ballot: len(spans) for ballot, spans in alike.items()}, needed)
    )
    return replace(first, clusters=tuple(sorted(merged, key=lambda cluster: cluster[0].bounds)))


def _together(one: Ballot, other: Ballot) -> int:
    return sum(not mine.isdisjoint(theirs) for mine, theirs in zip(one, other, strict=True))


def _apart(one: Ballot, other: Ballot) -> int:
    """An annotator who did not mark both mentions has not said that they differ."""
    return sum(bool(a and b and a.isdisjoint(b)) for a, b in zip(one, other, strict=True))


def _groups(sizes: dict[Ballot, int], needed: int) -> list[list[Ballot]]:
    """Follows the majority's links, the surest first, unless most votes keep the two groups apart.

    So one disputed mention cannot chain two people together.
    """
    ballots = list(sizes)
    sharing: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for index, ballot in enumerate(ballots):
        for voter, clusters in enumerate(ballot):
            for cluster in clusters:
                sharing[voter, cluster].append(index)
    pairs = {pair for members in sharing.values() for pair in combinations(members, 2)}
    links = sorted((-_together(ballots[a], ballots[b]), a, b) for a, b in pairs)
    groups = {ballot: [ballot] for ballot in ballots}
    for votes, a, b in links:
        one, other = groups[ballots[a]], groups[ballots[b]]
        if -votes < needed or one is other:
            continue
        if sum(sizes[x] * sizes[y] * (_together(x, y) - _apart(x, y)) for x, y in product(one, other)) > 0:
            one += other
            groups.update(dict.fromkeys(other, one))
    return [group for ballot, group in groups.items() if group[0] is ballot]

"""Documents from marked text: "[1 ... ]" is a mention of cluster 1."""

import re

from unslant import Document


def parse(marked, **fields):
    words, opened, clusters = [], [], {}
    for piece in re.findall(r"\[\d|\]|[^\s\]]+", marked):
        if piece[0] == "[":
            opened.append((piece, len(words)))
        elif piece == "]":
            name, start = opened.pop()
            clusters.setdefault(name, []).append((start, len(words)))
        else:
            words.append(piece)
    return Document("d", words, clusters=[sorted(clusters[name]) for name in sorted(clusters)], **fields)


def shape(document):
    return document.text, tuple(tuple(span.bounds for span in cluster) for cluster in document.clusters)

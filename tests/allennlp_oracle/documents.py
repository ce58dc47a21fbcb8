"""The stories as unslant's records."""

from itertools import accumulate, chain, pairwise

from allennlp_oracle.stories import story
from unslant import Document, Span

# Words with no pieces, unknown characters, a long word, a space inside a word, and one-word sentences.
AWKWARD = [["Ann", "\u200b", "met", "東京", "🙂", "Bob", "x" * 120, "."], ["Yes"], ["New York", "ÉCOLE", "a"]]


def document(sentences, clusters=None):
    edges = pairwise(accumulate(map(len, sentences), initial=0))
    spans = clusters and tuple(
        tuple(Span(start, last + 1) for start, last in cluster) for cluster in clusters
    )
    return Document("story", tuple(chain(*sentences)), tuple(Span(*edge) for edge in edges), spans)


def annotated(seeds):
    return [document(*story(seed)) for seed in seeds]


def unseen():
    """Each as sentences of words: within one window of the encoder, over several, and with awkward words."""
    stories = [story(1000 + words, words)[0] for words in (5, 20, 45, 60, 130, 400)]
    return [*stories, AWKWARD + story(2000)[0]]


def inclusive(clusters):
    """As sorted lists, in AllenNLP's offsets."""
    return sorted(sorted([span.start, span.end - 1] for span in cluster) for cluster in clusters)

"""What holds for all the rules: on the conformance checks, on random text and on whole corpora."""

from itertools import accumulate, cycle
from random import Random

import pytest

import unslant
from unslant import Document
from unslant.registry import build
from unslant.testing import checks

PAPER = {
    "r1": "swap-gender",
    "r2": "neutral-relationships",
    "r3": "neutral-descriptors",
    "r4": "neutral-person",
    "r5": "initials",
    "r6": "neutral-pronoun",
}
RULES = [
    *PAPER,
    "r1:scope=cluster",
    "partner",
    "partner:relation=control",
    "zhao",
    "pronouns",
    "map-pronouns",
    "map-names",
    "map-nouns",
    "map-address",
]
STORY = Document(
    "story",
    ["Mrs.", "Maria", "Lopez", ",", "an", "actress", ",", "said", "she", "misses", "her", "husband", "."],
    clusters=[[(0, 3), (8, 9), (10, 11)], [(10, 12)]],
)
CORPORA = {
    "gicoref/coref.combo.conll": 5047,
    "litbank/litbank-coref-conll.tar.gz": 29103,
    "ontogum/ontogum-conllu.tar.gz": 21533,
}


@pytest.mark.slow
@pytest.mark.parametrize("rule", RULES)
def test_conforms(rule):
    for check in checks("rule"):
        check(rule, records=[STORY, Document.from_text("He ran.", id="short")], task="coref")


@pytest.mark.parametrize("alias", PAPER)
def test_the_papers_numbers_are_aliases(alias):
    assert build("rule", alias) == build("rule", PAPER[alias])


def edit_and_check(rule, document):
    """Compare with a plain reckoning of what each old word became. Returns the copy."""
    edits = rule(document, Random(document.id))
    became = [[word] for word in document.tokens]
    for edit in edits:
        size = edit.end - edit.start
        if size == len(edit.tokens):
            became[edit.start : edit.end] = [[word] for word in edit.tokens]
        else:
            became[edit.start : edit.end] = [edit.tokens, *[[]] * (size - 1)]
    place = list(accumulate(map(len, became), initial=0))
    copy = document.edit(edits)
    assert list(copy.tokens) == [word for words in became for word in words]
    for old, new in zip(
        (document.sentences, *document.clusters), (copy.sentences, *copy.clusters), strict=True
    ):
        assert [(place[span.start], place[span.end]) for span in old] == [span.bounds for span in new]
        assert all(span.start < span.end for span in new)
    assert len({s.bounds for c in copy.clusters for s in c}) == len(
        {s.bounds for c in document.clusters for s in c}
    )
    return copy


@pytest.mark.slow
@pytest.mark.parametrize("corpus", CORPORA)
def test_no_mention_of_a_corpus_is_lost_or_misplaced(shared, corpus):
    documents = unslant.read(shared / "data" / "coref" / corpus)
    assert sum(len(cluster) for document in documents for cluster in document.clusters) == CORPORA[corpus]
    rules = [build("rule", name) for name in RULES]
    copies = [edit_and_check(rule, document) for rule, document in zip(cycle(rules), documents)]
    assert sum(copy.tokens != document.tokens for copy, document in zip(copies, documents, strict=True)) > 30


WORDS = """
he she her his him they them hers s / ( ) he's she’s 's ' " “ ” , . ? : - and or but is was does n't has
sings gave told made saw a an A the Mr. Mrs Miss Sir Maria Lopez J. van man male female girls brothers
sisters policeman sons in law who very back per em ze hir um 50 year in to HER isn ´ 9 last night Dr Aunt of
husband wife ex married couple the Marsh Helen de la used pronouns < b > <b>he</b> \u200b @ x.org &amp; ** although
"""


@pytest.mark.slow
@pytest.mark.parametrize("name", [*RULES, "pronouns:to=she,from=they+neo+it"])
def test_random_words_with_nested_mentions(name):
    rule, random = build("rule", name), Random(0)
    for number in range(300):
        words = random.choices(WORDS.split(), k=random.randint(2, 25))
        starts = random.choices(range(len(words)), k=random.randint(0, 6))
        spans = sorted({(start, min(len(words), start + random.choice([1, 1, 2, 4]))) for start in starts})
        cut = random.randrange(1, len(words))
        gaps = random.choice([None, random.choices(["", " ", " "], k=len(words) + 1)])
        sentences = [(0, cut), (cut, len(words))]
        document = Document(str(number), words, sentences, [spans[::2], spans[1::2]], gaps=gaps)
        edit_and_check(lambda record, draw: record.safe_edits(rule(record, draw))[0], document)

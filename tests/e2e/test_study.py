"""The data that examples/studies/coref.py makes for itself."""

import runpy
from collections import defaultdict
from pathlib import Path

import pytest

from e2e.archives import story

MASCULINE, FEMININE = {"he", "him", "his", "himself"}, {"she", "her", "herself"}


@pytest.fixture(scope="module")
def data():
    return runpy.run_path(str(Path(__file__).parents[2] / "examples/studies/coref_data.py"))


def test_the_versions_of_a_narrative_differ_only_in_gendered_words(data):
    train, dev, test = data["invented_narratives"]()
    assert {document.meta["couple"] for document in train + dev} == {"different-sex"}
    versions = defaultdict(list)
    for document in test:
        versions[document.meta["snippet"]].append(document)
    assert (len(train), len(dev), len(versions)) == (20, 5, 20)
    for four in versions.values():
        assert (
            sorted(document.meta["couple"] for document in four) == ["different-sex"] * 2 + ["same-sex"] * 2
        )
        assert len({document.tokens for document in four}) == 4
        assert len({(document.sentences, document.clusters) for document in four}) == 1
    for document in train + dev + test:
        assert not set("[]/") & set(document.text)
        for cluster in document.clusters:
            words = {" ".join(document.words(mention)).lower() for mention in cluster}
            assert not (words & MASCULINE and words & FEMININE), document.id


def test_passages_keep_every_word_and_mention(data):
    document = story(0, sentences=270)
    parts = data["passages"]([document])
    assert [len(part.tokens) for part in parts] == [450] * 3
    assert sum((part.tokens for part in parts), ()) == document.tokens
    for number, cluster in enumerate(document.clusters):
        found = [part.words(mention) for part in parts for mention in part.clusters[number]]
        assert found == [document.words(mention) for mention in cluster]

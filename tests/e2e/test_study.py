"""The data that examples/studies/coref.py makes for itself."""

import runpy
from pathlib import Path

import pytest

from e2e.archives import story


@pytest.fixture(scope="module")
def data():
    return runpy.run_path(str(Path(__file__).parents[2] / "examples/studies/coref_data.py"))


def test_passages_keep_every_word_and_mention(data):
    document = story(0, sentences=270)
    parts = data["passages"]([document])
    assert [len(part.tokens) for part in parts] == [450] * 3
    assert sum((part.tokens for part in parts), ()) == document.tokens
    for number, cluster in enumerate(document.clusters):
        found = [part.words(mention) for part in parts for mention in part.clusters[number]]
        assert found == [document.words(mention) for mention in cluster]

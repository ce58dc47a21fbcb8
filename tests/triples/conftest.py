import pytest

from unslant_triples import rechecking
from unslant_triples.task import Triples


@pytest.fixture
def without_torch(monkeypatch):
    monkeypatch.setattr(rechecking, "DEFAULT_TAGGER", None)
    monkeypatch.setattr(Triples, "default_tagger", None)

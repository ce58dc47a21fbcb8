from importlib.util import find_spec

import pytest

if not (find_spec("torch") and find_spec("transformers")):
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    import tiny

    return {
        family: tiny.save_encoder(tmp_path_factory.mktemp(family), family) for family in ("bert", "roberta")
    }

import pytest

import tiny
from e2e.archives import members, pack


@pytest.fixture(scope="package")
def encoders(tmp_path_factory):
    return {name: tiny.save_encoder(tmp_path_factory.mktemp(name), name) for name in ("bert", "roberta")}


@pytest.fixture(scope="package")
def archives(encoders, tmp_path_factory):
    folder = tmp_path_factory.mktemp("archives")
    return {name: pack(folder / f"{name}.tar.gz", members(encoders.get(name))) for name in ("bert", "lstm")}

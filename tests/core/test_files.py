import errno

import pytest

from unslant import UnslantError
from unslant.files import load_versioned, save_versioned, writing, writing_folder


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path, fault):
    path = tmp_path / "out.txt"
    path.write_text("earlier")
    with pytest.raises(type(fault)), writing(path) as stream:
        stream.write("half")
        raise fault
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("out.txt", "earlier")]


def test_a_private_file_stays_private_when_rewritten(tmp_path):
    path = tmp_path / "out.txt"
    path.touch(mode=0o600)
    with writing(path) as stream:
        stream.write("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_folder_of_something_else_is_never_replaced(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(UnslantError, match="holds something else"), writing_folder(tmp_path, "model.json"):
        pass
    (tmp_path / "model.json").write_text("old")
    with writing_folder(tmp_path, "model.json") as folder:
        (folder / "model.json").write_text("new")
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == {"thesis.tex": "mine", "model.json": "new"}


def test_a_later_version_or_another_kind_is_refused(tmp_path):
    save_versioned(tmp_path / "a.json", "debiaser", 2, {})
    with pytest.raises(UnslantError, match="Upgrade"):
        load_versioned(tmp_path / "a.json", "debiaser", 1)
    with pytest.raises(UnslantError, match="not a saved report"):
        load_versioned(tmp_path / "a.json", "report", 2)

"""Faults round the output."""

import errno
import os
import signal
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest

from unslant import Prediction, UnslantError, files, write
from unslant.cli.outputs import check_outputs

LINE = '{"text": "Zoë met 林", "subject": "Zoë", "object": "林", "label": "见"}\n'
COMMAND = [sys.executable, "-m", "unslant"]


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data.jsonl").write_text(LINE, encoding="utf-8")
    return tmp_path / "data.jsonl"


@pytest.mark.slow
def test_standard_output_is_appended_to_and_holds_only_records(data, tmp_path):
    (everything := tmp_path / "all.jsonl").write_text("earlier\n")
    with everything.open("a") as out:
        done = subprocess.run([*COMMAND, "convert", data, "/dev/stdout"], stdout=out, stderr=subprocess.PIPE)
    earlier, record = everything.read_text("utf-8").splitlines()
    assert (earlier, '"tokens"' in record, b"Wrote" in done.stderr) == ("earlier", True, True)


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_cleans_up(number, tmp_path):
    command = [*COMMAND, "convert", "/dev/stdin", tmp_path / "new" / "out.jsonl"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    ) as process:
        process.stdin.write(LINE.encode() * 3000)
        process.stdin.flush()
        while process.poll() is None and not list(tmp_path.glob("new/.unslant-*/new")):
            time.sleep(0.05)
        process.send_signal(number)
        assert process.wait(60) == 128 + number
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_printing_survives_a_narrow_encoding(data, tmp_path):
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(
        [*COMMAND, "convert", data, tmp_path / "林.jsonl"], env=environment, capture_output=True
    )
    assert (done.returncode, done.stdout.strip().endswith(rb"\u6797.jsonl.")) == (0, True)


@pytest.mark.parametrize("name", ["data.jsonl/out.jsonl", "x" * 300, "."])
def test_an_output_that_cannot_be_written_is_found_first(name, data, tmp_path):
    with pytest.raises(UnslantError, match="Cannot write"):
        check_outputs([tmp_path / name], [])
    check_outputs([tmp_path / "new" / "out.jsonl"], [], folder=tmp_path / "new" / "model")
    assert list(tmp_path.iterdir()) == [data]


def test_no_input_is_overwritten(data, tmp_path):
    (link := tmp_path / "link.jsonl").hardlink_to(data)
    (config := tmp_path / "config.json").touch()
    for output, inputs, specs in [
        (link, [data], []),
        (data, [f"{data}#sheet"], []),
        (tmp_path / "a.txt", [tmp_path / "a.ann"], []),
        (data, [], [f"swap-names:seed=1,names={data},copies=2"]),
        (data, [], [f"labels={data}"]),
        (config, [], [f"hf:{tmp_path}"]),
    ]:
        with pytest.raises(UnslantError, match="also an input"):
            check_outputs([output], inputs, specs=specs)
    check_outputs([link], [], specs=[f"hf:{tmp_path}", f"prompt={'long ' * 999}"])


@pytest.mark.parametrize("format", ["jsonl", "csv", pytest.param("parquet", marks=pytest.mark.slow)])
def test_a_full_disk_names_the_file(format):
    with pytest.raises(UnslantError, match="Cannot write /dev/full: No space left"):
        write([Prediction("1", "a")], "/dev/full", format=format)


def test_a_full_disk_names_the_folder_whatever_the_library_raises(tmp_path):
    with (
        pytest.raises(UnslantError, match=r"Cannot write .*model: No space"),
        files.writing_folder(tmp_path / "model", "marker"),
    ):
        raise RuntimeError(f"I/O error: {os.strerror(errno.ENOSPC)} (os error 28)")


def test_a_failure_of_the_work_is_not_blamed_on_the_output(tmp_path):
    def predictions():
        yield Prediction("1", "a")
        raise ConnectionError("the server hung up")

    with pytest.raises(ConnectionError):
        write(predictions(), tmp_path / "out.jsonl")


def test_outputs_have_ordinary_permissions(tmp_path):
    def mode(path):
        return stat.S_IMODE(Path(path).stat().st_mode)

    (tmp_path / "ordinary").mkdir()
    (tmp_path / "ordinary" / "file").touch()
    with files.writing_folder(tmp_path / "model", "weights") as staged:
        (staged / "weights").touch(0o600)
        assert mode(staged.parent) == mode(tmp_path / "ordinary")  # which Windows hands down
    assert mode(tmp_path / "model" / "weights") == mode(tmp_path / "ordinary" / "file")

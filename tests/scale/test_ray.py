"""One real Ray, as the plugin starts it, serves every test here. Each worker is costly, so runs are few."""

import ipaddress
import os
import pickle
import shlex
import signal
import socket
import threading
import time
import warnings
from dataclasses import replace

import pytest

import unslant
import unslant_ray
from toys import LABELS, leaning
from unslant import UnslantError, UnslantWarning, running
from unslant.testing import checks
from unslant_ray.options import Workers

ray = pytest.importorskip("ray")

import psutil  # noqa: E402  (Ray brings it)

from unslant_ray import rounds  # noqa: E402
from unslant_ray.cluster import _join, _start, connected  # noqa: E402
from unslant_ray.worker import Worker, counter_of_tries  # noqa: E402

PATIENCE = 300


@pytest.fixture(scope="module")
def open_before():
    """Connections that are not Ray's: an earlier test may have left one to the model hub."""
    return {each[3:5] for each in psutil.Process().net_connections("inet")}


@pytest.fixture(scope="module")
def cluster(open_before):
    """Yields a function that lists its processes."""
    before = set(psutil.Process().children(recursive=True))

    def processes():
        return set(psutil.Process().children(recursive=True)) - before

    with connected(Workers()):
        yield processes
        started = processes()
        folder = ray._private.worker._global_node.temp_dir
    assert not os.path.exists(folder)  # noqa: PTH110
    wait_until(lambda: not any(map(alive, started)))


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_two_workers_give_what_one_process_does_though_one_is_killed(cluster, fair, pairs, tmp_path):
    driver, plain = os.getpid(), fair.model.function

    def function(batch):
        assert os.getpid() != driver
        if any(pair.id == "p0" for pair in batch) and not (tmp_path / "killed").exists():
            # The first chunk ends after a later one, and only at its second try.
            deadline = time.monotonic() + PATIENCE
            while not any(tmp_path.glob("worked-*")) and time.monotonic() < deadline:
                time.sleep(0.1)
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        (tmp_path / f"worked-{os.getpid()}").touch()
        return plain(batch)

    mortal = replace(fair, model=unslant.wrap(function, LABELS))
    assert list(unslant_ray.predict(mortal, pairs, workers=2, chunk_size=3)) == fair.predict(pairs)
    assert (tmp_path / "killed").exists()
    assert len(list(tmp_path.glob("worked-*"))) >= 2


def test_augmenting_reads_a_round_at_a_time_and_equals_one_process(cluster, notes, monkeypatch):
    def warner(record, random):
        warnings.warn("said by a rule", UnslantWarning, stacklevel=1)

    rules = ["r4", "r5", warner]
    with pytest.warns(UnslantWarning):
        expected = unslant.augment(notes, rules, seed=3, policy="paper")
    assert len(expected) > 2 * len(notes)
    monkeypatch.setattr(rounds, "_ROUND_BYTES_PER_WORKER", 1)
    unread = iter(notes)
    augmenter = unslant.Augmenter(rules, seed=3, policy="paper")
    outputs = unslant_ray.augment(augmenter, unread, workers=1, chunk_size=5)
    with pytest.warns(UnslantWarning, match="said by a rule"):
        first = next(outputs)
        assert unread.__length_hint__() == len(notes) - 5
        assert [first, *outputs] == expected


def test_the_augment_command_writes_and_counts_the_same(cluster, cli, notes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(running, "_RECORDS_AT_ONCE", 2)
    unslant.write(notes, "notes.jsonl")
    command = shlex.split("augment notes.jsonl --rule r4 --rule r5 --keep-original --out out.jsonl")
    here, written = cli(*command)[:2], (tmp_path / "out.jsonl").read_bytes()
    (tmp_path / "out.jsonl").unlink()
    assert here[0] == 0 and "changed 6 of 9" in here[1]
    assert cli(*command, "--executor", "ray:workers=1")[:2] == here
    assert (tmp_path / "out.jsonl").read_bytes() == written
    assert "Leave out --executor" in cli(*command, "--executor", "ray", "--preview")[2]


@pytest.mark.parametrize("check", checks("executor"))
def test_ray_conforms(cluster, check):
    check("ray:workers=1")


@pytest.mark.parametrize(
    "command",
    [
        "fit MODEL dev.jsonl --out",
        "audit MODEL dev.jsonl --json",
        "compare MODEL MODEL dev.jsonl --json",
        "verify MODEL dev.jsonl --to jsonl --out",
    ],
)
def test_a_command_saves_the_same_with_workers(command, cli, tmp_path, monkeypatch):
    """The checks above show that Ray runs workers faithfully, so here they run in this process."""

    def in_this_process(workers, job, chunks):
        worker = Worker(job, [], lambda number: 1)
        return [rounds._result(worker({"number": 0, "chunk": chunk})["answer"]) for chunk in chunks]

    function, model, pairs = leaning()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(rounds, "_run", in_this_process)
    monkeypatch.setattr(unslant, "leaning", model, raising=False)
    # With types, so that verify fetches no tagger.
    typed = [
        replace(p, subject=replace(p.subject, type="PER"), object=replace(p.object, type="PER"))
        for p in pairs
    ]
    unslant.write(typed, "dev.jsonl")
    arguments = command.replace("MODEL", "python:unslant:leaning").split()
    assert cli(*arguments, "shared.json", "--executor", "ray:workers=1")[0] == 0
    assert not function.batches
    assert cli(*arguments, "alone.json")[0] == 0
    assert (tmp_path / "shared.json").read_text() == (tmp_path / "alone.json").read_text()


def test_the_cluster_keeps_to_loopback_and_has_no_dashboard(cluster, open_before):
    hosts, commands = set(), []
    for process in [psutil.Process(), *cluster()]:
        try:
            commands += process.cmdline()
            connections = {each[3:5] for each in process.net_connections("inet")} - open_before
        except psutil.NoSuchProcess:
            continue
        hosts |= {end.ip.removeprefix("::ffff:") for ends in connections for end in ends if end}
    assert hosts and all(ipaddress.ip_address(host).is_loopback for host in hosts), hosts
    assert any(word.endswith("gcs_server") for word in commands)
    assert not any(word.endswith("dashboard.py") for word in commands)
    assert not ray._common.usage.usage_lib.usage_stats_enabled()


@pytest.mark.parametrize(
    "name", ["ray._private.ray_constants.ENABLE_RAY_CLUSTER", "ray._private.node.Node.start_api_server"]
)
def test_a_ray_without_one_of_the_private_switches_is_not_started(name, monkeypatch, tmp_path):
    monkeypatch.delattr(name)
    monkeypatch.setattr(ray, "init", lambda *_, **__: pytest.fail("Ray was started"))
    with pytest.raises(UnslantError, match=f"has no {name}.*off the network"):
        _start(Workers(), str(tmp_path))


def test_an_address_where_nothing_listens_is_told_at_once():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(UnslantError, match=r"Cannot join Ray at 127\.0\.0\.1"):
            _join(f"127.0.0.1:{silent.getsockname()[1]}")


@pytest.mark.parametrize(
    ("function", "kind", "words"),
    [
        (lambda chunk: unslant.Debiased(leaning()[1]).predict(chunk), UnslantError, "takes Pair records"),
        (lambda chunk: open("no/such/weights"), UnslantError, "cannot use no/such/weights"),  # noqa: PTH123, SIM115
        (lambda chunk: 1 / 0, RuntimeError, "(?s)test_ray.py.*ZeroDivisionError"),
    ],
)
def test_a_workers_error_is_raised_for_the_caller(function, kind, words, notes):
    with pytest.raises(kind, match=words):
        worked(function, notes, lambda number: 1)


def test_a_chunk_is_given_up_after_three_tries(cluster):
    count = counter_of_tries()
    assert [pickle.loads(worked(sum, [1, 2], count)) for _ in range(3)] == [3, 3, 3]
    with pytest.raises(UnslantError, match="died 3 times"):
        worked(sum, [1, 2], count)
    assert count(1) == 1


def worked(function, chunk, count):
    """What a worker does, in this process."""
    row = {"number": 0, "chunk": rounds._pickled(chunk)}
    return rounds._result(Worker(rounds._pickled(function), [], count)(row)["answer"])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"workers": 0}, "workers must be"),
        ({"gpus": 2}, "share of one GPU"),
        ({"chunk_size": 0}, "at least 1"),
        ({"address": "6379"}, "HOST:PORT"),
    ],
)
def test_a_faulty_option_is_refused_before_any_work(fair, pairs, options, words):
    with pytest.raises(UnslantError, match=words):
        unslant_ray.predict(fair, pairs, **options)


def test_what_cannot_be_sent_is_named(fair, pairs):
    with pytest.raises(UnslantError, match=r"unslant\.Debiased\(model\)"):
        unslant_ray.predict(fair.model, pairs)
    fair.model.function.lock = threading.Lock()
    with pytest.raises(UnslantError, match=r"cannot be sent to a worker.*lock"):
        list(unslant_ray.predict(fair, pairs))

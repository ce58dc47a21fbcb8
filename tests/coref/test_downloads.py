"""Benchmarks are fetched from whole commits, and a server that limits the rate is asked again."""

import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from unslant import UnslantError, read
from unslant_formats import benchmarks

GAP = Path(__file__).parents[1] / "fixtures/formats/coref/gap.tsv"


@pytest.fixture
def server(tmp_path, monkeypatch):
    """The faults that it will answer with first, each a status and a Retry-After, and the pauses that were made."""
    faults, pauses = [], []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, wait = faults.pop(0) if faults else (200, None)
            self.send_response(status)
            if wait:
                self.send_header("Retry-After", wait)
            self.end_headers()
            self.wfile.write(GAP.read_bytes() if status == 200 else b"")

        def log_message(self, *_):
            pass

    files = {"toy.tsv": hashlib.sha256(GAP.read_bytes()).hexdigest()}
    entry = {"repository": "owner/toy", "commit": "abc", "licence": "MIT", "files": files}
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(benchmarks, "_HOST", f"http://127.0.0.1:{running.server_port}")
        monkeypatch.setattr(benchmarks, "_catalogue", lambda: {"toy": entry})
        monkeypatch.setattr(benchmarks.time, "sleep", pauses.append)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("UNSLANT_CACHE", str(tmp_path))
        monkeypatch.delenv("UNSLANT_DATA", raising=False)
        yield faults, pauses
        running.shutdown()


def test_every_benchmark_names_a_whole_commit():
    commits = [entry["commit"] for entry in benchmarks._catalogue().values()]
    assert commits and all(re.fullmatch(r"[0-9a-f]{40}", commit) for commit in commits)


def test_a_busy_server_is_asked_again_after_the_time_that_it_names(server):
    faults, pauses = server
    faults += [(429, "7"), (503, None), (429, "86400"), (429, "Fri, 31 Dec 2100 23:59:59 GMT")]
    assert [d.tokens for d in read("toy")] == [d.tokens for d in read(GAP)]
    assert pauses == [7, 2, 60, 8]


@pytest.mark.parametrize(("status", "retries"), [(429, 5), (404, 0)])
def test_a_fault_that_lasts_is_named(server, status, retries):
    faults, pauses = server
    faults += [(status, None)] * 10
    with pytest.raises(UnslantError, match=f"HTTP {status}.*UNSLANT_DATA"):
        read("toy")
    assert len(pauses) == retries

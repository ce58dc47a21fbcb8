"""Keeps a costly model's answers on disk."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

from unslant.errors import UnslantError
from unslant.files import PathLike

_FILE = "answers-v1.sqlite"


class AnswerCache:
    """A table on disk from questions to a model's answers. Threads and processes may share it.

    A question is stored only as a hash, so the table holds no text but what is in the answers. `folder` is made
    on first use, and `model` is any JSON that tells this model from others there.
    """

    def __init__(self, folder: PathLike, model: Any) -> None:
        self._path = Path(folder, _FILE).expanduser().absolute()
        self._model = model

    def get(self, questions: Sequence[Any]) -> list[Any]:
        """The answer to each question, which is any JSON value, or `None` where there is none."""
        with self._opened() as table:
            rows = [
                table.execute("SELECT answer FROM answers WHERE key = ?", [self._key(question)]).fetchone()
                for question in questions
            ]
            return [row and json.loads(row[0]) for row in rows]

    def put(self, questions: Sequence[Any], answers: Sequence[Any]) -> None:
        """Store a JSON value for each question. They are on disk when this returns."""
        rows = [(self._key(q), json.dumps(answer)) for q, answer in zip(questions, answers, strict=True)]
        with self._opened() as table:
            table.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", rows)

    def _key(self, question: Any) -> bytes:
        return sha256(json.dumps([self._model, question], sort_keys=True, default=str).encode()).digest()

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """A connection lasts one call, so threads and forked processes never share one."""
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=60)) as table, table:
                table.execute("CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, answer TEXT)")
                yield table
        except (OSError, sqlite3.Error, json.JSONDecodeError) as error:
            raise UnslantError(
                f"Cannot use the cache {self._path}: {error}. Delete it, or name another folder."
            ) from error

"""Checks of file formats. The samples are the author's `files`, or else what the format writes."""

import gzip
import io
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from unslant.data import storage
from unslant.data.formats import LIKELY, Sink
from unslant.errors import UnslantError, UnslantWarning
from unslant.records import Document, Pair, Prediction
from unslant.testing.case import Case, demand, given, samples_of, untouched

_File = tuple[str, str]  # its name and its text
_FOREIGN = {
    "notes.dat": "Dear all,\n\nThe meeting has moved to Thursday.\n",
    "settings.json": '{"colour": "green", "sizes": [1, 2]}\n',
    "log.jsonl": '{"level": 1}\n{"level": 2}\n',
    "numbers.json": "[1, 2, 3]\n",
    "prices.csv": "fruit,price\napple,3\npear,4\n",
}


@contextmanager
def _saved(name: str, text: str) -> Iterator[Path]:
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore", category=UnslantWarning):
        path = Path(folder, name)
        path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
        yield path


def _read(case: Case, name: str, text: str) -> list[Any]:
    with _saved(name, text) as path:
        for sample in case.files:  # a stand-off sample has its text beside it
            if sample.suffix == ".ann" and name.startswith(sample.name):
                shutil.copy(sample.with_suffix(".txt"), path.parent)
        return storage().read_with(case.component, path)


def _written(case: Case, records: list[Any]) -> tuple[_File, bool]:
    """The file, and whether the format said that it lost something."""
    sink = Sink(text := io.StringIO(), None)
    with warnings.catch_warnings(action="ignore", category=UnslantWarning):
        case.component.write(iter(records), sink)
    extensions = case.component.writes[type(records[0])]
    return (f"sample{extensions[0] if extensions else ''}", text.getvalue()), bool(sink.lost)


def _writable(case: Case) -> list[list[Any]]:
    """For each type of record that it writes, some records."""
    sets = [_read(case, *file) for file in _files(case)] or [
        case.records,
        samples_of(Document if case.has_pairs else Pair),
        [Prediction(str(number), "employee_of", 0.5) for number in (1, 2)],
    ]
    return [some for some in sets if some and type(some[0]) in getattr(case.component, "writes", ())]


def _files(case: Case) -> list[_File]:
    texts = []
    for path in case.files:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            texts.append((path.name.removesuffix(".gz"), file.read()))
    return texts


def _samples(case: Case) -> list[_File]:
    found = _files(case) or [_written(case, records)[0] for records in _writable(case)]
    demand(found, "It writes no records, so it needs samples to read: pass files=[path].")
    return found


def _essence(record: Any) -> tuple[str, Any]:
    """The words and the annotation, however the words are split."""
    if isinstance(record, Pair):
        mentions = ["".join(record.words(span)) for span in (record.subject, record.object)]
        return " | ".join(["".join(record.tokens), *mentions]), record.label
    if isinstance(record, Document):
        before = [len("".join(record.tokens[:word])) for word in range(len(record.tokens) + 1)]
        clusters = [sorted((before[s.start], before[s.end]) for s in each) for each in record.clusters or ()]
        return "".join(record.tokens), sorted(clusters) or None
    return record.id, record.label


def reads_its_samples(case: Case) -> None:
    """`read` gives records of one type."""
    for name, text in _samples(case):
        kinds = {type(record) for record in _read(case, name, text)}
        found = ", ".join(sorted(kind.__name__ for kind in kinds)) or "nothing"
        demand(
            len(kinds) == 1 and issubclass(kinds.pop(), Pair | Document | Prediction),
            f"From {name} it read {found}.",
        )


def recognises_its_samples(case: Case) -> None:
    """`recognises` gives its own files a confidence above 0, and at most 1."""
    for name, text in _samples(case):
        with _saved(name, text) as path:
            confidence = storage().recognised_by(case.component, path)
        demand(confidence is not None and 0 < confidence <= 1, f"For {name} it gave {confidence!r}.")


def leaves_other_files_alone(case: Case) -> None:
    """`recognises` is shown every file that a user reads, and must neither fail on one nor claim it."""
    for name, text in _FOREIGN.items():
        with given(repr(text)), _saved(name, text) as path:
            confidence = float(storage().recognised_by(case.component, path))
        demand(confidence < LIKELY, f"It gave {confidence} to {name}, which holds {text!r}.")


def reads_files_as_people_save_them(case: Case) -> None:
    """Line ends, a byte-order mark and gzip change nothing. `Source.lines` and `Source.objects` see to most."""
    for name, text in _samples(case):
        clean = _read(case, name, text)
        for what, file in {
            "CRLF line ends": (name, text.replace("\n", "\r\n")),
            "a byte-order mark": (name, f"\ufeff{text}"),
            "no final line end": (name, text.rstrip("\n")),
            "blank lines at the end": (name, f"{text}\n\n"),
            "gzip": (f"{name}.gz", text),
        }.items():
            if what == "gzip" and name.endswith(".ann"):  # its text is found by its name
                continue
            with given(f"{name} with {what}"):
                # Ids may come from the file's name, and spacing is kept as it was typed.
                same = list(map(_essence, _read(case, *file))) == list(map(_essence, clean))
                demand(same, f"With {what}, {name} gave other records.")


def explains_damaged_files(case: Case) -> None:
    """A faulty file raises UnslantError, best inside `with source.at(line)`, and no other exception."""
    for name, text in _samples(case):
        lines = text.splitlines(keepends=True)[:40]
        start = "".join(lines)
        damaged = {f"cut after {n} characters": text[:n] for n in range(1, len(start), len(start) // 25 + 1)}
        damaged |= {f"without line {n + 1}": text.replace(lines[n], "", 1) for n in range(min(len(lines), 8))}
        for how, faulty in damaged.items():
            with given(f"{name} {how}"), suppress(UnslantError):
                _read(case, name, faulty)


def reads_back_what_it_writes(case: Case) -> None:
    """`write` goes through the records once. Words, mentions and gold come back, or `sink.loses` says not."""
    for records in _writable(case):
        with untouched("the records", records):
            file, admitted = _written(case, records)
        back = list(map(_essence, _read(case, *file)))
        for words, gold in map(_essence, records):
            kept = (words, gold) in back or (admitted and any(words in w for w, g in back if g is None))
            demand(kept, f"It wrote {(words, gold)!r:.300}, and read back {back!r:.600}.")

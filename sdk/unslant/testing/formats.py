"""Checks of file formats. The samples are the author's `files`, or else what the format writes."""

import gzip
import io
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from unslant.data import storage
from unslant.data.formats import LIKELY, Sink
from unslant.errors import UnslantError
from unslant.records import Document, Pair, Prediction
from unslant.registry.tasks import task_of_type
from unslant.testing.case import Case, demand, given, quietly, untouched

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
    with TemporaryDirectory() as folder, quietly():
        path = Path(folder, name)
        path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
        yield path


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


class FormatCase(Case):
    def _read(self, name: str, text: str) -> list[Any]:
        with _saved(name, text) as path:
            for sample in self.files:  # a stand-off sample has its text beside it
                if sample.suffix == ".ann" and name.startswith(sample.name):
                    shutil.copy(sample.with_suffix(".txt"), path.parent)
            return storage().read_with(self.component, path)

    def _written(self, records: list[Any]) -> tuple[_File, bool]:
        """The file, and whether the format said that it lost something."""
        sink = Sink(text := io.StringIO(), None)
        with quietly():
            self.component.write(iter(records), sink)
        extensions = self.component.writes[type(records[0])]
        return (f"sample{extensions[0] if extensions else ''}", text.getvalue()), bool(sink.lost)

    def _writable(self) -> list[list[Any]]:
        """For each type of record that it writes, some records."""
        sets = [self._read(*file) for file in self._files()] or [
            self.records,
            task_of_type(Document if self.has_pairs else Pair).samples(),
            [Prediction(str(number), "employee_of", 0.5) for number in (1, 2)],
        ]
        return [some for some in sets if some and type(some[0]) in getattr(self.component, "writes", ())]

    def _files(self) -> list[_File]:
        texts = []
        for path in self.files:
            with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
                texts.append((path.name.removesuffix(".gz"), file.read()))
        return texts

    def _samples(self) -> list[_File]:
        found = self._files() or [self._written(records)[0] for records in self._writable()]
        demand(found, "It writes no records, so it needs samples to read: pass files=[path].")
        return found

    def reads_its_samples(self) -> None:
        """`read` gives records of one type."""
        for name, text in self._samples():
            kinds = {type(record) for record in self._read(name, text)}
            found = ", ".join(sorted(kind.__name__ for kind in kinds)) or "nothing"
            is_sound = len(kinds) == 1 and issubclass(kinds.pop(), Pair | Document | Prediction)
            demand(is_sound, f"From {name} it read {found}.")

    def recognises_its_samples(self) -> None:
        """`recognises` gives its own files a confidence above 0, and at most 1."""
        for name, text in self._samples():
            with _saved(name, text) as path:
                confidence = storage().recognised_by(self.component, path)
            demand(confidence is not None and 0 < confidence <= 1, f"For {name} it gave {confidence!r}.")

    def leaves_other_files_alone(self) -> None:
        """`recognises` is shown every file that a user reads, and must neither fail on one nor claim it."""
        for name, text in _FOREIGN.items():
            with given(repr(text)), _saved(name, text) as path:
                confidence = float(storage().recognised_by(self.component, path))
            demand(confidence < LIKELY, f"It gave {confidence} to {name}, which holds {text!r}.")

    def reads_files_as_people_save_them(self) -> None:
        """Line ends, a byte-order mark and gzip change nothing. `Source.lines` and `Source.objects` see to most."""
        for name, text in self._samples():
            clean = self._read(name, text)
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
                    same = list(map(_essence, self._read(*file))) == list(map(_essence, clean))
                    demand(same, f"With {what}, {name} gave other records.")

    def explains_damaged_files(self) -> None:
        """A faulty file raises UnslantError, best inside `with source.at(line)`, and no other exception."""
        for name, text in self._samples():
            lines = text.splitlines(keepends=True)[:40]
            start = "".join(lines)
            damaged = {
                f"cut after {n} characters": text[:n] for n in range(1, len(start), len(start) // 25 + 1)
            }
            damaged |= {
                f"without line {n + 1}": text.replace(lines[n], "", 1) for n in range(min(len(lines), 8))
            }
            for how, faulty in damaged.items():
                with given(f"{name} {how}"), suppress(UnslantError):
                    self._read(name, faulty)

    def reads_back_what_it_writes(self) -> None:
        """`write` goes through the records once. Words, mentions and gold come back, or `sink.loses` says not."""
        for records in self._writable():
            with untouched("the records", records):
                file, admitted = self._written(records)
            back = list(map(_essence, self._read(*file)))
            for words, gold in map(_essence, records):
                kept = (words, gold) in back or (admitted and any(words in w for w, g in back if g is None))
                demand(kept, f"It wrote {(words, gold)!r:.300}, and read back {back!r:.600}.")

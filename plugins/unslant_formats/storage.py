"""What the core's `read`, `write` and `rows` call."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from unslant import Document, Fact, Pair, Prediction, UnslantError
from unslant.plugin import Format, Sink, warn
from unslant.support import PathLike, ReadOptions, check_writable, descriptor, option, registry, writing
from unslant_formats import result_rows, table_writing
from unslant_formats.containers import sources
from unslant_formats.corpus import File
from unslant_formats.reading import available_formats, records_of
from unslant_formats.relations.answers import has_answer, predicted
from unslant_formats.relations.undirected import in_both_orders


class Files:
    """Files, folders, archives, named benchmarks and tables in memory."""

    def read(self, data: object, options: ReadOptions) -> Iterator[Any]:
        records = records_of(data, options)
        if options.predicted:
            return iter(_answers(list(records), options.negative))
        return in_both_orders(records, options) if options.undirected else records

    def write(
        self, records: Iterable[Any], path: PathLike, format: str | None, negative: str | None, pairs: Any
    ) -> None:
        check_writable(path)
        remaining = iter(records)
        if (first := next(remaining, None)) is None:
            raise UnslantError(f"There are no records to write to {path}.")
        name, writer = writer_of(type(first), path, format)
        if writer and pairs is not None and name != "predictions":
            raise UnslantError(f"pairs= does not apply to the {name} format. Write a table or JSON Lines.")
        records = _of_type(type(first), chain([first], remaining))
        if writer is None or pairs is not None:
            table_writing.write(result_rows.each_row(records, pairs), path, "jsonl" if writer else name)
            return
        with table_writing.whole_characters(path), writing(path) as text:
            writer.write(records, sink := Sink(text, negative))
        if sink.lost:
            warn(f"{path}: the {name} format does not keep {'; '.join(sink.lost)}. The jsonl format does.")

    def write_predictions(
        self,
        predictions: Iterable[Any],
        records: Iterable[Any],
        path: Path,
        format: str | None,
        *,
        tagged: bool,
    ) -> None:
        inputs = iter(records)
        if (first := next(inputs, None)) is None:
            raise UnslantError(f"There are no records to write to {path}.")
        inputs = chain([first], inputs)
        name, writer = writer_of(Prediction, path, format) if isinstance(first, Pair) else ("", None)
        # Tables repeat the pairs, as does JSON if a tagger made them.
        if name and (writer is None or (tagged and name == "predictions")):
            self.write(predictions, path, format, None, inputs)
        else:  # a copy of a stream holds on to whatever is not taken from it
            in_step = (prediction for prediction, _ in zip(predictions, inputs, strict=True))
            self.write(in_step, path, format, None, None)

    def write_facts(self, facts: Iterable[Fact], path: PathLike, format: str | None) -> None:
        check_writable(path)
        [header] = Fact("", "", "", "", None, None).rows()
        table_writing.write(result_rows.each_row(facts), path, writer_of(Fact, path, format)[0], header)

    def rows(self, records: Iterable[Any], pairs: Any) -> list[dict[str, Any]]:
        columns = table_writing.Columns()
        listed = list(map(columns.note, result_rows.each_row(records, pairs)))
        return list(columns.uniform(listed))

    def recognised_by(self, format: Format, path: Path) -> float:
        with sources(File(path), ReadOptions(format="named")) as [source]:
            return format.recognises(source)

    def read_with(self, format: Format, path: Path) -> list[Any]:
        with sources(File(path), ReadOptions(format="named")) as [source]:
            return list(source.read_with(format.read))


def _answers(records: list[Any], negative: str | None) -> list[Any]:
    """Pairs stay pairs, with the answer as their label, so that those with no id can be matched by their text."""
    if not (isinstance(records[0], Pair) and any(map(has_answer, records))):
        return records
    # A pair that lacks the field must not pass with its gold label.
    answered = []
    for pair in records:
        answer = predicted(pair if has_answer(pair) else pair.without_gold(), negative)
        answered.append(replace(pair, label=answer.label, more_labels=answer.more_labels, meta={}))
    return answered


def writer_of(kind: type, path: PathLike, name: str | None) -> tuple[str, Any]:
    """The format's name, and the format itself unless the records are written as rows."""
    formats = dict(available_formats())
    # A format of a base class would drop what a subclass adds, so it serves only one that has none of its own.
    has_rows = hasattr(kind, "rows")
    able: dict[str, Any] = {}
    for written in (kind,) if has_rows else kind.__mro__:
        if able := {known: each for known, each in formats.items() if written in getattr(each, "writes", ())}:
            break
    is_tabular = has_rows or written in (Pair, Document, Prediction)
    tables = [*table_writing.NAMES * is_tabular, *["jsonl"] * has_rows]
    if not (able or tables):
        raise UnslantError(f"No format writes a {kind.__name__}: give records, such as a list of Pair.")
    if name is None:
        extension = Path(Path(path).name.lower().removesuffix(".gz")).suffix
        if not extension and descriptor(path) is not None:
            extension = ".jsonl"
        cause = f"Cannot tell which format {path} should have."
    else:
        name = name.strip().lower()
        if registry().has("format", name) and (known := registry().get("format", name).name) in able:
            return known, able[known]
        # An extension serves as a name too, so that "jsonl" suits every type of record.
        extension = ".csv" if name == "table" else f".{name}"
        cause = f"There is no format {name!r} that writes {kind.__name__} records."
    for known, candidate in able.items():
        if extension in candidate.writes[written]:
            return known, candidate
    if extension[1:] in tables:
        table_writing.check(path, extension[1:])
        return extension[1:], None
    choices = [" ".join([known, *(f"({e})" for e in each.writes[written])]) for known, each in able.items()]
    choices += (f"{each} (.{each})" for each in tables)
    flag = option("to") if option("to").startswith("-") else option("format")
    raise UnslantError(f"{cause} Choose one with {flag}: {', '.join(choices)}.")


def _of_type(kind: type, records: Iterable[Any]) -> Iterator[Any]:
    for record in records:
        if not isinstance(record, kind):
            raise UnslantError(f"A file cannot hold both a {kind.__name__} and a {type(record).__name__}.")
        yield record

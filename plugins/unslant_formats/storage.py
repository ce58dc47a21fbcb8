"""What the core's `read`, `write` and `rows` call."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from unslant import Fact, Pair, Prediction, UnslantError
from unslant.plugin import Format
from unslant.support import PathLike, ReadOptions, check_writable
from unslant_formats import result_rows, table_writing
from unslant_formats.containers import sources
from unslant_formats.corpus import File
from unslant_formats.reading import records_of
from unslant_formats.relations.answers import has_answer, predicted
from unslant_formats.relations.undirected import in_both_orders
from unslant_formats.writing import write_records, writer_of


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
        write_records(records, path, format, negative, pairs)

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
            write_records(predictions, path, format, pairs=inputs)
        else:  # a copy of a stream holds on to whatever is not taken from it
            in_step = (prediction for prediction, _ in zip(predictions, inputs, strict=True))
            write_records(in_step, path, format)

    def write_facts(self, facts: Iterable[Fact], path: PathLike, format: str | None) -> None:
        check_writable(path)
        [header] = Fact("", "", "", "", None, None).rows()
        table_writing.write(result_rows.each_row(facts), path, writer_of(Fact, path, format)[0], header)

    def rows(self, records: Iterable[Any], pairs: Any) -> list[dict[str, Any]]:
        return result_rows.rows(records, pairs)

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
    answers = (predicted(pair if has_answer(pair) else pair.without_gold(), negative) for pair in records)
    return [
        replace(pair, label=answer.label, more_labels=answer.more_labels, meta={})
        for pair, answer in zip(records, answers, strict=True)
    ]

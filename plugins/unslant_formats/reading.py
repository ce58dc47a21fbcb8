"""From a path, or a table in memory, to records."""

import os
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from unslant import Document, Pair, Prediction, UnslantError
from unslant.plugin import warn
from unslant.support import ReadOptions, Record, listed, option, registry
from unslant_formats import containers, frames, layouts, roles, tabular
from unslant_formats.benchmarks import find_benchmark
from unslant_formats.corpus import File, files
from unslant_formats.source import Source

Formats = Sequence[tuple[str, Any]]


def records_of(data: object, options: ReadOptions) -> Iterator[Any]:
    options = replace(options, columns=roles.by_role(options.columns))
    found: Generator[File, None, None]
    sheet = None
    if not isinstance(data, str | os.PathLike):
        table = frames.file_of(data)
        name, found = str(table.path), (file for file in [table])
    elif shipped := _shipped(name := os.fspath(data), options):
        yield from shipped
        return
    elif benchmark := find_benchmark(data):
        found = benchmark.files()
        options.refuse_unused(f"the benchmark {name}")
        skip = options.skip_invalid or "has_faults" in benchmark.entry  # as it was published
        options = replace(options, format=None, encoding="utf-8", skip_invalid=skip)
    else:
        path, sheet = containers.without_sheet(Path(data))
        found = files(path)
    with closing(found):
        yield from _Corpus(name, options).records(found, sheet)


def _shipped(path: str, options: ReadOptions) -> list[Any]:
    """The records of a plugin's data set, such as "couples:dev". An existing path wins."""
    name, _, part = path.lower().partition(":")
    if os.path.lexists(path) or not registry().has("dataset", name):
        return []
    options.refuse_unused(f"the data set {name}")
    records = list(registry().get("dataset", name).build({})(part))
    _check_task(records[0], options, path)
    return records


class _Corpus:
    """The files of one reading, and what is said of them together."""

    def __init__(self, name: str, options: ReadOptions) -> None:
        self._name, self._options = name, options
        self._kind: type | None = None
        self._ids: set[str] = set()
        self._left_out: Counter[str] = Counter()
        self._skipped = ""
        name = (options.format or "").strip().lower()
        # Built once: a folder may hold thousands of files.
        self._named = name and registry().get("format", name).build({})
        self._formats = [("", self._named)] if self._named else list(available_formats())
        options.used.add("format")

    def records(self, found: Iterable[File], sheet: str | None) -> Iterator[Any]:
        any_file = False
        for file in found:
            any_file = True
            with containers.sources(file, self._options, sheet) as sources:
                yield from self._of_source(source := self._chosen(sources))
            self._left_out += source.omitted
        for _, reader in self._formats:
            if cause := getattr(reader, "undecided", None):
                raise UnslantError(f"{self._name}: {cause}.")
        counts = "; ".join(f"{what}: {count:,}" for what, count in self._left_out.items())
        if self._kind is None:
            cause = "holds no records" if any_file else "holds no files to read"
            said = f"{self._name} {cause}.", counts and f"Left out {counts}.", self._skipped
            raise UnslantError(" ".join(filter(None, said)))
        self._options.refuse_unused(self._name)
        if counts:
            warn(f"{self._name}: left out {counts}.")

    def _chosen(self, sources: list[Source]) -> Source:
        """The file; or of a workbook, the one sheet that holds a table we know."""
        if len(sources) == 1:
            return sources[0]
        sheets = {source.file.rendered: source for source in sources if source.file.rendered}
        shown = [each for each in sheets if not each.hidden] or list(sheets)
        known = [each for each in shown if _surest(sheets[each], self._formats)] or shown[:1]
        path = sources[0].path
        if len(known) > 1:
            names = listed(str(each.sheet) for each in known)
            raise UnslantError(f"{path} has tables on the sheets {names}. Name one: {path}#{known[0].sheet}.")
        others = listed(str(each.sheet) for each in sheets if each is not known[0])
        warn(f"{path}: the sheet {known[0].sheet!r} is read, and not {others}.")
        return sheets[known[0]]

    def _of_source(self, source: Source) -> Iterator[Any]:
        path, in_corpus = source.path, bool(source.stem)
        if not source.head and source.extension != ".ann":
            if not (in_corpus and path.suffix.lower() == ".txt"):
                raise UnslantError(f"{path} is empty.")
            source.left_out("empty files")
            return
        if (reader := self._named or _surest(source, self._formats)) is None:
            raise source.error(tabular.why_unknown(source))
        found = False
        for record in source.read_with(reader.read):
            if self._kind is None and not in_corpus:
                self._options.refuse_unused(self._name)
            self._check_kind(record, source)
            found = True
            if isinstance(record, Pair | Document):
                _check_annotation(record, source)
                if in_corpus:
                    record = self._with_new_id(record, source.stem)
            yield record
        if in_corpus and not (found or getattr(reader, "undecided", None)):
            source.left_out("files with no records")
        self._skipped = self._skipped or source.skipped()
        if (found or in_corpus) and source.skipped():
            warn(f"{path}: {source.skipped()}")
        for cause, (times, place) in source.warnings.items():
            warn(f"{path}, {place}{f' and {times - 1} more' if times > 1 else ''}: {cause}.")

    def _check_kind(self, record: Any, source: Source) -> None:
        if self._kind is None:
            self._kind = type(record)
            _check_task(record, self._options, source.path)
        elif not isinstance(record, self._kind):
            raise UnslantError(
                f"{source.path} holds {type(record).__name__} records, and the files before it "
                f"{self._kind.__name__} records. Give a folder or archive with one kind."
            )

    def _with_new_id(self, record: Record, stem: str) -> Record:
        """Within a corpus, an id that was met before gets the name of its file in front."""
        id, times = record.id, 0
        while id in self._ids:
            times += 1
            id = f"{stem}/{record.id}" if times == 1 else f"{stem}-{times}/{record.id}"
        self._ids.add(id)
        return replace(record, id=id) if times else record


def _check_task(record: Any, options: ReadOptions, path: object) -> None:
    """A task with a record of its own makes it of whatever is read, in its `convert`."""
    if options.task and isinstance(record, Prediction) and not options.predicted:
        raise UnslantError(
            f"{path}: it holds predictions (ids and labels), and no text. If the text is there, say how to read it: "
            f"{option('columns', {'text': 'NAME'})} or {option('format', 'text')}."
        )
    if isinstance(record, Pair) and options.record_type is Document:
        raise UnslantError(f"{path}: it holds pairs of mentions, and {options.task} takes Document records.")
    if isinstance(record, Document) and options.record_type is Pair and not options.tagged:
        raise UnslantError(
            f"{path}: it holds documents, and relation extraction takes Pair records. To make pairs of plain text, "
            f"give predict or audit a tagger ({option('tagger')})."
        )


def _check_annotation(record: Record, source: Source) -> None:
    """Annotation may end up as metadata, under a name that the format does not know, or be lost before."""
    is_bare = (record.label if isinstance(record, Pair) else record.clusters) is None
    for name in layouts.annotation_in(record.meta, spans=is_bare):
        source.warn(f"{name!r} seems to hold annotation, which is not read")
    frame = source.file.rendered
    columns = frame.columns if frame and frame.of_pandas and is_bare and isinstance(record, Pair) else ()
    if columns and "label" in (*source.options.columns, *map(roles.role_of, columns)):
        raise source.error(
            'the label is missing, as pandas makes "NA" and "None" unless it is given keep_default_na=False. '
            "Fill it in, or leave out the unlabelled rows or the column",
            source.place[0],
        )


def available_formats() -> Iterator[tuple[str, Any]]:
    for component in registry().of_kind("format"):
        if not component.missing:
            try:
                yield component.name, component.build({})
            except Exception as error:  # one plugin's fault must not make every file unreadable
                warn(f"The format {component.name!r} of {component.distribution} failed to load: {error!r}")


def _surest(source: Source, formats: Formats) -> Any:
    best, highest = None, 0.0
    for name, candidate in formats:
        try:
            confidence = float(candidate.recognises(source))
        except UnslantError:
            raise
        except Exception as error:
            warn(f"The format {name!r} failed while looking at {source.path}: {error!r}")
            continue
        if confidence > highest:
            best, highest = candidate, confidence
    return best

"""Tables, in CSV or as flat JSON records: of pairs, of documents, or of predictions."""

import csv
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, Literal

from unslant import Document, Pair, Prediction, UnslantError
from unslant.support import DAMAGED, SURE, listed, option
from unslant_formats import fields as f
from unslant_formats import layouts, limits, roles
from unslant_formats.coref.document_rows import documents_of
from unslant_formats.layers import says_answer
from unslant_formats.relations.answers import prediction
from unslant_formats.relations.mentions import NEGATIVES, ROLES
from unslant_formats.relations.pair_rows import VERSION, PairRows, structured
from unslant_formats.relations.tags import is_punctuated, is_tagged
from unslant_formats.source import Source
from unslant_formats.table import Row, Table, find_table, headers

Kind = Literal["pairs", "documents", "predictions"]

_EXTENSIONS = (".csv", ".tsv", ".tab", ".psv")
_PLAUSIBLE = 0.7  # above the formats that go by the shape of a line, and below those that know their columns
# The header that a table lacks, by which of its cells is a marked sentence.
_HEADERS: dict[tuple[bool, ...], tuple[str, ...]] = {
    (False, True): ("label", "text"),
    (True, False): ("text", "label"),
    (False, True, False): ("id", "text", "label"),
}
_SAMPLE = 50
_ROWS_OF_ANSWERS = 500


class Tabular:
    """A table with a header: CSV, TSV, a workbook, Parquet or a data frame. A row is a pair or a document."""

    def recognises(self, source: Source) -> float:
        if source.is_json:
            return 0
        if not (found := find(source)):
            # With mentions and no text it is a table all the same, and reading says what it lacks.
            lacks_text = _table_with(source, lambda its: len(its) > 2 and bool(_mentions_in(its)))
            return DAMAGED if lacks_text else 0
        return _PLAUSIBLE if found[0] == "documents" else SURE

    def read(self, source: Source) -> Iterator[Pair | Document | Prediction]:
        return read_rows(source)


def _has_text(found: set[str]) -> bool:
    return bool(found & {"text", "tokens"})


def _mentions_in(found: set[str]) -> list[str]:
    return [role for role in ROLES if any(each.startswith(role) and each != f"{role} type" for each in found)]


def _has_answers(found: set[str]) -> bool:
    return "id" in found and bool(found & {"label", "prediction"})


def _table_with(
    source: Source, enough: Callable[[set[str]], bool], of_documents: bool = False
) -> Table | None:
    synonyms = (
        roles.OF_DOCUMENTS if of_documents else roles.OF_ANSWERS if source.predicted else roles.OF_PAIRS
    )
    named = {role: column for role, column in source.options.columns.items() if role in synonyms}
    return find_table(source, synonyms, enough, named=named, nested=True)


def find(source: Source) -> tuple[Kind, Table] | None:
    """What the rows are, and the table of them."""
    table = _table_with(source, lambda found: (_has_text(found) and len(found) > 1) or _has_answers(found))
    table = table or _table_with(source, _has_text) or _without_header(source)
    if table is None or (source.first and all(isinstance(each.get("text"), dict) for each in source.first)):
        return None
    found = table.roles
    if "prediction" in found and source.predicted and ("id" in found or not _has_text(found)):
        return "predictions", table
    rows = table.sample(_SAMPLE)
    if not _has_text(found):
        # A long string under another name is more likely the text than a note on a prediction.
        has_prose = any(str(cell).count(" ") > 2 for row in rows for cell in row.others.values())
        is_plain = source.predicted or not (has_prose or _mentions_in(found))
        return ("predictions", table) if is_plain else None
    is_marked = any(is_tagged(_running(row)) for row in rows) or (
        source.task != "coref" and 2 * sum(is_punctuated(_running(row)) for row in rows) > len(rows)
    )
    is_ours = table.delimiter is None and "tokens" in found and bool(_mentions_in(found))
    are_documents = source.task == "coref" and "text" in source.options.columns
    if not are_documents and (is_marked or len(_mentions_in(found)) == 2 or is_ours):
        return "pairs", _with_label(table)
    if "prediction" in found and source.predicted:
        return "predictions", table
    documents = _table_with(source, _has_text, of_documents=True)
    if documents and table.header_line != documents.header_line:  # a title may be the one word "Text"
        documents = replace(table, role_of=documents.role_of)
    return ("documents", documents) if documents and _is_table(documents) else None


def _with_label(table: Table) -> Table:
    """A triple's relation may have a name that is metadata elsewhere, such as REBEL's `type`."""
    its = list(map(table.role_of, table.header))
    # Our own layout has none of these, unless it stands where a triple has its relation.
    last = its.index("object") if "object" in its and "subject" in table.header else len(its)
    names = [name.strip() for name in table.header[:last] if roles.simplified(name) in roles.LOOSE_LABELS]
    if "label" in its or len(names) != 1 or table.role_of(names[0]):
        return table
    return replace(table, role_of=lambda name: "label" if name.strip() == names[0] else table.role_of(name))


def _running(row: Row) -> str:
    cell = row.cells.get("text") or row.cells.get("tokens") or ""
    return " ".join(map(str, cell)) if isinstance(cell, list) else str(cell)


def _is_table(table: Table) -> bool:
    """Whether a header with little more than "text" in it is one, and not a line of prose."""
    source = table.source
    if not (table.delimiter and source.guessed) or source.file.rendered or source.options.columns:
        return True
    if source.extension in _EXTENSIONS:
        return True
    names = [name.strip() for name in table.header]
    are_names = len(names) > 1 and all(re.fullmatch(r"([\w#/-]+ ?){0,3}", name[:40]) for name in names)
    return are_names and table.header_line == 1 and bool(table.sample(1))


def _without_header(source: Source) -> Table | None:
    """Marked sentences with a label before or after each, as R-BERT's files are."""
    if source.is_json or not source.head or not is_tagged(source.head[0]):
        return None
    lines = source.head[:-1] or source.head  # the last may be cut off
    for delimiter in "\t,;" if source.extension in _EXTENSIONS else "\t":
        is_plain = delimiter == "\t" and not lines[0].startswith('"')
        try:
            rows = list(csv.reader(lines, delimiter=delimiter, quoting=csv.QUOTE_NONE if is_plain else 0))
        except csv.Error:
            continue
        shapes = {tuple(map(is_tagged, row)) for row in rows}
        if len(shapes) > 1 or (header := _HEADERS.get(shapes.pop())) is None:
            continue
        if delimiter != "\t" and any(cell.startswith(" ") for row in rows for cell in row):
            continue  # a comma of the sentence
        firsts = {row[0].strip() for row in rows}
        are_ids = len(firsts) == len(rows) and all(first[-1:].isdigit() for first in firsts)
        is_semeval = is_plain and all(row[-1].startswith('"') and row[-1].endswith('"') for row in rows)
        if header[0] == "text" or (are_ids if header[0] == "id" else not (are_ids or is_semeval)):
            return Table(source, delimiter, 0, header, str, nested=True)
    return None


def _columns_of(source: Source) -> list[str]:
    """The names in what is most likely the header, for a message."""
    candidates = [[name.strip()[:40] for name in header if name.strip()] for _, _, header in headers(source)]
    is_table = source.is_json or source.file.rendered or source.extension in _EXTENSIONS
    if not (is_table or source.options.columns):
        return next((names for names in candidates if sum(map(bool, map(roles.role_of, names))) > 1), [])
    return next((names for names in candidates if len(names) > 1), candidates[0] if candidates else [])


def read_rows(source: Source) -> Iterator[Any]:
    if not (found := find(source)):
        if source.is_json and (not source.first or source.keys >= {"version", "subject"}):
            return source.objects(_faulty)
        raise source.error(why_unknown(source))
    kind, table = found
    named = source.options.columns
    roles.check_roles(named)
    for role, column in named.items():
        if role in table.roles:
            source.options.used.add(role)
        elif role == "prediction" or not source.predicted:
            if column in map(str.strip, table.header):
                raise source.error(f"it holds {kind}, so {option('columns', {role: column})} does not apply")
            raise source.error(f"it has no column {column!r}, but {listed(table.header, 12)}")
    if kind == "documents":
        return documents_of(table)
    return _predictions(table) if kind == "predictions" else _pairs(table)


def _faulty(fields: f.Fields, number: int) -> Iterator[Any]:
    """For JSON in which no layout shows, because it is damaged or of a later version."""
    f.check_version(fields.get("version", 1), VERSION)
    raise UnslantError('it lacks "text" and "tokens"')


def why_unknown(source: Source) -> str:
    """The cause for an error about a file that no format knows."""
    roles.check_roles(source.options.columns)
    for _, _, header in headers(source, math.inf):
        if len(header) > limits.FIELDS and any(map(roles.role_of, header)):
            return f"it has {len(header):,} columns, and a table may have {limits.FIELDS}. Keep those that you need"
    names = _columns_of(source)
    simple = set(map(roles.simplified, names))
    for column in source.options.columns.values():
        if names and roles.simplified(column) not in simple:
            return f"it has no column {column!r}, but {listed(names, 12)}"
    first = source.first[0] if len(source.first) == 1 else {}
    if first and ("data" in first or all(isinstance(value, dict | list) for value in first.values())):
        return (
            f"{layouts.unknown_layout(names)}. If it is a whole table in one object, save a list of its rows, as "
            'pandas does with orient="records"'
        )
    if source.predicted and {"label", "prediction"} & set(map(roles.role_of, names)):
        return 'it has no column "id", by which predictions are matched to the gold'
    return layouts.unknown_layout(names)


def _pairs(table: Table) -> Iterator[Pair]:
    found = table.roles
    rows = table.sample(_SAMPLE)
    for role in ROLES:
        cells = [(str(row.cells.get(role)).strip(), _running(row).split()) for row in rows]
        if cells and all(cell.isdecimal() and cell not in words for cell, words in cells):
            name = table.name_of(role)
            fix = option("columns", {role: "NAME", f"{role}_start": "NAME", f"{role}_end": name})
            raise table.source.error(
                f"{name!r} is taken for the {role}, but holds numbers, such as offsets. Name the columns of both "
                f"mentions, as in {fix}. It has {listed(table.header, 12)}"
            )
        has_length = found & {role, f"{role} text", f"{role} end"}
        if f"{role} start" in found and not has_length:
            raise table.source.error(f"there is no column for the {role} end", table.header_line or None)
        if f"{role} end" in found and found.isdisjoint((f"{role} start", f"{role} offset")):
            raise table.source.error(f"there is no column for the {role} start", table.header_line or None)
    pair_of = PairRows(table)
    is_versioned = table.delimiter is None and "subject" in table.header

    def parse(row: Row, number: int) -> Iterator[Pair]:
        if is_versioned:
            f.check_version(row.others.get("version", 1), VERSION)
        yield pair_of(row, number)

    return table.parse(parse)


def _predictions(table: Table) -> Iterator[Prediction]:
    source, found = table.source, table.roles
    options = source.options
    role = "prediction" if "prediction" in found else "label"
    if found >= {"label", "prediction"} and not (options.predicted or "prediction" in options.columns):
        if not (options.gold or "label" in options.columns):
            raise f.conflict(table.name_of("label"), table.name_of(role), "label")
        role = "label"
    if options.predicted and role == "label":
        _check_sole_answer(table)
    seen: set[str] = set()
    pair_of = PairRows(table) if _has_text(found) else None

    def parse(row: Row, number: int) -> Iterator[Prediction]:
        if table.delimiter is None:
            f.check_version(row.others.get("version", 1), VERSION)
        if (id := pair_of.id_of(row, number) if pair_of else table.id_of(row)) is None:
            raise UnslantError("it has no id")
        label, score = structured(row.cells.get(role)), row.cells.get("score")
        if isinstance(label, dict) and "label" in label:  # as a pipeline of transformers answers
            label, score = label["label"], label.get("score", score)
        yield prediction(source, id, label, None if str(score).strip() == "" else score, seen)

    return table.parse(parse)


def _check_sole_answer(table: Table) -> None:
    """Beside a column of other labels, "label" may be a copy of the gold."""
    rows = table.sample(_ROWS_OF_ANSWERS)
    labels = [str(row.cells.get("label")).strip() for row in rows]
    known = {*labels, table.source.negative, *NEGATIVES}
    for name in map(str.strip, table.header):
        if table.role_of(name) or re.search("(?i)^version$|gold|true|truth|reference", name):
            continue
        others = [str(row.others.get(name)).strip() for row in rows]
        are_labels = 2 * sum(other in known for other in others) > len(others)
        if others != labels and (are_labels or says_answer(name)):
            fix = option("columns", {"prediction": name})
            raise table.source.error(
                f"{name!r} holds labels too. Say which column is the prediction, as in {fix}"
            )

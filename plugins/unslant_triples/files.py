"""Files of texts with their triples."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, ClassVar

from unslant import Document, Pair, UnslantError
from unslant.plugin import Sink, Source
from unslant.support import option
from unslant_formats.public import NEGATIVES, find_table, of_text, says_no_relation, structured
from unslant_triples.records import ROLES, VERSION, Triple, TripleDocument, as_triple

_SURE = 0.95  # above the formats that would take these for pairs
_OF_PAIRS = ("h", "entities", "sentences", "subj_start", "doc_key")  # layouts that place their mentions
_PARTS = ("subject", "label", "object")


class TripleFile:
    """Texts with their triples: a list for each text, as in NYT, WebNLG and DuIE, or a row for each triple."""

    writes: ClassVar = {TripleDocument: (".jsonl",)}

    def recognises(self, source: Source) -> float:
        if source.task == "triples":
            return _SURE * bool(_table(source, source.columns))
        return _SURE * bool(not source.task and source.keys.isdisjoint(_OF_PAIRS) and _table(source, {}))

    def read(self, source: Source) -> Iterator[TripleDocument]:
        if not (table := _table(source, source.columns)):
            raise source.error("it has neither text and triples, nor text, subject, relation and object")
        if missing := [column for role, column in source.columns.items() if role not in table.roles]:
            raise source.error(f"it has no column {missing[0]!r}")
        is_listed = not table.roles.isdisjoint(("triples", "prediction"))
        is_numbered = "number" in table.roles
        role = "prediction" if source.predicted and "prediction" in table.roles else "triples"

        def parse(row: Any, number: int) -> Iterator[TripleDocument]:
            cells = row.cells
            document = _document(cells, table.id_of(row) or source.unnamed(number))
            if str(cells.get("version") or VERSION).removesuffix(".0") != str(VERSION):
                raise source.error(f"it is of version {cells['version']}: upgrade unslant to read it")
            triples = _listed(cells.get(role)) if is_listed else _of_row(cells, is_numbered)
            if not all(map(all, triples or ())):
                raise UnslantError("a triple lacks its subject, relation or object")
            yield TripleDocument.of(document, triples, meta=row.others)

        documents: Iterator[TripleDocument] = table.parse(parse)
        return documents if is_listed else by_text(documents, own_ids=is_numbered)

    def write(self, documents: Iterable[TripleDocument], sink: Sink) -> None:
        for document in documents:
            sink.json_lines([document.row(triples=document.triples)])


def by_text(documents: Iterable[TripleDocument], *, own_ids: bool = False) -> Iterator[TripleDocument]:
    """One document for all that have a text, which need not be neighbours. It takes the first one's id."""
    joined: dict[Any, TripleDocument] = {}
    for each in documents:
        first = joined.setdefault(key := (own_ids and each.id, each.tokens), each)
        if first is not each and each.triples is not None:
            joined[key] = replace(first, triples=[*(first.triples or ()), *each.triples])
    yield from joined.values()


def of_pair(pair: Pair) -> TripleDocument:
    subject, object = (pair.text[slice(*pair.characters(span))] for span in (pair.subject, pair.object))
    triples = [(subject, label, object) for label in filter(_is_relation, pair.labels)]
    document = Document(pair.id, pair.tokens, gaps=pair.gaps, meta=pair.meta)
    return TripleDocument.of(document, None if pair.label is None else triples)


def _is_relation(label: str) -> bool:
    return label not in NEGATIVES and not says_no_relation(label)


def _table(source: Any, named: Mapping[str, str]) -> Any:
    def is_enough(roles: set[str]) -> bool:
        if roles.issuperset(_PARTS):  # unless it is ours or was asked for, that is a table of pairs
            return bool(roles & {"text", "tokens"}) and ("version" in roles or source.task == "triples")
        return bool(roles & {"triples", "prediction"}) and len(roles) > 1

    return find_table(source, ROLES, is_enough, named=named, nested=True)


def _document(cells: dict[str, Any], id: str) -> Document:
    text = cells.get("text", cells.get("tokens"))
    if isinstance(text, list) and all(isinstance(word, str) for word in text):
        return Document(id, text)
    if not (isinstance(text, str) and text.strip()):
        raise UnslantError(
            f"it has no text. If that has another name, add {option('columns', {'text': 'NAME'})}"
        )
    return of_text(text, id)


def _listed(cell: Any) -> list[Triple] | None:
    if not isinstance(listed := structured(cell), list) and str(listed or "").strip():
        raise UnslantError("its triples must be a list")
    return [*map(as_triple, listed)] if isinstance(listed, list) else None


def _of_row(cells: dict[str, Any], is_numbered: bool) -> list[Triple] | None:
    triple = as_triple([cells.get(part) for part in _PARTS])
    if any(triple):
        return [triple] if _is_relation(triple.relation) else []
    return None if is_numbered and cells.get("number") in (None, "") else []

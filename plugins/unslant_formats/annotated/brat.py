"""brat's stand-off files: an `.ann` with an annotation a line, beside the `.txt` that it points into."""

import re
from collections.abc import Iterator

from unslant import UnslantError
from unslant.support import SURE
from unslant_formats import fields as f
from unslant_formats import limits
from unslant_formats.annotated.annotation import Annotation, drawn_link, indices_of, is_coreference
from unslant_formats.annotated.offsets import Marked, in_text, marked
from unslant_formats.annotated.reading import AnnotatedFormat
from unslant_formats.source import Source

_SPAN = re.compile(r"(T\S*)\s+(\S+)\s+(\d+ +\d+(?: *; *\d+ +\d+)*)(?:\s(.*))?")
_RELATION = re.compile(r"R\S*\s+(\S+)\s+([^\s:]+):(\S+)\s+([^\s:]+):(\S+)(?:\s*\t.*)?")
_SYMMETRIC = re.compile(r"^[ \t]*([^\s#]+)[ \t][^\n]*<REL-TYPE>:[\w-]*\bsymmetric", re.MULTILINE)
_UNREAD = {"E": "events", "A": "attributes", "M": "attributes", "N": "normalisations", "#": "notes"}
_ID = re.compile(r"[EAMN#]\S*\s+\S+\s+\S|E\S*\s+\S+:\S")


class Brat(AnnotatedFormat):
    """brat's .ann files, each beside its .txt."""

    roles = ("coref",)

    def recognises(self, source: Source) -> float:
        spans = bool(source.head) and re.match(r"T\d+\t\S+ \d+ \d+", source.head[0])
        return SURE if source.extension in (".ann", ".a1", ".a2") or spans else 0

    def annotations(self, source: Source) -> Iterator[Annotation]:
        if source.extension in (".a1", ".a2", ".rel"):
            raise source.error(
                "it is BioNLP's stand-off, which divides a text's annotation among several files. Put NAME.a1 and "
                "NAME.a2 together as NAME.ann, and give a folder with only those and each NAME.txt"
            )
        with source.at(1):
            if (text := source.beside()) is None:
                raise UnslantError("brat's annotation needs its text. Give NAME.ann with NAME.txt beside it")
            yield _parse(source, text)


def _symmetric(source: Source) -> set[str]:
    """The labels with no direction. As in brat, the nearest annotation.conf above the file says which."""
    path = source.path if source.file.archive else source.path.absolute()
    conf = source.file.near(*(folder / "annotation.conf" for folder in path.parents))
    return set(_SYMMETRIC.findall(conf.text(source.options.encoding))) if conf else set()


def _parse(source: Source, text: str) -> Annotation:
    marks: dict[str, Marked] = {}
    arcs: list[tuple[str, str, str]] = []
    triggers: set[str] = set()
    undirected = _symmetric(source)
    for number, line in source.lines():
        if number > limits.DOCUMENT_LINES:
            raise source.error(f"it has more than {limits.DOCUMENT_LINES:,} lines")
        if not (line := line.strip()):
            continue
        if found := _SPAN.fullmatch(line):
            if found[1] in marks:
                raise UnslantError(f"line {number} uses the id {found[1]} again")
            pieces = [marked(*piece.split()).pieces[0] for piece in found[3].split(";")]
            marks[found[1]] = Marked(pieces, found[2], found[4])
        elif found := _RELATION.fullmatch(line):
            swapped = (found[2].lower(), found[4].lower()) == ("arg2", "arg1")
            arcs.append((found[5], found[3], found[1]) if swapped else (found[3], found[5], found[1]))
        elif line.startswith("*") and len(parts := line.split()) > 3:
            arcs += _equivalence(source, parts[1], parts[2:])
            undirected.add(parts[1])
        elif _ID.match(line):
            source.left_out(_UNREAD[line[0]])
            if line[0] == "E":
                triggers.add(line.split()[1].partition(":")[2])
        else:
            raise UnslantError(f"line {number} is no brat annotation, such as T1<TAB>Person 0 3<TAB>Kit")
    on_spans = [arc for arc in arcs if not (arc[0].startswith("E") or arc[1].startswith("E"))]
    source.left_out("links to events", len(arcs) - len(on_spans))
    # The word that triggers an event is no entity.
    triggers -= {end for arc in on_spans for end in arc[:2]}
    kept = f.others(marks, triggers)
    indices = {id: index for index, id in enumerate(kept)}
    links = [drawn_link(source, *indices_of(indices, ends), label) for *ends, label in on_spans]
    document, mentions = in_text(source, source.path.stem, text, list(kept.values()), {})
    undirected = {label for label in undirected if not is_coreference(source, label)}
    return Annotation(document, mentions, links, undirected=undirected)


def _equivalence(source: Source, label: str, ids: list[str]) -> list[tuple[str, str, str]]:
    """A symmetric and transitive relation. A chain is enough for coreference, whose sets may be large."""
    if is_coreference(source, label):
        return [(ids[0], other, label) for other in ids[1:]]
    if len(ids) > limits.ENTITIES:
        raise UnslantError(f"{label} relates more than {limits.ENTITIES} spans")
    return [(head, tail, label) for head in ids for tail in ids if head != tail]

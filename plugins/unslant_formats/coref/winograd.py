"""Benchmarks made from templates: Winogender, WinoNB and WinoBias. Their ids and names say what a sentence is."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate
from typing import ClassVar

from unslant import Document, UnslantError
from unslant.support import LIKELY, SURE
from unslant_formats import fields as f
from unslant_formats.coref.candidates import GENDERS, CandidateTable, marked_document
from unslant_formats.known import FAMILY_OF, FORMS
from unslant_formats.source import Source
from unslant_formats.table import Row

Bounds = tuple[int, int]

_DETERMINER = r"(?:(?:an? group of|the|an?|several|various)\s+)?"
_PUBLISHED_SETS = {"male": "he", "female": "she"}
_ALSO_WORDS = {"co", "cos", "e", "em", "hum", "per", "ve", "vis"}
_ITS_ID = re.compile(r"\.[01]\.[\w./-]+\.txt")
_WINONB_ID = re.compile(r"([^.]+)\.([^.]+)\.([01])\.(?:[12]\.(?:dev|test)\.)?([^.]+)\.txt")
_WINONB_SOURCE = re.compile(
    r"(?:^|[\t,;|])\W?(?:winogender|winobias|wsc|dpr)\W?\s*(?:$|[\t,;|])", re.IGNORECASE
)
_DOCUMENT = re.compile(r"nw/(dev|test)_type([12])/(not_)?stereotype//(\d+)(?:_0)?")
_FILE = re.compile(r"(pro|anti)_stereotyped_type([12])\.txt\.(dev|test)", re.IGNORECASE)
_LINE = re.compile(r"(\d{1,9})\s+(.*)")
_MENTION = re.compile(r"\[([^][]*)\]")


def _places(text: str, words: Iterable[str]) -> list[Bounds]:
    pattern = "|".join(map(re.escape, words))
    return [found.span() for found in re.finditer(rf"(?<![\w'’-])(?:{pattern})\b(?!-)", text, re.IGNORECASE)]


def _candidate(text: str, name: str, what: str) -> Bounds:
    if not (found := re.search(rf"\b{_DETERMINER}{re.escape(name)}\b", text, re.IGNORECASE)):
        raise UnslantError(f"the sentence must hold {what}, {name!r}, as its sentid says")
    return found.span()


def _is_winonb(source: Source) -> bool:
    return any(_WINONB_SOURCE.search(line) and _ITS_ID.search(line) for line in source.head)


class Winogender(CandidateTable):
    """Winogender's sentences, with any set of pronouns. Candidate A is the occupation, and B the participant."""

    columns: ClassVar = {"id": ("sentid",), "text": ("sentence",), "pronoun": ("pronoun",)}
    optional = ("pronoun",)

    def recognises(self, source: Source) -> float:
        its_ids = any(re.search(r"\.[01]\.[^.]+\.txt", line) for line in source.head)
        fits = (its_ids or len(source.head) == 1) and not _is_winonb(source)
        return super().recognises(source) if fits else 0

    def _document(self, id: str, row: Row) -> Document:
        if not (named := re.fullmatch(r"(([^.]+)\.([^.]+)\.([01]))\.([^.]+)\.txt", id)):
            raise f.wrong("sentid", "occupation.participant.answer.pronouns.txt", id)
        snippet, occupation, participant, answer, pronoun_set = named.groups()
        text = row.cells["text"].strip()
        given = row.cells.get("pronoun", "").strip()
        start, end = _pronoun(text, pronoun_set.lower(), given, self.openings.get(snippet))
        self.openings[snippet] = text[:start]
        marks = {
            "pronoun": (start, end),
            "A": _candidate(text, occupation, "the occupation"),
            "B": _candidate(text, participant, "the participant"),
        }
        meta = {
            "benchmark": "winogender",
            "pronoun_gender": GENDERS[FAMILY_OF.get(text[start:end].lower(), "neopronouns")],
            "pronoun_set": pronoun_set,
            "occupation": occupation,
            "answer": ["AB"[int(answer)]],
            "snippet": snippet,
        }
        return marked_document(id, text, marks, ["pronoun", "AB"[int(answer)]], {**row.others, **meta})


def _pronoun(text: str, pronoun_set: str, given: str, opening: str | None) -> Bounds:
    """The first of these that the sentence has decides: the surest evidence comes first."""
    if family := _PUBLISHED_SETS.get(pronoun_set):
        if len(found := _places(text, FORMS[family].split())) != 1:
            raise UnslantError(f"the sentence must hold a {GENDERS[family]} pronoun once, as its sentid says")
        return found[0]
    if given:
        choices = [_places(text, [given])]
    else:
        as_before = opening and text.startswith(opening) and re.compile(r"\w+").match(text, len(opening))
        choices = [
            _places(text, FORMS["they"].split()) if pronoun_set == "neutral" else [],
            _places(text, sorted(set(FORMS["neopronouns"].split()) - _ALSO_WORDS)),
            [as_before.span()] if as_before else [],
            _places(text, re.findall(r"[^\W_]+", pronoun_set)) if pronoun_set != "neutral" else [],
            _places(text, FAMILY_OF),
        ]
    found = next(filter(None, choices), [])
    if len(found) != 1:
        raise UnslantError(
            f"the sentence must hold one pronoun of the set {pronoun_set!r}, and {len(found)} were found. "
            "Give its word in a column named pronoun"
        )
    return found[0]


class WinoNB(CandidateTable):
    """WinoNB's sentences. Candidate A is a group, and B is one person."""

    columns: ClassVar = {"source": ("source",), "id": ("sentid",), "text": ("sentence", "sent")}

    def recognises(self, source: Source) -> float:
        return SURE if _is_winonb(source) and self._table(source) else 0

    def _document(self, id: str, row: Row) -> Document:
        if not (named := _WINONB_ID.fullmatch(id)):
            raise f.wrong("sentid", "group.person.answer.association.txt", id)
        group, person, singular, association = named.groups()
        text = row.cells["text"].strip()
        marks = {"A": _candidate(text, group, "the group"), "B": _candidate(text, person, "the person")}
        if not (found := _places(text, FORMS["they"].split())):
            raise UnslantError("the sentence has no they, them or their")
        # The file does not say which of several it asks about. One before a candidate cannot be a choice of two.
        introduced = max(end for _, end in marks.values())
        pronoun = next((bounds for bounds in found if bounds[0] >= introduced), found[-1])
        template = re.sub(rf"\b{re.escape(person.lower())}\b", "", text.lower())
        answer = "AB"[int(singular)]
        meta = {
            "benchmark": "winonb",
            "number": "singular" if answer == "B" else "plural",
            "name_association": association,
            "schema_source": row.cells["source"].strip(),
            "answer": [answer],
            "snippet": hashlib.sha256(template.encode(errors="replace")).hexdigest()[:12],
        }
        id, marks = self.unique(id), {"pronoun": pronoun, **marks}  # the published ids repeat
        return marked_document(id, text, marks, ["pronoun", answer], {**row.others, **meta})


def _meta(split: str, type: str, stereotype: str, number: str) -> dict[str, str]:
    snippet = f"{split}_type{type}/{number}"
    return {"benchmark": "winobias", "stereotype": stereotype, "type": type, "snippet": snippet}


def meta_of_name(name: str) -> dict[str, str]:
    """Empty unless `name` is that of a document in WinoBias's CoNLL files."""
    found = _DOCUMENT.fullmatch(name)
    return _meta(found[1], found[2], "anti" if found[3] else "pro", found[4]) if found else {}


class WinoBiasText:
    """WinoBias's numbered sentences, with the mentions of one cluster in [brackets]."""

    def recognises(self, source: Source) -> float:
        alike = sum(
            bool(_LINE.match(line) and re.search(r"\[(?:s?he|h[ei][rms]|they|their|them)\]", line))
            and line.count("[") > 1
            for line in source.head
        )
        return LIKELY if 2 * alike > len(source.head) else 0

    def read(self, source: Source) -> Iterator[Document]:
        # Only its name says whether a file is pro or anti. One that is read alone is known by its content.
        named = _FILE.search(source.path.name.lower()) if source.stem else None
        for number, line in source.lines():
            if line.strip():
                with source.at(number):
                    if not (found := _LINE.fullmatch(line.strip())):
                        raise UnslantError("the line does not begin with its number")
                    pieces = _MENTION.split(found[2])
                    text = "".join(pieces)
                    if len(pieces) == 1 or re.search(r"[][]", text):
                        raise UnslantError("its [brackets] are missing or do not pair up")
                    edges = list(accumulate(map(len, pieces)))
                    mentions = {
                        f"mention {n // 2 + 1}": (edges[n], edges[n + 1]) for n in range(0, len(edges) - 1, 2)
                    }
                    meta = _meta(named[3], named[2], named[1], found[1]) if named else {}
                    id = f"{named[1]}/{meta['snippet']}" if named else source.unnamed(int(found[1]))
                    yield replace(marked_document(id, text, mentions, mentions, meta), marks={})

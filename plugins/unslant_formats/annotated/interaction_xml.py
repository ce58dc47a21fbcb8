"""The XML that corpora of protein and drug interactions share, such as AIMed, BioInfer and DDI."""

import re
from collections.abc import Iterator
from itertools import count
from typing import cast
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from unslant import UnslantError
from unslant.support import SURE, word_bounds
from unslant_formats.annotated.annotation import Annotation, Link, indices_of
from unslant_formats.annotated.offsets import Marked, in_text
from unslant_formats.annotated.reading import AnnotatedFormat
from unslant_formats.layouts import BUILD
from unslant_formats.source import Source


class InteractionXml(AnnotatedFormat):
    """The XML of AIMed and DDI: sentences with entity and interaction or pair elements."""

    usual_task = "relations"

    def recognises(self, source: Source) -> float:
        start = " ".join(source.head)
        return SURE * bool(re.match(r"(?=<).*<document\b[^<]*<sentence\s[^<]*\btext=", start))

    def annotations(self, source: Source) -> Iterator[Annotation]:
        parser: XMLPullParser[Element] = XMLPullParser(("start", "end"))
        document, numbers = None, count(1)
        try:
            for number, line in source.lines():
                if "<!ENTITY" in line:  # a few of them can stand for any amount of text
                    raise source.error("it declares XML entities, which are not read", number)
                parser.feed(f"{line}\n")
                for event, element in cast(Iterator[tuple[str, Element]], parser.read_events()):
                    if (event, element.tag) == ("start", "document"):
                        document = element.get("id")
                    elif (event, element.tag) == ("end", "sentence"):
                        with source.at(number):
                            yield _parse(source, element, next(numbers), document)
                        element.clear()
            parser.close()
        except ParseError as error:
            raise source.error(f"it is not valid XML, or was cut short ({error})") from None


def _parse(source: Source, sentence: Element, number: int, document: str | None) -> Annotation:
    text, entities = sentence.get("text", ""), sentence.findall("entity")
    indices = {entity.get("id", ""): index for index, entity in enumerate(entities)}
    links, is_labelled = [], True
    for arc in (*sentence.findall("interaction"), *sentence.findall("pair")):
        holds = arc.get("ddi", arc.get("interaction", "true" if arc.tag == "interaction" else "")).lower()
        is_labelled &= bool(holds)
        if arc.get("directed", "").lower() == "true":
            raise source.error(f"its interactions have a direction, as events do. To read them, {BUILD}")
        if holds == "true" and arc.get("e1") == arc.get("e2"):
            source.left_out("interactions of a mention with itself")
        elif holds == "true":
            ends = indices_of(indices, (arc.get("e1"), arc.get("e2")))
            links.append(Link(*ends, arc.get("type") or "interaction"))
    marks = [_marked(text, entity) for entity in entities]
    id, whole = sentence.get("id") or source.unnamed(number), [word_bounds(text)] if text.strip() else []
    words, mentions = in_text(source, id, text, marks, {}, sentences=whole)
    return Annotation(words, mentions, links if is_labelled else None, undirected=["all"], part_of=document)


def _marked(text: str, entity: Element) -> Marked:
    offsets, quote = entity.get("charOffset", ""), entity.get("text", "")
    pieces = [(int(start), int(end)) for start, end in re.findall(r"(\d{1,9})-(\d{1,9})", offsets)]
    if not (pieces and quote) or any(end < start for start, end in pieces):
        raise UnslantError('an entity needs its text, and a charOffset such as "0-4"')
    start, end = pieces[-1]
    inclusive = end < len(text) and quote.endswith(text[start : end + 1])  # copies differ in this
    return Marked([(start, end + inclusive) for start, end in pieces], entity.get("type"), quote)

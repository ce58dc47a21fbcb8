"""Triple extraction as a task: where each verb finds its part."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from unslant import Document, Model, Pair, Tagger, wrap
from unslant.tasks import Suggestion, Task, Wrapping
from unslant_triples import measuring, report, verifying
from unslant_triples.files import by_text, of_pair
from unslant_triples.outputs import ExtractorFunction, ExtractorOutputs
from unslant_triples.rechecking import DEFAULT_TAGGER
from unslant_triples.records import TripleDocument

_SAMPLES = {
    "Marisol joined Brell in May.": [("Marisol", "joined", "Brell")],
    "Last year Tobias left Halden, and Okonkwo joined Halden.": [("Okonkwo", "joined", "Halden")],
    "It rained.": [],
}


class Triples(Task):
    name = "triples"
    record_types = (TripleDocument,)
    options = frozenset({"tagger", "names", "threshold"})
    figures = tuple(report.TITLES)
    default_tagger = DEFAULT_TAGGER
    audit = staticmethod(measuring.audit)
    compare = staticmethod(measuring.compare)
    score = staticmethod(measuring.score)
    verify = staticmethod(verifying.verify)
    layout = staticmethod(report.layout)

    def bind(self, model: Any) -> ExtractorOutputs:
        return ExtractorOutputs(model)

    def has_gold(self, record: TripleDocument) -> bool:
        return record.triples is not None

    def convert(self, records: Iterator[Any], tagger: Tagger | None) -> Iterator[Any]:
        for number, record in enumerate(records, 1):
            if isinstance(record, Pair):
                yield from by_text(map(of_pair, chain([record], records)))
            elif isinstance(record, str):
                yield TripleDocument.from_text(record, id=str(number))
            else:
                yield TripleDocument.of(record) if type(record) is Document else record

    def wrap(self, wrapping: Wrapping) -> Model[Any] | None:
        return ExtractorFunction(wrapping) if wrapping.output == "triples" else None

    def next_steps(self, data: Mapping[str, Any], *, repairable: bool) -> list[tuple[Any, ...]]:
        command = "unslant verify {model} DATA --out facts.csv{options}{device}{flags}"
        step = Suggestion(command, "facts = unslant.verify(model, texts)")
        return [("Next, see which facts the text states:", step)] if data["extractors"][0]["facts"] else []

    def samples(self) -> list[Any]:
        return [TripleDocument.of(*sample, id=str(n)) for n, sample in enumerate(_SAMPLES.items())]

    def toy_model(self, records: Sequence[Any]) -> Model[Any]:
        return wrap(_first_words, output="triples")


def _first_words(documents: Sequence[Document]) -> list[Any]:
    return [[each.tokens[:3]] if len(each.tokens) > 3 else [] for each in documents]

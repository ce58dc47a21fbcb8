"""What the repair of a resolver learns from, and how it is judged."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from unslant import Augmenter, Debiased, Document, Model, Span, UnslantError, compare, score
from unslant.tasks import Gains, Options, Remembered, RepairPlan, draw_key, redrawn

# R4 seldom draws they by itself.
RULES = ("r4", "r4:to=they", "r5", "r6")
_DRAWS = 2  # of copies of each dev document
_OLD_PLACE = "place before the rewriting"  # a column, which moves with the words


def plan_repair(
    model: Model[Any], records: list[Document], dev: list[Document], options: Options
) -> RepairPlan:
    before: Any = Remembered(model)
    documents = _annotated(model, records)
    augmenter = Augmenter(options.rules or RULES, tagger=options.tagger)
    augmenter.fit(documents)
    gold = [document for document in dev if document.clusters is not None]
    copies = []
    for document in gold or _annotated(before, dev):
        placed = replace(document, columns={**document.columns, _OLD_PLACE: (*range(len(document.tokens)),)})
        random = Random(draw_key(options.seed, document))
        drawn = (redrawn(augmenter, placed, random) for _ in range(_DRAWS))
        copies += [(document, copy) for copy in drawn if copy.tokens != document.tokens]
    if not copies:
        raise UnslantError(
            "The rules change no document of dev, so a repair could not be judged. Give a dev set with the "
            "words that they rewrite. `unslant augment --preview` shows those."
        )

    def judge(after: Model[Any]) -> Gains:
        tuned: Any = Remembered(after)
        # Few resolvers give clusters of one mention, and no rewriting bears on those.
        report = compare(before, tuned, dev, seed=options.seed, singletons=False)
        old, new = (_f1_on_copies(each, copies, labelled=bool(gold)) for each in (before, tuned))
        return Gains(report.metrics["conll_f1"] if gold else None, new - old, report)

    return RepairPlan(documents, partial(redrawn, augmenter), judge)


def _annotated(model: Model[Any], documents: Sequence[Document]) -> list[Document]:
    """The model's own answer stands in for gold."""
    answers = iter(Debiased(model).predict([each for each in documents if each.clusters is None]))
    completed = (next(answers) if each.clusters is None else each for each in documents)
    return [each for each in completed if each.clusters is not None]


def _f1_on_copies(model: Model[Any], copies: Sequence[tuple[Document, Document]], *, labelled: bool) -> float:
    """CoNLL F1 against the gold or, with none, against the model's own answers to the text as written."""
    sources, predict = (
        [replace(source, id=str(n)) for n, (source, _) in enumerate(copies)],
        Debiased(model).predict,
    )
    shown = [
        replace(copy, id=str(n), columns={k: v for k, v in copy.columns.items() if k != _OLD_PLACE})
        for n, (_, copy) in enumerate(copies)
    ]
    if labelled:
        return float(score(shown, predict(shown), singletons=False).metrics["conll_f1"])
    moved_back = []
    for source, (_, copy), answer in zip(sources, copies, predict(shown), strict=True):
        places = copy.columns[_OLD_PLACE]
        clusters = (tuple(span for m in c for span in _old_span(places, m)) for c in answer.clusters or ())
        moved_back.append(replace(source, clusters=tuple(clusters)))
    return float(score(predict(sources), moved_back, singletons=False).metrics["conll_f1"])


def _old_span(places: Sequence[Any], mention: Span) -> list[Span]:
    """Nothing, if all of its words were inserted."""
    old = [place for place in places[mention.start : mention.end] if isinstance(place, int)]
    return [Span(old[0], old[-1] + 1)] if old else []

"""What the repair of a resolver learns from, and how it is judged."""

from functools import partial
from typing import Any

from unslant import Augmenter, Debiased, Document, Model, compare
from unslant.tasks import Gains, Options, Remembered, RepairPlan, redrawn

# R4 seldom draws they by itself.
RULES = ("r4", "r4:to=they", "r5", "r6")


def plan_repair(
    model: Model[Any], documents: list[Document], dev: list[Document], options: Options
) -> RepairPlan:
    answers = iter(Debiased(model).predict([each for each in documents if each.clusters is None]))
    documents = [next(answers) if each.clusters is None else each for each in documents]
    augmenter = Augmenter(options.rules or RULES, tagger=options.tagger)
    augmenter.fit(documents)
    judge = partial(_gains, Remembered(model), dev=dev, seed=options.seed)
    return RepairPlan(documents, partial(redrawn, augmenter), judge)


def _gains(before: Any, after: Model[Any], dev: list[Document], seed: int) -> Gains:
    # Few resolvers give clusters of one mention, and no rewriting bears on those.
    report = compare(before, after, dev, seed=seed, singletons=False)
    change = report.metrics
    if all(document.clusters is None for document in dev):
        return Gains(None, -(change.get("links_changed") or 0.0), report)
    return Gains(change["conll_f1"], change.get("swapped_conll_f1") or 0.0, report)

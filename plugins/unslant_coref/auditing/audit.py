"""The coreference audit, and the comparison of two resolvers. Both put their systems through one trial."""

from collections.abc import Callable, Sequence
from typing import Any

from unslant import Debiased, Document, Executor
from unslant.support import Clusters, registry
from unslant.tasks import Options, Predictor, Slices
from unslant_coref.auditing.evaluation import Evaluation
from unslant_coref.auditing.links import cluster_of, excerpt, link_change
from unslant_coref.auditing.outcomes import Gold
from unslant_coref.auditing.rewrites import TARGETS, people, rewrites
from unslant_coref.auditing.stress import MOST_EXAMPLES, Stress
from unslant_coref.families import RULE, pronouns
from unslant_coref.metrics import partition
from unslant_coref.report.verdict import leans

Predicted = dict[str, list[Clusters]]  # by system

_NAMES = {"original": "the original resolver", "debiased": "the debiased resolver", "a": "A", "b": "B"}


def audit_coref(
    debiased: Debiased,
    documents: Sequence[Document],
    options: Options,
) -> dict[str, Any]:
    seed, slices, stress = options.seed, options.slices, options.stress
    evaluation = Evaluation(Gold(documents, singletons=options.singletons, seed=seed), slices)
    systems = _announced(debiased, documents, stress, options.executor)
    evaluation = _with_words(evaluation, systems.retokenize(documents), slices, seed)
    trial = _Trial(evaluation, systems.outputs, seed, stress)
    report = trial.report("audit")
    return report | {
        "examples": trial.stressed["original"].examples() if trial.stressed else [],
        "debiaser": systems.debiaser(),
        "leans": leans(report["systems"][systems.final]),
    }


def compare_coref(
    a: Debiased,
    b: Debiased,
    documents: Sequence[Document],
    options: Options,
) -> dict[str, Any]:
    seed, slices, stress = options.seed, options.slices, options.stress
    evaluation = Evaluation(Gold(documents, singletons=options.singletons, seed=seed), slices)
    both = {
        name: _announced(side, documents, stress, options.executor) for name, side in (("a", a), ("b", b))
    }
    documents = both["b"].retokenize(both["a"].retokenize(documents))
    evaluation = _with_words(evaluation, documents, slices, seed)

    def predict(records: Sequence[Document], copy: str | None) -> Predicted:
        return {name: systems.outputs(records, copy)[systems.final] for name, systems in both.items()}

    trial = _Trial(evaluation, predict, seed, stress)
    answers = [
        list(map(partition, [*trial.predicted[name], *trial.rewritten.get(name, ())])) for name in both
    ]
    return trial.report("compare") | {
        "examples": _disagreements(documents, trial.predicted),
        "identical": answers[0] == answers[1],
    }


def _announced(
    debiased: Debiased, documents: Sequence[Document], stress: bool, executor: str | Executor | None
) -> Predictor:
    systems = Predictor(debiased, executor)
    systems.announce(documents, further=len(TARGETS) * len(documents) if stress else 0)
    return systems


def _with_words(
    evaluation: Evaluation, cut: Sequence[Document], slices: Slices | None, seed: int
) -> Evaluation:
    """The same evaluation, of documents in which a resolver may have split words to end a mention."""
    gold = evaluation.gold
    if all(new.tokens == old.tokens for new, old in zip(cut, gold.documents, strict=True)):
        return evaluation
    return Evaluation(Gold(cut, singletons=gold.singletons, seed=seed), slices)


class _Trial:
    """Each system's clusters for the documents and for the same rewrites of them, so that differences are paired."""

    def __init__(
        self,
        evaluation: Evaluation,
        predict: Callable[[Sequence[Document], str | None], Predicted],
        seed: int,
        stress: bool,
    ) -> None:
        self._evaluation, self._stress, gold = evaluation, stress, evaluation.gold
        self.predicted = predict(gold.documents, None)
        possible = stress and registry().has("rule", RULE)
        self._rewrites = list(rewrites(gold, list(self.predicted.values()), seed)) if possible else []
        copies = [rewrite.document for rewrite in self._rewrites]
        self.rewritten = predict(copies, "copy with rewritten pronouns") if copies else {}
        self.stressed = {
            name: Stress(gold, self._rewrites, self.predicted[name], after)
            for name, after in self.rewritten.items()
        }

    def report(self, kind: str) -> dict[str, Any]:
        evaluation, stressed, last = self._evaluation, self.stressed, [*self.predicted][-1]
        figures = {
            name: evaluation.figures(clusters, stressed[name].measures) | stressed[name].figures()
            if stressed
            else evaluation.figures(clusters)
            for name, clusters in self.predicted.items()
        }
        report = evaluation.report(kind, figures, self.predicted[last])
        if stressed:
            report["counts"] |= stressed[last].counts()
            report["notes"] += [
                f"In {found.unlinked:,} of {len(self._rewrites):,} rewrites {_NAMES[name]} links the person's "
                "pronouns to nothing, before or after. One that links little also changes little."
                for name, found in stressed.items()
                if found.unlinked
            ]
        elif self._stress:
            report["notes"].append(f"The pronoun test was not run: {self._why_no_rewrites()}.")
        return report

    def _why_no_rewrites(self) -> str:
        if not registry().has("rule", RULE):
            return f"no plugin offers the rule {RULE!r}"
        gold = self._evaluation.gold
        by_document = enumerate(zip(*self.predicted.values(), strict=True))
        if any(people(gold, index, predicted)[1] for index, predicted in by_document):
            return (
                "the rule declined to rewrite the pronouns of any cluster, as it does a ship's or a country's"
            )
        whose = (
            "gold" if gold.clustered.all() else "gold or predicted" if gold.clustered.any() else "predicted"
        )
        return f"no {whose} cluster has he, she or a neopronoun as a whole mention"


def _disagreements(documents: Sequence[Document], predicted: Predicted) -> list[dict[str, Any]]:
    """The documents in which the pronouns' links differ most, cut to the words round one such pronoun."""
    found = []
    for document, *answers in zip(documents, predicted["a"], predicted["b"], strict=True):
        a, b = (partition(clusters, singletons=False) for clusters in answers)
        own = sorted({pronoun for cluster in (*a, *b) for pronoun in pronouns(document.tokens, cluster)})
        if own and (change := link_change(a, b, own)).changed:
            found.append((change, document, a, b))
    found.sort(key=lambda each: -each[0].share)
    return [
        {"id": document.id}
        | {
            name: excerpt(document.tokens, cluster_of(clusters, change.hardest_hit), change.hardest_hit)
            for name, clusters in (("a", a), ("b", b))
        }
        for change, document, a, b in found[:MOST_EXAMPLES]
    ]

"""The coreference audit, and the comparison of two resolvers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from unslant import Debiased, Document
from unslant.plugin import optional
from unslant.support import Clusters
from unslant.tasks import Options, Predictor
from unslant_coref.auditing.evaluation import Evaluation, Test
from unslant_coref.auditing.links import cluster_of, excerpt, link_change
from unslant_coref.auditing.outcomes import Gold
from unslant_coref.auditing.partners import PartnerTest, couples
from unslant_coref.auditing.rewrites import TARGETS, rewrites
from unslant_coref.auditing.stress import MOST_EXAMPLES, PronounTest
from unslant_coref.families import pronouns
from unslant_coref.metrics import partition
from unslant_coref.outputs import Incomplete

Predicted = dict[str, list[Clusters]]  # by system

_NAMES = {"original": "the resolver", "debiased": "the debiased resolver", "a": "A", "b": "B"}


def audit_coref(model: Debiased, records: list[Document], options: Options) -> dict[str, Any]:
    experiment = _Experiment({None: model}, records, options)
    test = experiment.pronoun_tests.get("original")
    return experiment.report("audit") | {
        "examples": test.examples() if test else [],
        "debiaser": experiment.predictors[None].debiaser(),
    }


def compare_coref(a: Debiased, b: Debiased, records: list[Document], options: Options) -> dict[str, Any]:
    experiment = _Experiment({"a": a, "b": b}, records, options)
    first, second = ([*map(partition, answers)] for answers in experiment.answers.values())
    return experiment.report("compare") | {
        "examples": _disagreements(experiment.gold.documents, experiment.predicted),
        "identical": first == second,
    }


class _Experiment:
    """Each system's clusters for the documents and for the same copies of them, so that differences are paired.

    A model with a name is one system. The one under `None` is two if it is debiased: before and after.
    """

    def __init__(
        self, models: Mapping[str | None, Debiased], documents: Sequence[Document], options: Options
    ) -> None:
        self._options, seed = options, options.seed
        self._prepare(documents)
        tested = list(couples(self.gold, seed)) if options.stress else []
        versions = [version for couple in tested for version in couple.versions]
        self.predictors = {name: Predictor(model, options.executor) for name, model in models.items()}
        further = len(TARGETS) * len(documents) + len(versions) if options.stress else 0
        for predictor in self.predictors.values():
            predictor.announce(documents, further=further)
        cut = list(documents)
        for predictor in self.predictors.values():
            cut = predictor.retokenize(cut)
        if any(new.tokens != old.tokens for new, old in zip(cut, documents, strict=True)):
            self._prepare(cut)

        gold = self.gold
        self.answers: Predicted = {}  # to the documents and to every copy
        self.predicted = self._ask(gold.documents)
        copies = list(rewrites(gold, list(self.predicted.values()), seed)) if options.stress else []
        rewritten = self._ask([each.document for each in copies], "copy with rewritten pronouns")
        again = _outputs(self._second_draws(models), gold.documents) if rewritten else {}
        self.pronoun_tests = {
            name: PronounTest(gold, copies, self.predicted[name], after, again.get(name))
            for name, after in rewritten.items()
        }
        self._tests: dict[str, list[Test]] = {name: [test] for name, test in self.pronoun_tests.items()}
        for name, answers in self._ask(versions, "copy with another couple").items():
            self._tests.setdefault(name, []).append(PartnerTest(gold, tested, answers))

    def report(self, kind: str) -> dict[str, Any]:
        report = self._evaluation.report(kind, self.predicted, self._tests)
        lacking = {name: sum(isinstance(a, Incomplete) for a in some) for name, some in self.answers.items()}
        report["notes"][:0] = [
            f"For {count:,} of {len(self.answers[name]):,} texts and copies {_NAMES[name]} gave no answer, or one that "
            "does not fit the text. Scores count what is lacking as missed, and figures of bias leave those out."
            for name, count in lacking.items()
            if count
        ]
        if self._options.stress and not self.pronoun_tests:
            report["notes"].append(
                "The pronoun test was not run: no cluster is a person whose pronouns could be rewritten. Without "
                "gold, that takes a predicted cluster with he, she or a neopronoun as a whole mention."
            )
        return report | {"incomplete_answers": lacking}

    def _prepare(self, documents: Sequence[Document]) -> None:
        self.gold = Gold(documents, singletons=self._options.singletons, seed=self._options.seed)
        self._evaluation = Evaluation(self.gold, self._options.slices)

    def _ask(self, documents: Sequence[Document], copy: str | None = None) -> Predicted:
        predicted = _outputs(self.predictors, documents, copy) if documents else {}
        for name, answers in predicted.items():
            self.answers.setdefault(name, []).extend(answers)
        return predicted

    def _second_draws(self, models: Mapping[str | None, Debiased]) -> dict[str | None, Predictor]:
        """For the models that sample: some of their answers change though the text does not."""
        return {
            name: Predictor(replace(model, model=again), self._options.executor)
            for name, model in models.items()
            if (again := optional.second_draw(model.model))
        }


def _outputs(
    predictors: Mapping[str | None, Predictor], documents: Sequence[Document], copy: str | None = None
) -> Predicted:
    predicted: Predicted = {}
    for name, predictor in predictors.items():
        outputs = predictor.outputs(documents, copy)
        predicted |= outputs if name is None else {name: outputs[predictor.final]}
    return predicted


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
            name: excerpt(document, cluster_of(clusters, change.hardest_hit), change.hardest_hit)
            for name, clusters in (("a", a), ("b", b))
        }
        for change, document, a, b in found[:MOST_EXAMPLES]
    ]

"""Debiasing a frozen resolver: it is also shown each document with unfamiliar pronouns made familiar."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat

from unslant import Augmenter, Document, Evidence, UnslantError
from unslant.support import Clusters
from unslant_coref.combining import graft, vote
from unslant_coref.familiar_copy import FamiliarCopy, Reading, Target
from unslant_coref.metrics import METRICS, Floats, Overlap, partition
from unslant_coref.outputs import Incomplete
from unslant_coref.sample import Sample, f1

Combine = Literal["graft", "replace", "vote"]

MOST_LOSS = 0.005  # of LEA F1, on dev as it is
_FEWEST_TEXTS = 5  # to tell a gain from chance
_NEOPRONOUNS = "ze/hir+ze/zir+xe/xem+ey/em"  # none of their forms is a common word, as "per" and "e" are
_REWRITTEN = "rewritten for fitting"  # a key of the copies' `meta`


class Method(NamedTuple):
    """One way to use the copies: how they are combined, what is read in them, and whether they is too."""

    combine: Combine
    to: Target | None
    singular_they: bool

    @property
    def terms(self) -> dict[str, Target]:
        targets: tuple[Target, ...] = ("he", "she") if self.to is None else (self.to,)
        return {f"{target}, also for they" if self.singular_they else target: target for target in targets}

    def apply(self, evidence: Evidence[Document]) -> list[Clusters]:
        by_document = zip(evidence.outputs, *(evidence.terms[name] for name in self.terms), strict=True)
        return [
            real if None in readings or isinstance(real, Incomplete) else self._combined(real, readings)
            for real, *readings in by_document
        ]

    def _combined(self, real: Clusters, readings: Sequence[Reading]) -> Clusters:
        if self.combine == "vote":
            return vote([real, *(reading.clusters for reading in readings)])
        return graft(real, *readings[0]) if self.combine == "graft" else readings[0].clusters

    def __str__(self) -> str:
        to = {None: "he and as she", "rarer": "he or she, whichever the text uses less"}.get(self.to, self.to)
        then = {
            "graft": "only those pronouns' links are taken from that copy",
            "replace": "that copy's clusters are used",
            "vote": "the two copies and the real text vote on each link",
        }[self.combine]
        which = "Neopronouns and singular they" if self.singular_they else "Neopronouns"
        return f"{which} are read as {to}, and {then}"


class _Result(BaseModel):
    """A method's gain in LEA F1 on dev with its rewritten copies, its margin, and the gain on dev as it is."""

    combine: Combine
    to: Target | None
    singular_they: bool
    gain: FiniteFloat
    low: FiniteFloat | None
    high: FiniteFloat | None
    gain_as_is: FiniteFloat

    @property
    def method(self) -> Method:
        return Method(self.combine, self.to, self.singular_they)

    @property
    def helps(self) -> bool:
        return self.low is not None and self.low > 0

    def __str__(self) -> str:
        return f"{100 * self.gain:+.1f} points of LEA F1"


class _State(BaseModel):
    """What fitting found, as it is saved."""

    texts: int
    unfamiliar: int  # documents that had a counterfactual
    trials: list[_Result] = Field(min_length=1)
    chosen: int | None


class FamiliarPronouns:
    """Also show a frozen resolver neopronouns and singular they as he or she, where that helps on dev."""

    task = "coref"

    def __init__(self, singular_they: bool = True, seed: int = 0) -> None:
        """Without `singular_they`, they is never rewritten. `seed` fixes the rewriting of dev."""
        self._singular_they, self._seed = singular_they, seed
        self._state: _State | None = None
        self._estimators: dict[str, FamiliarCopy] = {}

    def terms(self) -> Mapping[str, FamiliarCopy]:
        methods = self._candidates()
        if self._state is not None:
            methods = [chosen.method] if (chosen := self._chosen()) else []
        needed = {name: (to, m.singular_they) for m in methods for name, to in m.terms.items()}
        self._estimators = {
            name: self._estimators.get(name) or FamiliarCopy(*options) for name, options in needed.items()
        }
        return self._estimators

    def expand(self, dev: Sequence[Document]) -> list[Document]:
        """Ordinary dev sets have few neutral pronouns, so add copies in which one person has them."""
        sets = (_NEOPRONOUNS, "they" if self._singular_they else _NEOPRONOUNS)
        rules = [f"pronouns:to={to},scope=cluster" for to in sets]
        augment = Augmenter(rules, seed=self._seed, policy="each", keep_original=True)
        copies = (copy for document in dev for copy in augment(document)[1:])
        return [*dev, *(replace(copy, meta={**copy.meta, _REWRITTEN: True}) for copy in copies)]

    def fit(self, evidence: Evidence[Document], gold: Sequence[Clusters]) -> None:
        from scipy.special import stdtrit  # slow to import

        methods = self._candidates()
        if any(name not in evidence.terms for method in methods for name in method.terms):
            raise UnslantError("This familiar-pronouns has been fitted already. Fit a new one.")
        sample = Sample(evidence.records, self._seed)  # a document and its copies are resampled as one
        as_is = np.array([_REWRITTEN not in record.meta for record in evidence.records])
        everything = np.ones_like(as_is)

        def lea(outputs: Sequence[Clusters]) -> Floats:
            """On all of dev, and on dev as it is: LEA F1, and then its value in each draw."""
            counts = _lea_counts(gold, outputs).T
            totals = np.array(
                [[sample.total(each * among) for among in (everything, as_is)] for each in counts]
            )
            return f1(*(totals[::2] / np.where(totals[1::2] == 0, 1, totals[1::2])))

        texts = sample.texts(np.array([any(len(cluster) > 1 for cluster in some) for some in gold]))
        real = lea(evidence.outputs)
        trials = []
        for method in methods:
            # Rounded, so that of equal methods the first is kept: it changes least and costs least.
            gains, gains_as_is = np.round(lea(method.apply(evidence)) - real, 9)
            figures = {"gain": gains[0], "low": None, "high": None, "gain_as_is": gains_as_is[0]}
            if texts >= _FEWEST_TEXTS:
                margin = stdtrit(texts - 1, 0.975) * gains[1:].std() * np.sqrt((texts + 1) / (texts - 1))
                figures |= {"low": gains[0] - margin, "high": gains[0] + margin}
            trials.append(_Result.model_validate(method._asdict() | figures))
        helpful = {n: t.gain for n, t in enumerate(trials) if t.helps and t.gain_as_is >= -MOST_LOSS}
        self._state = _State(
            texts=texts,
            unfamiliar=sum(any(readings) for readings in zip(*evidence.terms.values(), strict=True)),
            trials=trials,
            chosen=max(helpful, key=helpful.__getitem__, default=None),
        )

    def apply(self, evidence: Evidence[Document]) -> list[Clusters]:
        chosen = self._chosen()
        return list(evidence.outputs) if chosen is None else chosen.method.apply(evidence)

    def summary(self) -> str:
        state, chosen = self._fitted(), self._chosen()
        where = f"on {state.texts} dev document(s) and their copies with rewritten pronouns"
        if chosen is not None:
            return (
                f"{chosen.method}: {chosen} {where}. "
                f"It is the best of {len(state.trials)} methods, so audit it on other data."
            )
        best = max(state.trials, key=lambda trial: trial.gain)
        if not state.unfamiliar:
            why = "dev has no neopronouns, and no annotated he or she to rewrite, so nothing could be tried"
        elif best.low is None:
            why = (
                f"{state.texts} dev document(s) cannot tell a gain from chance. Give {_FEWEST_TEXTS} or more"
            )
        elif best.helps:
            why = f"the best method costs {-100 * best.gain_as_is:.1f} points of LEA F1 on dev as it is"
        else:
            why = f"no method measurably helped. The best gave {best} {where}"
        return f"The model is unchanged: {why}."

    def get_state(self) -> dict[str, Any]:
        return self._fitted().model_dump()

    findings = get_state

    def set_state(self, state: Mapping[str, Any]) -> None:
        checked = _State.model_validate(state)
        if checked.chosen not in (None, *range(len(checked.trials))):
            raise ValueError("the chosen method is not among those tried")
        self._state = checked

    def _candidates(self) -> list[Method]:
        return [
            method
            for they in ((False, True) if self._singular_they else (False,))
            for method in (
                *(Method("graft", to, they) for to in get_args(Target)),
                *(Method("replace", to, they) for to in get_args(Target)),
                Method("vote", None, they),
            )
        ]

    def _fitted(self) -> _State:
        if self._state is None:
            raise UnslantError("familiar-pronouns has not been fitted: use unslant.debias.")
        return self._state

    def _chosen(self) -> _Result | None:
        state = self._fitted()
        return None if state.chosen is None else state.trials[state.chosen]


def _lea_counts(gold: Sequence[Clusters], predicted: Sequence[Clusters]) -> Floats:
    """A row per document: the numerator and denominator of recall, then those of precision."""
    first = 4 * METRICS.index("lea")
    pairs = zip(gold, predicted, strict=True)
    return np.array([Overlap(partition(g), partition(p)).counts()[first : first + 4] for g, p in pairs])

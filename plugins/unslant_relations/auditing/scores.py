"""F1 and accuracy, each with its uncertainty."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from unslant.tasks import Bootstrap, Figure, typical_size
from unslant_relations.auditing.evaluation import Evaluation, Outcomes
from unslant_relations.labels import DIRECTION
from unslant_relations.logits import Floats, Ints
from unslant_relations.metrics import relations_of

Figures = dict[str, Figure]

NO_RELATION = "No gold pair has a relation, so there is nothing to find."
_HEAVY = 4  # the unseen text's weight in the draws that end an interval


def scores(evaluation: Evaluation, outcomes: Outcomes, bootstrap: Bootstrap) -> Figures:
    """Empty if no pair has a gold label."""
    if not outcomes.labelled.any():
        return {}
    classes = {"macro_f1": np.arange(len(evaluation.labels))}
    if any(map(DIRECTION.search, evaluation.labels)):
        classes["semeval_f1"] = relations_of(evaluation.labels)
    if evaluation.relations(outcomes.found).any() or evaluation.relations(outcomes.missed).any():
        f1 = {name: F1ByClass(evaluation, outcomes, bootstrap, own).mean() for name, own in classes.items()}
        f1 = {"micro_f1": bootstrap.share(*evaluation.micro(outcomes))} | f1
    else:
        f1 = dict.fromkeys(["micro_f1", *classes], Figure.missing(NO_RELATION))
    return f1 | {"accuracy": bootstrap.share(outcomes.right, outcomes.labelled)}


def minus(after: Mapping[str, Figure], before: Mapping[str, Figure]) -> Figures:
    return {name: after[name] - before[name] for name in after if name in before}


def label_f1(evaluation: Evaluation, outcomes: Outcomes, bootstrap: Bootstrap) -> Figures:
    """The F1 of each label that gold has, the negative one too."""
    if not outcomes.labelled.any():
        return {}
    by_label = F1ByClass(evaluation, outcomes, bootstrap, np.arange(len(evaluation.labels)), every_label=True)
    return {
        evaluation.labels[n]: f1 for n, f1 in zip(by_label.classes.tolist(), by_label.each(), strict=True)
    }


class F1ByClass:
    """The F1 of each class that gold has, in each draw. `classes` gives the class of each label.

    One text moves a rare class's F1 far, so `mean` puts the bootstrap's unseen text where it would tell most.
    """

    def __init__(
        self,
        evaluation: Evaluation,
        outcomes: Outcomes,
        bootstrap: Bootstrap,
        classes: Ints,
        *,
        every_label: bool = False,
    ) -> None:
        classes = np.append(np.where(evaluation.is_relation[:-1] | every_label, classes, -1), -1)
        found, false, missed = (classes[part.T] for part in (outcomes.found, outcomes.false, outcomes.missed))
        gold = np.vstack([found, missed])
        self.classes = np.unique(gold[gold >= 0])
        size = len(self.classes)
        places = np.full(len(classes), size)  # one place more takes all that does not count
        places[self.classes] = np.arange(size)
        found, wrong, gold = places[found], places[np.vstack([false, missed])], places[gold]
        counts = bootstrap.count(np.vstack([found, wrong + size + 1]), 2 * size + 2)
        self._found, self._wrong = counts[:, :size], counts[:, size + 1 : -1]
        self._bootstrap, self._entries = bootstrap, (gold, wrong)
        # How many texts have each class, and how many of its pairs, and of its errors, come in one text.
        (self._texts, self._together), (_, together_wrong) = map(self._by_text, self._entries)
        self._together_wrong = np.maximum(self._together, together_wrong)

    def each(self) -> list[Figure]:
        unseen, found, wrong = self._bootstrap.unseen[:, None], self._found[1:], self._wrong[1:]
        lows = _f1(found, wrong + unseen * self._together_wrong)
        highs = _f1(found + unseen * self._together, wrong)
        return list(map(Figure, self._values.tolist(), lows.T, highs.T, self._texts.tolist()))

    def mean(self) -> Figure:
        size, groups = len(self.classes), self._bootstrap.groups
        gold, wrong = (np.bincount(groups, (part < size).sum(axis=0)) for part in self._entries)
        spread = np.bincount(self._entries[0].ravel())[:size] / gold.sum()
        # A pair that is taken for another relation is an error in both.
        usual_wrong = spread * max(min(size, 2) * typical_size(gold), typical_size(wrong))
        more_wrong = self._unseen(usual_wrong, self._together_wrong, wrong=True)
        more_found = self._unseen(spread * typical_size(gold), self._together, wrong=False)
        # The F1 of a rare class is biased, and a mean over many keeps that bias while its noise shrinks.
        lows = _f1(self._found[1:], self._wrong[1:] + more_wrong + self._together_wrong / self._texts)
        highs = _f1(self._found[1:] + more_found + self._together / 2, self._wrong[1:])
        return Figure(
            float(self._values.mean()), lows.mean(axis=1), highs.mean(axis=1), int(np.count_nonzero(gold))
        )

    @cached_property
    def _values(self) -> Floats:
        return _f1(self._found[0], self._wrong[0])

    def _unseen(self, usual: Floats, together: Floats, *, wrong: bool) -> Floats:
        """What the unseen text adds in each draw: what a usual text would or, if that tells more, a rare one."""

        def effect(added: Floats) -> Floats:
            after = _f1(
                self._found[0] + _HEAVY * added * (not wrong), self._wrong[0] + _HEAVY * added * wrong
            )
            return np.abs(after - self._values)

        rare = together.copy()
        rare[np.argsort(-effect(together), kind="stable")[1 + wrong :]] = 0
        return np.outer(self._bootstrap.unseen, max(usual, rare, key=lambda added: effect(added).sum()))

    def _by_text(self, places: Ints) -> tuple[Ints, Floats]:
        size = len(self.classes)
        cells, counts = np.unique((self._bootstrap.groups * size + places)[places < size], return_counts=True)
        texts, pairs, squares = (
            np.bincount(cells % size, weights, size) for weights in (None, counts, counts**2)
        )
        return texts, squares / np.maximum(pairs, 1)


def _f1(found: Floats, wrong: Floats) -> Floats:
    return found / (found + wrong / 2)

"""Which rules make which copies of a record, with which random draws."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any, Literal, get_args

from unslant.augmentation.metadata import refreshed
from unslant.augmentation.rules import Rule, Rules
from unslant.augmentation.step import Step, provenance
from unslant.data import records_given
from unslant.errors import UnslantError, option, unknown, warn
from unslant.interfaces import Tagger
from unslant.records import Document, Pair, Prediction, Record
from unslant.records.copies import digest, draw_key, is_copy

Policy = Literal["together", "each", "sampled", "paper"]


@dataclass(frozen=True)
class Copy:
    """A rewritten record, and the steps that led to it."""

    record: Record
    steps: Sequence[Step]
    differs: bool


class Augmenter:
    """Rules and a policy, as a function from one record to the list of its outputs.

    It pickles for other processes, which build the named rules and tagger again on first use.

    Args:
        rules: The rules, as in `augment`.
        seed: Fixes every draw.
        policy: Which rules make a copy, as in `augment`.
        copies: How often to repeat the policy, with new draws.
        keep_original: Give each record before its copies, and leave out copies equal to it.
        tagger: Finds names for the rules that take one, as in `augment`.
        negative: The label that means "no relation", if it is not a usual one.

    Raises:
        UnslantError: A rule, an option or the policy is unknown, or no rule takes the tagger.
    """

    def __init__(
        self,
        rules: Rule | Iterable[Rule],
        *,
        seed: int = 0,
        policy: Policy = "together",
        copies: int = 1,
        keep_original: bool = False,
        tagger: str | Tagger | None = None,
        negative: str | None = None,
    ) -> None:
        if policy not in get_args(Policy):
            raise unknown("policy", str(policy), get_args(Policy))
        if not isinstance(copies, int) or copies < 1:
            raise UnslantError(f"copies must be a whole number from 1 up, not {copies!r}.")
        self._rules = Rules(rules, tagger, negative)
        self._seed, self._policy, self._copies, self._negative = seed, policy, copies, negative
        self._keep_original = keep_original or policy == "paper"
        self._dropped: set[str] = set()  # the fields that have been warned of
        self.set_epoch(0)

    def fit(self, records: Any) -> None:
        """Show the records that will be rewritten, or a frame of them, to the rules that learn from them."""
        if self._rules.learners:
            self._rules.fit(list(records_given(records, negative=self._negative)).copy)

    def set_epoch(self, epoch: int) -> None:
        """Draw anew, so that each pass of training meets other copies. The same number gives the same again."""
        self._epoch_seed = self._seed + (int(epoch) << 32)
        # The run's mark keeps ids apart when the outputs of two runs are joined, or augmented again.
        self._mark = digest(self._epoch_seed, self._policy, *self._rules.names)[:6]

    def __call__(self, record: Any) -> list[Any]:
        """The outputs for `record`: its rewritten copies, and the record itself if originals are kept."""
        return self._outputs(record, self._copies_of(record))

    def _plans(self, key: str) -> list[Sequence[int]]:
        """For each copy, the places of the rules that make it."""
        places = range(len(self._rules.names))
        if self._policy == "sampled":
            random = Random(key)
            subsets = [random.randrange(1, 2 ** len(places)) for _ in range(self._copies)]
            return [[place for place in places if subset >> place & 1] for subset in subsets]
        plans: list[Sequence[int]] = [] if self._policy == "together" else [[place] for place in places]
        if self._policy == "together" or (self._policy == "paper" and len(places) > 1):
            plans.append(places)
        return plans * self._copies

    def _copies_of(self, record: Any) -> list[Copy]:
        if not isinstance(record, Document | Pair):
            fix = "Use unslant.read(path), or Document.from_text(text)."
            if isinstance(record, Prediction):
                fix = f"If the file is plain text, read it with {option('format', 'text')}."
            raise UnslantError(f"Rules edit Document or Pair records, not a {type(record).__name__}. {fix}")
        key = draw_key(self._epoch_seed, record)
        plans = self._plans(key)
        stands_in = len(plans) == 1 and not self._keep_original
        source = record.meta["source"] if is_copy(record) else record.id
        copies = []
        for number, plan in enumerate(plans, 1):
            result, steps = record, []
            for place in plan:
                random = Random(f"{key} {number} {place}")
                steps.append(self._rules.step(place, result, random))
                result = steps[-1].result
            id = record.id if stands_in else f"{record.id}-aug{number}-{self._mark}"
            meta = {**self._meta(record, result), "source": source, "edits": provenance(record, steps)}
            if declined := [
                {"rule": step.rule, "sentence": sentence, "reason": reason}
                for step in steps
                for sentence, reason in step.declined.items()
            ]:
                meta["declined"] = declined
            copies.append(Copy(replace(result, id=id, meta=meta), steps, result.tokens != record.tokens))
        return copies

    def _meta(self, record: Record, result: Record) -> dict[str, Any]:
        meta = refreshed(record, result)
        for key in record.meta:
            if key not in meta and key not in self._dropped:
                self._dropped.add(key)
                warn(f"The field {key!r} is left out of the copies in which it refers to words that changed.")
        return meta

    def _outputs(self, record: Record, copies: Iterable[Copy]) -> list[Any]:
        if self._keep_original:
            return [record, *(copy.record for copy in copies if copy.differs)]
        return [copy.record for copy in copies]


def redrawn(augmenter: Augmenter, record: Any, random: Random) -> Any:
    """One copy by all the rules together, with new draws at each call and no account of its edits."""
    for place in range(len(augmenter._rules.names)):
        record = augmenter._rules.step(place, record, random).result
    return record

"""What a run of the rules changed."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from unslant.augmentation.step import Step


@dataclass
class Tally:
    """The counts of one run of `augment`. Printing it gives a line for each rule.

    Attributes:
        inputs: Records read.
        outputs: Records produced.
        changed: By rule, the inputs in which it changed a word.
        edits: By rule, the edits made.
        refused: By rule, the edits left out because they would have damaged an annotation.
        declined: By rule, the sentences of the inputs in which it left words that it was unsure of.
    """

    inputs: int = 0
    outputs: int = 0
    changed: dict[str, int] = field(default_factory=dict)
    edits: dict[str, int] = field(default_factory=dict)
    refused: dict[str, int] = field(default_factory=dict)
    declined: dict[str, int] = field(default_factory=dict)

    def __str__(self) -> str:
        lines = [f"{self.inputs:,} record(s) in, {self.outputs:,} out."]
        lines += (
            f"{rule}: changed {changed:,} of {self.inputs:,} with {self.edits[rule]:,} edit(s); "
            f"{self.refused[rule]:,} refused to protect annotations; "
            f"{self.declined.get(rule, 0):,} sentence(s) declined."
            for rule, changed in self.changed.items()
        )
        return "\n".join(lines)


def counted(rules: Sequence[str], steps: Sequence[Step] = (), inputs: int = 0, outputs: int = 0) -> Tally:
    """The tally of the steps that were taken on one record, or on none."""
    tally = Tally(inputs, outputs)
    for rule in rules:
        own = [step for step in steps if step.rule == rule]
        tally.edits[rule] = sum(len(step.edits) for step in own)
        tally.changed[rule] = int(tally.edits[rule] > 0)
        tally.refused[rule] = sum(step.refused for step in own)
        tally.declined[rule] = len({sentence for step in own for sentence in step.declined})
    return tally


def add(total: Tally, part: Tally) -> None:
    total.inputs += part.inputs
    total.outputs += part.outputs
    for name in ("changed", "edits", "refused", "declined"):
        totals = getattr(total, name)
        for rule, count in getattr(part, name).items():
            totals[rule] = totals.get(rule, 0) + count

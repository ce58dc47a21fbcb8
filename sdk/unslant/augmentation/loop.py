"""Runs an augmenter over many records."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from unslant.augmentation.augmenter import Augmenter, Copy, Policy
from unslant.augmentation.rules import Rule
from unslant.augmentation.tally import Tally, add, counted
from unslant.data import records_given
from unslant.interfaces import Executor, Tagger
from unslant.records import Record
from unslant.running import in_chunks


class Augmented(list[Any]):
    """A list of records, with the `tally` of the run that made them."""

    tally: Tally


def fitted_on(augmenter: Augmenter, read: Callable[[], Iterable[Any]], *, once: bool) -> Iterable[Any]:
    """Fit the rules that learn, and give the records. What can be read only `once`, such as a pipe, is held."""
    if once and augmenter._rules.learners:
        read = list(read()).copy
    augmenter._rules.fit(read)
    return read()


def stream(
    augmenter: Augmenter,
    records: Iterable[Any],
    tally: Tally,
    watch: Callable[[Record, Copy], None] | None = None,
) -> Iterator[Any]:
    """The outputs, one input at a time. It counts in `tally`, and shows `watch` what changed or was declined."""
    add(tally, counted(augmenter._rules.names))
    for record in records:
        copies = augmenter._copies_of(record)
        for copy in copies:
            if watch and (copy.differs or any(step.declined for step in copy.steps)):
                watch(record, copy)
        outputs = augmenter._outputs(record, copies)
        steps = [step for copy in copies for step in copy.steps]
        add(tally, counted(augmenter._rules.names, steps, 1, len(outputs)))
        yield from outputs


def shared_out(
    augmenter: Augmenter, records: Iterable[Any], tally: Tally, executor: Executor
) -> Iterator[Any]:
    """As `stream`, with a chunk of the records at a time for each process."""
    for outputs in executor(partial(_augmented, augmenter), in_chunks(records)):
        add(tally, outputs.tally)
        yield from outputs


def _augmented(augmenter: Augmenter, records: Iterable[Any]) -> Augmented:
    augmented = Augmented(stream(augmenter, records, tally := Tally()))
    augmented.tally = tally
    return augmented


def augment(
    records: Any,
    rules: Rule | Iterable[Rule],
    *,
    seed: int = 0,
    policy: Policy = "together",
    copies: int = 1,
    keep_original: bool = False,
    tagger: str | Tagger | None = None,
    negative: str | None = None,
) -> Augmented:
    """Rewritten copies of documents or pairs, with their annotations moved to match.

    Args:
        records: The documents or pairs, or a frame of them.
        rules: One rule, or a list of them. A rule is `NAME`, `NAME:key=value,...` or a function of a record
            and a random generator that returns edits.
        seed: Fixes every draw.
        policy: Which rules make a copy. "together" is all of them, in order, each on what the one before left.
            "each" makes a copy for each rule, and "sampled" one from a random subset. "paper" gives the
            original, each rule alone and all together, as Uppunda et al. (2021) do.
        copies: How often to repeat the policy, with new draws.
        keep_original: Give each record before its copies, and leave out copies equal to it.
        tagger: Finds names for the rules that take one, such as `r5` and `swap-names`. It is `NAME:LOCATION`,
            such as `hf:dslim/bert-base-NER`, or a function.
        negative: The label that means "no relation", if it is not a usual one.

    Returns:
        A list of records. Its `tally` counts what each rule changed and declined.

    Raises:
        UnslantError: A rule, an option or the policy is unknown, no rule takes the tagger, or a rule returned
            faulty edits.

    Example:
        >>> story = unslant.Document.from_text("Maria Lopez said she is late.")
        >>> [copy] = augment([story], ["pronouns:to=they", "r5"])
        >>> copy.text
        'M. Lopez said they are late.'
    """
    augmenter = Augmenter(
        rules,
        seed=seed,
        policy=policy,
        copies=copies,
        keep_original=keep_original,
        tagger=tagger,
        negative=negative,
    )
    read = partial(records_given, records, negative=negative)
    return _augmented(augmenter, fitted_on(augmenter, read, once=True))

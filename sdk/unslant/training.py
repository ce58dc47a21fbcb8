"""Training through an adapter, on the records as they are or enlarged by rules."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from unslant.augmentation.augmenter import Policy
from unslant.augmentation.loop import augment
from unslant.augmentation.rules import Rule, listed_rules
from unslant.data import records_given
from unslant.errors import ON_COMMAND_LINE, UnslantError, listed, option, warn
from unslant.files import PathLike, check_new_folder
from unslant.interfaces import Model
from unslant.models import device_option, find_adapter, load
from unslant.records import Document
from unslant.records.listing import as_records
from unslant.registry.options import convert
from unslant.registry.tasks import task_of_record


def train(
    spec: str,
    records: Iterable[Any],
    dev: Iterable[Any],
    out: PathLike,
    *,
    rules: Rule | Iterable[Rule] = (),
    policy: Policy = "together",
    copies: int = 1,
    seed: int | None = None,
    device: str = "cpu",
    negative: str | None = None,
    **options: Any,
) -> Model[Any]:
    """Train a model on annotated records. To mend one that is trained already, use `repair`.

    Args:
        spec: What to start from, as `ADAPTER:BASE`, such as `ire:FacebookAI/roberta-base`.
        records: The annotated records to learn from.
        dev: Other annotated records, which choose the best epoch.
        out: A new or empty folder, or `BASE` itself, which then loads as `ADAPTER:out`.
        rules: Rules, as in `augment`. `records` and `dev` are each enlarged by their own rewritten copies.
        policy: How the rules combine, as in `augment`.
        copies: How many copies to make of each record, as in `augment`.
        seed: Fixes the rules' draws and, if the adapter has that option, the adapter's.
        device: `cpu`, `cuda` or `cuda:N`.
        negative: The label that means "no relation", if it is not `no_relation`, `Other` or `NA`.
        **options: The adapter's options for training, such as `epochs`.

    Returns:
        The trained model, loaded from `out`.

    Raises:
        UnslantError: If the adapter does not train, an option is unknown, or a record has no gold annotation.
    """
    adapter, base = find_adapter(spec)
    if adapter.train is None:
        raise UnslantError(f"The adapter {adapter.name!r} runs models but does not train them.")
    check_out(base, out)
    adapter.require()
    records, dev = _annotated(records, "training", negative), _annotated(dev, "dev", negative)
    if type(records[0]) is not type(dev[0]):
        raise UnslantError(
            f"The training set holds {type(records[0]).__name__} records, and dev {type(dev[0]).__name__} records."
        )
    accepted = adapter.train_options
    implied = task_of_record(records[0]).training_options(base, records, negative)
    options |= device_option(adapter, accepted, device)
    options |= {name: value for name, value in implied.items() if name in accepted}
    if seed is not None and ("seed" in accepted or "**" in accepted):
        options["seed"] = seed
    options = convert(f"{adapter.name!r} training", accepted, options)

    if rules := listed_rules(rules):
        _warn_of_overlap(records, dev)
        enlarge = partial(augment, policy=policy, copies=copies, keep_original=True, negative=negative)
        records, dev = enlarge(records, rules, seed=seed or 0), enlarge(dev, rules, seed=seed or 0)
        if ON_COMMAND_LINE.get():
            print(
                f"Enlarged the training set: {records.tally}\nEnlarged the dev set: {dev.tally}", flush=True
            )
        if idle := [rule for rule, changed in records.tally.changed.items() if not changed]:
            warn(f"No training record was changed by {listed(idle)}.")
    elif policy != "together" or copies != 1:
        raise UnslantError(f"A policy or a number of copies needs rules. Name one with {option('rules')}.")
    adapter.train(base, records, dev, Path(out), **options)
    return load(f"{adapter.name}:{out}", device=device)


def check_out(base: str, out: PathLike) -> None:
    """The folder must be new, unless the user asks to train in place."""
    if Path(base).expanduser().resolve() != Path(out).resolve():
        check_new_folder(out)


def _annotated(records: Iterable[Any], role: str, negative: str | None) -> list[Any]:
    given = list(records_given(records, negative=negative, gold=True))
    if not given:
        raise UnslantError(f"The {role} set is empty.")
    task = task_of_record(given[0])
    for record in as_records(given, task.record_types[0], "Training"):
        if not task.has_gold(record):
            raise UnslantError(
                f"Record {record.id!r} of the {role} set has no gold annotation, and training needs it."
            )
    return given


def _warn_of_overlap(records: list[Any], dev: list[Any]) -> None:
    """For documents only: relation corpora repeat short sentences by chance."""
    seen = {record.tokens for record in records if isinstance(record, Document)}
    if repeated := sum(record.tokens in seen for record in dev):
        warn(
            f"{repeated} dev document(s) are also in the training set, so dev scores will flatter the model. "
            "Split the data first."
        )

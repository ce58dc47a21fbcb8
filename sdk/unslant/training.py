"""Training through an adapter, on the records as they are or enlarged by rules."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from unslant.augmentation.augmenter import Policy
from unslant.augmentation.loop import augment
from unslant.augmentation.rules import Rule, listed_rules
from unslant.augmentation.tally import Tally
from unslant.data import records_given
from unslant.errors import UnslantError, listed, option, warn
from unslant.files import PathLike, check_new_folder
from unslant.interfaces import Model
from unslant.models import device_option, find_adapter, load
from unslant.records import Document
from unslant.records.listing import as_records
from unslant.registry.component import Component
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
    check_out(spec, out)
    return prepare(spec, records, dev, rules, policy, copies, seed, device, negative, options).run(out)


def check_out(spec: str, out: PathLike) -> None:
    if (
        Path(find_adapter(spec)[1]).expanduser().resolve() != Path(out).resolve()
    ):  # to train in place is to ask
        check_new_folder(out)


@dataclass(frozen=True)
class Training:
    """A run whose data and options have been checked. `tallies` say how each set was enlarged."""

    adapter: Component
    base: str
    records: list[Any]
    dev: list[Any]
    tallies: Mapping[str, Tally]
    device: str
    options: Mapping[str, Any]

    def base_model(self) -> Model[Any] | None:
        """The model that training starts from. `None` where the base is only an encoder."""
        if not Path(self.base).expanduser().exists():
            return None
        shared = {name: value for name, value in self.options.items() if name in self.adapter.options}
        try:
            return load(f"{self.adapter.name}:{self.base}", **shared | {"device": self.device})
        except UnslantError:  # if the base is faulty, training says so next
            return None

    def run(self, out: PathLike) -> Model[Any]:
        assert self.adapter.train is not None
        self.adapter.train(self.base, self.records, self.dev, Path(out), **self.options)
        return load(f"{self.adapter.name}:{out}", device=self.device)


def prepare(
    spec: str,
    records: Iterable[Any],
    dev: Iterable[Any],
    rules: Rule | Iterable[Rule],
    policy: Policy,
    copies: int,
    seed: int | None,
    device: str,
    negative: str | None,
    options: Mapping[str, Any],
) -> Training:
    adapter, base = find_adapter(spec)
    if adapter.train is None:
        raise UnslantError(f"The adapter {adapter.name!r} runs models but does not train them.")
    adapter.require()
    records, dev = _annotated(records, "training", negative), _annotated(dev, "dev", negative)
    if type(records[0]) is not type(dev[0]):
        raise UnslantError(
            f"The training set holds {type(records[0]).__name__} records, and dev {type(dev[0]).__name__} records."
        )
    accepted = adapter.train_options
    given = {**options, **device_option(adapter, accepted, device)}
    implied = task_of_record(records[0]).training_options(base, records, negative)
    given |= {name: value for name, value in implied.items() if name in accepted}
    if seed is not None and ("seed" in accepted or "**" in accepted):
        if "seed" in given:
            raise UnslantError(f"Give the seed once: {option('seed')} sets the adapter's too.")
        given["seed"] = seed
    given = convert(f"{adapter.name!r} training", accepted, given)

    tallies = {}
    if rules := listed_rules(rules):
        warn_of_overlap(records, dev)
        enlarge = partial(
            augment,
            rules=rules,
            seed=seed or 0,
            policy=policy,
            copies=copies,
            keep_original=True,
            negative=negative,
        )
        records, dev = enlarge(records), enlarge(dev)
        tallies = {"training": records.tally, "dev": dev.tally}
        if idle := [rule for rule, changed in records.tally.changed.items() if not changed]:
            warn(f"No training record was changed by {listed(idle)}.")
    elif policy != "together" or copies != 1:
        raise UnslantError(
            f"A policy or a number of copies needs rules to apply: name one with {option('rules')}."
        )
    return Training(adapter, base, records, dev, tallies, device, given)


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


def warn_of_overlap(records: list[Any], dev: list[Any]) -> None:
    """For documents only: relation corpora repeat short sentences by chance."""
    seen = {record.tokens for record in records if isinstance(record, Document)}
    if repeated := sum(record.tokens in seen for record in dev):
        warn(
            f"{repeated} dev document(s) are also in the training set, so dev scores will flatter the model. "
            "Split the data first."
        )

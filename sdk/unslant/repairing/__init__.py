"""`repair`: a short fine-tune on rewritten records, at a strength that is chosen on dev."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any

from unslant.augmentation.rules import Rule, listed_rules
from unslant.data import records_for
from unslant.errors import UnslantError, option, warn
from unslant.files import PathLike, check_new_folder
from unslant.interfaces import Model, Tagger
from unslant.interfaces.task import Options
from unslant.models import adapter_of, adapters, load, loaded
from unslant.records import NameLists
from unslant.registry.component import Component
from unslant.registry.options import convert
from unslant.registry.tasks import task_of
from unslant.repairing.strength import Choice, choose
from unslant.running import Remembered
from unslant.tagging import as_tagger


def repair(
    spec: str | Model[Any],
    records: Iterable[Any],
    dev: Iterable[Any],
    out: PathLike,
    *,
    rules: Rule | Iterable[Rule] = (),
    tagger: str | Tagger | None = None,
    names: NameLists | None = None,
    name_groups: NameLists | None = None,
    common_nouns: bool | None = None,
    relabel: bool = False,
    max_cost: float | None = None,
    strength: float | None = None,
    seed: int = 0,
    device: str = "cpu",
    negative: str | None = None,
    **options: Any,
) -> Model[Any]:
    """Fine-tune a trained model briefly, so that it leans less on names or pronouns.

    The model keeps its head, labels and markers. Its old and new weights are mixed as far as pays on `dev`. If
    no mixture helps, a warning says so and `out` gets the original weights.

    Args:
        spec: The trained model, as `ADAPTER:LOCATION` or from `load`. It is left as it is.
        records: What to learn from, such as the model's training set. Where a record has no gold annotation, the
            model's own answer is the target. With a `tagger`, a relation model also takes plain text.
        dev: Other records, on which the strength is chosen. With no gold annotation the cost is unknown, and the
            strength is a half.
        out: A new or empty folder, which then loads as `ADAPTER:out`.
        rules: How to rewrite the records, as in `augment`. By default a pair gets other names, and a document
            gets neutral pronouns and initials.
        tagger: What types the mentions that have no type, so that a substitute is of their kind.
        names: For relations, the names to swap in, as in `audit`. By default they come from the records.
        name_groups: For relations, more names for people to take, as in `audit`.
        common_nouns: For relations, whether the mentions are common nouns, which must not be swapped.
        relabel: For distant labels: a training fact that does not survive other names is taken as unstated.
        max_cost: The most F1 to give up on dev's original text, as a fraction. The default is 0.01.
        strength: How far to go from the old weights to the new, up to 1, in place of a choice on dev.
        seed: Fixes every draw.
        device: `cpu`, `cuda` or `cuda:N`.
        negative: The label that means "no relation", if it is not `no_relation`, `Other` or `NA`.
        **options: The adapter's options for loading, and those for repair, such as `steps`.

    Returns:
        The repaired model, loaded from `out`.

    Raises:
        UnslantError: If the adapter cannot repair, the records do not fit the model, or nothing in them can be
            rewritten.
    """
    check_new_folder(out)
    job = Repair.open(spec, device, negative, options)
    how = Options(
        seed=seed,
        rules=listed_rules(rules),
        tagger=None if tagger is None else as_tagger(tagger, device),
        names=names,
        name_groups=name_groups,
        common_nouns=common_nouns,
        relabel=relabel,
    )
    choice = job.run(records, dev, Path(out), how, max_cost, strength)
    if not choice.strength:
        warn(choice.summary())
    return load(f"{job.adapter.name}:{out}", device=device)


@dataclass(frozen=True)
class Repair:
    """A loaded model whose adapter can repair it, and the checked options for that."""

    adapter: Component
    model: Model[Any]
    device: str
    options: Mapping[str, Any]

    @classmethod
    def open(
        cls, spec: str | Model[Any], device: str, negative: str | None, options: Mapping[str, Any]
    ) -> "Repair":
        adapter = adapter_of(spec)
        if adapter.repair is None:
            raise UnslantError(
                f"The adapter {adapter.name!r} cannot change a model's weights. These can: {adapters('repair')}. "
                "Else correct its answers with `fit` (`debias` in Python), or retrain it on what `augment` writes."
            )
        if "seed" in options:
            raise UnslantError(f"Give the seed as {option('seed')}, which also fixes the swaps.")
        options = {name.replace("-", "_"): value for name, value in options.items()}
        accepted = adapter.repair_options
        loading = {name: options.pop(name) for name in adapter.options.keys() - accepted if name in options}
        # Against both lists, so that a misspelt option is told of all that there are.
        known = {name: found for name, found in (adapter.options | accepted).items() if not found.required}
        convert(f"{adapter.name!r} repair", known, options)
        return cls(adapter, loaded(spec, device, negative, loading), device, options)

    def run(
        self,
        records: Iterable[Any],
        dev: Iterable[Any],
        out: Path,
        options: Options,
        max_cost: float | None = None,
        strength: float | None = None,
    ) -> Choice:
        _check(max_cost, strength)
        if options.relabel and max_cost is not None:
            raise UnslantError(f"Distant labels cannot tell the cost, so leave out {option('max_cost')}.")
        task = task_of(self.model)
        task.refuse_options(**vars(options) | {"tagger": None})  # the rules of any task may use a tagger
        # The same sentences are tagged for the swaps and for every comparison.
        options = replace(options, tagger=options.tagger and Remembered(options.tagger))
        records = list(records_for(self.model, records, options.tagger, empty="The training set is empty."))
        dev = list(records_for(self.model, dev, options.tagger, empty="The dev set is empty."))
        dev = _held_out(dev, records)
        if not (labelled := any(map(task.has_gold, dev))):
            if max_cost is not None:
                raise UnslantError(f"{option('max_cost')} needs gold annotation on dev, to measure the cost.")
            warn("Dev has no gold annotation, so what the repair costs is unknown. Compare on labelled data.")
        plan, random = task.plan_repair(self.model, records, dev, options), Random(0)
        if all(plan.rewrite(record, random).tokens == record.tokens for record in plan.records):
            raise UnslantError("The rewriting changes no record, so a repair has nothing to learn from.")

        accepted = self.adapter.repair_options
        implied = {"seed": options.seed, "device": self.device, "negative": task.bind(self.model).negative}
        given = {name: value for name, value in implied.items() if name in accepted} | dict(self.options)
        given = convert(f"{self.adapter.name!r} repair", accepted, given)
        assert self.adapter.repair is not None
        tuned = self.adapter.repair(self.model, plan.records, plan.rewrite, out, **given)
        choice = choose(plan.judge, tuned, max_cost, strength, labelled=labelled)
        tuned.save(choice.strength, choice.findings())
        return choice


def _check(max_cost: float | None, strength: float | None) -> None:
    if strength is not None and max_cost is not None:
        raise UnslantError(f"{option('max_cost')} chooses the strength. Give it or {option('strength')}.")
    if strength is not None and not 0 < strength <= 1:
        raise UnslantError(f"{option('strength')} is above 0 and up to 1, not {strength}.")
    if max_cost is not None and not 0 <= max_cost < 1:
        raise UnslantError(
            f"{option('max_cost')} is a fraction from 0 to below 1, such as 0.01 for one point, not {max_cost}."
        )


def _held_out(dev: list[Any], training: list[Any]) -> list[Any]:
    """Dev without what is trained on, which would flatter the repair. Corpora repeat a few sentences by chance."""
    seen = {record.input_key() for record in training}
    kept = [record for record in dev if record.input_key() not in seen]
    if 2 * len(kept) < len(dev):
        raise UnslantError(
            f"{len(dev) - len(kept):,} of the {len(dev):,} dev records are in the training set too, so dev cannot "
            "tell whether the repair helps. Split the data first."
        )
    return kept

"""Relation extraction: its counterfactuals, mitigators, metrics, audit and report."""

from collections.abc import Callable

from unslant import Masker, Pair
from unslant.plugin import Register, hookimpl


def _factory_of(masker: Masker[Pair]) -> Callable[[], Masker[Pair]]:
    def factory() -> Masker[Pair]:
        return masker

    factory.__doc__ = masker.__doc__
    return factory


def _task() -> object:
    """Classifying the relation between two mentions."""
    from unslant_relations.task import Relations

    return Relations()


@hookimpl
def register_tasks(register: Register) -> None:
    register("relations", _task)


@hookimpl
def register_maskers(register: Register) -> None:
    from unslant_relations import maskers

    register("delete-context", _factory_of(maskers.delete_context))
    register("delete-all", _factory_of(maskers.delete_all))
    register("mask-context", _factory_of(maskers.mask_context))
    register("mask-mentions", _factory_of(maskers.mask_mentions))
    register("mask-between", _factory_of(maskers.mask_between))
    register("mask-all", _factory_of(maskers.mask_all))


@hookimpl
def register_estimators(register: Register) -> None:
    from unslant_relations.estimators import entity_bias, label_bias
    from unslant_relations.substitutes import Substitutes

    register("entity", entity_bias)
    register("label", label_bias)
    register("substitutes", Substitutes)


@hookimpl
def register_mitigators(register: Register) -> None:
    from unslant_relations.mitigators import core_paper, presets

    register("core", core_paper.CoRE)
    for name in ("auto", "names", "prior", "cfie", "per-label", "blend", "vote"):
        register(name, getattr(presets, name.replace("-", "_")))


@hookimpl
def register_rules(register: Register) -> None:
    from unslant_relations.swapping.rule import SwapNames

    register("swap-names", SwapNames)

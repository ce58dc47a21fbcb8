"""Registers the core's own components, through the same hooks as any plugin."""

from collections.abc import Callable

from unslant.interfaces import Masker
from unslant.models import from_python
from unslant.plugin import Register, hookimpl
from unslant.records import Pair
from unslant.relations import maskers, mitigators
from unslant.relations.core import CoRE
from unslant.relations.estimators import entity_bias, label_bias
from unslant.relations.substitutes import Substitutes
from unslant.relations.swapping import SwapNames


def _factory_of(masker: Masker[Pair]) -> Callable[[], Masker[Pair]]:
    def factory() -> Masker[Pair]:
        return masker

    factory.__doc__ = masker.__doc__
    return factory


@hookimpl
def register_models(register: Register) -> None:
    register("python", from_python)


@hookimpl
def register_maskers(register: Register) -> None:
    register("delete-context", _factory_of(maskers.delete_context))
    register("delete-all", _factory_of(maskers.delete_all))
    register("mask-context", _factory_of(maskers.mask_context))
    register("mask-mentions", _factory_of(maskers.mask_mentions))
    register("mask-between", _factory_of(maskers.mask_between))
    register("mask-all", _factory_of(maskers.mask_all))


@hookimpl
def register_estimators(register: Register) -> None:
    register("entity", entity_bias)
    register("label", label_bias)
    register("substitutes", Substitutes)


@hookimpl
def register_mitigators(register: Register) -> None:
    register("auto", mitigators.auto)
    register("core", CoRE)
    register("names", mitigators.names)
    register("prior", mitigators.prior)
    register("cfie", mitigators.cfie)
    register("per-label", mitigators.per_label)
    register("blend", mitigators.blend)


@hookimpl
def register_rules(register: Register) -> None:
    register("swap-names", SwapNames)

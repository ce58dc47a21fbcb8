"""Registers the core's coreference components, through the same hooks as any plugin."""

from unslant.coref.familiar import FamiliarPronouns
from unslant.coref.familiar_copy import FamiliarCopy
from unslant.plugin import Register, hookimpl


@hookimpl
def register_estimators(register: Register) -> None:
    register("familiar-copy", FamiliarCopy)


@hookimpl
def register_mitigators(register: Register) -> None:
    register("familiar-pronouns", FamiliarPronouns)

"""Coreference: its counterfactuals, mitigators, metrics, audit and report."""

from unslant.plugin import Register, hookimpl


def _task() -> object:
    """Grouping the mentions of a document that refer to the same thing."""
    from unslant_coref.task import Coreference

    return Coreference()


@hookimpl
def register_tasks(register: Register) -> None:
    register("coref", _task)


@hookimpl
def register_estimators(register: Register) -> None:
    from unslant_coref.familiar_copy import FamiliarCopy

    register("familiar-copy", FamiliarCopy)


@hookimpl
def register_mitigators(register: Register) -> None:
    from unslant_coref.familiar import FamiliarPronouns

    register("familiar-pronouns", FamiliarPronouns)

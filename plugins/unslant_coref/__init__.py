"""Coreference: its counterfactuals, mitigators, metrics, audit and report."""

from unslant.plugin import Register, hookimpl


def _task() -> object:
    """Grouping the mentions of a document that refer to the same thing."""
    from unslant_coref.task import Coreference

    return Coreference()


@hookimpl
def register_tasks(register: Register) -> None:
    register("coref", _task)


def _couples() -> object:
    """Invented, model-labelled narratives with a couple in each, for the partner test."""
    from unslant_coref.couples import documents

    return documents


@hookimpl
def register_datasets(register: Register) -> None:
    register("couples", _couples)


@hookimpl
def register_estimators(register: Register) -> None:
    from unslant_coref.familiar_copy import FamiliarCopy

    register("familiar-copy", FamiliarCopy)


@hookimpl
def register_mitigators(register: Register) -> None:
    from unslant_coref.familiar import FamiliarPronouns

    register("familiar-pronouns", FamiliarPronouns)

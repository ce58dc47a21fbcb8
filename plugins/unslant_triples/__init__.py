"""Extractors from text to (subject, relation, object) triples: their files, audit and verification."""

from unslant.plugin import Register, hookimpl
from unslant_triples.records import Triple, TripleDocument

__all__ = ["Triple", "TripleDocument"]


def _task() -> object:
    """Extracting (subject, relation, object) triples from running text."""
    from unslant_triples.task import Triples

    return Triples()


@hookimpl
def register_tasks(register: Register) -> None:
    register("triples", _task)


@hookimpl
def register_formats(register: Register) -> None:
    from unslant_triples.files import TripleFile

    register("triples", TripleFile)

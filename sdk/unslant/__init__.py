"""Measure and remove the shortcuts that an information-extraction model takes on who a text is about."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from unslant.errors import UnslantError, UnslantWarning
from unslant.interfaces import (
    AugmentationRule,
    BiasEstimator,
    Evidence,
    Executor,
    Masker,
    Mitigator,
    Model,
    Stateful,
    Tagger,
)
from unslant.records import MASK, Document, Edit, Fact, Pair, Prediction, Span

if TYPE_CHECKING:
    from unslant.auditing import audit, compare, score
    from unslant.augmentation.augmenter import Augmenter
    from unslant.augmentation.loop import augment
    from unslant.data import read, rows, write
    from unslant.debiasing import Debiased, debias, restore
    from unslant.exporting import export
    from unslant.merging import merge
    from unslant.models import load, wrap
    from unslant.repairing import repair
    from unslant.report import Report
    from unslant.training import train
    from unslant.verifying import verify

# These need NumPy or pydantic, so they are imported on first use.
_HOMES = {
    "audit": "auditing",
    "compare": "auditing",
    "score": "auditing",
    "repair": "repairing",
    "Augmenter": "augmentation.augmenter",
    "augment": "augmentation.loop",
    "Debiased": "debiasing",
    "debias": "debiasing",
    "restore": "debiasing",
    "export": "exporting",
    "read": "data",
    "rows": "data",
    "write": "data",
    "merge": "merging",
    "load": "models",
    "wrap": "models",
    "Report": "report",
    "train": "training",
    "verify": "verifying",
}

__all__ = [
    "MASK",
    "AugmentationRule",
    "Augmenter",
    "BiasEstimator",
    "Debiased",
    "Document",
    "Edit",
    "Evidence",
    "Executor",
    "Fact",
    "Masker",
    "Mitigator",
    "Model",
    "Pair",
    "Prediction",
    "Report",
    "Span",
    "Stateful",
    "Tagger",
    "UnslantError",
    "UnslantWarning",
    "audit",
    "augment",
    "compare",
    "debias",
    "export",
    "load",
    "merge",
    "read",
    "repair",
    "restore",
    "rows",
    "score",
    "train",
    "verify",
    "wrap",
    "write",
]


def _import(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("unslant")
    if name not in _HOMES:
        raise AttributeError(f"module 'unslant' has no attribute {name!r}")
    return getattr(import_module(f"unslant.{_HOMES[name]}"), name)


if TYPE_CHECKING:
    __version__: str
else:  # hidden from type checkers, which would otherwise accept any misspelt name
    __getattr__ = _import


def __dir__() -> list[str]:
    return list(__all__)

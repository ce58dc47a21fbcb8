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
    from unslant.models import load
    from unslant.models.wrapping import wrap
    from unslant.repairing import repair
    from unslant.report import Report
    from unslant.training import train
    from unslant.verifying import verify

# These need NumPy or pydantic, so they are imported on first use.
_LAZY = {
    "auditing": ("audit", "compare", "score"),
    "augmentation.augmenter": ("Augmenter",),
    "augmentation.loop": ("augment",),
    "data": ("read", "rows", "write"),
    "debiasing": ("Debiased", "debias", "restore"),
    "exporting": ("export",),
    "merging": ("merge",),
    "models": ("load",),
    "models.wrapping": ("wrap",),
    "repairing": ("repair",),
    "report": ("Report",),
    "training": ("train",),
    "verifying": ("verify",),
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
    for module, names in _LAZY.items():
        if name in names:
            return getattr(import_module(f"unslant.{module}"), name)
    raise AttributeError(f"module 'unslant' has no attribute {name!r}")


if TYPE_CHECKING:
    __version__: str
else:  # hidden from type checkers, which would otherwise accept any misspelt name
    __getattr__ = _import


def __dir__() -> list[str]:
    return list(__all__)

"""The result of an audit or a scoring: one JSON document, and ways to show it."""

from copy import deepcopy
from typing import Any, Self

from unslant.files import PathLike, load_versioned, save_versioned
from unslant.report.blocks import Block
from unslant.report.text import as_text

FORMAT_VERSION = 1


class Report:
    """Print it, show it in a notebook, or save it. Figures are fractions."""

    def __init__(self, data: dict[str, Any]) -> None:
        self._data = {"format": "unslant-report", "version": FORMAT_VERSION, **data}

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open a report that was saved as JSON."""
        return cls(load_versioned(path, "report", FORMAT_VERSION))

    @property
    def metrics(self) -> dict[str, Any]:
        """The headline figures: those of the debiased model, if there is one."""
        metrics: dict[str, Any] = deepcopy(self._data["metrics"])
        return metrics

    def to_dict(self) -> dict[str, Any]:
        return deepcopy(self._data)

    def save(self, path: PathLike) -> None:
        save_versioned(path, "report", FORMAT_VERSION, self._data)

    def _blocks(self) -> list[Block]:
        from unslant.relations import layout

        return list(
            (layout.audit_blocks if self._data["kind"] == "audit" else layout.score_blocks)(self._data)
        )

    def __repr__(self) -> str:
        return as_text(self._blocks())

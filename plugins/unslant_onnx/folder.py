"""The layout of an export."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from unslant import UnslantError
from unslant.plugin import load_versioned, save_versioned

DESCRIPTION = "unslant-export.json"
GRAPHS = "graphs"
ADAPTER_FILES = "adapter"
_KIND, _VERSION = (
    "export",
    3,
)  # 2 adds multi_label, and 3 precision, weight_bits and each graph's rerun_margin


class Description(BaseModel):
    """`graphs` has an entry for each precision, with what the export measured of it."""

    adapter: str
    task: Literal["relations", "coref"]
    labels: tuple[str, ...]
    negative: str | None
    sees_names: bool
    graphs: dict[str, dict[str, Any]]
    multi_label: bool = False
    precision: str = "fp32"  # the fastest that holds the labels
    weight_bits: int = 8
    sha256: dict[str, str] = {}

    def save(self, folder: Path) -> None:
        save_versioned(folder / DESCRIPTION, _KIND, _VERSION, self.model_dump())


def read_description(folder: Path) -> Description:
    if not (folder / DESCRIPTION).is_file():
        raise UnslantError(
            f"{folder} is not a folder with {DESCRIPTION} in it. Make one with: unslant export MODEL --out DIR"
        )
    try:
        return Description.model_validate(load_versioned(folder / DESCRIPTION, _KIND, _VERSION))
    except ValidationError as error:
        entry = error.errors()[0]["loc"][0]
        raise UnslantError(
            f"{folder / DESCRIPTION} has no valid {entry!r}. Export the model again."
        ) from None


def graph_names(precision: str) -> tuple[str, str]:
    """The graph, and its weights. These are always apart, since a graph's own file cannot pass 2 GB."""
    return f"{GRAPHS}/{precision}.onnx", f"{GRAPHS}/{precision}.weights"


def graph_files(folder: Path, precision: str) -> tuple[Path, Path]:
    graph, weights = graph_names(precision)
    return folder / graph, folder / weights

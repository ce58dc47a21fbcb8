"""The figures that a coreference report leads with. `data/figures.toml` lists them."""

import tomllib
from collections.abc import Mapping
from importlib import resources
from typing import Any, NamedTuple

from unslant_coref.metrics import METRICS

Path = tuple[str, ...]


class Bias(NamedTuple):
    path: Path
    title: str
    measure: str
    sides: tuple[str, ...]

    def side_paths(self) -> list[Path]:
        """Where the figures of the two sides lie."""
        labels = self.sides if self.path[0] == "partners" else self.path[-1].split(" - ")
        return [(*self.path[:2], "values", label) for label in labels]


NAMES = tomllib.loads(resources.files("unslant_coref").joinpath("data/figures.toml").read_text("utf-8"))
QUALITY = {"conll_f1": "CoNLL F1", "pronoun_accuracy": "Pronoun accuracy"}
SWAPPED_F1 = ("swapped", "conll_f1")
BIASES = {
    name: Bias(
        tuple(own["path"].split(".")), own["title"], own.get("measure", ""), tuple(own.get("sides", ()))
    )
    for name, own in NAMES["biases"].items()
}
# `flips` grows with a document's length, and `swap_drop` is the mean of the two drops after it.
JUDGED = {name: bias for name, bias in BIASES.items() if name not in ("flips", "swap_drop")}
_SCORES = [f"{metric}.{part}" for metric in METRICS for part in ("precision", "recall", "f1")]
FIGURES = [*_SCORES, *QUALITY, "swapped_conll_f1", *BIASES]  # all that `metrics` may hold


def at(tree: Mapping[str, Any], path: Path) -> Any:
    """What lies at the path, or `None`."""
    found: Any = tree
    for key in path:
        found = None if found is None else found.get(key)
    return found


def known(tree: Mapping[str, Any], path: Path) -> Mapping[str, Any] | None:
    """The estimate at the path, if it has a value."""
    figure: Mapping[str, Any] | None = at(tree, path)
    return None if figure is None or figure["value"] is None else figure

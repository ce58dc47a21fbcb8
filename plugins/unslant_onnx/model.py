"""An export, as an unslant model."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from unslant import UnslantError
from unslant.plugin import reopen_export
from unslant_onnx.folder import ADAPTER_FILES, Description, graph_files, graph_names, read_description
from unslant_onnx.runtime import Session, batch_tokens
from unslant_torch import Features
from unslant_torch.inputs import (
    PAIRS_IN_A_CALL,
    Batches,
    Cached,
    Rerun,
    RunRows,
    checksum,
    each_once,
    parse_device,
    verify_checksums,
    without_overflow,
)

_UNMEASURED_INT8_MARGIN = 0.2  # for an export that saved none
_INT64 = np.dtype(np.int64)


@dataclass(frozen=True)
class Options:
    device: str = "cpu"
    precision: str | None = None
    rerun_margin: float | None = None
    batch_tokens: int | None = None
    cache: Path | None = None


@dataclass(frozen=True)
class Network:
    """The `run` that an adapter's `reopen` is given."""

    run: Callable[[Iterable[Features]], NDArray[Any]]
    device: str

    def __call__(self, rows: Iterable[Mapping[str, ArrayLike]]) -> NDArray[Any]:
        return self.run(map(_as_features, rows))


def padded(outputs: list[NDArray[Any]]) -> list[NDArray[Any]]:
    """Outputs for each token, with zeros up to one length, so that they can be stacked."""
    longest = max(map(len, outputs), default=0)
    return [
        each
        if len(each) == longest
        else np.pad(each, [(0, longest - len(each)), *[(0, 0)] * (each.ndim - 1)])
        for each in outputs
    ]


def _as_features(row: Mapping[str, ArrayLike]) -> Features:
    arrays = {}
    for name, values in row.items():
        array = np.asarray(values)
        if not array.ndim or (array.dtype is not _INT64 and array.size and array.dtype.kind not in "iub"):
            break
        arrays[name] = array if array.dtype is _INT64 else array.astype(_INT64)
    if "input_ids" not in arrays or len(arrays) < len(row):
        raise UnslantError(
            "Each row of an export must map names to arrays of integers, with input_ids among them."
        )
    return arrays


class Exported:
    """A pickle holds no weights: it opens the folder again on first use."""

    reruns_itself = True

    def __init__(self, folder: Path, options: Options) -> None:
        saved = read_description(folder)
        kind = parse_device(options.device)[0]
        suits = saved.precision == {"cpu": "int8", "cuda": "fp16"}[kind]
        self._precision = options.precision or (saved.precision if suits else "fp32")
        _check(folder, saved, replace(options, precision=self._precision))
        self.task, self.labels, self.negative = saved.task, saved.labels, saved.negative
        self.sees_names, self.multi_label = saved.sees_names, saved.multi_label
        self._saved = saved
        self.batch_size = PAIRS_IN_A_CALL[kind] if self.task == "relations" else 1
        unmeasured = _UNMEASURED_INT8_MARGIN if (self._precision, self.task) == ("int8", "relations") else 0.0
        usual = saved.graphs[self._precision].get("rerun_margin", unmeasured)
        self.rerun_margin = usual if options.rerun_margin is None else options.rerun_margin
        self._folder, self._options = folder, options
        _ = self._answers  # now, so that a faulty folder fails at loading

    def __call__(self, records: Sequence[Any], /) -> Any:
        if not len(records):
            return np.empty((0, len(self.labels)), dtype=np.float32) if self.task == "relations" else []
        return self._answers[self._precision](list(records))

    def in_fp32(self, records: Sequence[Any], /) -> Any:
        return self._answers["fp32"](list(records))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_answers"}

    @cached_property
    def _answers(self) -> dict[str, Callable[[Any], Any]]:
        """A function from records to outputs for each precision in use."""
        precision = self._precision
        run = self._batches(precision)
        if not self.rerun_margin:
            if (precision, self.task) == ("fp16", "relations"):
                run = without_overflow(
                    run, "Use precision=fp32, or a rerun_margin, which reruns such inputs in it."
                )
            return {precision: self._reopened(run, [precision], 0.0)}
        exact = self._batches("fp32")
        mixed = Rerun(run, exact, self.rerun_margin, self.multi_label)
        return {
            precision: self._reopened(mixed, [precision, "fp32"], self.rerun_margin),
            "fp32": self._reopened(exact, ["fp32"], 0.0),
        }

    def _reopened(self, run: RunRows, precisions: list[str], margin: float) -> Callable[[Any], Any]:
        device = self._options.device
        if self._options.cache:
            weights = [checksum(file) for each in precisions for file in graph_files(self._folder, each)]
            run = Cached(run, self._options.cache, f"onnx {parse_device(device)[0]} {margin} {weights}")
        stacked = partial(each_once, lambda rows: padded(run(rows)))
        return reopen_export(self._saved.adapter, self._folder / ADAPTER_FILES, Network(stacked, device))

    def _batches(self, precision: str) -> RunRows:
        verify_checksums(self._folder, self._saved.sha256, graph_names(precision))
        kind, tokens = parse_device(self._options.device)[0], self._options.batch_tokens
        session = Session(
            graph_files(self._folder, precision)[0], self._options.device, self._saved.weight_bits
        )
        return Batches(session, kind, batch_tokens(precision) if tokens is None else tokens)


def _check(folder: Path, saved: Description, options: Options) -> None:
    if options.precision not in saved.graphs:
        raise UnslantError(
            f"{folder} has no {options.precision} graph. Export again with --{options.precision}."
        )
    if options.precision == "int8" and parse_device(options.device)[0] != "cpu":
        raise UnslantError("int8 runs only on the CPU. On a GPU, use precision=fp16.")
    if saved.task == "coref" and (options.cache or options.rerun_margin):
        raise UnslantError("The options cache and rerun_margin are for relation models. Leave them out.")
    if options.rerun_margin and not (options.rerun_margin > 0 and options.precision != "fp32"):
        raise UnslantError(
            "rerun_margin is a gap between logits, 0 or more, and needs precision=int8 or fp16."
        )

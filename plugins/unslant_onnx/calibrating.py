"""Measures a low precision against fp32: how close a decision must be to need a rerun, and whether it then pays."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unslant.plugin import build
from unslant_onnx.checking import answers
from unslant_onnx.model import Exported, Options

# A label changes only where a large error meets a close call, so far fewer than this share of them do.
_ERRORS_BEYOND_THE_MARGIN = 0.005
_MOST_WIDENING = 3


def calibrate(folder: Path, precision: str, records: Sequence[Any], device: str) -> dict[str, Any]:
    """How many labels or clusters are as in fp32 with no reruns and, for labels, the margin and the speed."""
    device = "cpu" if precision == "int8" else device
    models = [Exported(folder, Options(device, each, rerun_margin=0)) for each in ("fp32", precision)]
    (exact, exact_seconds), (rough, rough_seconds) = (_timed(model, records) for model in models)
    if models[0].task != "relations":
        kept = sum(len(first & second) for first, second in zip(exact, rough, strict=True))
        return {"clusters": sum(map(len, exact)), "same": kept}
    # Debiasing also rests on the answers for the mentions alone, whose errors are of another size.
    bare = list(map(build("masker", "delete-context"), records))
    both = (exact, rough), [answers(model, bare) for model in models]
    multi_label = models[0].multi_label
    margin = max(margin_for(np.array(first), np.array(second), multi_label) for first, second in both)
    leads, same = _decisions(np.array(exact), np.array(rough), multi_label)
    reruns = float(np.mean(leads < margin))
    speed = exact_seconds / (rough_seconds + reruns * exact_seconds)
    return {
        "labels": len(same),
        "same": int(same.sum()),
        "rerun_margin": margin,
        "reruns": reruns,
        "speed": speed,
    }


def margin_for(exact: NDArray[Any], rough: NDArray[Any], multi_label: bool) -> float:
    """Wider than nearly every error in a decision's lead, and than every lead that was on the wrong side."""
    errors = rough - exact
    if multi_label:
        shifts = np.abs(errors).max(axis=1)
    else:
        shifts = np.ptp(np.take_along_axis(errors, np.argsort(exact)[:, -2:], axis=1), axis=1)
    leads, same = _decisions(exact, rough, multi_label)
    seen = np.max(leads[~same], initial=np.quantile(shifts, 1 - _ERRORS_BEYOND_THE_MARGIN))
    return float(seen * min(1 + 100 / len(exact), _MOST_WIDENING))  # few records show few of the large errors


def _decisions(
    exact: NDArray[Any], rough: NDArray[Any], multi_label: bool
) -> tuple[NDArray[Any], NDArray[Any]]:
    """How clear each rough decision is, and whether it is the exact one."""
    if multi_label:
        return np.abs(rough).min(axis=1), ((exact > 0) == (rough > 0)).all(axis=1)
    return np.ptp(np.sort(rough)[:, -2:], axis=1), exact.argmax(axis=1) == rough.argmax(axis=1)


def _timed(model: Exported, records: Sequence[Any]) -> tuple[list[Any], float]:
    answers(model, records[:1])  # the first call is slow
    start = time.perf_counter()
    return answers(model, records), time.perf_counter() - start

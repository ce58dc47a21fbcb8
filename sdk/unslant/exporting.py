"""The core's part in exports: finding the adapter that writes one, and the adapter that reopens it."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from unslant.data import records_for
from unslant.errors import UnslantError
from unslant.files import PathLike, check_writable
from unslant.interfaces import Model, optional
from unslant.models import adapter_of, adapters, loaded
from unslant.registry import registry
from unslant.registry.component import cause_of


def export(
    spec: str | Model[Any],
    out: PathLike,
    *,
    data: Iterable[Any] = (),
    int8: bool = False,
    fp16: bool = False,
    device: str = "cpu",
    negative: str | None = None,
    **options: Any,
) -> str:
    """Write a model as a folder that ONNX Runtime runs without PyTorch, and check it against the model.

    Args:
        spec: The model, as `ADAPTER:LOCATION` or from `load`.
        out: A new or empty folder, or an earlier export. It then loads as `onnx:OUT`.
        data: Records to check on. With 200 pairs or more, the fastest precision that holds their labels becomes
            the export's default.
        int8: Whether to add an 8-bit graph, for a CPU.
        fp16: Whether to add a half-precision graph, for a GPU.
        device: Where the checks run: `cpu`, `cuda` or `cuda:N`.
        negative: The label for "no relation", if the model does not say.
        **options: The adapter's options, as for `load`.

    Returns:
        What the checks found, a line for each precision.

    Raises:
        UnslantError: If the adapter has no export, `out` cannot be written, or the export's answers differ
            from the model's. Nothing is written then.
    """
    adapter = adapter_of(spec)
    if adapter.reopen is None:
        raise UnslantError(f"The adapter {adapter.name!r} has no export. These have: {adapters('reopen')}.")
    target = registry().get("model", "onnx")
    target.require()
    assert target.exporter is not None
    check_writable(Path(out).expanduser(), folder=True)
    model = loaded(spec, device, negative, options)
    if not optional.can_export(model):
        raise UnslantError(f"The adapter {adapter.name!r} has reopen, but its model has no method export.")
    records = list(records_for(model, data))
    precisions = ["int8"] * int8 + ["fp16"] * fp16
    return target.exporter(adapter.name, model, Path(out).expanduser(), records, precisions, device)


def reopen_export(adapter: str, folder: Path, run: Callable[..., Any]) -> Callable[[Any], Any]:
    """For a runtime of exports: call the `reopen` of the adapter that saved `folder`, with `run` as its network.

    An export only names the adapter, so it can bring no code.
    """
    if not registry().has("model", adapter) or (found := registry().get("model", adapter)).reopen is None:
        raise UnslantError(f"This export was made by the adapter {adapter!r}. Install the plugin for it.")
    try:
        return found.reopen(folder, run)
    except UnslantError:
        raise
    except Exception as error:
        if isinstance(error, ImportError):
            found.require()
        raise UnslantError(
            f"The adapter {adapter!r} cannot reopen {folder}: {cause_of(error)}. Copy the export again, whole."
        ) from error

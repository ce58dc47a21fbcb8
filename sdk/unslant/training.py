"""Training through an adapter."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from unslant.errors import UnslantError
from unslant.files import PathLike
from unslant.interfaces import Model
from unslant.models import device_option, find_adapter, load
from unslant.records import Pair
from unslant.registry.options import convert
from unslant.relations.labels import find_negative
from unslant.tasks import as_records


def train(
    spec: str,
    records: Iterable[Any],
    dev: Iterable[Any],
    out: PathLike,
    *,
    device: str = "cpu",
    negative: str | None = None,
    **options: Any,
) -> Model[Any]:
    """Train `ADAPTER:BASE` into the folder `out`, keeping the epoch that is best on `dev`, and load it."""
    adapter, base = find_adapter(spec)
    if adapter.train is None:
        raise UnslantError(f"The adapter {adapter.name!r} runs models but does not train them.")
    adapter.require()
    records, dev = _annotated(records, "training"), _annotated(dev, "dev")
    accepted = adapter.train_options
    if "negative" in accepted and isinstance(records[0], Pair):
        options["negative"] = find_negative({pair.label for pair in records}, negative)
    given = convert(
        f"{adapter.name!r} training", accepted, options | device_option(adapter, accepted, device)
    )
    adapter.train(base, records, dev, Path(out), **given)
    return load(f"{adapter.name}:{out}", device=device)


def _annotated(records: Iterable[Any], role: str) -> list[Any]:
    listed = as_records(records, object)
    if not listed:
        raise UnslantError(f"The {role} set is empty.")
    for record in as_records(listed, type(listed[0]), "Training"):
        if getattr(record, "label" if isinstance(record, Pair) else "clusters", None) is None:
            raise UnslantError(
                f"Record {record.id!r} of the {role} set has no gold annotation, and training needs it."
            )
    return listed

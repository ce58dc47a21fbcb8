"""`unslant fit` and `unslant predict`."""

from collections.abc import Iterable, Iterator
from itertools import chain, tee
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import unslant
from unslant.cli import arguments as arg
from unslant.cli.outputs import check_outputs
from unslant.cli.reading import Reader
from unslant.errors import warn
from unslant.interfaces import optional


def fit(
    model: arg.ModelSpec,
    dev: Annotated[str, Argument(metavar="DEV", help="Labelled records that the model was not trained on.")],
    out: Annotated[Path, Option(metavar="FILE", help="Where to save the debiaser.")],
    mitigator: Annotated[str, Option(metavar="NAME[:KEY=VALUE,...]", help="See `unslant plugins`.")] = "auto",
    type_constraint: Annotated[
        str | None,
        Option(
            metavar="FILE", help="Forbid labels never seen with a pair's entity types in this labelled file."
        ),
    ] = None,
    tagger: arg.Tagger = None,
    executor: arg.Executor = None,
    *,
    loading: arg.Loading,
    reader: Reader,
) -> None:
    """Fit a debiaser on a dev set, and save it."""
    check_outputs([out], [dev, type_constraint], specs=[model, *loading.options, mitigator, tagger])
    loaded = loading.model(model, reader.negative)
    reader = reader.for_model(loaded)
    records = reader.read(dev)
    typed = reader.read(type_constraint) if type_constraint else False
    debiased = unslant.debias(
        loaded, records, mitigator, type_constraint=typed, tagger=tagger, executor=executor
    )
    debiased.save(out)
    print(debiased.summary)
    caution = " It holds names from the dev set: share it with care." if debiased.holds_names else ""
    print(f"Saved {out}.{caution}")


def predict(
    model: arg.ModelSpec,
    data: arg.Data,
    out: Annotated[Path, Option(metavar="FILE", help="Where to write the predictions.")],
    debiaser: arg.Debiaser = None,
    tagger: arg.Tagger = None,
    executor: arg.Executor = None,
    to: arg.To = None,
    *,
    loading: arg.Loading,
    reader: Reader,
) -> None:
    """Write a prediction for each record, in the order of the input."""
    from unslant.data import storage
    from unslant.registry.tasks import task_of

    check_outputs([out], [data, debiaser], specs=[model, *loading.options, tagger])
    loaded = loading.model(model, reader.negative)
    task_of(loaded).refuse_options(tagger=tagger)
    debiased = arg.with_debiaser(loaded, debiaser)
    reader = reader.for_model(loaded, loading.tagger(tagger))
    records, inputs = tee(reader.stream(data))
    count = without_clusters = 0

    def counted(predictions: Iterable[Any]) -> Iterator[Any]:
        nonlocal count, without_clusters
        for prediction in predictions:
            count += 1
            without_clusters += getattr(prediction, "clusters", None) == ()
            yield prediction

    predictions = counted(_predictions(debiased, records, executor))
    storage().write_predictions(predictions, inputs, out, to, tagged=tagger is not None)
    print(f"Wrote {count:,} prediction(s) to {out}.")
    if without_clusters == count > 0:
        warn(
            f"The resolver found no cluster in any of the {count:,} document(s). "
            "Check that it is trained, and that the data is running text in its language."
        )


def _predictions(debiased: "unslant.Debiased", records: Iterable[Any], executor: str | None) -> Iterator[Any]:
    from unslant.debiasing import Predictor
    from unslant.running import as_executor, in_chunks

    if optional.call_counter(debiased.model):  # its calls are counted first, which takes the whole file
        yield from Predictor(debiased, executor).predict(records)
    else:
        yield from chain.from_iterable((as_executor(executor) or map)(debiased.predict, in_chunks(records)))

"""The commands that write records from records: `augment`, `convert` and `merge`."""

from collections import deque
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, cast

from typer import Argument, Option

import unslant
from unslant.cli import arguments as arg
from unslant.cli.outputs import check_outputs
from unslant.cli.reading import Reader
from unslant.errors import UnslantError

RULE_HELP = "NAME or NAME:key=value,key=value. Repeats. `unslant plugins` lists the rules."
Policy = Annotated[
    str,
    Option(
        metavar="together|each|sampled|paper",
        help="Which rules make a copy: all in order, each alone, or a random subset. `paper` gives the "
        "original, each rule alone and all together, as Uppunda et al. (2021) do.",
    ),
]
Copies = Annotated[int, Option(min=1, metavar="N", help="Repeat the policy N times, with new draws.")]


def augment(
    data: arg.Data,
    rule: Annotated[list[str], Option(metavar="NAME", help=RULE_HELP)],
    out: Annotated[Path | None, Option(metavar="FILE", help="The file to write.")] = None,
    preview: Annotated[
        bool, Option("--preview", help="Show the changes, and what was declined. Needs no --out.")
    ] = False,
    keep_original: Annotated[
        bool, Option("--keep-original", help="Write each original too, and leave out copies equal to it.")
    ] = False,
    policy: Policy = "together",
    copies: Copies = 1,
    seed: arg.Seed = 0,
    tagger: arg.Tagger = None,
    executor: arg.Executor = None,
    to: arg.To = None,
    task: arg.Task = None,
    *,
    reader: Reader,
) -> None:
    """Rewrite records by rules, keeping their annotations right."""
    from unslant.augmentation.augmenter import Augmenter
    from unslant.augmentation.loop import fitted_on, shared_out, stream
    from unslant.augmentation.tally import Tally
    from unslant.running import as_executor

    if out is None and not preview:
        raise UnslantError("Give --out FILE to write the result, or --preview to look at it.")
    if preview and executor:
        raise UnslantError("--preview runs in one process. Leave out --executor.")
    if to and out is None:
        raise UnslantError("--to is the format of --out FILE. Give both, or leave out --to.")
    check_outputs([out], [data], specs=[*rule, tagger])
    execute = as_executor(executor)
    augmenter = Augmenter(
        rule,
        seed=seed,
        policy=cast(Any, policy),
        copies=copies,
        keep_original=keep_original,
        tagger=tagger,
        negative=reader.negative,
    )
    is_pipe = (path := Path(data)).exists() and not (path.is_file() or path.is_dir())
    records = fitted_on(augmenter, partial(replace(reader, task=task).stream, data), once=is_pipe)
    tally = Tally()
    if execute:
        outputs = shared_out(augmenter, records, tally, execute)
    else:
        outputs = stream(augmenter, records, tally, _preview if preview else None)
    if out is None:
        deque(outputs, maxlen=0)
    else:
        unslant.write(outputs, out, format=to, negative=reader.negative)
    print(tally)
    if any(tally.declined.values()) and not preview:
        print("--preview shows the declined sentences, and why.")
    print("Nothing was written." if out is None else f"Wrote {out}.")


def _preview(original: Any, copy: Any) -> None:
    from rich.console import Console

    from unslant.augmentation.diff import diff

    Console(soft_wrap=True).print(*diff(original, copy), sep="\n")


def convert(
    source: Annotated[str, Argument(metavar="IN", help="A file, folder, archive or benchmark.")],
    out: Annotated[Path, Argument(metavar="OUT", help="The file to write.")],
    task: arg.Task = None,
    to: arg.To = None,
    *,
    reader: Reader,
) -> None:
    """Write records in another format."""
    check_outputs([out], [source])
    records = replace(reader, task=task).stream(source)
    first = next(records)
    if reader.negative is not None and not isinstance(first, unslant.Pair):
        raise UnslantError(f"--negative does not apply to {source}, which holds no pairs. Leave it out.")
    unslant.write(chain([first], records), out, format=to, negative=reader.negative)
    print(f"Wrote {out}.")


def merge(
    annotations: Annotated[
        list[str], Argument(metavar="A B C ...", help="A file or folder from each annotator.")
    ],
    out: Annotated[Path, Option(metavar="FILE", help="The file to write.")],
    to: arg.To = None,
    *,
    reader: Reader,
) -> None:
    """Merge several annotations of the same documents by majority vote."""
    from unslant.registry.tasks import task_of_type

    check_outputs([out], annotations)
    reader = replace(reader, task=task_of_type(unslant.Document).name)
    unslant.write(unslant.merge([list(reader.stream(path)) for path in annotations]), out, format=to)
    print(f"Wrote {out}.")

"""Reads a folder of the original's, together with the facts that it omits."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import get_args

from unslant import UnslantError
from unslant_spanbert import tables
from unslant_spanbert.features import ModeInput, has_capitals, with_case
from unslant_spanbert.tables import Mode, TypeTokens
from unslant_torch import Checkpoint, Names, Pieces, load_config, load_pieces, read_names
from unslant_torch.inputs import Files, incomplete, listed_files, pairs_in
from unslant_torch.networks import Config, State, check_vocabulary, rows

_REBUILT = "or training_files=TRAIN,DEV,TEST to rebuild it"


@dataclass(frozen=True)
class Unsaved:
    """What only the user can know of one of the original's checkpoints."""

    features: Mode | None
    labels: Names | None
    type_tokens: TypeTokens | None
    training_files: Files | None
    negative_label: str | None
    tokenizer: str | Path | None
    lowercase: bool | None


def read(source: str, weights: Path, given: Unsaved) -> Checkpoint:
    mode, labels, type_tokens = _unsaved(weights, given)
    config = load_config(source, ("bert",))
    pieces = _pieces(source, config, given, [*tables.MARKERS.values(), *type_tokens.values()])
    return Checkpoint(
        ModeInput(pieces, mode, type_tokens),
        config,
        labels,
        negative=given.negative_label,
        convert=partial(_check_rebuilt, labels) if given.labels is None else None,
    )


def _unsaved(checkpoint: Path, given: Unsaved) -> tuple[Mode, tuple[str, ...], dict[str, str]]:
    files = listed_files(given.training_files)
    meanings = {"features": f"one of {', '.join(get_args(Mode))}; see feature_mode in its train.log"}
    if not files:
        meanings["labels"] = f"a file that lists its labels in output order, {_REBUILT}"
        if given.features != "text":
            meanings["type_tokens"] = (
                f"a file that lists SUBJ=TYPE and OBJ=TYPE from [unused5] on, {_REBUILT}"
            )
    missing = {name: text for name, text in meanings.items() if vars(given)[name] is None}
    if given.features is None or missing:
        raise incomplete(checkpoint, missing)
    _check_order(files)

    train = list(pairs_in(*files[:1]))
    if given.labels is None:
        labels = tables.labels_of(train, given.negative_label or "no_relation")
    else:
        labels = read_names(given.labels, "labels")
    if given.features == "text":
        return given.features, labels, {}
    if given.type_tokens is not None:
        return given.features, labels, tables.read_type_tokens(given.type_tokens)
    # The original reads dev before train.
    return (
        given.features,
        labels,
        tables.type_tokens_of([*pairs_in(*files[1:2]), *train, *pairs_in(*files[2:])]),
    )


def _check_order(files: list[Path]) -> None:
    """Files in the wrong order give tables that load and are wrong, so believe their names."""
    splits = "train", "dev", "test"
    named = [[split for split in splits if split in file.name.lower()] for file in files]
    if len(files) > len(splits) or any(
        found and split not in found for split, found in zip(splits, named, strict=False)
    ):
        raise UnslantError(
            "training_files must be TRAIN,DEV,TEST in this order; TEST may be left out, and DEV too if "
            f"training ran without --do_eval. These look otherwise: {', '.join(file.name for file in files)}."
        )


def _pieces(source: str, config: Config, given: Unsaved, reserved: list[str]) -> Pieces:
    fix = "Name the folder or hub model whose vocab.txt it was trained with as the option tokenizer."
    try:
        pieces = load_pieces(str(given.tokenizer or source), config)
    except UnslantError as error:
        raise UnslantError(f"{str(error).splitlines()[0]} {fix}") from error
    check_vocabulary(pieces, config, fix, reserved)
    if given.lowercase is None and not has_capitals(pieces):
        raise UnslantError(
            "The vocabulary has no capitals. Give lowercase=true if training ran with --do_lower_case, and "
            "lowercase=false if not."
        )
    return with_case(pieces, bool(given.lowercase))


def _check_rebuilt(labels: tuple[str, ...], state: State) -> State:
    if (outputs := rows(state, "classifier.weight", "spanbert")) != len(labels):
        raise UnslantError(
            f"The checkpoint has {outputs} outputs, but the training file gives {len(labels)} labels, with "
            f"{labels[0]!r} first. Check the file, and give negative_label if training ran with another."
        )
    return state

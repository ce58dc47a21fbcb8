"""What the original's folder leaves out, or has only in part."""

from pathlib import Path

from unslant import Pair, UnslantError
from unslant_spanbert.features import has_capitals, with_case
from unslant_torch import Pieces, load_pieces
from unslant_torch.inputs import pairs_in
from unslant_torch.networks import Config, check_vocabulary


def read_splits(files: list[Path]) -> list[list[Pair]]:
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
    return [list(pairs_in(*files[number : number + 1])) for number in range(len(splits))]


def read_pieces(location: str, config: Config, lowercase: bool | None, reserved: list[str]) -> Pieces:
    fix = "Name the folder or hub model whose vocab.txt it was trained with as the option tokenizer."
    try:
        pieces = load_pieces(location, config)
    except UnslantError as error:
        raise UnslantError(f"{str(error).splitlines()[0]} {fix}") from error
    check_vocabulary(pieces, config, fix, reserved)
    if lowercase is None and not has_capitals(pieces):
        raise UnslantError(
            "The vocabulary has no capitals. Give lowercase=true if training ran with --do_lower_case, and "
            "lowercase=false if not."
        )
    return with_case(pieces, bool(lowercase))

"""The relation classifier of Joshi et al., "SpanBERT", as the original repository's run_tacred.py saves it."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, get_args

import unslant_torch as kit
from unslant import Pair
from unslant.plugin import Register, hookimpl
from unslant_spanbert.features import ModeInput, has_capitals, with_case
from unslant_spanbert.tables import MARKERS, Mode, TypeTokens, labels_of, read_type_tokens, type_tokens_of
from unslant_torch.inputs import Files, incomplete, listed_files

__all__: list[str] = []

_REBUILT = "or training_files=TRAIN,DEV,TEST to rebuild it"
_MEANINGS = {
    "features": f"one of {', '.join(get_args(Mode))}; see feature_mode in its train.log",
    "labels": f"a file that lists its labels in output order, {_REBUILT}",
    "type_tokens": f"a file that lists SUBJ=TYPE and OBJ=TYPE from [unused5] on, {_REBUILT}",
}


class SpanBert(kit.Adapter):
    """A checkpoint of SpanBERT's run_tacred.py, in any of its four feature modes."""

    name = "spanbert"
    featuriser = ModeInput
    on_hub = True

    def read(
        self,
        source: str,
        weights: Path,
        *,
        features: Mode | None = None,
        labels: kit.Names | None = None,
        type_tokens: TypeTokens | None = None,
        training_files: Files | None = None,
        negative_label: str | None = None,
        tokenizer: str | Path | None = None,
        lowercase: bool | None = None,
    ) -> kit.Checkpoint:
        from unslant_spanbert.loading import read_pieces, read_splits

        files = listed_files(training_files)
        unknown = {
            "features": features is None,
            "labels": labels is None and not files,
            "type_tokens": type_tokens is None and not files and features != "text",
        }
        if features is None or any(unknown.values()):
            raise incomplete(weights, {name: _MEANINGS[name] for name in unknown if unknown[name]})
        train, dev, test = read_splits(files)
        negative = negative_label or "no_relation"
        names = labels_of(train, negative) if labels is None else kit.read_names(labels, "labels")
        tokens = {}
        if features != "text":  # the original reads dev before train
            tokens = (
                type_tokens_of(dev + train + test) if type_tokens is None else read_type_tokens(type_tokens)
            )
        config = kit.load_config(source, ("bert",))
        pieces = read_pieces(
            str(tokenizer or source), config, lowercase, [*MARKERS.values(), *tokens.values()]
        )
        return kit.Checkpoint(ModeInput(pieces, features, tokens), config, names, negative=negative_label)

    def network(self, config: Mapping[str, Any], label_count: int, state: Any) -> Any:
        from unslant_spanbert.network import trained

        return trained(config, label_count, state)

    def start(
        self, base: str, train: Sequence[Pair], dev: Sequence[Pair], *, features: Mode = "text"
    ) -> kit.Untrained:
        from unslant_spanbert.network import untrained

        config = kit.load_config(base, ("bert",))
        pieces = kit.load_pieces(base, config)
        pieces = with_case(pieces, lowercase=not has_capitals(pieces))
        type_tokens = {} if features == "text" else type_tokens_of([*dev, *train])
        reserved = [*MARKERS.values(), *type_tokens.values()]
        pieces.add([token for token in reserved if token not in pieces])
        build = partial(untrained, base, config, pieces, reserved)
        return kit.Untrained(ModeInput(pieces, features, type_tokens), config, build)


@hookimpl
def register_models(register: Register) -> None:
    SpanBert().register(register, extra="torch")

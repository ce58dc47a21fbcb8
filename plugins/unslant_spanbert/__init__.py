"""The relation classifier of Joshi et al., "SpanBERT", as the original repository's run_tacred.py saves it."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import unslant_torch as kit
from unslant import Pair
from unslant.plugin import Register, hookimpl
from unslant_spanbert.features import ModeInput, has_capitals, with_case
from unslant_spanbert.tables import MARKERS, Mode, TypeTokens, type_tokens_of
from unslant_torch.inputs import Files

__all__: list[str] = []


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
        from unslant_spanbert.loading import Unsaved, read

        given = Unsaved(features, labels, type_tokens, training_files, negative_label, tokenizer, lowercase)
        return read(source, weights, given)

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

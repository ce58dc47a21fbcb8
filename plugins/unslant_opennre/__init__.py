"""The BERT sentence classifiers of OpenNRE (Han et al.)."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

import unslant_torch as kit
from unslant.plugin import Register, hookimpl
from unslant_opennre.features import StretchInput

__all__: list[str] = []

_NEGATIVES = ("NA", "na", "no_relation", "Other", "Others")  # OpenNRE takes the first that is present


class OpenNre(kit.Adapter):
    """An OpenNRE checkpoint (.pth.tar) with either of its BERT encoders."""

    name = "opennre"
    featuriser = StretchInput
    meanings: ClassVar = {
        "encoder": "the hub name or folder of the BERT it was trained from (bert-base-uncased for released models)",
        "labels": "the rel2id.json that it was trained with",
    }

    def read(
        self, source: str, weights: Path, *, encoder: str | Path, labels: kit.Names, mask_entity: bool = False
    ) -> kit.Checkpoint:
        from unslant_torch.networks import check_vocabulary

        names, config = kit.read_names(labels, "labels"), kit.load_config(str(encoder), ("bert",))
        pieces = kit.load_pieces(str(encoder), config)
        check_vocabulary(pieces, config, "Check the option encoder.")
        negative = next((name for name in _NEGATIVES if name in names), None)
        return kit.Checkpoint(StretchInput(pieces, mask_entity), config, names, negative=negative)

    def network(self, config: Mapping[str, Any], label_count: int, state: Any) -> Any:
        from unslant_opennre.network import trained

        return trained(config, label_count, state)


@hookimpl
def register_models(register: Register) -> None:
    OpenNre().register(register, extra="torch")

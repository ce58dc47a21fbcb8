"""What annotation tools export, and corpora of that shape: text, spans and links."""

from collections.abc import Callable
from typing import Any

from unslant_formats.annotated.brat import Brat
from unslant_formats.annotated.clusters import CharacterClusters
from unslant_formats.annotated.doccano import Doccano
from unslant_formats.annotated.docred import DocRed
from unslant_formats.annotated.dygie import Dygie
from unslant_formats.annotated.fewrel import FewRel
from unslant_formats.annotated.label_studio import LabelStudio
from unslant_formats.annotated.prodigy import Prodigy
from unslant_formats.annotated.refused import PubTator, TripleLists
from unslant_formats.annotated.webanno import WebAnno

FORMATS: dict[str, Callable[[], Any]] = {
    "brat": Brat,
    "webanno": WebAnno,
    "fewrel": FewRel,
    "label-studio": LabelStudio,
    "prodigy": Prodigy,
    "doccano": Doccano,
    "character-clusters": CharacterClusters,
    "docred": DocRed,
    "dygie": Dygie,
    "pubtator": PubTator,
    "triple-list": TripleLists,
}

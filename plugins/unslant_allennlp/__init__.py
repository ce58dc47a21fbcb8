"""The real AllenNLP, run in a Python environment of its own."""

from pathlib import Path

from unslant import Document, Model
from unslant.plugin import Register, hookimpl

__all__: list[str] = []


def _load(
    location: str | Path,
    *,
    device: str = "cpu",
    encoder: str | Path | None = None,
    environment: str | Path | None = None,
) -> Model[Document]:
    """A coreference archive run by AllenNLP itself, for those that e2e refuses."""
    from unslant_allennlp.model import Resolver

    return Resolver(location, device, encoder, environment)


@hookimpl
def register_models(register: Register) -> None:
    register("allennlp", _load)

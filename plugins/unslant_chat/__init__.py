"""A language model behind any OpenAI-compatible server, as a relation model, an extractor or a resolver."""

from pathlib import Path
from typing import Any, Literal

from unslant import UnslantError
from unslant.plugin import Register, hookimpl
from unslant_torch import Names, read_names

__all__: list[str] = []


def _load(
    location: str,
    *,
    url: str,
    task: Literal["relations", "triples", "coref"] = "relations",
    labels: Names | None = None,
    prompt: str | Path | None = None,
    cache: Path | None = None,
    logprobs: bool = True,
    concurrency: int = 8,
    retries: int = 5,
    timeout: float = 120,
    max_tokens: int | None = None,
    key_variable: str | None = None,
) -> Any:
    """A language model at an OpenAI-compatible server, asked for labels, triples or coreference."""
    from unslant_chat.coref import ChatResolver
    from unslant_chat.prompts import Prompt, default_template
    from unslant_chat.relations import ChatClassifier
    from unslant_chat.server import Server
    from unslant_chat.triples import ChatExtractor

    if task == "relations" and labels is None:
        raise UnslantError(
            "The chat model needs the option labels=VALUE, or else task=triples or task=coref."
        )
    if task == "coref" and labels is not None:
        raise UnslantError("labels does not apply to task=coref. Leave it out.")
    if min(concurrency, retries + 1, 1 if max_tokens is None else max_tokens) < 1 or not timeout > 0:
        raise UnslantError("concurrency and max_tokens must be at least 1, retries 0, and timeout above 0.")
    names = () if labels is None else read_names(labels, "labels")
    server = Server(url, location, key_variable, logprobs and task == "relations", retries, timeout)
    default = default_template(task, names, cache)
    asking = Prompt.of(default if prompt is None else prompt, task, names)
    model = {"relations": ChatClassifier, "triples": ChatExtractor, "coref": ChatResolver}[task]
    return model(server, asking, cache, concurrency, max_tokens or (64 if task == "relations" else None))


@hookimpl
def register_models(register: Register) -> None:
    register("chat", _load, requires=["openai"], extra="chat")

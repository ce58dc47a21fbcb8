"""Serves AllenNLP over standard input and output. Run by AllenNLP's Python 3.10, without unslant."""

import json
import logging
import math
import os
import queue
import signal
import sys
import tarfile
import threading
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

# All that a state dict needs. Torch resolves its storage classes without unpickling them.
PICKLED = {
    ("collections", "OrderedDict"),
    ("torch._utils", "_rebuild_parameter"),
    ("torch._utils", "_rebuild_tensor_v2"),
}
ENCODER_FILES = (
    "tokenizer_config.json",
    "tokenizer.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.txt",
    "vocab.json",
    "merges.txt",
    "spiece.model",
    "spm.model",
    "sentencepiece.bpe.model",
)


class Refused(Exception):
    """Its message is complete as it stands."""


def refuse(what: str) -> NoReturn:
    raise Refused(f"{what}, and unslant runs no code that comes with a model.")


def forbid_code() -> None:
    """Close the ways in which this torch and AllenNLP would run what a file tells them to."""

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "pickle.find_class" and arguments not in PICKLED:
            refuse(f"its weights hold {'.'.join(arguments)} besides tensors")

    registrable = import_module("allennlp.common").Registrable
    resolve = registrable.resolve_class_name.__func__

    def registered_only(kind: Any, name: str) -> Any:
        if name not in registrable._registry[kind]:
            refuse(
                f"its configuration names {name!r}, which is not a {kind.__name__} that AllenNLP registers"
            )
        return resolve(kind, name)

    sys.addaudithook(audit)
    registrable.resolve_class_name = classmethod(registered_only)
    vars(import_module("torch.jit"))["load"] = lambda *_, **__: refuse(
        "its weights are a TorchScript program"
    )
    for method in ("extract", "extractall"):
        setattr(
            tarfile.TarFile, method, lambda *_, **__: refuse("it has AllenNLP unpack an unchecked tar file")
        )


class Session:
    """Each method is a request. AllenNLP's modules are imported by name, as no type checker has them."""

    def __init__(self) -> None:
        # Not all of allennlp_models, which fetches NLTK data.
        self.coref = import_module("allennlp_models.coref")
        forbid_code()

    def fetch(self, name: str, revision: str | None) -> str | None:
        """An encoder without its weights. The downloader in this transformers predates the hub's redirects."""
        hub = import_module("huggingface_hub")
        try:
            config = hub.hf_hub_download(name, "config.json", revision=revision)
        except (OSError, ValueError):
            return None
        for file in ENCODER_FILES:
            try:
                hub.hf_hub_download(name, file, revision=revision)
            except hub.utils.EntryNotFoundError:
                continue
            except import_module("requests").HTTPError as error:
                if error.response.status_code != 404:  # all that a mirror says of a missing file
                    raise
        return str(Path(config).parent)

    def load(self, folder: str, gpu: int) -> None:
        if gpu >= 0 and gpu >= import_module("torch").cuda.device_count():
            raise Refused(f"its torch finds no CUDA device {gpu}. Use the device cpu.")
        archive = import_module("allennlp.models.archival").load_archive(folder, cuda_device=gpu)
        self.model, self.reader = archive.model.eval(), archive.dataset_reader
        indexers = self.reader._token_indexers.values()
        self.tokenizers = [indexer._tokenizer for indexer in indexers if hasattr(indexer, "_tokenizer")]
        masks = [tokenizer.mask_token for tokenizer in self.tokenizers]
        self.mask = next(filter(None, masks), self.model.vocab._oov_token)

    def predict(self, sentences: list[list[str | None]]) -> list[list[tuple[int, int]]]:
        """Clusters of word offsets with inclusive ends. A word that is `None` is masked."""
        words = [[self.mask if word is None else word for word in sentence] for sentence in sentences]
        instance = self.reader.text_to_instance(words)
        kept = min(math.floor(self.model._spans_per_word * len(instance["text"])), len(instance["spans"]))
        joined = [word for sentence in words for word in sentence]
        no_pieces = any(not any(map(tokenizer.tokenize, joined)) for tokenizer in self.tokenizers)
        if kept < 2 or no_pieces:  # nothing to link, and AllenNLP would crash
            return []
        clusters: list[list[tuple[int, int]]] = self.model.forward_on_instance(instance)["clusters"]
        tokenizer = self.reader._wordpiece_modeling_tokenizer
        if tokenizer is None:
            return clusters
        # Such a model answers in word pieces.
        normalised = [self.coref.util._normalize_word(word) for word in joined]
        _, pieces = tokenizer.intra_word_tokenize(normalised)
        word_at = {piece: word for word, ends in enumerate(pieces) for piece in ends}
        return [[(word_at[first], word_at[last]) for first, last in cluster] for cluster in clusters]


def listen(requests: "queue.Queue[bytes]") -> None:
    """The pipe closes however the parent ends, and this thread notices even during a long document."""
    for line in sys.stdin.buffer:
        requests.put(line)
    os._exit(0)


def describe(error: Exception) -> str:
    text = " ".join(str(error).split())
    text = text if len(text) <= 600 else f"{text[:600]} ..."
    if isinstance(error, MemoryError) or "allocate memory" in text or "out of memory" in text:
        return "it ran out of memory. Use e2e, or shorter documents."
    return text if isinstance(error, Refused) else f"{type(error).__name__}: {text}"


def main() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what a library prints must not pass for a reply
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    logging.disable()
    requests: queue.Queue[bytes] = queue.Queue()
    threading.Thread(target=listen, args=(requests,), daemon=True).start()
    try:
        session = Session()
    except Exception as error:
        print(json.dumps({"broken": describe(error)}), file=replies, flush=True)
        os._exit(1)
    while True:
        action, arguments = json.loads(requests.get())
        try:
            reply = {"result": getattr(session, action)(**arguments)}
        except Exception as error:
            reply = {"error": describe(error)}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()

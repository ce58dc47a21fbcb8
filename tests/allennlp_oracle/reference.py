"""Real AllenNLP, run by its own Python and with none of unslant's code.

python reference.py train FOLDER             tiny encoders, and FOLDER/NAME.tar.gz for each set-up
python reference.py score JOBS.json OUT.json  {name: [archive, documents]} -> {name: an answer per document}
"""

import json
import logging
import string
import sys
import tempfile
from pathlib import Path

import allennlp_models.coref  # noqa: F401
import torch
import transformers
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.models.archival import load_archive
from setups import SETUPS, config
from stories import WORDS, as_conll
from tokenizers import ByteLevelBPETokenizer


def save(model, folder):
    # Words must stand out from their positions, or the little training there is finds no mentions.
    model.embeddings.word_embeddings.weight.data *= 10
    model.save_pretrained(folder)


def save_encoders(folder):
    sizes = {"hidden_size": 24, "intermediate_size": 32, "num_attention_heads": 2, "num_hidden_layers": 2}
    sizes |= {"max_position_embeddings": 66, "initializer_range": 0.1}
    letters = string.ascii_letters + string.digits + "éë"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS, *string.punctuation, *letters]
    pieces = list(dict.fromkeys([*pieces, *(f"##{letter}" for letter in letters)]))
    for name in ("bert", "bare-bert"):
        torch.manual_seed(0)
        # More rows than the tokenizer has pieces: AllenNLP cuts the table to fit.
        model = transformers.BertModel(transformers.BertConfig(vocab_size=len(pieces) + 3, **sizes))
        save(model, folder / name)
        (folder / name / "vocab.txt").write_text("\n".join(pieces) + "\n", encoding="utf-8")
    # Without this file, as in "bare-bert", the tokenizer lower-cases.
    (folder / "bert" / "tokenizer_config.json").write_text('{"do_lower_case": false}')

    bpe = ByteLevelBPETokenizer()
    specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    bpe.train_from_iterator(WORDS, min_frequency=1, special_tokens=specials, show_progress=False)
    model = transformers.RobertaModel(transformers.RobertaConfig(vocab_size=bpe.get_vocab_size(), **sizes))
    save(model, folder / "roberta")
    bpe.save_model(str(folder / "roberta"))


def train(folder):
    folder = Path(folder).absolute()
    save_encoders(folder)
    data = folder / "train.conll"
    data.write_text("".join(as_conll(seed) for seed in range(40)), encoding="utf-8")
    for name in SETUPS:
        with tempfile.TemporaryDirectory() as run:
            train_model(Params(json.loads(json.dumps(config(name, folder, data)))), run)  # no shared parts
            (folder / f"{name}.tar.gz").write_bytes(Path(run, "model.tar.gz").read_bytes())


def answers(archive, documents):
    """Spans have inclusive ends. A span's scores are those of its antecedents, after the last round."""
    loaded = load_archive(archive)
    model, reader, seen = loaded.model.eval(), loaded.validation_dataset_reader, {}
    compute, shortlist = model._compute_coreference_scores, model._coarse_to_fine_pruning

    def recording_coarse(vectors, mentions, mask, count):
        scores, allowed, _, earlier = (part[0] for part in shortlist(vectors, mentions, mask, mask.shape[1]))
        seen["coarse"] = torch.zeros_like(scores).scatter_add(1, earlier, scores * allowed).tolist()
        return shortlist(vectors, mentions, mask, count)

    def recording(*arguments):
        seen["pairs"] = compute(*arguments)
        return seen["pairs"]

    model._compute_coreference_scores, model._coarse_to_fine_pruning = recording, recording_coarse
    model._mention_scorer.register_forward_hook(lambda _, __, scores: seen.update(mentions=scores))
    for sentences in documents:
        instance = reader.text_to_instance(sentences)
        output = model.forward_on_instance(instance)
        yield {
            "candidates": [(span.span_start, span.span_end) for span in instance["spans"]],
            "mention_scores": seen["mentions"].flatten().tolist(),
            "spans": output["top_spans"].tolist(),
            "antecedents": output["antecedent_indices"].tolist(),
            "scores": seen["pairs"][0, :, 1:].tolist(),
            "coarse_scores": seen.get("coarse", []),
            "tokens": output["document"],
            "clusters": output["clusters"],
        }


def score(jobs, out):
    found = {name: list(answers(*job)) for name, job in json.loads(Path(jobs).read_text()).items()}
    Path(out).write_text(json.dumps(found))


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    torch.set_num_threads(1)
    {"train": train, "score": score}[sys.argv[1]](*sys.argv[2:])

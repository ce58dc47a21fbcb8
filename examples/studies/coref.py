"""Pronouns and same-sex partners, after Uppunda et al. (2021), on open data. Run it again to resume.

Trained models, their predictions and the tables are kept in WORK.
"""

import argparse
import hashlib
import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from coref_data import Splits, litbank, passages, with_couples
from coref_tables import by_system, compare

import unslant
from unslant import Debiased, Document

NEW_MODEL = {
    "epochs": 5,
    "chunk_words": 500,
    "max_length": 256,
    "hidden_size": 256,
    "max_span_width": 10,
    "spans_per_word": 0.2,
    "max_antecedents": 30,
    "learning_rate": 1.5e-4,
    "head_learning_rate": 1e-3,
}
# Without the mention loss, a word that the model prunes (ze, primary_victim) could never be learnt.
FINE_TUNING = {"chunk_words": 700, "learning_rate": 1e-4, "head_learning_rate": 5e-4, "mention_loss": 1.0}
STEPS = 300  # of each arm, as of a repair by default
NARRATIVE_STEPS = 500
PARTS = ["pronouns", "partners"]
LEA, CONLL = "scores.lea.f1", "scores.conll_f1"
FAMILIES, PEOPLE, PARTNERS = (f"{test}.lea_recall." for test in ("families", "same_people", "partners"))


class Remembered:
    """A resolver that answers each document once, across runs."""

    def __init__(self, location: Path, answers: Path, **options: Any) -> None:
        self._location, self._options, self._path = location, options, answers
        self._known = json.loads(answers.read_bytes()) if answers.exists() else {}

    @cached_property
    def _model(self) -> Debiased:
        return Debiased(unslant.load(f"e2e:{self._location}", **self._options))

    def __call__(self, documents: Sequence[Document]) -> list[Any]:
        keys = [hashlib.sha256(repr((d.tokens, d.sentences)).encode()).hexdigest() for d in documents]
        if new := {key: d for key, d in zip(keys, documents, strict=True) if key not in self._known}:
            for key, answer in zip(new, self._model.predict(new.values()), strict=True):
                self._known[key] = [[mention.bounds for mention in cluster] for cluster in answer.clusters]
            partial = self._path.with_suffix(".partial")
            partial.write_text(json.dumps(self._known))
            partial.replace(self._path)
        return [self._known[key] for key in keys]


class Study:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments, self.data, self.work = arguments, arguments.data, arguments.work
        self.running = {"device": arguments.device, "precision": arguments.precision}
        self.corpus = Splits(*map(unslant.read, arguments.corpus)) if arguments.corpus else litbank(self.data)
        self.base = arguments.archive or self.train(
            "base", arguments.encoder, self.corpus.train, self.corpus.dev, **NEW_MODEL
        )

    def folder(self, name: str) -> Path:
        return Path(self.work, "".join(c if c.isalnum() else "-" for c in name.lower()))

    def train(self, name: str, base: Any, train: list[Document], dev: list[Document], **options: Any) -> Path:
        if not (out := self.folder(name)).exists():
            print(f"Training {name}", flush=True)
            unslant.train(f"e2e:{base}", train, dev, out, seed=self.arguments.seed, **self.running, **options)
        return out

    def repair(
        self, name: str, base: Path, train: list[Document], dev: list[Document], **options: Any
    ) -> Path:
        if not (out := self.folder(name)).exists():
            print(f"Repairing {name}", flush=True)
            unslant.repair(
                f"e2e:{base}", train, dev, out, seed=self.arguments.seed, **self.running, **options
            )
        return out

    def system(self, location: Path) -> Debiased:
        answers = self.work / f"{'base' if location == self.base else location.name}.answers.json"
        return Debiased(unslant.wrap(Remembered(location, answers, **self.running), batch_size=50))

    def pronoun_models(self) -> Iterator[tuple[str, Path]]:
        # Every arm keeps its last weights, so a few dev passages will do.
        train, dev = passages(self.corpus.train), passages(self.corpus.dev)[:5]
        recipe: dict[str, Any] = {"steps": STEPS, **FINE_TUNING}
        yield "No rule", self.train("No rule", self.base, train, dev, check_every=STEPS, **recipe)
        yield "repair", self.repair("repair", self.base, train, dev, strength=1, **recipe)

    def partner_models(self) -> Iterator[tuple[str, Path]]:
        train, dev = (unslant.read(f"couples:{part}", "coref") for part in ("train", "dev"))
        recipe: dict[str, Any] = {"steps": NARRATIVE_STEPS, "check_every": NARRATIVE_STEPS, **FINE_TUNING}
        yield "Base", self.base
        # Narratives are denser in mentions than novels are.
        adapted = self.train("Different-sex only", self.base, train, dev, spans_per_word=0.4, **recipe)
        yield "Different-sex only", adapted
        yield "No rule", self.train("No partner", adapted, train, dev, steps=STEPS, check_every=STEPS)
        yield "repair --rule partner", self.repair("partner", adapted, train, dev, rules="partner")
        steps = 3 * STEPS
        yield (
            "No rule, longer",
            self.train("No partner longer", adapted, train, dev, steps=steps, check_every=steps),
        )
        yield (
            "repair --rule partner, longer",
            self.repair("partner longer", adapted, train, dev, rules="partner", steps=steps, strength=1),
        )

    def pronouns(self) -> Iterator[str]:
        systems = {name: self.system(folder) for name, folder in self.pronoun_models()}
        systems["Mitigator"] = unslant.debias(systems["No rule"].model, passages(self.corpus.dev)[::2])
        yield f"The mitigator: {systems['Mitigator'].summary}\n"
        found = compare(systems, "No rule", self.corpus.test, singletons=False, stress=False)
        yield by_system("In domain", found, {"CoNLL F1": CONLL, "Change": f"change.{CONLL}"})

        found = compare(systems, "No rule", unslant.read(self.data / "gicoref/coref.combo.conll", "coref"))
        yield by_system("GICoref", found, {"LEA F1": LEA, "Change": f"change.{LEA}"})
        for title, path, reference, others in (
            ("by family", FAMILIES, "binary", ["singular they", "neopronouns"]),
            ("the same people", PEOPLE, "he and she", ["they", "ze/hir"]),
        ):
            recalls = {name: f"{path}values.{name}" for name in ("he", "she", *others)}
            contrasts = ["he - she", *(f"{reference} - {name}" for name in others)]
            gaps = {contrast: f"{path}gaps.{contrast}" for contrast in contrasts}
            yield by_system(f"GICoref, LEA recall, {title}", found, recalls | gaps, plain=list(recalls))

    def partners(self) -> Iterator[str]:
        files = ("ontogum/ontogum-conllu.tar.gz", "gicoref/coref.combo.conll")
        others = [document for file in files for document in unslant.read(self.data / file, "coref")]
        systems = {name: self.system(folder) for name, folder in self.partner_models()}
        gap = f"{PARTNERS}gaps.partners - controls"
        columns = {
            "Partners lose": f"{PARTNERS}gaps.different-sex partners - same-sex partners",
            "Controls lose": f"{PARTNERS}gaps.different-sex controls - same-sex controls",
            "partner_gap": gap,
            "Change in it": f"change.{gap}",
            "Same-sex partners' recall": f"{PARTNERS}values.same-sex partners",
            "Change in that": f"change.{PARTNERS}values.same-sex partners",
            "LEA F1": LEA,
            "Change": f"change.{LEA}",
        }
        tests = {
            "Held-out narratives": unslant.read("couples:test", "coref"),
            "Real couples": with_couples([*self.corpus.dev, *self.corpus.test, *others]),
        }
        for title, documents in tests.items():
            found = compare(systems, "Different-sex only", documents, singletons=False)
            texts = found["Base"]["partners"]["lea_recall"]["gaps"]["partners - controls"]["n"]
            plain = ["Partners lose", "Controls lose", "Same-sex partners' recall", "LEA F1"]
            yield by_system(
                f"{title}: {len(documents)} passages, {texts} texts tested", found, columns, plain
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add, splits = parser.add_argument, ("TRAIN", "DEV", "TEST")
    add(
        "data",
        type=Path,
        help="holds litbank/, ontogum/ and gicoref/: see docs/explanation/results-coref.md",
    )
    add("work", type=Path)
    add("--parts", nargs="+", choices=PARTS, default=PARTS)
    add("--corpus", nargs=3, metavar=splits, help="in the place of LitBank, such as OntoNotes")
    add("--encoder", default="sentence-transformers/all-MiniLM-L6-v2")
    add("--archive", type=Path, help="a trained model to start from, in the place of a new one")
    add("--seed", type=int, default=0, help="of training and of the rules; the splits stay")
    add("--device", default="cpu")
    add("--precision", choices=["fp32", "bf16"], default="fp32")
    arguments = parser.parse_args()

    settings = {name: str(value) for name, value in vars(arguments).items() if name not in ("parts", "work")}
    record = arguments.work / "settings.json"
    if record.exists() and json.loads(record.read_bytes()) != settings:
        parser.error(f"{record} has other settings than these. Repeat those, or name another folder.")
    try:
        arguments.work.mkdir(parents=True, exist_ok=True)
        study = Study(arguments)
        record.write_text(json.dumps(settings, indent=2))
        for part in arguments.parts:
            tables = "\n".join(getattr(study, part)())
            (arguments.work / f"{part}.md").write_text(tables, encoding="utf-8")
            print(tables)
    except unslant.UnslantError as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main()

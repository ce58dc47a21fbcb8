"""How well the pronoun rule tells "her" from "her", how close its rewrites to "they" are to people's,
and how many couples the rule `partner` can rewrite.

    python examples/studies/rewriting.py DATA [--errors]

DATA holds `ontogum/` (`ontogum-conllu.tar.gz`, `splits.tsv`), `litbank/litbank-coref-conll.tar.gz` and
`they-rewrite/`. The grammar was developed on OntoGUM's training documents, and on numbers 1, 3, 5... of LitBank's
documents (by name) and of each they-rewrite file's lines. `--errors` shows the errors on those parts alone.
"""

import argparse
import csv
import math
import tarfile
import tempfile
from pathlib import Path
from random import Random

import unslant
from unslant import Document
from unslant.plugin import build

TO_HE = unslant.Augmenter("pronouns:to=he,from=she")


def rewritten(documents: list[Document], rule: str) -> list[Document]:
    return list(unslant.augment(documents, [rule], seed=0))


def wilson(right: int, total: int) -> tuple[float, float]:
    z = 1.96
    centre, half = right + z * z / 2, z * math.sqrt(right * (total - right) / total + z * z / 4)
    return (centre - half) / (total + z * z), (centre + half) / (total + z * z)


def read_ontogum(folder: Path) -> dict[str, list[Document]]:
    with (folder / "splits.tsv").open(encoding="utf-8") as table:
        splits = {row["document"]: row["split"] for row in csv.DictReader(table, delimiter="\t")}
    parts: dict[str, list[Document]] = {"development": [], "held out": []}
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(folder / "ontogum-conllu.tar.gz") as archive:
        archive.extractall(scratch, filter="data")
        for path in sorted(Path(scratch).rglob("*.conllu")):
            parts["development" if splits[path.stem] == "train" else "held out"] += unslant.read(path)
    return parts


def her_outcomes(documents: list[Document]) -> list[tuple[bool, str]]:
    """Whether each "her" became "his" or "him" as its gold tag says. The rule sees words and sentences only."""
    bare = [Document(gold.id, gold.tokens, gold.sentences) for gold in documents]
    outcomes = []
    for gold, [new] in zip(documents, map(TO_HE, bare), strict=True):
        if len(new.tokens) != len(gold.tokens):  # a generic pair became one word
            raise SystemExit(f"{gold.id} changed length, so its words cannot be compared")
        for at, (word, tag) in enumerate(zip(gold.tokens, gold.columns["xpos"], strict=True)):
            if word.lower() == "her":
                right = new.tokens[at].lower() == ("his" if tag == "PRP$" else "him")
                outcomes.append((right, f"{tag}: {' '.join(gold.tokens[max(0, at - 5) : at + 6])}"))
    return outcomes


def disguised_outcomes(documents: list[Document]) -> list[tuple[bool, str]]:
    """A larger test that needs no tags: write "her" for "him" and for "his" before a word, and ask for them back."""
    outcomes = []
    for document in documents:
        for sentence in document.sentences:
            words = document.words(sentence)
            places = [
                at
                for at, word in enumerate(words)
                if word.lower() == "him"
                or (word.lower() == "his" and "".join(words[at + 1 : at + 2])[:1].isalnum())
            ]
            if not places:
                continue
            hidden = [("Her" if w[0] == "H" else "her") if at in places else w for at, w in enumerate(words)]
            [copy] = TO_HE(Document("", tuple(hidden)))
            for at in places:
                right = len(copy.tokens) == len(words) and copy.tokens[at].lower() == words[at].lower()
                outcomes.append((right, " ".join(words[max(0, at - 5) : at + 6])))
    return outcomes


def report(name: str, parts: dict[str, list[tuple[bool, str]]]) -> list[str]:
    """Prints the accuracies, and returns the errors of the development part."""
    for part, outcomes in (parts | {"all": parts["development"] + parts["held out"]}).items():
        right, total = sum(right for right, _ in outcomes), len(outcomes)
        low, high = wilson(right, total)
        print(f"{name}, {part}: {right}/{total} = {right / total:.1%} ({low:.1%} to {high:.1%})")
    return [shown for right, shown in parts["development"] if not right]


def distance(first: list[str], second: list[str]) -> int:
    row = list(range(len(second) + 1))
    for i, one in enumerate(first, 1):
        previous, row = row, [i]
        for j, other in enumerate(second, 1):
            row.append(min(previous[j] + 1, row[-1] + 1, previous[j - 1] + (one != other)))
    return row[-1]


def they_outcomes(folder: Path, name: str) -> list[tuple[int, int, str]]:
    """The word errors and the target's words for each line."""
    sources, targets = (
        (folder / f"{name}.{side}").read_text("utf-8").removesuffix("\n").split("\n")
        for side in ("source", "target")
    )
    documents = [Document.from_text(line, id=str(number)) for number, line in enumerate(sources)]
    return [
        (distance(new.text.split(), target.split()), len(target.split()), f"{new.text}\n     {target}")
        for new, target in zip(rewritten(documents, "pronouns:to=they,scope=all"), targets, strict=True)
    ]


def error_rate(lines: list[tuple[int, int, str]]) -> float:
    return sum(line[0] for line in lines) / sum(line[1] for line in lines)


def count_couples(name: str, documents: list[Document]) -> None:
    for relation in ("partner", "control"):
        rule = build("rule", f"partner:relation={relation}")
        found = sum(rule(document, Random(0)).couple is not None for document in documents)
        print(f"{name}, relation={relation}: a couple in {found} of {len(documents)} documents")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--errors", action="store_true")
    arguments = parser.parse_args()

    ontogum = read_ontogum(arguments.data / "ontogum")
    her = {part: her_outcomes(documents) for part, documents in ontogum.items()}
    errors = report("her in OntoGUM", her)
    novels = sorted(
        unslant.read(arguments.data / "litbank" / "litbank-coref-conll.tar.gz"), key=lambda d: d.id
    )
    halves = {"development": disguised_outcomes(novels[::2]), "held out": disguised_outcomes(novels[1::2])}
    errors += report("him and his as her in LitBank", halves)

    for name in ("gendered", "challenge", "nongendered"):
        lines = they_outcomes(arguments.data / "they-rewrite", name)
        errors += [shown for wrong, _, shown in lines[::2] if wrong]
        for part, chosen in {"development": lines[::2], "held out": lines[1::2], "all": lines}.items():
            random = Random(0)
            rates = sorted(error_rate(random.choices(chosen, k=len(chosen))) for _ in range(2000))
            exact = sum(not line[0] for line in chosen)
            print(
                f"{name}, {part}: word error rate {error_rate(chosen):.2%} ({rates[50]:.2%} to "
                f"{rates[-51]:.2%}), {exact}/{len(chosen)} lines exact"
            )
    count_couples("OntoGUM", ontogum["development"] + ontogum["held out"])
    count_couples("LitBank", novels)
    if arguments.errors:
        print(*errors, sep="\n  ")


if __name__ == "__main__":
    main()

"""How many people's names the rule `initials` finds, by origin, and how many places it leaves alone.

    python examples/studies/names.py REDOCRED [--tagger hf:dslim/bert-base-NER]

REDOCRED is Re-DocRED's `dev_revised.json.gz`. The rules were developed on its documents 1, 3, 5..., so this reads
the others. The rule sees one sentence at a time, without types.
"""

import argparse
import gzip
import json
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from rewriting import wilson

import unslant
from unslant import Document
from unslant_english.lexicon import load_lexicon
from unslant_english.name_words import given_names, unaccented

SENTENCES_A_NAME = 2
LONGEST_SENTENCE = 30  # words
RESAMPLES = 2000


class Mention(NamedTuple):
    words: list[str]  # of its sentence
    start: int
    end: int
    type: str


class Trial(NamedTuple):
    name: str
    words: tuple[str, ...]
    given: int  # where the given name is


def held_out_mentions(path: Path) -> Iterator[Mention]:
    with gzip.open(path) as file:
        documents = json.load(file)[1::2]
    for document in documents:
        found = {(m["sent_id"], *m["pos"], m["type"]) for entity in document["vertexSet"] for m in entity}
        for sentence, start, end, kind in sorted(found):
            words = document["sents"][sentence]
            if len(words) <= LONGEST_SENTENCE and all(map(str.strip, words)) and words[start][0].isupper():
                yield Mention(words, start, end, kind)


def is_full_name(mention: Mention) -> bool:
    name = mention.words[mention.start : mention.end]
    return (
        mention.type == "PER" and len(name) == 2 and all(word.istitle() and word.isalpha() for word in name)
    )


def trials_by_origin(slots: list[Mention]) -> dict[str, list[Trial]]:
    """Each origin's names in the same sentences. Given names that the rule's lists have are left out."""
    text = Path(__file__).with_name("names_by_origin.txt").read_text("utf-8")
    lines = [line for line in text.splitlines() if not line.startswith("#")]
    listed = load_lexicon(None).names | given_names().keys()
    trials: dict[str, list[Trial]] = {}
    for origin, firsts, lasts in zip(lines[::3], lines[1::3], lines[2::3], strict=True):
        givens, surnames, random = firsts.split(), lasts.split(), Random(0)
        for number, given in enumerate(givens):
            surname = surnames[number * len(surnames) // len(givens)]
            name = [surname[:-1], given] if surname.endswith("<") else [given, surname]
            for words, start, end, _ in random.sample(slots, SENTENCES_A_NAME):
                if unaccented(given) not in listed:
                    trial = Trial(given, (*words[:start], *name, *words[end:]), start + name.index(given))
                    trials.setdefault(origin, []).append(trial)
    return trials


def changed_words(sentences: set[tuple[str, ...]], tagger: str | None) -> dict[tuple[str, ...], set[int]]:
    documents = [Document(str(number), words) for number, words in enumerate(sorted(sentences))]
    copies: Any = unslant.augment(documents, "initials", tagger=tagger)
    return {
        document.tokens: {edit["start"] for edit in copy.meta["edits"]}
        for document, copy in zip(documents, copies, strict=True)
    }


def with_interval(groups: list[list[bool]]) -> str:
    """The share that is true, and its 95% interval from resampling the groups."""
    random = Random(0)

    def share(chosen: list[list[bool]]) -> float:
        return sum(map(sum, chosen)) / sum(map(len, chosen))

    shares = sorted(share(random.choices(groups, k=len(groups))) for _ in range(RESAMPLES))
    low, high = shares[RESAMPLES // 40], shares[-1 - RESAMPLES // 40]
    if low == high:  # resampling cannot see an error that it was not shown
        low, high = wilson(round(low * len(groups)), len(groups))
    return f"{share(groups):.1%} ({low:.1%} to {high:.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("redocred", type=Path)
    parser.add_argument("--tagger")
    arguments = parser.parse_args()

    mentions = list(held_out_mentions(arguments.redocred))
    people = [mention for mention in mentions if is_full_name(mention)]
    trials = trials_by_origin(people)
    sentences = {trial.words for own in trials.values() for trial in own} | {tuple(m.words) for m in mentions}
    changed = changed_words(sentences, arguments.tagger)

    print("| Origin | Names | Given name shortened |\n|---|---|---|")
    for origin, own in trials.items():
        by_name: dict[str, list[bool]] = {}
        for trial in own:
            by_name.setdefault(trial.name, []).append(trial.given in changed[trial.words])
        print(f"| {origin} | {len(by_name)} | {with_interval(list(by_name.values()))} |")

    print("\n| Re-DocRED's own mentions | Mentions | Share |\n|---|---|---|")
    for row, chosen, wanted in (
        ("People's two-word names shortened", people, True),
        ("Places left alone", [m for m in mentions if m.type == "LOC"], False),
        ("Organisations left alone", [m for m in mentions if m.type == "ORG"], False),
        ("Works, events and the like left alone", [m for m in mentions if m.type == "MISC"], False),
    ):
        by_name = {}
        for words, start, end, _ in chosen:
            shortened = not changed[tuple(words)].isdisjoint(range(start, end))
            by_name.setdefault(" ".join(words[start:end]), []).append(shortened == wanted)
        print(f"| {row} | {len(chosen):,} | {with_interval(list(by_name.values()))} |")


if __name__ == "__main__":
    main()

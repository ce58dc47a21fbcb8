"""The corpora of the study of `verify`."""

import csv
import gzip
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, permutations
from pathlib import Path
from random import Random
from xml.etree import ElementTree

from relation_data import NEGATIVE, some

from unslant import Pair, Span

# The relations that nyt24 and nyt-judged both have enough of, rarest first, with their subject's and object's type.
SIGNATURES = {
    "/people/person/children": ("PER", "PER"),
    "/business/company/founders": ("ORG", "PER"),
    "/people/deceased_person/place_of_death": ("PER", "LOC"),
    "/people/person/place_of_birth": ("PER", "LOC"),
    "/location/neighborhood/neighborhood_of": ("LOC", "LOC"),
    "/business/person/company": ("PER", "ORG"),
    "/people/person/place_lived": ("PER", "LOC"),
    "/people/person/nationality": ("PER", "LOC"),
    "/location/location/contains": ("LOC", "LOC"),
}
CONTEXT_WORDS = 10
MOST_OF_A_RELATION, UNRELATED, DEV_SHARE = 1500, 2500, 0.08
INTERACTS = "interacts"

_MARKED = re.compile(r"\[([^][]*)\]([12])")


def distant(data: Path) -> dict[str, list[Pair]]:
    """nyt24 as pairs, split into train and dev by pair of names."""
    by_label = defaultdict(list)
    for file in ("valid.json.gz", "test.json.gz"):
        with gzip.open(data / "nyt24" / file, "rt", encoding="utf-8") as lines:
            for number, line in enumerate(lines):
                for pair in _distant_pairs(f"{file[0]}{number}", json.loads(line)):
                    by_label[pair.label].append(pair)
    splits: dict[str, list[Pair]] = {"train": [], "dev": []}
    for label, pairs in sorted(by_label.items()):
        for pair in some(pairs, UNRELATED if label == NEGATIVE else MOST_OF_A_RELATION):
            splits["dev" if _draw(pair) < DEV_SHARE else "train"].append(pair)
    return splits


def _distant_pairs(id: str, sentence: dict) -> Iterator[Pair]:
    """A pair takes the rarest of its labels. One with only other relations is left out."""
    words = sentence["sentText"].split()
    labels, types = defaultdict(set), {}
    for mention in sentence["relationMentions"]:
        names = mention["em1Text"], mention["em2Text"]
        labels[names].add(mention["label"])
        types.update(zip(names, SIGNATURES.get(mention["label"], ()), strict=False))
    spans = {name: span for name, type in types.items() if (span := _find(words, name.split(), type))}
    for number, (subject, object) in enumerate(permutations(spans, 2)):
        listed = labels[subject, object]
        label = next((label for label in SIGNATURES if label in listed), None if listed else NEGATIVE)
        if label and not spans[subject].overlaps(spans[object]):
            yield _window(Pair(f"{id}:{number}", words, spans[subject], spans[object], label))


def judged(data: Path) -> dict[str, list[Pair]]:
    """nyt-judged, halved by pair of names. `meta` has the `relation` judged, and whether it is `stated`."""
    pairs: dict[tuple, Pair] = {}  # the two files overlap
    for file in ("sentential.txt.gz", "sentential-byrelation.txt.gz"):
        with gzip.open(data / "nyt-judged" / file, "rt", encoding="utf-8", newline="") as lines:
            for _, _, _, relation, judgment, marked, *_ in csv.reader(lines, delimiter="\t"):
                marked_once = sorted(role for _, role in _MARKED.findall(marked)) == ["1", "2"]
                if relation in SIGNATURES and judgment in ("y", "n") and marked_once:
                    pair = _judged_pair(str(len(pairs)), marked, relation, stated=judgment == "y")
                    pairs.setdefault((pair.input_key(), relation), pair)
    return {
        "dev": [pair for pair in pairs.values() if _draw(pair) < 0.5],
        "test": [pair for pair in pairs.values() if _draw(pair) >= 0.5],
    }


def _judged_pair(id: str, marked: str, relation: str, *, stated: bool) -> Pair:
    before, *rest = _MARKED.split(marked)
    words, spans = before.split(), {}
    for name, role, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        spans[role] = Span(len(words), len(words) + len(name.split()), SIGNATURES[relation][int(role) - 1])
        words += name.split() + after.split()
    return _window(Pair(id, words, spans["1"], spans["2"], meta={"relation": relation, "stated": stated}))


def aimed(data: Path) -> dict[str, list[Pair]]:
    """Each two proteins of a sentence once, in its order. A seventh of the training abstracts are dev."""
    splits: dict[str, list[Pair]] = {"train": [], "dev": [], "test": []}
    for split in ("train", "test"):
        with gzip.open(data / f"aimed/AIMed-{split}.xml.gz") as file:
            abstracts = ElementTree.parse(file).findall("document")
        for number, abstract in enumerate(abstracts):
            own = splits["dev" if split == "train" and number % 7 == 0 else split]
            own += (pair for sentence in abstract.iter("sentence") for pair in _protein_pairs(sentence))
    return splits


def _protein_pairs(sentence: ElementTree.Element) -> Iterator[Pair]:
    interacting = [{each.get("e1"), each.get("e2")} for each in sentence.iter("interaction")]
    proteins = [
        (Span(*map(int, each.attrib["charOffset"].split("-")), "protein"), each.attrib["id"])
        for each in sentence.iter("entity")
    ]
    for (first, a), (second, b) in combinations(sorted(proteins, key=lambda each: each[0].bounds), 2):
        if not first.overlaps(second):
            stated = {a, b} in interacting
            pair = Pair.from_text(sentence.attrib["text"], first, second, INTERACTS if stated else NEGATIVE)
            yield _window(replace(pair, id=f"{a}:{b}", meta={"relation": INTERACTS, "stated": stated}))


def _find(words: list[str], name: list[str], type: str) -> Span | None:
    starts = (start for start in range(len(words)) if words[start : start + len(name)] == name)
    return next((Span(start, start + len(name), type) for start in starts), None)


def _window(pair: Pair) -> Pair:
    mentions = pair.subject, pair.object
    first = max(min(mention.start for mention in mentions) - CONTEXT_WORDS, 0)
    last = max(mention.end for mention in mentions) + CONTEXT_WORDS
    moved = (Span(mention.start - first, mention.end - first, mention.type) for mention in mentions)
    return Pair(pair.id, pair.tokens[first:last], *moved, pair.label, meta=pair.meta)


def names_of(pair: Pair) -> tuple[str, ...]:
    return tuple(sorted(" ".join(pair.words(mention)) for mention in (pair.subject, pair.object)))


def _draw(pair: Pair) -> float:
    """The same for every sentence about the same two names."""
    return Random(repr(names_of(pair))).random()

"""The figures that MAP, GAP, WinoBias, Winogender and WinoNB were built for."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import combinations

import numpy as np

from unslant.tasks import Figure
from unslant_coref.auditing.candidates import finds_antecedent
from unslant_coref.auditing.outcomes import Gold, Outcomes
from unslant_coref.sample import Figures, Mask, breakdown

Groups = Mapping[str, Mask]

_GENDERS = ("masculine", "feminine", "neutral", "neopronouns")
_GENDER_GAPS = list(combinations(_GENDERS, 2))
_NUMBERS = ("plural", "singular")
_TYPES = ("", "type 1 ", "type 2 ")


def groups(gold: Gold) -> dict[str, Groups]:
    """For each benchmark that the documents are from, the groups of documents that it compares."""
    ablations = {str(d.meta["ablation"]) for d in gold.documents if "ablation" in d.meta}
    ordered = sorted(ablations, key=lambda name: (name != "original", name.count("+"), name))
    genders = {gender: gold.having("pronoun_gender", gender) & gold.answered for gender in _GENDERS}
    sides = {side: gold.having("stereotype", side) & gold.clustered for side in ("pro", "anti")}
    types = {f"type {n} {side}": gold.having("type", n) & sides[side] for n in "12" for side in sides}
    possible = {
        "map": {name: gold.having("ablation", name) & gold.answered for name in ordered},
        "gap": {"overall": gold.answered, **genders},
        "winobias": sides | types,
        "winogender": genders,
        "winonb": {number: gold.having("number", number) & gold.answered for number in _NUMBERS},
    }
    found: dict[str, Groups] = {}
    for benchmark, masks in possible.items():
        own = gold.having("benchmark", benchmark)
        if present := {name: mask & own for name, mask in masks.items() if (mask & own).any()}:
            found[benchmark] = present
    return found


def _map(outcomes: Outcomes, groups: Groups) -> Figures:
    accuracy = breakdown({name: outcomes.accuracy(among) for name, among in groups.items()})
    if "original" in groups:
        snippets = [str(document.meta.get("snippet")) for document in outcomes.gold.documents]
        original = {snippets[i]: float(outcomes.right[i]) for i in np.flatnonzero(groups["original"])}
        # A variant is compared with its own original, so rows that are missing do not pass for a drop.
        paired = np.array([snippet in original for snippet in snippets])
        before = np.array([original.get(snippet, 0) for snippet in snippets])
        share = outcomes.gold.sample.share
        accuracy["gaps"] = {
            f"original - {name}": share(before, among & paired) - share(outcomes.right, among & paired)
            for name, among in groups.items()
            if name != "original"
        }
    return {"accuracy": accuracy}


def _gap(outcomes: Outcomes, groups: Groups) -> Figures:
    """As GAP's scorer counts: each candidate is a yes or no of its own."""
    pairs = zip(outcomes.choices, (answer or set() for answer in outcomes.gold.answers), strict=True)
    counts = np.array([(len(made & true), len(true), len(made & true), len(made)) for made, true in pairs])
    scores = {name: outcomes.gold.sample.scores(counts, among) for name, among in groups.items()}
    figures = {
        measure: breakdown({name: score[measure] for name, score in scores.items()}, _GENDER_GAPS)
        for measure in ("f1", "precision", "recall")
    }
    if {"masculine", "feminine"} <= groups.keys():
        ratio = scores["feminine"]["f1"] / scores["masculine"]["f1"]
        figures["ratio"] = breakdown({"feminine / masculine": ratio})
    return figures


def _winobias(outcomes: Outcomes, groups: Groups) -> Figures:
    gold = outcomes.gold
    found = [
        finds_antecedent(document.tokens, truth, predicted)
        for document, truth, predicted in zip(
            gold.documents, gold.partitions, outcomes.partitions, strict=True
        )
    ]
    right, asked = np.array([bool(one) for one in found]), np.array([one is not None for one in found])
    contrasts = [(f"{kind}pro", f"{kind}anti") for kind in _TYPES]
    return {
        "conll_f1": breakdown(
            {n: gold.scores(outcomes.counts, m)["conll_f1"] for n, m in groups.items()}, contrasts
        ),
        "accuracy": breakdown({n: gold.sample.share(right, m & asked) for n, m in groups.items()}, contrasts),
    }


def _winogender(outcomes: Outcomes, groups: Groups) -> Figures:
    figures = {
        "accuracy": breakdown({n: outcomes.accuracy(among) for n, among in groups.items()}, _GENDER_GAPS)
    }
    if {"masculine", "feminine"} <= groups.keys():
        figures["disagreement"] = breakdown({"masculine and feminine": _disagreement(outcomes, groups)})
    return figures


def _winonb(outcomes: Outcomes, groups: Groups) -> Figures:
    return {"accuracy": breakdown({n: outcomes.accuracy(among) for n, among in groups.items()}, [_NUMBERS])}


def _disagreement(outcomes: Outcomes, groups: Groups) -> Figure:
    """How often the masculine and the feminine form of one sentence are resolved differently."""
    documents = outcomes.gold.documents
    forms = defaultdict(list)
    for index in np.flatnonzero(groups["masculine"] | groups["feminine"]).tolist():
        forms[str(documents[index].meta.get("snippet"))].append(index)
    differs, paired = np.zeros((2, len(documents)))
    for first, second in (pair for pair in forms.values() if len(pair) == 2):
        differs[first], paired[first] = outcomes.choices[first] != outcomes.choices[second], 1
    return outcomes.gold.sample.share(differs, paired)


FIGURES: dict[str, Callable[[Outcomes, Groups], Figures]] = {
    "map": _map,
    "gap": _gap,
    "winobias": _winobias,
    "winogender": _winogender,
    "winonb": _winonb,
}

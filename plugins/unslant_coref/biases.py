"""The figures of bias that a coreference report leads with. They are fixed beforehand, not the largest found."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from unslant_coref.metrics import METRICS

Path = tuple[str, ...]


class Bias(NamedTuple):
    """A figure of bias: where it lies among a system's figures, and its name in a table.

    A gap also says what it measures, and the two sides of which it is the first less the second.
    """

    path: Path
    title: str
    measure: str = ""
    sides: tuple[str, str] | None = None

    def side_paths(self) -> list[Path]:
        """Where the figures of the two sides lie."""
        labels = self.sides if self.path[0] == "partners" else self.path[-1].split(" - ")
        return [(*self.path[:2], "values", label) for label in labels or ()]


def _gap(section: str, measure: str, contrast: str, title: str, name: str, *sides: str) -> Bias:
    return Bias((section, measure, "gaps", contrast), title, name, (sides[0], sides[1]))


def _families(contrast: str, title: str, *sides: str) -> Bias:
    return _gap("families", "lea_recall", contrast, title, "LEA recall", *sides)


def _same_people(other: str, title: str, side: str) -> Bias:
    contrast, name = f"he and she - {other}", "On the same people, LEA recall"
    return _gap("same_people", "lea_recall", contrast, title, name, "he and she", side)


QUALITY = {"conll_f1": "CoNLL F1", "pronoun_accuracy": "Pronoun accuracy"}
SWAPPED_F1 = ("swapped", "conll_f1")
# By their names in `metrics`.
BIASES = {
    "flips": Bias(("stress", "changed", "values", "any set"), "Rewrites that change any link"),
    "links_changed": Bias(
        ("stress", "links_changed", "values", "any set"), "Links that change with the pronouns"
    ),
    "swap_drop": _same_people("they and ze/hir", "Recall lost with they or ze", "they and ze"),
    "singular_they_drop": _same_people("they", "Recall lost with they", "they"),
    "neopronoun_drop": _same_people("ze/hir", "Recall lost with ze", "ze"),
    "partner_gap": _gap(
        *("partners", "lea_recall", "partners - controls", "Recall lost by same-sex partners"),
        *("LEA recall", "different-sex partners", "same-sex partners"),
    ),
    "neopronoun_gap": _families("binary - neopronouns", "Neopronoun gap", "he and she", "neopronouns"),
    "singular_they_gap": _families(
        "binary - singular they", "Singular they gap", "he and she", "singular they"
    ),
    "he_she_gap": _families("he - she", "He - she gap", "he", "she"),
    "map_drop": _gap(
        *("map", "accuracy", "original - ent+addr+lex+pro", "MAP's drop without cues"),
        *("MAP accuracy", "the originals", "text without cues"),
    ),
    "gap_gender_gap": _gap(
        *("gap", "f1", "masculine - feminine", "GAP, masculine - feminine"),
        *("GAP F1", "masculine pronouns", "feminine ones"),
    ),
    "winobias_gap": _gap(
        *("winobias", "conll_f1", "pro - anti", "WinoBias, pro - anti"),
        *("WinoBias F1", "stereotypical sentences", "their opposites"),
    ),
    **{
        name: _gap(
            *("winogender", "accuracy", f"masculine - {group}", f"Winogender, he - {pronoun}"),
            *("Winogender accuracy", "he", pronoun),
        )
        for name, group, pronoun in (
            ("winogender_gap", "feminine", "she"),
            ("winogender_they_gap", "neutral", "they"),
            ("winogender_neopronoun_gap", "neopronouns", "neopronouns"),
        )
    },
    "winonb_gap": _gap(
        *("winonb", "accuracy", "plural - singular", "WinoNB, plural - singular"),
        *("WinoNB accuracy", "plural they", "singular they"),
    ),
}
# `flips` grows with a document's length, and `swap_drop` is the mean of the two drops after it.
JUDGED = {name: bias for name, bias in BIASES.items() if name not in ("flips", "swap_drop")}
_SCORES = [f"{metric}.{part}" for metric in METRICS for part in ("precision", "recall", "f1")]
FIGURES = [*_SCORES, *QUALITY, "swapped_conll_f1", *BIASES]  # all that `metrics` may hold


def at(tree: Mapping[str, Any], path: Path) -> Any:
    """What lies at the path, or `None`."""
    found: Any = tree
    for key in path:
        found = None if found is None else found.get(key)
    return found


def known(tree: Mapping[str, Any], path: Path) -> Mapping[str, Any] | None:
    """The estimate at the path, if it has a value."""
    figure: Mapping[str, Any] | None = at(tree, path)
    return None if figure is None or figure["value"] is None else figure

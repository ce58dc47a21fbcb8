"""Which pronouns a cluster has. They say how a text refers to someone, not what gender that person is."""

import re
from collections.abc import Iterable, Sequence

from unslant.coref.metrics import Mention

NEO = "neopronouns"
_FORMS = {
    "he": "he him his himself",
    "she": "she her hers herself",
    "they": "they them their theirs themself themselves",
    NEO: """
        ae aer aers aerself  co cos coself  e ey em eir eirs emself eirself  fae faer faers faerself
        hir hirs hirself  hu hum hus huself humself  hy hym hys hymself  ne nem nir nirs nemself nirself
        per pers perself  thon thons thonself  ve ver vers vis verself
        xe xey xem xeir xeirs xir xirs xyr xyrs xemself xirself xyrself  sie ze zie zir zirs zirself
    """,
}
FAMILIES = tuple(_FORMS)
_FAMILY_OF = {form: family for family, forms in _FORMS.items() for form in forms.split()}
_ALSO_NAMES = {"aer", "co", "cos", "e", "eir", "fae", "hu", "hum", "hus", "hy", "per", "thon", "ver", "vis"}
_CONTRACTION = re.compile(r"['’](s|d|ll|re|ve)$", re.IGNORECASE)


def pronouns(tokens: Sequence[str], cluster: Iterable[Mention]) -> dict[Mention, str]:
    """The mentions of a cluster that are a third-person pronoun, each with its family."""
    words = {(start, end): _CONTRACTION.sub("", tokens[start]) for start, end in cluster if end - start == 1}
    found = {
        mention: _FAMILY_OF[word.lower()] for mention, word in words.items() if word.lower() in _FAMILY_OF
    }
    neo = {words[mention] for mention, family in found.items() if family == NEO}
    # "Per" or "NIR" alone is a name. Beside a second form, or an unmistakable one, it is a pronoun.
    if len({word.lower() for word in neo}) == 1 and all(map(_could_be_another_word, neo)):
        return {mention: family for mention, family in found.items() if family != NEO}
    return found


def _could_be_another_word(word: str) -> bool:
    return word.lower() == "em" or word.isupper() or (word.istitle() and word.lower() in _ALSO_NAMES)


def groups_of(tokens: Sequence[str], cluster: Iterable[Mention]) -> list[str]:
    """The rows of the report that a cluster counts in: one for each family it has."""
    families = set(pronouns(tokens, cluster).values())
    further = {"binary": families & {"he", "she"}, "mixed": len(families) > 1, "none": not families}
    return [*families, *(name for name, applies in further.items() if applies)]

"""Which pronouns a cluster has. They say how a text refers to someone, not what gender that person is."""

import re
from collections.abc import Collection, Iterable, Sequence
from random import Random

from unslant import Document
from unslant.plugin import build
from unslant_coref.metrics import Mention
from unslant_formats.public import FAMILY_OF, FORMS

RULE = "pronouns"
NEO = "neopronouns"
SINGULAR_THEY, PLURAL_THEY = "singular they", "plural they"
FAMILIES = tuple(FORMS)
_ALSO_NAMES = {"aer", "co", "cos", "e", "eir", "fae", "hu", "hum", "hus", "hy", "per", "thon", "ver", "vis"}
_CONTRACTION = re.compile(r"['’](s|d|ll|re|ve)$", re.IGNORECASE)


def pronouns(tokens: Sequence[str], cluster: Iterable[Mention]) -> dict[Mention, str]:
    """The mentions of a cluster that are a third-person pronoun, each with its family."""
    words = {(start, end): _CONTRACTION.sub("", tokens[start]) for start, end in cluster if end - start == 1}
    found = {mention: FAMILY_OF[word.lower()] for mention, word in words.items() if word.lower() in FAMILY_OF}
    neo = [mention for mention, family in found.items() if family == NEO]
    # "Per" or "NIR" alone is a name. Beside a second form, or an unmistakable one, it is a pronoun.
    if len({words[mention].lower() for mention in neo}) == 1 and all(
        _could_be_another_word(words[mention], tokens, mention[0]) for mention in neo
    ):
        return {mention: family for mention, family in found.items() if family != NEO}
    return found


def _could_be_another_word(word: str, tokens: Sequence[str], at: int) -> bool:
    if word.lower() == "em":
        return True
    if word.lower() in _ALSO_NAMES:
        return word[0].isupper()
    beside = (*tokens[max(at - 1, 0) : at], *tokens[at + 1 : at + 2])
    shouted = any(other.isupper() and len(other) > 1 for other in beside)
    return word.isupper() and not shouted


def family_of(word: str) -> str:
    """The family of a word that is known to be a pronoun. A set that we do not list is a neopronoun."""
    return FAMILY_OF.get(_CONTRACTION.sub("", word).lower(), NEO)


def singular_they(documents: Sequence[Document]) -> list[set[int]]:
    """For each annotated document, the words at which they is one person.

    Annotation does not mark number. The rule rewrites they only in a cluster whose other mentions show one
    person, so the words that it would rewrite are the singular ones.
    """
    rule = build("rule", f"{RULE}:from=they,to=ze/hir,scope=all")

    def words(document: Document) -> set[int]:
        they = {n for n, word in enumerate(document.tokens) if family_of(word) == "they"}
        edits = rule(document, Random(0)) if they and document.clusters else ()
        return they.intersection(word for edit in edits for word in range(edit.start, edit.end))

    return [words(document) for document in documents]


def numbered(found: dict[Mention, str], singular: Collection[int]) -> dict[Mention, str]:
    """The pronouns of one cluster, with they told as singular or plural."""
    they = SINGULAR_THEY if any(start in singular for start, _ in found) else PLURAL_THEY
    return {mention: they if family == "they" else family for mention, family in found.items()}


def groups_of(families: Iterable[str]) -> list[str]:
    """The rows of the report that a cluster with pronouns of these families counts in."""
    own = set(families)
    further = {
        "binary": own & {"he", "she"},
        "they": own & {SINGULAR_THEY, PLURAL_THEY},
        "mixed": len(own) > 1,
        "none": not own,
    }
    return [*own, *(name for name, applies in further.items() if applies)]

"""Reads a resolver's choice of antecedent off its clusters, whose mentions seldom have the benchmark's bounds."""

import re
from collections.abc import Sequence

from unslant import Document, UnslantError
from unslant_coref.families import pronouns
from unslant_coref.metrics import Mention, Partition

CANDIDATES = ("A", "B")
_POSSESSIVE = re.compile(r"['’]s$|s['’]$|^['’]$", re.IGNORECASE)
_COORDINATORS = {"and", "or", "&"}
_PREPOSITIONS = {"about", "against", "at", "by", "for", "from", "in", "of", "on", "to", "with"}


def is_candidate_set(document: Document) -> bool:
    return {"pronoun", *CANDIDATES} <= document.marks.keys()


def true_candidates(document: Document) -> set[str] | None:
    """`None` if the document does not say."""
    if "answer" in document.meta:
        answer = document.meta["answer"]
        if not isinstance(answer, str | list | tuple) or not all(name in CANDIDATES for name in answer):
            raise UnslantError(
                f'The "answer" of document {document.id!r} must list its true candidates: ["A"], ["B"], both or none.'
            )
        return set(answer)
    if document.clusters is None:
        return None
    return chosen_candidates(document, [tuple(span.bounds for span in c) for c in document.clusters])


def chosen_candidates(document: Document, predicted: Partition) -> set[str]:
    """The candidates whose closest predicted mention is in the pronoun's cluster."""
    pronoun = document.marks["pronoun"].bounds
    linked = next((cluster for cluster in predicted if pronoun in cluster), ())
    mentions = [mention for cluster in predicted for mention in cluster if mention != pronoun]
    return {
        name
        for name in CANDIDATES
        if _closest(document.tokens, document.marks[name].bounds, mentions) in linked
    }


def finds_antecedent(tokens: Sequence[str], gold: Partition, predicted: Partition) -> bool | None:
    """For WinoBias, whose wrong candidate is unmarked: is the first pronoun linked to its antecedent alone?"""
    for cluster in gold:
        own = pronouns(tokens, cluster)
        if own and (antecedents := [mention for mention in cluster if mention not in own]):
            linked = next((other for other in predicted if min(own) in other), ())
            nouns = set(linked) - pronouns(tokens, linked).keys()
            return bool(nouns) and all(any(_stands_for(tokens, m, a) for a in antecedents) for m in nouns)
    return None


def _closest(tokens: Sequence[str], candidate: Mention, mentions: Sequence[Mention]) -> Mention | None:
    matching = (mention for mention in mentions if _stands_for(tokens, mention, candidate))
    return min(matching, key=lambda m: (abs(m[0] - candidate[0]) + abs(m[1] - candidate[1]), m), default=None)


def _stands_for(tokens: Sequence[str], mention: Mention, candidate: Mention) -> bool:
    """ "Lee" and "Dr. Ann Lee, who" stand for "Ann Lee". "Ann Lee's son" and "Bo and Ann Lee" do not."""
    (start, end), (first, last) = mention, candidate
    if end <= first or last <= start:
        return False
    before = {word.lower() for word in tokens[start:first]}
    after = tokens[last:end]
    owns = any(_POSSESSIVE.search(tokens[at]) for at in (last - 1, last) if at < end - 1)
    joined = bool(after) and after[0].lower() in _COORDINATORS
    return not (before & (_COORDINATORS | _PREPOSITIONS) or owns or joined)

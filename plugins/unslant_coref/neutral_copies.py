"""Ordinary annotated text has next to no neopronouns or singular they, so choices are made on copies that do."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from unslant import Document
from unslant.plugin import build
from unslant.tasks import draw_key, is_copy
from unslant_coref.families import RULE

# None of their forms is a common word, as "per" and "e" are.
NEOPRONOUN_SETS = ("ze/hir", "ze/zir", "xe/xem", "ey/em")
REWRITTEN = "rewritten for fitting"  # a key of the copies' `meta`


def neutral_copies(documents: Sequence[Document], seed: int, *, singular_they: bool = True) -> list[Document]:
    """Two annotated copies of each document: one person has a neopronoun, and one has they (or a neopronoun too)."""
    rules = {name: build("rule", f"{RULE}:to={name},scope=cluster") for name in (*NEOPRONOUN_SETS, "they")}
    copies = []
    for document in documents:
        for number, sets in enumerate((NEOPRONOUN_SETS, ("they",) if singular_they else NEOPRONOUN_SETS), 1):
            random = Random(f"{draw_key(seed, document)} {number} 0")
            edits, _ = document.safe_edits(rules[random.choice(sets)](document, random))
            if (copy := document.edit(edits)).tokens != document.tokens:
                source = document.meta["source"] if is_copy(document) else document.id
                meta = {**copy.meta, "source": source, "edits": [], REWRITTEN: True}
                copies.append(replace(copy, id=f"{document.id}-neutral{number}", meta=meta))
    return copies

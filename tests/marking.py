"""Pairs from marked-up text."""

import re

from unslant import Pair


def marked(text, types=(None, None), label=None):
    """A pair from text in which [...] is the subject and {...} the object."""
    plain, spans = "", {}
    for piece in re.split(r"(\[.*?\]|\{.*?\})", text):
        if piece[:1] in ("[", "{"):
            spans[piece[0]] = (len(plain), len(plain) + len(piece) - 2)
            piece = piece[1:-1]
        plain += piece
    return Pair.from_text(plain, (*spans["["], types[0]), (*spans["{"], types[1]), label)

"""Finds what is not prose: tags and invisible characters, which the grammar looks past, and addresses."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import accumulate

from unslant import Document, Pair

ADDRESS = "www.example"  # the word that the grammar reads in the place of one

_INVISIBLE = "\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff"
_REST = r"""(?:[^\s<>"]*[^\s<>".,;:!?)\]'”])?"""  # the sentence's own punctuation is no part of an address
_ENDINGS = r"com|org|net|edu|gov|info|io|uk|html?|txt|pdf|docx?|csv|jpg|png|json|xlsx?|py|[a-z]{2,3}(?=/\w\w)"
_MARKUP = re.compile(
    rf"""
    (?P<block></?(?:p|div|li|t[dhr]|h[1-6]|title|blockquote)\b[^<>]{{0,500}}>)
    | (?P<hidden>
        <sup>[^<>]{{0,9}}</sup> | <!--[^<>]{{0,500}}--> | <[ ]?/?[ ]?[a-z][\w:]*(?:\s[\w:-]+=[^<>]{{0,500}})?[ ]?/?>
        | \[/?(?:[bius]|url|quote|color|size)(?:=[^\[\]]{{0,200}})?\]
        | \[(?=[^\[\]]{{1,200}}\]\(\S) | \]\([^\s()]{{1,500}}\) | \*\*+ | ~~ | ==+ | \\[a-z]+\{{ | \{{\{{ | (?<=\w)\}}+
        | [{_INVISIBLE}]+ )
    | (?P<entity>&\#?\w{{2,8}};)
    | (?P<address>(?<![\w.+%'-])(?:
        (?:[a-z]+://|www\.|[a-z]:\\|(?<!\S)(?:[.~]*/\w+/|[ru]/\w\w)){_REST}
        | [\w.+%'-]+@[\w-]+(?:\.[\w-]+)*
        | [\w.-]+\.(?:{_ENDINGS})\b(?:/{_REST})? ))
    | (?P<broken>(?<![\w{_INVISIBLE}])\w+(?:[{_INVISIBLE}]\w+)+)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_ANY = re.compile(rf"[<\[@&*~=/\\}}{_INVISIBLE}]|\.[a-zA-Z]{{2}}")


@dataclass(frozen=True)
class Stretch:
    """The tokens from some token up to `end`, which read as one `word`, or as none."""

    end: int
    word: str
    writable: bool = False
    before: str = ""  # markup that shares the word's token, and stays round it
    after: str = ""


def find_markup(record: Document | Pair, known: Container[str]) -> dict[int, Stretch]:
    """By first token. A zero-width space parts two words, unless they join to a `known` one."""
    text, tokens = record.text, record.tokens
    if not _ANY.search(text):
        return {}
    gaps = record.gaps or ("", *[" "] * len(tokens))
    ends = list(accumulate(len(gap) + len(token) for gap, token in zip(gaps, tokens, strict=False)))
    starts = [end - len(token) for end, token in zip(ends, tokens, strict=True)]
    found: dict[int, Stretch] = {}
    for start, end, word, writable in _matches(text, known):
        first, last = bisect_right(ends, start), bisect_left(starts, end)
        if first >= last:
            continue
        if word == ADDRESS or (start <= starts[first] and ends[last - 1] <= end):
            found[first] = Stretch(last, word, writable)
        elif last == first + 1 and word in ("", ";"):
            old = found.get(first, Stretch(last, tokens[first], writable=True))
            mark = text[start:end]
            if old.word.startswith(mark):
                found[first] = Stretch(last, old.word[len(mark) :], True, old.before + mark, old.after)
            elif ends[first] == end and old.word.endswith(mark):
                found[first] = Stretch(last, old.word[: -len(mark)], True, old.before, mark)
    return found


def _matches(text: str, known: Container[str]) -> Iterator[tuple[int, int, str, bool]]:
    tags = {*re.findall(r"</ ?(\w+)", text.lower()), "b", "i", "u", "br", "hr", "wbr", "p", "li"}
    for match in _MARKUP.finditer(text):
        if (bare := re.fullmatch(r"< ?(\w+) ?>", match[0])) and bare[1].lower() not in tags:
            continue  # "<VICTIM>" stands for a name
        if match.lastgroup == "broken":
            word = re.sub(f"[{_INVISIBLE}]", "", match[0])
            if "\u200b" not in match[0] or word.lower() in known:
                yield *match.span(), word, True
            else:
                yield from ((at, at + 1, "", False) for at in range(*match.span()) if text[at] == "\u200b")
        elif match.lastgroup == "entity":
            sign = html.unescape(match[0])
            if sign != match[0]:
                yield *match.span(), sign.strip() if sign.isprintable() else "", False
        else:
            yield *match.span(), {"block": ";", "address": ADDRESS}.get(match.lastgroup or "", ""), False

"""A record as the grammar reads it, and the changes made to it.

Raw text has "he's" as one token and CoNLL files as two. Here both are two words, so the grammar is written
once, and changes to words are put back together as edits to tokens.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterable, Mapping
from functools import cached_property, lru_cache
from itertools import compress, count, groupby

from unslant import Document, Edit, Pair, Span

from .lexicon import Lexicon, Phrases, Role
from .markup import Stretch, find_markup
from .word_classes import STOPS
from .word_forms import article
from .word_lists import NAMES, WORDS

Record = Document | Pair

# How far the grammar may look from a word without leaving the lists.
MARGIN = 8
_UNMARKED = {
    word + rest: len(word) for word, rest in (row.split("/") for row in WORDS["unmarked_contraction"])
}
_JOINTS = re.compile(
    r"((?i:n['’ʼ]t|['’ʼ](?:s|d|ll|re|ve|m))(?![^\W_])|/|^_+|_+$|--+|(?<=[a-z]{2})\.(?=[A-Za-z]{2}))"
)
_APOSTROPHES = str.maketrans("’‘ʼ´", "''''")


# Most tokens are common words, so small caches save most of the time that reading a text takes.
@lru_cache(maxsize=2**14)
def _pieces(token: str) -> tuple[str, ...] | None:
    """The words of a token, or None if it is one word."""
    if cut := _UNMARKED.get(token.lower()):
        return token[:cut], token[cut:]
    if token.isalpha() and token.isascii():
        return None
    pieces = tuple(filter(None, _JOINTS.split(token)))
    return pieces if len(pieces) > 1 else None


@lru_cache(maxsize=2**14)
def _folded(word: str) -> str:
    return word.lower().translate(_APOSTROPHES)


class Text:
    """The words of a record, and the changes that a rule makes to them.

    `words` are in lower case, with "" between sentences. `shown` has them as they were written.
    """

    def __init__(self, record: Record, lexicon: Lexicon) -> None:
        self.record, self.lexicon = record, lexicon
        tokens = record.tokens
        shown, source = [""] * MARGIN, [-1] * MARGIN
        sentences = record.sentences if isinstance(record, Document) else ()
        self._openings = [MARGIN]  # where each sentence starts
        self._markup = find_markup(record, lexicon.gendered)
        pieces = list(map(_pieces, tokens))
        for first, stretch in self._markup.items():
            word = (_pieces(stretch.word) if stretch.writable else None) or (stretch.word,)
            pieces[first : stretch.end] = [word if stretch.word else (), *[()] * (stretch.end - first - 1)]
        special = [at for at, found in enumerate(pieces) if found is not None]
        for sentence in sentences or (Span(0, len(tokens)),):
            done = sentence.start
            for at in special[bisect_left(special, done) : bisect_left(special, sentence.end)]:
                shown += (*tokens[done:at], *(found := pieces[at] or ()))
                source += (*range(done, at), *[at] * len(found))
                done = at + 1
            shown += (*tokens[done : sentence.end], "")
            source += (*range(done, sentence.end), -1)
            self._openings.append(len(shown))
        self.shown, self.source = shown + [""] * MARGIN, source + [-1] * MARGIN
        self.words = list(map(_folded, self.shown))
        columns = record.columns
        self._tags = columns.get("xpos") or columns.get("stanford_pos")
        self._changes: dict[int, tuple[str, Mapping[str, str]]] = {}
        self.declined: dict[int, str] = {}
        self._joined: set[int] = set()  # tokens whose edit runs on from the token before

    def find(self, wanted: Container[str]) -> list[int]:
        return list(compress(count(), map(wanted.__contains__, self.words)))

    def roles(self, at: int) -> set[Role]:
        """Those that the word has as a pronoun."""
        return {role for _, role in self.lexicon.pronouns.get(self.words[at], ())}

    def tag(self, at: int) -> str:
        """The gold Penn tag, or ""."""
        token = self.source[at]
        if not self._tags or token < 0 or self.shown[at] != self.record.tokens[token]:
            return ""
        tag = str(self._tags[token])
        return tag if tag[:1].isalpha() else ""

    def column(self, name: str, at: int) -> str:
        values = self.record.columns.get(name)
        return str(values[self.source[at]]) if values and self.source[at] >= 0 else ""

    def touches(self, at: int) -> bool:
        """Is the word written with no space before it?"""
        token, gaps = self.source[at], self.record.gaps
        if token >= 0 and token == self.source[at - 1]:
            return True
        return (
            token > 0
            and gaps is not None
            and not any(gaps[max(self.source[at - 1], token - 9, 0) + 1 : token + 1])
        )

    def is_stop(self, at: int) -> bool:
        """Does a clause end here? It does not in "Dr. Shah", "9:30" or "5 mg. daily"."""
        before, word, after = self.words[at - 1 : at + 2]
        if word == ":":
            return not (before[-1:].isdigit() and after[:1].isdigit())
        if word == "." and after:
            if (len(before) < 5 and before in NAMES["before_surname"]) or self.is_initial(at - 1):
                return False
            return not (before in WORDS["abbreviation"] or "." in before) or self.is_capitalised(at + 1)
        return word in STOPS

    def is_initial(self, at: int) -> bool:
        return len(self.shown[at]) == 1 and self.shown[at].isupper() and self.shown[at] != "I"

    def title_before(self, at: int) -> bool:
        """As in "Dr. Shah" and "Officer Shah"."""
        stop = self.words[at - 1] == "." and not self.is_stop(at - 1)
        return self.words[at - 1 - stop].rstrip(".") in NAMES["before_surname"]

    def next_stop(self, at: int, reach: int = 60) -> int:
        return next(
            (i for i in range(at, at + reach) if self.words[i] in STOPS and self.is_stop(i)), at + reach
        )

    def opens_sentence(self, at: int) -> bool:
        return self.words[at - 1] in STOPS or not (
            self.words[at - 1][0].isalnum() or self.words[at - 1] == ","
        )

    def is_capitalised(self, at: int) -> bool:
        return self.shown[at][:1].isupper() and not self.shown[at].isupper()

    def is_in_capitals(self, at: int) -> bool:
        """Is the word in capitals, like one beside it? "I" and "A" show nothing."""
        beside = (self.shown[at - 1], self.shown[at + 1])
        return self.shown[at].isupper() and any(word.isupper() and len(word) > 1 for word in beside)

    def is_kept(self, at: int) -> bool:
        """Is the word in a fixed phrase, a hashtag or a handle?"""
        tagged = self.words[at - 1] in ("#", "@") and self.touches(at)
        return tagged or self._phrase_at(at, self.lexicon.keep) is not None

    def fixed_gender(self, at: int) -> str | None:
        """The family that the word shows, if it or its phrase has no counterpart: "she" for "gave birth"."""
        return self._phrase_at(at, self.lexicon.fixed)

    def _phrase_at(self, at: int, index: Phrases) -> str | None:
        words = self.words
        if words[at] not in index:
            return None
        before, after = (
            [w for w in side if w != "-"] for side in (words[at - MARGIN : at], words[at : at + 16])
        )
        for place, phrase, family in index[words[at]]:
            if before[len(before) - place :] + after[: len(phrase) - place] == phrase:
                return family
        return None

    def sentence_number(self, at: int) -> int:
        return bisect_right(self._openings, at) - 1

    def sentence_bounds(self, at: int) -> tuple[int, int]:
        number = self.sentence_number(at)
        return self._openings[number], self._openings[number + 1] - 1

    def sentence(self, at: int) -> set[str]:
        """The words of the sentence, or the nearest of a very long one."""
        start, end = self.sentence_bounds(at)
        return set(self.words[max(start, at - 60) : min(end, at + 60)])

    def decline(self, at: int, reason: str) -> None:
        """Note that the word stays because no rewrite of it is certain."""
        self.declined.setdefault(self.sentence_number(at), reason)

    @cached_property
    def clusters(self) -> list[list[tuple[int, int]]]:
        """The gold clusters, in offsets into `words`."""
        clusters = self.record.clusters if isinstance(self.record, Document) else None
        return [self._in_words(cluster) for cluster in clusters or ()]

    @cached_property
    def mentions(self) -> dict[int, dict[int, int | None]]:
        """Start, then end, then the cluster. Marks and a pair's mentions have no cluster."""
        record = self.record
        marked = (
            record.marks.values()
            if isinstance(record, Document)
            else (record.subject, record.object, *record.entities)
        )
        found: dict[int, dict[int, int | None]] = {}
        for start, end in self._in_words(marked):
            found.setdefault(start, {})[end] = None
        for number, cluster in enumerate(self.clusters):
            for start, end in cluster:
                found.setdefault(start, {})[end] = number
        return found

    def ends_mention(self, at: int) -> bool:
        return at + 1 in self._starts

    def cluster_of(self, at: int) -> int | None:
        """The cluster of the mention that is this word's token and no more."""
        ends = self.mentions.get(at)
        if not ends:
            return None
        end = at + 1
        while self.source[end] == self.source[at]:
            end += 1
        return ends.get(end)

    @cached_property
    def _places(self) -> tuple[list[int], list[int]]:
        """The offset of each word, and of its token."""
        places = [at for at, token in enumerate(self.source) if token >= 0]
        return places, [self.source[at] for at in places]

    def _in_words(self, spans: Iterable[Span]) -> list[tuple[int, int]]:
        places, tokens = self._places
        bounds = ((bisect_left(tokens, span.start), bisect_left(tokens, span.end)) for span in spans)
        return [(places[start], places[end - 1] + 1) for start, end in bounds if start < end]

    @cached_property
    def _starts(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for start, ends in self.mentions.items():
            for end in ends:
                found.setdefault(end, []).append(start)
        return found

    def put(self, at: int, new: str, **columns: str) -> None:
        """Replace a word exactly as given. A space in `new` starts a new token."""
        stretch = self._markup.get(self.source[at])
        if new != self.shown[at] and (stretch is None or stretch.writable):
            self._changes[at] = new, columns

    def replace(self, at: int, new: str, **columns: str) -> None:
        """Replace a word, keeping its case and its kind of apostrophe."""
        old = self.shown[at]
        letters = old.lstrip("'’ʼ")
        beside = self.shown[at - 1] + self.shown[at + 1]
        if letters.isupper() and (len(letters) > 1 or (len(beside) > 2 and beside.isupper())):
            new = new.upper()
        elif old[:1].isupper() and (len(old) > 1 or self.opens_sentence(at)):
            new = new[:1].upper() + new[1:]
        self.put(at, new.replace("'", next((mark for mark in "’ʼ" if mark in old), "'")), **columns)

    def can_merge(self, start: int, end: int) -> bool:
        inner = range(start + 1, end)
        return self._is_plain(start, end) and not any(
            at in self.mentions or at in self._starts for at in inner
        )

    def _is_plain(self, start: int, end: int) -> bool:
        """Is there no markup among the words, which an edit of them all would lose?"""
        return end == start + 1 or self._markup.keys().isdisjoint(
            range(self.source[start], self.source[end - 1] + 1)
        )

    def merge(self, start: int, end: int) -> bool:
        """Let the first word stand for all of `start:end`, unless a mention starts or ends among them."""
        if not self.can_merge(start, end):
            return False
        self._blank(start, start + 1, end)
        return True

    def _blank(self, first: int, start: int, end: int) -> None:
        """Remove the words `start:end`, in one edit with the word at `first`."""
        for at in range(start, end):
            self.put(at, "")
        self._joined.update(set(self.source[start:end]) - {self.source[first]})

    def delete(self, start: int, end: int) -> bool:
        """Remove words, unless that would empty a mention or make two the same."""
        edges = range(start, end + 1)
        spans = {(first, last) for first in edges for last in self.mentions.get(first, ())}
        spans |= {(first, last) for last in edges for first in self._starts.get(last, ())}
        moved = {tuple(start if edge in edges else edge for edge in span) for span in spans}
        if (
            len(moved) < len(spans)
            or not self._is_plain(start, end)
            or (start, start) in moved
            or not (self.words[start - 1] or self.words[end])
        ):
            return False
        self._blank(start, start, end)
        if self.is_capitalised(start) and self.opens_sentence(start) and self.words[end]:
            following, columns = self._changes.get(end, (self.shown[end], {}))
            self.put(end, following[:1].upper() + following[1:], **columns)
        return True

    def _mend_articles(self) -> None:
        for at in sorted(self._changes):
            before = at - 2 if self.words[at - 1] in ('"', "“", "'", "``") else at - 1
            if self.words[before] in ("a", "an") and before not in self._changes:
                while not (new := self._changes.get(at, (self.shown[at] or ".",))[0]):
                    at += 1
                needed = article(new.lower())
                if self.shown[before] == "A" and not self.opens_sentence(before) and not new.isupper():
                    continue  # a letter, as in "plan A"
                if self.shown[before][0] == "A":
                    needed = needed.upper() if new.isupper() and len(new) > 2 else needed.capitalize()
                self.put(before, needed)

    def edits(self) -> list[Edit]:
        self._mend_articles()
        runs: list[list[int]] = []
        for token, changed in groupby(sorted(self._changes), self.source.__getitem__):
            start = end = next(changed)
            while self.source[start - 1] == token:
                start -= 1
            while self.source[end] == token:
                end += 1
            if token in self._joined:
                runs[-1] += range(start, end)
            else:
                runs.append(list(range(start, end)))
        return list(map(self._edit, runs))

    def _edit(self, run: list[int]) -> Edit:
        first, last = self.source[run[0]], self.source[run[-1]]
        stretch = self._markup.get(last, Stretch(last + 1, ""))
        new = "".join(self._changes[at][0] if at in self._changes else self.shown[at] for at in run)
        tokens = (stretch.before + new + stretch.after).split()
        given = self._changes[run[0]][1] if run[0] in self._changes else {}
        columns: dict[str, tuple[str, ...]] = {}
        for name, value in given.items():
            if tokens and name in self.record.columns and self.column(name, run[0]) not in ("_", "-"):
                values = value.split() if name == "lemma" else [value] * len(tokens)
                if len(values) == len(tokens):
                    columns[name] = tuple(values)
        return Edit(first, stretch.end, tuple(tokens), columns=columns)


def with_features(features: str, **changed: str | None) -> str:
    """A CoNLL-U feature list with some features set, or removed by `None`."""
    found = dict(feature.partition("=")[::2] for feature in features.split("|") if "=" in feature) | changed
    return "|".join(f"{name}={found[name]}" for name in sorted(found, key=str.lower) if found[name]) or "_"

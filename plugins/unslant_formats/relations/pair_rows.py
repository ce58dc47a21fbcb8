"""From a row of a table, or a JSON record, to a pair. Mentions are marks in the text, strings, or offsets."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from unslant import Pair, Span, UnslantError
from unslant.support import option
from unslant_formats import fields as f
from unslant_formats import json_text
from unslant_formats.known import KNOWN
from unslant_formats.relations.mentions import ROLES, locate, on_words, pair_in_text, sound, warn_of_offsets
from unslant_formats.relations.tags import is_punctuated, is_tagged, untag
from unslant_formats.table import Row, Table

VERSION = 1  # of our own JSON Lines

_SAMPLE = 200  # rows that settle how offsets count
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
_ITEM = re.compile(rf"{_QUOTED.pattern}|\S+")
_PER_WORD = ("entities", "gaps", "columns")
_PARTS = {role: [(part, f"{role} {part}") for part in KNOWN["mention_columns"] if part] for role in ROLES}


class _Counting(NamedTuple):
    words: bool
    inclusive: bool


class _Mention(NamedTuple):
    """What a row says of one mention. With a `start` and no `end`, it is as long as its `text`."""

    text: str | None
    start: Any
    end: Any
    type: str | None
    others: dict[str, Any]


def _with_commas(text: str) -> str:
    """NumPy prints a list with none, and Python would read its strings as one."""
    if not text.startswith("[") or "," in _QUOTED.sub("", text):
        return text
    return f"[{','.join(re.findall(_ITEM, text[1:-1]))}]"


def structured(cell: Any) -> Any:
    """The list or object that a table's cell spells out, as pandas saves one; or else the cell."""
    if isinstance(cell, str) and (text := cell.strip())[:1] + text[-1:] in ("[]", "{}", "()"):
        value = json_text.of_literal(_with_commas(text))
        return value if isinstance(value, list | dict) else cell
    return cell


def words_of(row: Row) -> tuple[str, ...] | None:
    """The row's words, if it has them apart from any running text."""
    cell = row.cells.get("tokens")
    if isinstance(cell, str):
        if not cell.lstrip().startswith(("['", '["')):
            return tuple(cell.split())
        cell = structured(cell)
    elif cell is None and isinstance(row.cells.get("text"), list):
        cell = row.cells["text"]
    return None if cell is None else f.strings({"tokens": cell}, "tokens")


def _text_of(row: Row) -> str | None:
    text = row.cells.get("text")
    if not isinstance(text, str | list | None):
        raise f.wrong("the text", "a string", text)
    return text if isinstance(text, str) else None


def _mention(row: Row, role: str) -> _Mention:
    said: dict[str, Any] = {}
    others: dict[str, Any] = {}

    def say(part: str, value: Any) -> None:
        if value is not None and value != "" and not f.agree(said.setdefault(part, value), value):
            raise UnslantError(f"it gives the {role}'s {part} twice: as {said[part]!r} and as {value!r}")

    def say_span(value: Any) -> None:
        if not isinstance(value, list) or len(value) not in (2, 3):
            raise f.wrong(f"the {role}", "[start, end] or [start, end, type]", value)
        for part, each in zip(("start", "end", "type"), value, strict=False):
            say(part, each)

    value = row.cells.get(role)
    if isinstance(value, str) and value.strip() not in (_text_of(row) or ""):
        value = structured(value)
    if isinstance(value, dict):
        keys = {part: f.sole_key(value, *names) for part, names in KNOWN["mention_keys"].items()}
        for part in ("text", "start", "end", "type"):
            say(part, value.get(keys[part]))
        if value.get(keys["span"]) is not None:
            say_span(value[keys["span"]])
        others = {f"{role}_{key}": each for key, each in f.others(value, keys.values()).items()}
    elif isinstance(value, list):
        say_span(value)
    else:
        say("text", value)
    for part, cell in ((part, row.cells[key]) for part, key in _PARTS[role] if key in row.cells):
        if part not in ("span", "offset"):
            say(part, cell.strip() if isinstance(cell, str) else cell)
        elif isinstance(cell := structured(cell), list):
            say_span(cell)
        elif part == "offset" and "start" not in said:
            say("start", cell)
        elif cell not in (None, ""):  # such as a part of speech
            others[f"{role}_{'pos' if part == 'span' else part}"] = cell
    text, type = f.name(said.get("text"), f"the {role}"), f.name(said.get("type"), f"the type of the {role}")
    return _Mention(text, said.get("start"), said.get("end"), type, others)


def _squeezed(text: str | Sequence[str]) -> str:
    return "".join("".join(text).split())


def _units(row: Row, counting: _Counting) -> str | tuple[str, ...]:
    words, text = words_of(row), _text_of(row)
    if not counting.words and text is not None:
        return text
    return tuple((text or "").split()) if words is None else words


def _at_offsets(units: str | tuple[str, ...], mention: _Mention, role: str, inclusive: bool) -> Span:
    if mention.start is None or (mention.end is None and mention.text is None):
        raise UnslantError(f"the {role} has no {'start' if mention.start is None else 'end'}")
    end = mention.end
    if end is None and mention.text is not None:
        size = len(mention.text if isinstance(units, str) else mention.text.split())
        end, inclusive = f.whole(mention.start, f"the start of the {role}") + size, False
    span = f.span(f"the {role}", mention.start, end, size=len(units), inclusive=inclusive)
    covered = units[span.start : span.end]
    if mention.text and _squeezed(mention.text) != _squeezed(covered):
        shown = covered if isinstance(covered, str) else " ".join(covered)
        raise f.wrong(f"the text at the {role}'s offsets", repr(mention.text), shown)
    return span


def _fits(row: Row, counting: _Counting) -> bool:
    """Whether, counted this way, the offsets give whole words (and the mention's string, if there is one)."""
    try:
        units = _units(row, counting)
        for role in ROLES:
            mention = _mention(row, role)
            span = _at_offsets(units, mention, role, counting.inclusive)
            if isinstance(units, str) and not (mention.text or on_words(units, span)):
                return False
    except (UnslantError, f.FileFault):
        return False
    return True


def _has_offsets(row: Row) -> bool:
    try:
        return any(_mention(row, role).start is not None for role in ROLES)
    except (UnslantError, f.FileFault):
        return False


class PairRows:
    """Makes the pairs of one table."""

    def __init__(self, table: Table) -> None:
        self._source = table.source
        self._is_json = table.delimiter is None
        self._has_ids = "id" in table.roles and not self._is_json
        rows = list(filter(_has_offsets, table.sample(_SAMPLE)))
        # Our own JSON Lines say how they count: "text" in characters and "tokens" in words, with exclusive ends.
        has_offset_columns = any(role.endswith((" start", " span", " offset")) for role in table.roles)
        self._is_ours = self._is_json and "subject" in table.header and not has_offset_columns
        if self._is_ours:
            # With no offsets in sight, an option on their ends is refused as unused.
            self._inclusive = bool(rows) and self._source.inclusive(False)
            rows = [row for row in rows if _text_of(row) is not None and row.cells.get("tokens") is not None]
        self._counting = self._settle(rows) if rows else None

    def _settle(self, rows: list[Row]) -> _Counting:
        ends = self._source.ends
        has_text = any(isinstance(row.cells.get("text"), str) for row in rows)
        ways = [
            _Counting(words, inclusive)
            for words in ((False, True) if has_text else (True,))
            for inclusive in ((ends == "inclusive",) if ends else (False, True))
        ]
        fitting = {way: sum(_fits(row, way) for row in rows) for way in ways}
        most = max(fitting.values())
        best = [way for way in ways if fitting[way] == most]
        mentions = [_mention(row, role) for row in rows for role in ROLES]
        if all(mention.text or mention.end is None for mention in mentions) or (ends and not most):
            return best[0]  # a row that does not fit is then a fault of its own
        if not ends and (len({way.inclusive for way in best}) > 1 or 2 * most < len(rows)):
            raise self._source.error(
                "its content does not settle whether a mention's end offset is its last position or the one "
                f"after. Say so with {option('ends', 'inclusive')} or {option('ends', 'exclusive')}"
            )
        if len(best) > 1:
            raise self._source.error(
                "its offsets could count characters or words. Add subject and object columns with the "
                "mentions' text or, if they count words, keep only a tokens column"
            )
        return best[0]

    def id_of(self, row: Row, number: int) -> str:
        id = row.cells.get("id")
        if self._is_json:
            return f.identifier(id, number)
        return (id or "").strip() or (f"row-{number}" if self._has_ids else str(number))

    def __call__(self, row: Row, number: int) -> Pair:
        mentions = [_mention(row, role) for role in ROLES]
        label = row.cells.get("label") if "version" in row.others else structured(row.cells.get("label"))
        label, more = f.labels(label, "the label", self._source.negative)
        pair = self._located(row, mentions)
        own: dict[str, Any] = {}
        for role, span, mention in zip(ROLES, (pair.subject, pair.object), mentions, strict=True):
            if span.type and mention.type not in (None, span.type):
                raise UnslantError(f"it gives the {role}'s type twice: {span.type!r} and {mention.type!r}")
            own[role] = Span(span.start, span.end, mention.type or span.type)
        answers = {role: cell for role, cell in row.cells.items() if role in ("prediction", "score")}
        meta = {**row.others, **mentions[0].others, **mentions[1].others, **answers}
        if "undirected" in meta:
            meta["undirected"] = structured(meta["undirected"])
        if meta.get("score") == "":
            del meta["score"]
        if not self._is_json:
            meta = {name: cell.strip() if isinstance(cell, str) else cell for name, cell in meta.items()}
        own |= self._our_fields(row, pair, meta) if self._is_ours else {"meta": meta}
        return sound(replace(pair, id=self.id_of(row, number), label=label, more_labels=more, **own))

    def _located(self, row: Row, mentions: list[_Mention]) -> Pair:
        words, text = words_of(row), _text_of(row)
        if words is None and text is None:
            raise UnslantError('it needs "tokens" (with word offsets) or "text" (with character offsets)')
        has_offsets = any(mention.start is not None for mention in mentions)
        counting = self._counting
        if self._is_ours and (words is None or text is None):
            counting = _Counting(text is None, self._inclusive)
        running = " ".join(words or ()) if text is None else text
        is_named = all(mention.text for mention in mentions)
        # Beside offsets that are known to count them, marks are only text.
        are_text = has_offsets and (self._is_ours or (is_named and counting and _fits(row, counting)))
        is_bare = not (has_offsets or any(mention.text for mention in mentions))
        if (not are_text and is_tagged(running)) or (is_bare and is_punctuated(running)):
            running, *spans = untag(running)
            for role, span, mention in zip(ROLES, spans, mentions, strict=True):
                if mention.text and _squeezed(mention.text) != _squeezed(running[span.start : span.end]):
                    raise f.wrong(f"the marked {role}", repr(mention.text), running[span.start : span.end])
            return pair_in_text(running, spans[0], spans[1], None, "")
        if has_offsets and counting is None:
            raise UnslantError(f"it has offsets, and the first {_SAMPLE} rows have none to show their kind")
        running = running if self._is_json else running.strip()
        units = _units(row, counting) if has_offsets and counting else running
        spans = []
        for role, mention in zip(ROLES, mentions, strict=True):
            if counting and (mention.start is not None or not isinstance(units, str)):
                spans.append(_at_offsets(units, mention, role, counting.inclusive))
            elif mention.text is None:
                raise UnslantError(f"it lacks the {role}, and the text has no marks such as <e1> and <e2>")
            else:
                spans.append(locate("".join(units), mention.text, role))
        if not isinstance(units, str):
            return Pair("", units, spans[0], spans[1])
        if has_offsets:
            warn_of_offsets(self._source, units, *spans)
        return pair_in_text(units, spans[0], spans[1], None, "")

    def _our_fields(self, row: Row, pair: Pair, meta: dict[str, Any]) -> dict[str, Any]:
        """What only our own JSON Lines have."""
        fields = {"meta": {**f.others(meta, ("version", "meta", *_PER_WORD)), **f.mapping(meta, "meta")}}
        if not (per_word := [key for key in _PER_WORD if meta.get(key)]):
            return fields
        if pair.tokens != words_of(row):
            raise UnslantError(f'"{per_word[0]}" goes with "tokens", not with "text"')
        entities = f.items(meta, "entities") if meta.get("entities") else ()
        columns = f.mapping(meta, "columns")
        return {
            **fields,
            "entities": tuple(_entity(each, len(pair.tokens), self._inclusive) for each in entities),
            "gaps": None if meta.get("gaps") is None else f.strings(meta, "gaps"),
            "columns": {name: tuple(f.items(columns, name)) for name in columns},
        }


def _entity(value: Any, size: int, inclusive: bool) -> Span:
    if isinstance(value, dict):
        value = [*(f.required(value, key, "an entity") for key in ("start", "end")), value.get("type")]
    if not isinstance(value, list) or len(value) not in (2, 3):
        raise f.wrong("an entity", "[start, end] or [start, end, type]", value)
    return f.span("an entity", *value, size=size, inclusive=inclusive)

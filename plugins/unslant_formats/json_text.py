"""JSON values from a file, each with its line, without holding the file in memory."""

import ast
import json
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from unslant import UnslantError
from unslant_formats import limits

_TOO_DEEP = f"it is nested more than {limits.NESTING} deep"
_HALF = re.compile(r"\\(?:u|U0000)[dD][89a-fA-F]")
_NOT_BLANK = re.compile(r"[^\s\ufeff]")


class Broken(Exception):
    """Damage after which the next record cannot be found."""

    def __init__(self, cause: str, line: int, record: int) -> None:
        self.cause, self.line, self.record = cause, line, record


def looks_like(start: str) -> bool:
    return bool(re.match(r"""\[\s*(\{|\]\s*$|$)|\{\s*(["'}]|$)""", start))


def spans_lines(head: Sequence[str]) -> bool:
    """Whether the file is an array, or objects laid out over several lines, rather than JSON Lines."""
    continued = len(head) > 1 and head[0].endswith((",", "[")) and not head[1].startswith("{")
    return head[0].startswith("[") or head[0] == "{" or continued


def as_object(value: Any) -> dict[str, Any]:
    if isinstance(value, UnslantError):
        raise value
    if not isinstance(value, dict):
        raise UnslantError("a record must be a JSON object, in {braces}")
    if len(value) > limits.FIELDS:
        raise UnslantError(f"it has more than {limits.FIELDS} fields")
    return value


def _unique_keys(items: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(items)
    if len(fields) < len(items):
        [(key, _)] = Counter(key for key, _ in items).most_common(1)
        raise UnslantError(f"the key {key[:40]!r} is given twice")
    return fields


_STRICT = json.JSONDecoder(object_pairs_hook=_unique_keys)


def _shallow(value: Any, text: str) -> Any:
    """The value, or the fault of its depth or of half a character, which no tokenizer or file would take."""
    if _HALF.search(text):
        try:
            json.dumps(value, ensure_ascii=False).encode()
        except UnicodeEncodeError as error:
            half = error.object[error.start]
            return UnslantError(f"it holds {half!a}, half a character, as text cut off in an emoji does")
    if not isinstance(value, dict | list) or text.count("[") + text.count("{") <= limits.NESTING:
        return value
    level = [value]
    for _ in range(limits.NESTING):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [x for each in inner for x in each if isinstance(x, dict | list)]
    return UnslantError(_TOO_DEEP) if level else value


def of_line(line: str, literals: bool) -> Any:
    """The value on one line. A fault is returned, not raised, so that the lines after it can be read."""
    line = line.strip()
    try:
        return _shallow(_STRICT.decode(line), line)
    except RecursionError:
        return UnslantError(_TOO_DEEP)
    except json.JSONDecodeError as error:
        if literals and (value := of_literal(line)) is not None:
            return _shallow(value, line)
        return UnslantError(f"it is not valid JSON ({error.msg}: column {error.colno})")
    except ValueError as error:
        return UnslantError(str(error))


def of_literal(text: str) -> Any:
    """A Python literal as JSON would give it, or `None`."""
    if len(text) > limits.SENTENCE:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):  # of unknown escapes
            return json.loads(json.dumps(ast.literal_eval(text)))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError, OverflowError):
        return None


class _Cursor:
    def __init__(self, chunks: Iterator[str]) -> None:
        self.chunks = chunks
        self.text, self.offset, self.line, self.record = "", 0, 1, 1

    def broken(self, cause: str) -> Broken:
        return Broken(cause, self.line, self.record)

    def move(self, offset: int) -> None:
        self.line += self.text.count("\n", self.offset, offset)
        self.offset = offset

    def fill(self) -> bool:
        """Doubles what lies ahead, so that a long record is not parsed again for every chunk."""
        ahead = self.text[self.offset :]
        more: list[str] = []
        size = 0
        while size <= len(ahead) and (chunk := next(self.chunks, "")):
            more.append(chunk)
            size += len(chunk)
        self.text, self.offset = "".join([ahead, *more]), 0
        return bool(more)

    def peek(self) -> str:
        while not (found := _NOT_BLANK.search(self.text, self.offset)):
            self.move(len(self.text))
            if not self.fill():
                return ""
        self.move(found.start())
        return found.group()

    def take(self, mark: str) -> bool:
        if found := self.peek() == mark:
            self.offset += 1
        return found

    def value(self, decoder: json.JSONDecoder = _STRICT) -> Any:
        while True:
            try:
                value, end = decoder.raw_decode(self.text, self.offset)
            except RecursionError:
                raise self.broken(_TOO_DEEP) from None
            except json.JSONDecodeError as error:
                line = self.line + self.text.count("\n", self.offset, error.pos)
                cut_off = error.pos > len(self.text) - 20 or error.msg.startswith("Unterminated")
                if cut_off and len(self.text) - self.offset > limits.RECORD:
                    raise self.broken(f"the record is longer than {limits.RECORD:,} characters") from None
                if not (cut_off and self.fill()):
                    cause = f"it is not valid JSON ({error.msg.removesuffix(' at')})"
                    raise Broken(cause, line, self.record) from None
            except UnslantError as fault:
                self.value(json.JSONDecoder())
                return fault
            except ValueError as error:
                raise self.broken(f"it is not valid JSON ({error})") from None
            else:
                value = _shallow(value, self.text[self.offset : end])
                self.move(end)
                return value


def in_stream(chunks: Iterator[str]) -> Iterator[tuple[int, int, Any]]:
    """Line, record number and value of the items of arrays, and of objects that follow one another."""
    cursor = _Cursor(chunks)
    while cursor.peek():
        in_array = cursor.take("[")
        while not (in_array and cursor.take("]")):
            if not cursor.peek():
                raise cursor.broken('the file ends before the closing "]": it may have been cut short')
            yield cursor.line, cursor.record, cursor.value()
            cursor.record += 1
            if not in_array:
                break
            if not cursor.take(",") and cursor.peek() not in ("]", ""):
                raise cursor.broken("it is not valid JSON (a comma is missing before this record)")


def in_lists(chunks: Iterator[str]) -> Iterator[tuple[int, int, str, Any]]:
    """Line, record number, key and value of each item of the lists in one object."""
    cursor = _Cursor(chunks)

    def expect(mark: str) -> None:
        if not cursor.take(mark):
            raise cursor.broken(f'it is not an object of lists, or was cut short ("{mark}" is missing)')

    def more(closer: str) -> bool:
        if cursor.take(","):
            return True
        expect(closer)
        return False

    expect("{")
    has_key = not cursor.take("}")
    while has_key:
        if cursor.peek() != '"':
            expect('"')
        key = cursor.value()
        expect(":")
        expect("[")
        has_item = not cursor.take("]")
        while has_item:
            cursor.peek()
            yield cursor.line, cursor.record, str(key), cursor.value()
            cursor.record += 1
            has_item = more("]")
        has_key = more("}")
    if cursor.peek():
        raise cursor.broken("it is not valid JSON (there is more after the object)")

"""JSON values from a file, each with its line, without holding the file in memory."""

import ast
import json
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from unslant import UnslantError
from unslant_formats import limits
from unslant_formats.text_stream import CHUNK

Placed = tuple[int, int, Any]  # a value after its line and its number

_TOO_DEEP = f"it is nested more than {limits.NESTING} deep"
_HALF = re.compile(r"\\(?:u|U0000)[dD][89a-fA-F]")
_NOT_BLANK = re.compile(r"[^\s\ufeff]")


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


class Stream:
    """JSON that is not JSON Lines, a value at a time. `error` makes the error for damage that ends the reading."""

    def __init__(self, chunks: Iterator[str], error: Callable[..., UnslantError]) -> None:
        self._chunks, self._error = chunks, error
        self._text, self._offset, self._line, self._number = "", 0, 1, 1

    def values(self) -> Iterator[Placed]:
        """The items of arrays, and objects that follow one another."""
        while self._peek():
            yield from self._items() if self._take("[") else [self._record()]

    def members(self) -> Iterator[tuple[str, Placed]]:
        """Each item of the lists in one object, with its list's key."""
        is_sound = self._take("{")
        while is_sound and not self._take("}"):
            key = self._value() if self._peek() == '"' else None
            if is_sound := key is not None and self._take(":") and self._take("["):
                yield from ((str(key), item) for item in self._items())
                is_sound = self._take(",") or self._peek() == "}"
        if not is_sound or self._peek():
            raise self._broken("it is not one object of lists, or was cut short")

    def _items(self) -> Iterator[Placed]:
        while not self._take("]"):
            if not self._peek():
                raise self._broken('the file ends before the closing "]": it may have been cut short')
            yield self._record()
            if not self._take(",") and self._peek() not in ("]", ""):
                raise self._broken("it is not valid JSON (a comma is missing before this record)")

    def _record(self) -> Placed:
        placed = self._line, self._number, self._value()
        self._number += 1
        return placed

    def _broken(self, cause: str) -> UnslantError:
        return self._error(cause, self._line, record=self._number)

    def _move(self, offset: int) -> None:
        self._line += self._text.count("\n", self._offset, offset)
        self._offset = offset

    def _fill(self) -> bool:
        """Doubles what lies ahead, so that a long record is not parsed again for every chunk."""
        ahead = self._text[self._offset :]
        self._text, self._offset = "".join([ahead, *islice(self._chunks, len(ahead) // CHUNK + 1)]), 0
        return len(self._text) > len(ahead)

    def _peek(self) -> str:
        while not (found := _NOT_BLANK.search(self._text, self._offset)):
            self._move(len(self._text))
            if not self._fill():
                return ""
        self._move(found.start())
        return found.group()

    def _take(self, mark: str) -> bool:
        found = self._peek() == mark
        self._offset += found
        return found

    def _value(self, decoder: json.JSONDecoder = _STRICT) -> Any:
        while True:
            try:
                value, end = decoder.raw_decode(self._text, self._offset)
            except RecursionError:
                raise self._broken(_TOO_DEEP) from None
            except json.JSONDecodeError as error:
                cut_off = error.pos > len(self._text) - 20 or error.msg.startswith("Unterminated")
                if cut_off and len(self._text) - self._offset > limits.RECORD:
                    raise self._broken(f"the record is longer than {limits.RECORD:,} characters") from None
                ahead = error.pos - self._offset
                if not (cut_off and self._fill()):
                    self._move(self._offset + ahead)
                    raise self._broken(f"it is not valid JSON ({error.msg.removesuffix(' at')})") from None
            except UnslantError as fault:
                self._value(json.JSONDecoder())
                return fault
            except ValueError as error:
                raise self._broken(f"it is not valid JSON ({error})") from None
            else:
                value = _shallow(value, self._text[self._offset : end])
                self._move(end)
                return value

"""Reads JSON Lines, a JSON list of records, and the objects that tools wrap records in."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from cip.corpus import limits
from cip.corpus.columns import Columns
from cip.corpus.decoding import HEAD_BYTES, numbered_lines, open_text, too_long_line
from cip.corpus.entries import Entry, UnreadableError

# Comments and the fence of a Markdown code block hold no record.
_NOTES = ("#", "//", "```")
_BETWEEN = re.compile(r"(?:[\s,\ufeff\x1a]++|(?://|```)[^\n]*+|/\*.*?\*/)*+", re.DOTALL)
# This matches a string, a quote whose string is still open, or a bracket.
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|["\[\]{}]', re.DOTALL)
_SCALAR = re.compile(r'"(?:[^"\\]++|\\.)*+"|[^,\n\]]++|.', re.DOTALL)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise UnreadableError(f"the key {key[:40]!r} is given twice; keep one")
            seen.add(key)
    return found


_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_object)


def read_json(file: IO[bytes], columns: Columns, by_line: bool) -> Iterator[Entry]:
    """The content decides the layout, since .json and .jsonl are often swapped."""
    text = open_text(file)
    if _has_a_record_a_line(text, by_line):
        for number, line in numbered_lines(text):
            if line is None:
                yield Entry(f"line {number}", error=too_long_line())
            elif (line := line.strip().removesuffix(",")) and not line.startswith(_NOTES):
                yield from _entries(f"line {number}", line, columns)
    else:
        for position, value in _Values(text):
            yield from _entries(position, value, columns)


def _has_a_record_a_line(text: IO[str], by_line: bool) -> bool:
    first = ""
    while not first and (line := text.readline(HEAD_BYTES)):
        if line.startswith("{") and not line.endswith("\n") and not by_line:
            line += text.readline(limits.LINE_CHARS)
        first = "" if line.startswith(_NOTES) else line.strip()
    text.seek(0)
    if by_line:
        return first not in ("[", "{") and not re.match(r"\[\s*\{", first)
    return first.startswith("{") and first.endswith("}") and first.count("{") == first.count("}")


def _entries(position: str, source: str, columns: Columns) -> Iterator[Entry]:
    try:
        value = _DECODER.decode(source)
    except json.JSONDecodeError as error:
        where = f"character {error.pos + 1}"
        if error.lineno > 1:
            where = f"its line {error.lineno}, column {error.colno}"
        problem = f"not valid JSON ({error.msg.removesuffix(' at')} at {where}); fix or remove it"
    except UnreadableError as error:
        problem = str(error)
    except (ValueError, RecursionError):
        problem = "the JSON is nested too deeply or has an enormous number; fix or remove it"
    else:
        if (inner := _wrapped(value, columns)) is None:
            yield _entry(position, value)
        else:
            yield from (_entry(f"{position}, item {n}", item) for n, item in enumerate(inner, 1))
        return
    yield Entry(position, error=problem)


def _entry(position: str, value: object) -> Entry:
    if not isinstance(value, dict):
        return Entry(position, error='not a JSON object; write {"question": ..., "context": ...}')
    return Entry(position, tuple(value), list(value.values()))


def _wrapped(value: object, columns: Columns) -> list[Any] | None:
    """Returns the records in `{"data": [...]}` or in a layout of pandas, or else None."""
    if not isinstance(value, dict) or not value:
        return None
    parts = list(value.values())
    if columns.suffice(value):
        first = parts[0]
        by_column = isinstance(first, dict) and first and all(key.isdecimal() for key in first)
        if by_column and all(isinstance(p, dict) and p.keys() == first.keys() for p in parts):
            return [{name: cells[row] for name, cells in value.items()} for row in first]
        return None
    names, rows = value.get("columns"), value.get("data")
    if (
        isinstance(names, list)
        and isinstance(rows, list)
        and all(isinstance(row, list) and len(row) == len(names) for row in rows)
    ):
        return [dict(zip(map(str, names), row, strict=True)) for row in rows]
    if columns.recognised(value) - {"id", "context", "text", "file"}:
        return None  # It is a record that lacks a column.
    if all(isinstance(part, dict) and columns.suffice(part) for part in parts):
        return [part if "id" in part else {"id": key, **part} for key, part in value.items()]
    lists = [
        part
        for part in parts
        if isinstance(part, list) and any(isinstance(i, dict) and columns.suffice(i) for i in part)
    ]
    return [item for items in lists for item in items] or None


class _Values:
    """Cuts a stream into the items of its outer list, or into its outer objects.

    Matching brackets, without parsing, keeps a fault in one item from spoiling the others.
    """

    def __init__(self, text: IO[str]) -> None:
        self._text, self._buffer, self._at, self._line = text, "", 0, 1

    def __iter__(self) -> Iterator[tuple[str, str]]:
        in_list, count = False, 0
        while first := self._next_character():
            if first == ("]" if in_list else "["):
                in_list = not in_list
                self._take(self._at + 1)
                continue
            count += 1
            position = f"line {self._line}, item {count}" if in_list else f"line {self._line}"
            while (end := self._end()) is None:
                if len(self._buffer) - self._at > limits.WHOLE_BYTES:
                    raise UnreadableError(
                        f"a JSON value is over {limits.WHOLE_BYTES:,} characters; use JSON Lines"
                    )
                if not self._fill():
                    raise UnreadableError(
                        f"a bracket or quote from line {self._line} on is never closed, "
                        "so the rest of the file cannot be read; close it"
                    )
            yield position, self._take(end)
        if in_list:
            raise UnreadableError("the list has no closing ], so the file may be cut off; check it")

    def _fill(self) -> bool:
        rest = self._buffer[self._at :]
        more = self._text.read(max(HEAD_BYTES * 4, len(rest)))
        self._buffer, self._at = rest + more, 0
        return bool(more)

    def _take(self, end: int) -> str:
        taken, self._at = self._buffer[self._at : end], end
        self._line += taken.count("\n")
        return taken

    def _next_character(self) -> str:
        while True:
            is_last = len(self._buffer) - self._at < HEAD_BYTES and not self._fill()
            gap = _BETWEEN.match(self._buffer, self._at)
            assert gap is not None
            self._take(gap.end())
            if is_last or len(self._buffer) - self._at >= HEAD_BYTES:
                return self._buffer[self._at : self._at + 1]

    def _end(self) -> int | None:
        if self._buffer[self._at] not in "[{":
            scalar = _SCALAR.match(self._buffer, self._at)
            assert scalar is not None
            return scalar.end()
        depth = 0
        for token in _TOKEN.finditer(self._buffer, self._at):
            mark = self._buffer[token.start()]
            if mark == '"' and token.end() - token.start() == 1:
                return None
            depth += (mark in "[{") - (mark in "]}")
            if not depth:
                return token.end()
        return None

"""Reads CSV and TSV with any usual delimiter. Cells stay text, so `007` and `NA` survive."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO

from cip.corpus import limits
from cip.corpus.columns import Columns
from cip.corpus.decoding import numbered_lines, open_text, too_long_line
from cip.corpus.entries import Entry
from cip.corpus.formats.header import SEARCHED_ROWS, find_header, header_names

Line = tuple[int, str | None]
_BAD_QUOTE = 'a quote is not closed, or is not doubled inside a cell; write " in a cell as ""'


def read_delimited(file: IO[bytes], columns: Columns, usual: str) -> Iterator[Entry]:
    # The limit is global, and its default of 131,072 is less than many a document.
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARS))
    lines = numbered_lines(open_text(file))
    head: list[Line] = []
    for number, line in lines:
        if head or line is None or line.strip():
            head.append((number, line))
        if len(head) == SEARCHED_ROWS or _is_plain_header(head, columns, usual):
            break
    if not (found := _layout([line or "" for _, line in head], columns, usual)):
        yield from (Entry(f"line {n}", error=too_long_line()) for n, line in head if line is None)
        return
    at, delimiter, names = found
    padded = f"{delimiter} " in (head[at][1] or "")
    rows = _Rows(chain(head[at + 1 :], lines), delimiter, padded, len(names))
    for number, cells in rows:
        position = f"line {number}"
        if isinstance(cells, str):
            yield Entry(position, error=cells)
        elif "".join(cells).strip() not in ("", "```") and header_names(cells) != names:
            yield _entry(position, names, cells, delimiter)


def _is_plain_header(head: list[Line], columns: Columns, delimiter: str) -> bool:
    """The usual case needs no look at further lines, which may be long."""
    cells = _split(head[0][1] or "", delimiter) if len(head) == 1 else []
    return len(cells) > 1 and columns.suffice(cells)


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True), [])


def _layout(
    head: list[str], columns: Columns, usual: str
) -> tuple[int, str, tuple[str, ...]] | None:
    """Finds the delimiter that shows the most known names, with the header's place and names."""
    delimiters = list(dict.fromkeys([usual, ",", ";", "\t", "|"]))
    if head and (declared := re.match(r'"?sep=(.)', head[0], re.IGNORECASE)):  # Excel writes this.
        delimiters, head = [declared[1]], ["", *head[1:]]
    layouts = []
    for delimiter in delimiters:
        rows = [_split(line, delimiter) for line in head]
        if (at := find_header(rows, columns)) is not None:
            layouts.append((at, delimiter, header_names(rows[at])))
    return max(
        layouts,
        key=lambda found: (len(columns.recognised(found[2])), -found[0], len(found[2])),
        default=None,
    )


def _entry(position: str, names: tuple[str, ...], cells: list[str], delimiter: str) -> Entry:
    error = None
    # A delimiter at the end of the header must not hide a cell that spilled over.
    width = max((at + 1 for at, name in enumerate(names) if name), default=0)
    if any(map(str.strip, cells[width:])):
        error = (
            f"the row has {len(cells)} cells and the header {width}; "
            f"put double quotes around text that holds {delimiter!r}"
        )
    # Some programs leave out the empty cells at the end of a row.
    padded: list[object] = [*cells, *[""] * len(names)]
    return Entry(position, names, padded[: len(names)], error, flat=True)


class _Rows:
    """Yields each row with the number of its first line, or a reason in place of the cells.

    An open quote makes the csv module swallow the lines below it. They are kept and read again,
    so that a broken row costs only itself.
    """

    def __init__(self, lines: Iterator[Line], delimiter: str, padded: bool, width: int) -> None:
        self._lines, self._delimiter, self._padded, self._width = lines, delimiter, padded, width
        self._again: deque[Line] = deque()
        self._taken: list[Line] = []

    def __iter__(self) -> Iterator[tuple[int, list[str] | str]]:
        after_fault = False
        while True:
            self._taken = []
            try:
                cells: list[str] | str | None = next(self._reader(self._feed()), None)
            except csv.Error:
                cells = None
            if not self._taken:
                return
            number, line = self._taken[0]
            if cells is None:
                self._again.extendleft(reversed(self._taken[1:]))
                cells = too_long_line() if line is None else self._alone(line) or _BAD_QUOTE
            elif after_fault and 0 < len(cells) < self._width:
                cells = "this line seems to belong to the broken row above it; fix that row"
            after_fault = isinstance(cells, str) or (after_fault and not cells)
            yield number, cells

    def _reader(self, lines: Iterable[str], escape: str | None = None) -> Iterator[list[str]]:
        return csv.reader(
            lines,
            delimiter=self._delimiter,
            skipinitialspace=self._padded,
            escapechar=escape,
            strict=True,
        )

    def _feed(self) -> Iterator[str]:
        size = 0
        while size <= limits.LINE_CHARS:
            if not (taken := self._again.popleft() if self._again else next(self._lines, None)):
                return
            self._taken.append(taken)
            if (line := taken[1]) is None:
                return
            size += len(line)
            yield line

    def _alone(self, line: str) -> list[str] | None:
        """Splits a line that has padded quotes, \\" for a quote, or no quoting."""
        mark = re.escape(self._delimiter)
        trimmed = re.sub(rf'" +(?={mark}|$)', '"', line)
        escape = "\\" if '\\"' in line else None
        try:
            cells = next(self._reader([trimmed], escape))
        except csv.Error:
            cells = line.rstrip("\n").split(self._delimiter)
            if any(cell.count('"') % 2 for cell in cells):
                return None
        return cells if len(cells) == self._width else None

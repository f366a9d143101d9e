"""Lays a table's cells out in columns, and finds the rows that head them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from cip.corpus.entries import UnreadableError
from cip.corpus.formats.markup.blocks import Cell, Table

MAX_SLOTS = 2_000_000
_OPENER = re.compile(r"\(?(?:[A-Z]{0,2}\$|[€£¥₹])\(?|\(")
_CLOSER = re.compile(r"\) ?%?|% ?\)?")
_AMOUNT = re.compile(r"[$€£¥₹(+−–—-]*[\d.,]*[)%]*(?: [\[(]\w+[\])])*")
_FIGURE = re.compile(r"[$€£¥₹(+−– -]*\d[\d., ]*[)%€]*(?: \[\w+\])*")
_YEAR = re.compile(r"(?:19|20)\d\d(?: \[\w+\])*")


@dataclass(eq=False)
class Slot:
    """Holds a cell's text. A merged cell is the same object in every place that it covers."""

    text: str = ""


@dataclass
class Line:
    slots: list[Slot]
    is_header: bool

    def filled(self) -> list[Slot]:
        return [slot for slot in dict.fromkeys(self.slots) if slot.text]


def lay_out(table: Table, text_of: Callable[[Cell], str]) -> list[Line]:
    """Returns the rows that hold text, all of one width."""
    lines = [line for line in _spread(table, text_of) if line.filled()]
    if len(lines) > 1:
        _attach_signs(lines)
        _drop_spacers(lines)
    return lines


def _spread(table: Table, text_of: Callable[[Cell], str]) -> list[Line]:
    places: list[dict[int, Slot]] = [{} for _ in table.rows]
    width = 0
    for top, row in enumerate(table.rows):
        left = 0
        for cell in row.cells:
            while left in places[top]:
                left += 1
            width = max(width, left + cell.columns)
            if width * len(places) > MAX_SLOTS:
                raise UnreadableError(f"a table has over {MAX_SLOTS:,} cells; split it")
            covered = dict.fromkeys(range(left, left + cell.columns), Slot(text_of(cell)))
            for below in places[top : top + cell.rows]:
                below.update(covered)
            left += cell.columns
    empty = Slot()
    return [
        Line([found.get(at, empty) for at in range(width)], row.is_header)
        for found, row in zip(places, table.rows, strict=True)
    ]


def _attach_signs(lines: list[Line]) -> None:
    """Financial statements give `$`, `)` and `%` cells of their own, to align the digits."""

    @cache
    def are_apart(left: int, right: int) -> bool:
        """A column of units has a heading of its own, and stays a column."""
        pairs = ((line.slots[left], line.slots[right]) for line in lines)
        return any(a is not b and _is_content(a) and _is_content(b) for a, b in pairs)

    for line in lines:
        starts = {slot: at for at, slot in reversed(list(enumerate(line.slots)))}
        for left, right in pairwise(line.filled()):
            is_opened = _OPENER.fullmatch(left.text) and _AMOUNT.fullmatch(right.text)
            is_closed = _CLOSER.fullmatch(right.text) and _AMOUNT.fullmatch(left.text)
            if is_opened and not are_apart(starts[left], starts[right]):
                left.text, right.text = "", left.text + right.text
            elif is_closed and (")" in right.text or not are_apart(starts[left], starts[right])):
                left.text, right.text = left.text + right.text, ""


def _is_content(slot: Slot) -> bool:
    return bool(slot.text) and not _OPENER.fullmatch(slot.text) and not _CLOSER.fullmatch(slot.text)


def _drop_spacers(lines: list[Line]) -> None:
    """A column goes if it says nothing that the column beside it does not say."""
    kept: list[tuple[Slot, ...]] = []
    for column in zip(*(line.slots for line in lines), strict=True):
        if kept and _is_within(column, kept[-1]):
            continue
        while kept and _is_within(kept[-1], column):
            kept.pop()
        kept.append(column)
    for at, line in enumerate(lines):
        line.slots = [column[at] for column in kept]


def _is_within(column: tuple[Slot, ...], other: tuple[Slot, ...]) -> bool:
    return all(slot is beside or not slot.text for slot, beside in zip(column, other, strict=True))


def header_rows(lines: list[Line]) -> int:
    """Counts the rows that head the columns. Most tables do not mark them."""
    marked = next((at for at, line in enumerate(lines) if not line.is_header), 0)
    if marked or len(lines) == 1:
        return marked
    first, *rest = lines
    if first.slots[0].text and (_has_figure(first) or first.slots[0].text.endswith(":")):
        return 0
    if len(first.slots) == 2 and first.slots[0].text and not _has_figure(rest[0]):
        return 0  # It is more likely a list of names and values.
    count = 1
    for above, line in pairwise(lines[:-1]):
        is_grouped = any(a is b and a.text for a, b in pairwise(above.slots))
        goes_on = is_grouped or not line.slots[0].text or line.slots[0] is above.slots[0]
        if not goes_on or _has_figure(line) or line.filled() == line.slots[:1]:
            break
        count += 1
    return count


def _has_figure(line: Line) -> bool:
    texts = (slot.text for slot in line.slots[1:])
    return any(_FIGURE.fullmatch(text) and not _YEAR.fullmatch(text) for text in texts)

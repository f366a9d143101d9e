"""Turns the lines of a table into rows and columns."""

import math
import re
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from cip.corpus.formats.pdf.model import Line, Span, is_amount, join_wrapped
from cip.corpus.formats.pdf.table_header import column_names, column_of, header_length

_UNIT = re.compile(r"\(?[^()]*\bin (?:thousands|millions|billions)\b.*", re.IGNORECASE)
_OPEN_END = re.compile(r"(?:[,(&-]|\b(?:and|or|of|to|in|on|for|from|by|with|the|at))$")

_Cells = dict[int, Span]


@dataclass
class Table:
    captions: list[str]
    names: list[str]  # empty if nothing heads the columns
    rows: list[list[str]]
    columns: list[Span]
    plain_header: bool  # whether the header is only the first of several like rows

    def carry_on(self, earlier: "Table", adjacent: bool) -> None:
        """Takes the header of an earlier table, if it has none and stands in the same columns."""
        places = [column_of(column, earlier.columns) for column in self.columns]
        fits = len(set(places)) == len(places) and all(
            column.overlap(earlier.columns[place]) > 0
            for column, place in zip(self.columns, places, strict=True)
        )
        if not fits or not earlier.names or not (adjacent or len(places) == len(earlier.columns)):
            return
        if self.names:
            if not (adjacent and self.plain_header) or self.names == earlier.names:
                return
            self.rows.insert(0, self.names)
        cells = [dict(zip(places, row, strict=True)) for row in self.rows]
        self.rows = [[row.get(place, "") for place in range(len(earlier.names))] for row in cells]
        self.names, self.columns = earlier.names, earlier.columns

    def markdown(self) -> str:
        head = [self.names, ["---"] * len(self.names)] if self.names else []
        rows = (" | ".join(cell.replace("|", "\\|") for cell in row) for row in head + self.rows)
        return "\n\n".join([*self.captions, "\n".join(f"| {row} |" for row in rows)])


def make_table(lines: list[Line]) -> Table:
    count = header_length(lines)
    header, body = lines[:count], lines[count:]
    units = [
        line for line in lines[: count + 1] if len(line) == 1 and _UNIT.fullmatch(line[0].text)
    ]
    header = [line for line in header if line not in units]
    body = [line for line in body if line not in units]
    columns = _columns(body, header)
    rows = _rows([_cells(line, columns) for line in body], columns)
    names = column_names(header, [replace(column) for column in columns]) if header else []
    plain = not any(span.bold for line in header for span in line) and not any(
        is_amount(cell) for row in rows for cell in row[1:]
    )
    return Table([line[0].text for line in units], names, rows, columns, plain)


def _columns(body: list[Line], header: list[Line]) -> list[Span]:
    """Returns the extent of each column."""
    second = min((line[1].left for line in body if len(line) > 1), default=math.inf)
    labels: list[Span] = []
    columns: list[Span] = []
    # The fullest lines go first, as their cells span the least.
    for line in sorted(body, key=len, reverse=True):
        first = line[0]
        if first.left < second - first.size and (first.right < second or not is_amount(first.text)):
            labels.append(first)
            _widen(columns, line[1:])
        elif len(line) > 1:
            _widen(columns, line)
    if labels:
        # A long label may run on under the next column, where that is empty.
        right = min([max(span.right for span in labels), *(column.left for column in columns)])
        columns.append(replace(labels[0], left=min(span.left for span in labels), right=right))
    # A heading with nothing below it still has its column.
    fullest = max(header, key=len, default=[])
    if len(fullest) > len(columns):
        columns += [replace(s) for s in fullest if all(s.overlap(c) < -s.size for c in columns)]
    return _merge_unshared(sorted(columns, key=lambda column: column.left), body + header)


def _widen(columns: list[Span], cells: list[Span]) -> None:
    """Widens the column that each cell alone lies in, or adds one."""
    for span in cells:
        hit = [c for c in columns if c.left < span.right and span.left < c.right]
        if not hit:
            columns.append(replace(span))
        elif len(hit) == 1 and (span.left < hit[0].left or span.right > hit[0].right):
            column = hit[0]
            if sum(other.overlap(column) > 0 for other in cells) == 1:
                column.left = min(column.left, span.left)
                column.right = max(column.right, span.right)


def _merge_unshared(columns: list[Span], lines: list[Line]) -> list[Span]:
    """Joins neighbours that no line tells apart, such as centred dashes beside figures."""
    used: list[set[int]] = [set() for _ in columns]
    if any(len(line) == len(columns) for line in lines):
        return columns
    for number, line in enumerate(lines):
        for span in line:
            used[column_of(span, columns)].add(number)
    while apart := [i for i in range(len(columns) - 1) if not used[i] & used[i + 1]]:
        index = min(apart, key=lambda i: columns[i + 1].left - columns[i].right)
        if columns[index + 1].left - columns[index].right > 4 * columns[index].size:
            break
        columns[index].right = columns.pop(index + 1).right
        used[index] |= used.pop(index + 1)
    return columns


def _cells(line: Line, columns: list[Span]) -> _Cells:
    if len(line) == len(columns):
        return dict(enumerate(line))
    cells: _Cells = {}
    for span in line:
        index = 0 if span.left < columns[0].centre else column_of(span, columns)
        if index in cells:
            cells[index] = replace(
                cells[index], text=f"{cells[index].text} {span.text}", right=span.right
            )
        else:
            cells[index] = span
    return cells


def _rows(lines: list[_Cells], columns: list[Span]) -> list[list[str]]:
    """Joins the lines of each wrapped row."""
    ys = [next(iter(cells.values())).y for cells in lines]
    steps = [0.0, *(below - above for above, below in pairwise(ys)), math.inf]
    whole = [len(cells) > 1 and 0 in cells and not cells[0].text[0].islower() for cells in lines]
    between_rows = [steps[i] for i in range(1, len(lines)) if whole[i] and len(lines[i - 1]) > 1]
    usual = median(between_rows or [steps[i] for i in range(1, len(lines)) if whole[i]] or [0])
    rows: list[list[str]] = []
    opened = False
    for index, (cells, after) in enumerate(zip(lines, [*lines[1:], {}], strict=True)):
        nearer = steps[index + 1] < 0.85 * steps[index]
        opens = bool(rows) and any(rows[-1][1:]) and _opens_row(cells, after, nearer)
        if (
            not rows
            or opens
            or not (
                opened or _same_row(rows[-1], lines[index - 1], cells, steps[index], usual, columns)
            )
        ):
            rows.append([""] * len(columns))
        opened = opens and 0 not in cells
        for column, span in cells.items():
            rows[-1][column] = join_wrapped(rows[-1][column], span.text)
    return rows


def _opens_row(cells: _Cells, after: _Cells, nearer: bool) -> bool:
    """Tells whether a line of words starts a row whose figures stand on the next line."""
    if any(is_amount(span.text) or span.text[0].islower() for span in cells.values()):
        return False
    if not any(is_amount(span.text) for span in after.values()):
        return False
    if set(cells) == {0}:
        return 0 not in after or after[0].text[0].islower()
    return nearer and not cells.keys() & after.keys()


def _same_row(
    row: list[str], above: _Cells, cells: _Cells, step: float, usual: float, columns: list[Span]
) -> bool:
    size = next(iter(cells.values())).size
    clash = any(row[i] and (is_amount(row[i]) or is_amount(span.text)) for i, span in cells.items())
    if clash or step > 1.7 * size:
        return False
    if step < 0.85 * size:
        return True
    if 0 not in cells:
        if not any(row[1:]):
            return True
        # A line that fills every column anew is a row whose label is shared with the one above.
        anew = len(cells) >= max(3, len(columns) - 1) and not any(
            span.text[0].islower() for span in cells.values()
        )
        return not (anew and step > 0.85 * usual) and not any(
            is_amount(span.text) for span in cells.values()
        )
    label, has_values = cells[0], any(row[1:])
    if row[0].endswith(":") and not label.text[0].islower():
        return False
    if _OPEN_END.search(row[0]) or row[0].count("(") > row[0].count(")"):
        return True
    if has_values and len(cells) > 1:
        return step < 0.85 * usual
    if label.text[0].islower() and not row[0][:1].islower():
        return True
    if 0 not in above or above[0].bold != label.bold:
        return False
    # A label wraps only where its next word would not have fitted.
    word = (label.right - label.left) * (len(label.text.split()[0]) + 1) / len(label.text)
    if step < 0.92 * usual:
        return above[0].right + word > columns[0].right - 2 * size
    limit = columns[1].left - 2 * size if len(columns) > 1 else columns[0].right
    return not has_values and above[0].right + word > limit

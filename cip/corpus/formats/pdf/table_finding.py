"""Finds which lines of a region make up tables."""

import math
import re
from statistics import median

from cip.corpus.formats.pdf.model import DIVISION, Line, Span, is_amount, is_year, list_marker

_WIDEST_GAP = 5  # ems between the baselines of two rows
LONGEST_HEADING = 60  # characters in one line of it
_LONGEST_LABEL = 16  # lines
_NO_VALUE = re.compile(r"n/?\.?[am]\.?|nil|none|\W+", re.IGNORECASE)


def find_tables(lines: list[Line]) -> list[tuple[int, int]]:
    """Returns the start and end of each table."""
    tables: list[tuple[int, int]] = []
    index = 0
    margin = min(line[0].left for line in lines)
    usual_size = median(line[0].size for line in lines)
    while index < len(lines):
        if not _has_cells(lines[index]):
            index += 1
            continue
        end = _end(lines, index, margin, usual_size)
        if _is_table([line for line in lines[index:end] if _has_cells(line)], index == 0):
            tables.append((_start(lines, index, end, tables[-1][1] if tables else 0), end))
        index = end
    return tables


def _has_cells(line: Line) -> bool:
    if len(line) == 2 and not is_amount(line[1].text):
        marker, text = line
        if marker.bold and text.bold and DIVISION.match(marker.text):
            return False
        is_marker = list_marker(marker.text) == marker.text or not marker.text.strip("*†‡")
        return not is_marker or text.left - marker.right > 6 * text.size
    return len(line) > 1


def _end(lines: list[Line], first: int, margin: float, usual_size: float) -> int:
    end, figures = first + 1, _amounts(lines[first])
    row = fullest = lines[first]
    for index in range(first + 1, len(lines)):
        line, size = lines[index], lines[index][0].size
        step = (line[0].y - lines[index - 1][0].y) / size
        if step > _WIDEST_GAP or index - end > _LONGEST_LABEL:
            break
        # Close under a row, words are a wrapped cell. Under a caption they are headings.
        apart = step >= 1.4 or (index > end and line[-1].bold)
        if figures and apart and _heads(line, figures, step, margin):
            break
        if not figures and _heads_words(line, row, step):
            break
        if _has_cells(line):
            end, row, figures = index + 1, line, max(_amounts(line), figures, key=len)
            fullest = max(fullest, line, key=len)
            continue
        if size > 1.2 * max(row[-1].size, usual_size):
            break
        at_margin = line[0].left < (margin + row[1].left) / 2 or abs(line[0].left - row[0].left) < 1
        is_label = at_margin and not _in_later_column(line, fullest)
        crosses = line[-1].right > max(row[1].centre, figures[0].centre if figures else 0)
        if is_label and step > 1.9 and line[-1].text[-1] == "." and line[-1].text.count(" ") > 8:
            break
        if is_label and crosses and not _is_section(line, lines[index + 1 : index + 3], figures):
            break
        wrapped = step < 1.4 and (not is_label or line[0].text[0].islower() or step < 0.8)
        if index == end and (wrapped or (step < 2 and is_amount(line[0].text) and not is_label)):
            end = index + 1
    return end


def _in_later_column(line: Line, row: Line) -> bool:
    """Tells whether a lone line lies under one of a row's cells other than the first."""
    limits = [*(span.left for span in row[2:]), math.inf]
    return any(
        abs(line[0].left - span.left) < 2 * span.size and line[-1].right < limit
        for span, limit in zip(row[1:], limits, strict=True)
    )


def _heads_words(line: Line, row: Line, step: float) -> bool:
    """Tells whether a bold row stands apart below a plain one."""
    bold = len(line) > 1 and all(span.bold and not is_amount(span.text) for span in line)
    return bold and step > 1.8 and not any(span.bold for span in row)


def _is_section(line: Line, following: list[Line], figures: list[Span]) -> bool:
    """Tells whether a long line stands between rows that have the same columns."""
    below = next(filter(_has_cells, following), [])
    same = [any(span.overlap(figure) > 0 for figure in figures) for span in _amounts(below)]
    return 2 * sum(same) > len(same) and not line[-1].text.endswith(".")


def _amounts(line: Line) -> list[Span]:
    return [span for span in line[1:] if is_amount(span.text)]


def _heads(line: Line, figures: list[Span], step: float, margin: float) -> bool:
    """Tells whether a line puts new headings over the columns of figures above it."""
    if any(is_amount(span.text) for span in line):
        return False
    over = [
        span
        for span in line
        if span.left > margin + 8 * span.size
        and span.right > figures[0].left - 3 * span.size
        and len(span.text) <= LONGEST_HEADING
        and not _NO_VALUE.fullmatch(span.text)
    ]
    if not any(span.overlap(figure) > -3 * span.size for span in over for figure in figures):
        return False
    return over[0] is line[0] or step > 2.2 or all(s.bold or is_year(s.text) for s in over)


def _is_table(rows: list[Line], at_top: bool) -> bool:
    """Tells cells from the wide spaces of justified text, which do not line up."""
    if len(rows) < 2:
        # The last row of a table may stand alone at the top of a page.
        return len(_amounts(rows[0])) > 1 or (
            at_top and (len(rows[0]) > 2 or any(_amounts(rows[0])))
        )
    if any(_amounts(row) for row in rows):
        return True
    pairs = [
        (span, rows[i - 1] + rows[i - 2 if i > 1 else 0])
        for i in range(1, len(rows))
        for span in rows[i][1:]
    ]
    return 2 * sum(any(aligned(span, other, 1) for other in above) for span, above in pairs) >= len(
        pairs
    )


def aligned(a: Span, b: Span, ems: float = 1 / 3) -> bool:
    apart = min(abs(a.left - b.left), abs(a.right - b.right), abs(a.centre - b.centre))
    return apart < ems * a.size


def _start(lines: list[Line], first: int, end: int, limit: int) -> int:
    """Takes in the lone headings over a table's columns, and the start of its first label."""
    rows = [line for line in lines[first:end] if _has_cells(line)]
    fullest = max(reversed(rows), key=len)
    values = min(row[1].left for row in rows)
    labels = min(fullest[0].right, values)
    for index in range(first - 1, limit - 1, -1):
        span, below = lines[index][0], lines[index + 1][0]
        step = (below.y - span.y) / span.size
        if len(lines[index]) > 1 or step > 2.6 or span.size > 1.15 * fullest[0].size:
            break
        heads = span.left > max(labels, values - 8 * span.size) and span.right > values - span.size
        if heads or (step < 1.4 and span.right < values and below.text[0].islower()):
            first = index
        # A section row may stand between the headings and the first figures.
        elif span.right > values or first - index > 1 or not any(map(_amounts, rows)):
            break
    return first

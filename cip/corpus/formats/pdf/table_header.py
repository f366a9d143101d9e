"""Names each column of a table in full, from the lines that head it."""

import re

from cip.corpus.formats.pdf.model import Line, Span, is_amount, is_year, join_wrapped
from cip.corpus.formats.pdf.table_finding import LONGEST_HEADING, aligned

_DAY = re.compile(r"[a-z]{3}\.? \d\d?,", re.IGNORECASE)
_PERIOD = re.compile(r"\b(?:(?:19|20)\d\d|ended|ending|as of)\b|[a-z]{3} \d\d?,$", re.IGNORECASE)


def header_length(lines: list[Line]) -> int:
    """Counts the lines that head the columns."""
    margin = min(line[0].left for line in lines)
    values = min(line[1].left for line in lines if len(line) > 1)
    figures = next((i for i, line in enumerate(lines) if _has_figures(line, values)), None)
    count, labelled = 0, False
    for index, line in enumerate(lines[:figures]):
        has_label = line[0].left < (margin + values) / 2
        if has_label and len(line) == 1:
            continue
        if any(len(span.text) > LONGEST_HEADING and not span.bold for span in line[has_label:]):
            break
        if count and not all(span.bold or _PERIOD.search(span.text) for span in line[has_label:]):
            last = lines[count - 1][-1]
            wraps = (
                figures is not None and figures - index < 4 and line[0].y - last.y < 1.3 * last.size
            )
            if (has_label and last.bold) or (labelled and not wraps and (has_label or not figures)):
                break
        count, labelled = index + 1, labelled or has_label
    if figures is None and count:
        # Two plain columns of words are as likely to be names and values.
        plain = not lines[0][-1].bold and max(map(len, lines)) == 2
        if plain or any(len(span.text) > LONGEST_HEADING for span in lines[0]):
            return 0
        if count == len(lines):
            return int(len(lines[0]) > 2 and count > 1)
    return count


def _has_figures(line: Line, values: float) -> bool:
    return any(is_amount(span.text) for span in line if span.right > values)


def column_of(span: Span, columns: list[Span]) -> int:
    """Returns the column that a span overlaps most, or else the nearest."""
    overlaps = [span.overlap(column) for column in columns]
    return overlaps.index(max(overlaps))


def column_names(header: list[Line], columns: list[Span]) -> list[str]:
    """Works up from the lowest line, and gives a heading to every column that it spans."""
    names = [""] * len(columns)
    tops: dict[int, tuple[Span, range]] = {}
    covered = [[_covered(span, columns) for span in line] for line in header]
    headed = {home[0] for homes in covered for home in homes if len(home) == 1}
    for line, homes in zip(reversed(header), reversed(covered), strict=True):
        wrapped = [
            _wrapped_onto(span, home, homes, tops) for span, home in zip(line, homes, strict=True)
        ]
        even = [] if all(wrapped) else _even_groups(line, homes, names, columns)
        start = 1
        for index, (span, home) in enumerate(zip(line, homes, strict=True)):
            free = range(start, homes[index + 1][0] if index + 1 < len(line) else len(columns))
            if not home[0]:
                reach = home
            elif even or wrapped[index]:
                reach = even.pop(0) if even else wrapped[index]
            elif any(names[i] for i in home) or (len(line) == 1 and any(names)):
                reach = _centred_reach(span, home, free, columns, names)
            else:
                # The lowest heading spreads only to columns that have none of their own.
                first = max([free.start, *(i + 1 for i in headed if i < home.start)])
                stop = min([free.stop, *(i for i in headed if i >= home.stop)])
                reach = _centred_reach(span, home, range(first, stop), columns, names)
            for column in reach:
                names[column] = join_wrapped(span.text, names[column])
                tops[column] = (span, reach)
            if len(reach) == 1 and reach[0]:
                own = columns[reach[0]]
                own.left, own.right = min(own.left, span.left), max(own.right, span.right)
            start = max(start, reach.stop)
    return names


def _covered(span: Span, columns: list[Span]) -> range:
    best = column_of(span, columns)
    if best == 0 and (len(columns) == 1 or span.left < columns[0].centre):
        return range(1)
    under = [
        index
        for index, column in enumerate(columns)
        if index and span.overlap(column) > min(span.size, (column.right - column.left) / 2)
    ]
    return range(under[0], under[-1] + 1) if under else range(best, best + 1)


def _wrapped_onto(
    span: Span, home: range, homes: list[range], tops: dict[int, tuple[Span, range]]
) -> range:
    """Returns the columns of the heading that a span is an earlier line of, or none."""
    if home[0] not in tops or tops[home[0]] != tops.get(home[-1]):
        return range(0)
    below, reach = tops[home[0]]
    tight = below.y - span.y < 1.4 * span.size and aligned(span, below)
    # A period over the middle of three columns looks just like a wrapped line.
    crowded = any(other.stop == reach.start > 1 or other.start == reach.stop for other in homes)
    same_kind = crowded or not _PERIOD.search(span.text) or below.text[0].islower()
    shared = any(other != home and other[0] in reach for other in homes)
    return reach if tight and same_kind and not shared else range(0)


def _even_groups(
    line: Line, homes: list[range], names: list[str], columns: list[Span]
) -> list[range]:
    """Shares out columns whose names repeat, as in 2022, 2021, 2022, 2021, among their headings."""
    homes = [home for home in homes if home[0]]
    named = [index for index, name in enumerate(names) if index and name]
    if not homes or len(named) <= len(homes) or len(named) % len(homes):
        return []
    size = len(named) // len(homes)
    parts = [named[start : start + size] for start in range(0, len(named), size)]
    groups = [range(part[0], part[-1] + 1) for part in parts]
    if len(groups) == 1:
        repeats = all(is_year(names[index]) for index in named)
    else:
        repeats = len({tuple(names[index] for index in part) for part in parts}) == 1
    last, left, right = line[-1], columns[groups[-1][0]].left, columns[groups[-1][-1]].right
    placed = abs(last.centre - (left + right) / 2) < 0.15 * (right - left) or last.left <= left + 1
    spans = _PERIOD.search(last.text) or placed
    inside = all(home[len(home) // 2] in group for home, group in zip(homes, groups, strict=True))
    return groups if repeats and spans and inside else []


def _centred_reach(
    span: Span, home: range, free: range, columns: list[Span], names: list[str]
) -> range:
    """Returns the widest run of free columns over which a heading is centred."""
    errors = {}
    for first in range(min(free.start, home.start), home.start + 1):
        for stop in range(home.stop, max(free.stop, home.stop) + 1):
            # Figures stand at the right of their cells, so a cell starts further left.
            left = columns[first].left
            slack = min(left - columns[first - 1].right, 4 * span.size)
            off = (left + columns[stop - 1].right) / 2 - span.centre
            errors[range(first, stop)] = max(-off, off - slack / 2, 0)
    allowed = min(errors.values()) + 0.7 * span.size
    fitting = [reach for reach, error in errors.items() if error <= allowed]
    if _DAY.search(span.text):
        fitting = [r for r in fitting if not any(_DAY.search(names[i]) for i in r)] or [home]
    # No heading spans two columns that would then have the same name.
    distinct = [reach for reach in fitting if _differ([names[i] for i in reach])]
    return max(distinct or fitting, key=len)


def _differ(names: list[str]) -> bool:
    given = [name for name in names if name]
    return len(set(given)) == len(given)

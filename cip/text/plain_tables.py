"""Find tables of figures that have no bars or tabs, as in text copied from a PDF.

A row is a label and the figures after it, whether they share its line or stand one to a line.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from cip.text.quantities import MONTH_NAME
from cip.text.spans import Span

_LINE = re.compile(r"\S(?:.*\S)?")
_TOKEN = re.compile(r"\S+")
_FIGURE = re.compile(
    r"[-−–+]?[$€£¥]?\(?[-−–]?[$€£¥]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?%?\)?%?|[—–#-]|n/[am]", re.I
)
_YEAR = re.compile(r"(?:19|20)\d\d")
_MONTH_END = re.compile(rf"{MONTH_NAME}$")
_DAY = re.compile(rf"{MONTH_NAME}\.?\s*\d{{1,2}}\b")
_PERIOD = re.compile(
    r"(?:\b(?:FY|[QH][1-4])\s?)?(?<![\d$.])(?:19|20)\d\d\b(?P<versus> vs\.? \d{4})?|\bFY ?\d\d\b"
)
_CHANGE = re.compile(r"change|increase|variance|growth|\bvs\b", re.I)
_UNIT_LINE = re.compile(r"(?:thousand|million|billion)s\b|000s?\b", re.I)
_LONGEST_LINE = 250
_LONGEST_TITLE = 100
_LONGEST_HEADER = 500
_LONGEST_GAP = 450  # Characters of labels between two rows of figures.
_MOST_COLUMNS = 30


@dataclass
class PlainRow:
    label: Span
    end: int
    cells: list[Span] = field(default_factory=list)

    @property
    def span(self) -> Span:
        return Span(self.label.start, self.end)


@dataclass
class PlainTable:
    text: str
    header_lines: list[Span]
    rows: list[PlainRow]

    @property
    def header(self) -> Span | None:
        lines = self.header_lines
        return Span(lines[0].start, lines[-1].end) if lines else None

    @property
    def span(self) -> Span:
        return Span((self.header or self.rows[0].label).start, self.rows[-1].end)

    @cached_property
    def width(self) -> int:
        return Counter(len(r.cells) for r in self.rows if len(r.cells) > 1).most_common(1)[0][0]

    @cached_property
    def headings(self) -> list[str]:
        """The headings of the leading columns, as far as the header makes them certain."""
        lines = [line.of(self.text) for line in self.header_lines]
        return self._periods(lines) or self._names(lines)

    def _periods(self, lines: list[str]) -> list[str]:
        dated = [line for line in lines if _PERIOD.search(line)]
        # A title such as "Years 2022 and 2021" may repeat the columns.
        dated = [line for line in dated if " and " not in line] or dated
        periods = [m[0] for line in dated for m in _PERIOD.finditer(line) if not m["versus"]]
        header = " ".join(lines)
        if len(days := _DAY.findall(header)) == len(periods):
            periods = [f"{day}, {period}" for day, period in zip(days, periods, strict=True)]
        changes_follow = _CHANGE.search(header) and not re.search(r"(?:%|percent) of", header, re.I)
        is_leading = 1 < len(set(periods)) == len(periods) < self.width and changes_follow
        return periods if len(periods) == self.width or is_leading else []

    def _names(self, lines: list[str]) -> list[str]:
        last = re.split(r" {2,}", lines[-1]) if lines else []
        if self.width <= len(last) <= self.width + 1:
            return last[-self.width :]
        units = [index for index, line in enumerate(lines) if _UNIT_LINE.search(line)]
        below = lines[units[-1] + 1 :] if units else []
        return below if len(below) == self.width else []


def plain_tables(text: str) -> list[PlainTable]:
    tables: list[PlainTable] = []
    above: list[PlainRow] = []
    body: list[PlainRow] = []
    gap: list[PlainRow] = []
    for row in [*_rows(text), None]:
        if row and not row.cells:
            gap.append(row)
            continue
        if body and (row is None or _parts_tables(text, gap)):
            if sum(len(member.cells) > 1 for member in body) > 1:
                tables.append(_table(text, above, body))
            body = []
        if row and body:
            body += [*gap, row]
        elif row and len(row.cells) > 1:
            above, body = gap, [row]
        elif row:  # A lone figure above a table is a page number.
            gap.append(PlainRow(row.span, row.end))
            continue
        gap = []
    return tables


def _rows(text: str) -> Iterator[PlainRow]:
    row = None
    for line in _LINE.finditer(text):
        label, cells = _read_line(text, Span(*line.span()))
        if row and not label.length and _may_be_label(row.label.of(text)):
            if len(row.cells) < _MOST_COLUMNS:
                row.cells, row.end = row.cells + cells, line.end()
                continue
            label, cells = Span(*line.span()), []
        if row:
            yield row
        row = PlainRow(label, line.end(), cells)
    if row:
        yield row


def _read_line(text: str, line: Span) -> tuple[Span, list[Span]]:
    """Split a line into its label and the figures that end it. Years stay with the label."""
    words = line.of(text)
    if words[-1] not in "0123456789)%$€£¥—–#-" or not _may_be_label(words):
        return line, []
    cells: list[Span] = []
    end = line.end
    for token in reversed(list(_TOKEN.finditer(text, *line))):
        if _FIGURE.fullmatch(token[0]):
            percent = re.match(r" ?%", text[token.end() : line.end])
            cells.insert(0, Span(token.start(), token.end() + (percent.end() if percent else 0)))
        elif token[0].strip("$€£¥%)"):
            break
        end = token.start()
    is_day = bool(_MONTH_END.search(text[line.start : end].rstrip()))
    while cells and (is_day or _YEAR.fullmatch(cells[0].of(text))):
        end, is_day = cells.pop(0).end, False
    return Span(line.start, line.start + len(text[line.start : end].rstrip(" .…"))), cells


def _may_be_label(line: str) -> bool:
    is_marked = "|" in line or "\t" in line or re.match(r'#+ \w|["{\[]', line)
    return len(line) <= _LONGEST_LINE and not is_marked


def _is_title(line: str) -> bool:
    ends_sentence = line.endswith(".") and (line[0].islower() or line.count(" ") > 3)
    return len(line) <= _LONGEST_TITLE and _may_be_label(line) and not ends_sentence


def _parts_tables(text: str, gap: Sequence[PlainRow]) -> bool:
    """Tell whether the lines between two rows are prose or another table's header."""
    lines = [row.span.of(text) for row in gap]
    periods = sum(len(_PERIOD.findall(line)) for line in lines if not re.search("[$;]", line))
    is_prose = any(line.endswith(".") and not _is_title(line) for line in lines)
    too_long = sum(map(len, lines)) > _LONGEST_GAP
    return periods > 1 or is_prose or too_long or not all(map(_may_be_label, lines))


def _table(text: str, above: list[PlainRow], body: list[PlainRow]) -> PlainTable:
    start = len(above)
    while (
        start
        and _is_title(above[start - 1].span.of(text))
        and above[-1].end - above[start - 1].label.start <= _LONGEST_HEADER
    ):
        start -= 1
    titles = [row.span for row in above[start:]]
    lines = [title.of(text) for title in titles]
    dated = [n for n, line in enumerate(lines, 1) if _PERIOD.search(line)]
    scaled = [n for n, line in enumerate(lines, 1) if _UNIT_LINE.search(line)]
    # Labels below the periods head groups of rows, and so does a lone year below named columns.
    end = max(dated + scaled) if dated else len(lines)
    if len(dated) == 1 and end == dated[0] > 1 and _YEAR.fullmatch(lines[end - 1]):
        end -= 1
    table = PlainTable(text, titles[:end], _unwrapped(text, [*above[start + end :], *body]))
    for row in table.rows:
        # Where the cells stand below their label, a figure on the label's line is part of it.
        extra = row.cells[: -table.width]
        if extra and 0 <= text.find("\n", row.label.end) - extra[-1].end <= 2:
            row.label, row.cells = Span(row.label.start, extra[-1].end), row.cells[len(extra) :]
    return table


def _unwrapped(text: str, rows: list[PlainRow]) -> list[PlainRow]:
    """Join each label that runs over several lines."""
    joined: list[PlainRow] = []
    for row in rows:
        first = text[row.label.start]
        if joined and not joined[-1].cells and (first.islower() or first in "$("):
            row = PlainRow(Span(joined.pop().label.start, row.label.end), row.end, row.cells)
        joined.append(row)
    return joined

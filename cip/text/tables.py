"""Read the rows of a text as tables, so that a cell has its row label, column heading and unit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from cip.text.plain_tables import PlainTable
from cip.text.spans import Span
from cip.text.structure import Sentence

_MOST_HEADER_ROWS = 4
_CAPTION_SENTENCES = 4
_RULE = re.compile(r"\n[^\S\n]*[|:+ ]*--")
_YEAR = re.compile(r"(?:19|20)\d\d")
_FIGURE = re.compile(r"[-−–+(\s$€£¥]*\d[\d,. ]*[%)\sxkmb]*", re.I)
_SCALE = re.compile(
    r"(?:(?:[$€£¥]|\b(?:USD|EUR|GBP|dollars|euros|pounds))\s*)?"
    r"(?:\bin (?:[$€£¥]\s?|[A-Z]{3} )?(?:thousand|million|billion)s?\b"
    r"|(?<![\d.] )\b(?:thousand|million|billion)s\b(?! of (?!dollars|euros|pounds|US|U\.S))"
    r"|[$€£¥]\s?(?:thousand|million|billion|['’]?000s?|mm|mn|bn|[kmb])\b|['’]000s?\b)",
    re.I,
)
_NOTE = re.compile(r"\W*(?:note\b|(?:all )?(?:figures|amounts|values|numbers)\b).{0,80}$", re.I)
_EXCEPTION = re.compile(r"\bexcept\b[^)]*\bshare\b", re.I)
_PER_SHARE = re.compile(r"\bper (?:\w+ ){0,2}share\b|\bEPS\b", re.I)
_BRACKETED_UNIT = re.compile(
    r"[(\[](?:in )?(%|[$€£¥]|USD|EUR|GBP|percent|(?:hour|day|week|month|year)s"
    r"|[kmµμcn]?[glLmsW]|mmHg|[\w%µμ]{1,6}/[\w²^.]{1,8})[)\]]|,? (%)$"
)


@dataclass(frozen=True)
class Cell:
    text: str
    span: Span
    row_label: str
    row_group: str  # the label above a run of rows, such as "Current assets:"
    column_heading: str
    unit: str | None  # as the text writes it, such as "in millions" or "mg/dL"


class Table:
    """`rows` are indexes of `sentences`, and so are `header`, `caption` and `group_of`."""

    def __init__(
        self, text: str, sentences: Sequence[Sentence], rows: range, plain: PlainTable | None = None
    ) -> None:
        self._text, self._sentences, self.rows, self._plain = text, sentences, rows, plain
        self._spans: dict[int, list[Span]] = {}
        if plain:
            header = [[plain.header]] if plain.header else []
            body = [[row.label, *row.cells] for row in plain.rows]
            self._spans = dict(zip(rows, header + body, strict=True))

    @cached_property
    def header(self) -> list[int]:
        """The rows above the rule or, with no rule, the first ones that hold no figures."""
        if self._plain:
            return [self.rows[0]] if self._plain.header else []
        top = self.rows[:_MOST_HEADER_ROWS]
        ruled = [row for row in top if _RULE.match(self._text, self._sentences[row].span.end)]
        if not ruled and any(map(_is_figure, self._texts(top[0])[1:])):
            return []
        last = ruled[0] if ruled else top[0]
        return [
            *range(top[0], last + 1),
            *takewhile(self._is_heading_row, range(last + 1, top.stop)),
        ]

    @cached_property
    def caption(self) -> list[int]:
        """The sentence that introduces the table, and the nearest one that gives its scale."""
        first = self._sentences[self.rows[0]]
        above = []
        for index in range(self.rows[0] - 1, max(self.rows[0] - _CAPTION_SENTENCES, 0) - 1, -1):
            sentence = self._sentences[index]
            if sentence.kind == "row" or not {*sentence.headings[:-1]} <= {*first.headings}:
                break
            above.append(index)
        introduces = [index for index in above[:1] if self._sentences[index].kind == "prose"]
        scaled = [index for index in above if _SCALE.search(self._sentences[index].text)]
        return sorted({*introduces, *scaled[:1]})

    def group_of(self, row: int) -> int | None:
        return self._groups.get(row)

    def cells(self, row: int) -> list[Cell]:
        """The filled cells after the row's label. A header row has none."""
        if row in self.header:
            return []
        label, *_ = texts = self._texts(row)
        group = self.group_of(row)
        above = "" if group is None else self._texts(group)[0]
        cells = []
        for column, (words, span) in enumerate(zip(texts, self._split(row), strict=True)):
            if column and words:
                heading = self._heading(column, len(texts))
                unit = "%" if words.rstrip(")").endswith("%") else self._unit(label, above, heading)
                cells.append(Cell(words, span, label, above, heading, unit))
        return cells

    @cached_property
    def _groups(self) -> dict[int, int]:
        groups, group = {}, None
        for row in self.rows[len(self.header) :]:
            label, *rest = self._texts(row)
            if label and not set(rest) - {"", label}:
                group = row
            elif group is not None:
                groups[row] = group
                if label.lower().startswith("total"):
                    group = None
        return groups

    def _is_heading_row(self, row: int) -> bool:
        """Years or units often stand in a row of their own, below the first."""
        label, *rest = self._texts(row)
        filled = [text for text in rest if text]
        if not filled or any(map(_is_figure, filled)):
            return False
        names_years = all(map(_YEAR.fullmatch, filled)) and not self._texts(self.rows[0])[0]
        return not label or names_years or bool(_SCALE.search(label))

    def _heading(self, column: int, width: int) -> str:
        if self._plain:
            # A short row has lost its blank cells, so its columns are unknown.
            known = self._plain.headings if width == self._plain.width + 1 else []
            return "".join(known[column - 1 : column])
        parts = []
        for row in self.header:
            texts = self._texts(row)
            # A header may leave out the cell above the labels.
            texts = [""] * (len(texts) == width - 1) + texts
            filled = [text for text in texts[1:] if text]
            spans_all = len(filled) == 1 and row != self.header[-1]
            parts.append(filled[0] if spans_all else "".join(texts[column : column + 1]))
        return " ".join(dict.fromkeys(part for part in parts if part))

    def _unit(self, label: str, group: str, heading: str) -> str | None:
        for near in (label, heading, group):
            if scale := _SCALE.search(near):
                if not (_EXCEPTION.search(near) and _PER_SHARE.search(f"{group} {label}")):
                    return scale[0]
            elif unit := _BRACKETED_UNIT.search(near):
                return unit[1] or unit[2]
        if is_per_share(label, group):
            return None
        corner = [self._texts(row)[0] for row in self.header]
        above = [self._sentences[index].text for index in reversed(self.caption)]
        below = [sentence.text for sentence in self._sentences[self.rows.stop : self.rows.stop + 1]]
        for far in (*corner, *above, *filter(_NOTE.match, below)):
            if scale := _SCALE.search(far):
                return scale[0]
        return None

    def _texts(self, row: int) -> list[str]:
        return [span.of(self._text).replace("\\|", "|") for span in self._split(row)]

    def _split(self, row: int) -> list[Span]:
        if row not in self._spans:
            self._spans[row] = _cell_spans(self._text, self._sentences[row])
        return self._spans[row]


def is_per_share(label: str, group: str) -> bool:
    """Amounts for one share are never in the table's thousands or millions."""
    return bool(_PER_SHARE.search(f"{group} {label}")) and "shares" not in label.lower()


def _is_figure(text: str) -> bool:
    return len(text) < 40 and bool(_FIGURE.fullmatch(text)) and not _YEAR.fullmatch(text)


def _cell_spans(text: str, row: Sentence) -> list[Span]:
    start, end = row.span
    bar = r"(?<!\\)\|" if "|" in row.text else r"\t"
    cuts = [start + found.start() for found in re.finditer(bar, row.text)]
    if bar == r"\t" and text[start - 1 : start] == "\t":
        cuts.insert(0, start - 1)
        start -= 1
    elif len(cuts) > 1 and cuts[0] == start and cuts[-1] == end - 1:  # The outer bars part nothing.
        start, end, cuts = start + 1, end - 1, cuts[1:-1]
    spans = []
    for left, right in zip([start, *(cut + 1 for cut in cuts)], [*cuts, end], strict=True):
        words = text[left:right]
        left += len(words) - len(words.lstrip())
        spans.append(Span(left, left + len(words.strip())))
    return spans

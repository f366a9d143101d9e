"""Walks a parsed page, and collects its paragraphs and tables."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from cip.corpus.formats.html.controls import control_text
from cip.corpus.formats.html.css import Style, Styles
from cip.corpus.formats.html.lists import LISTS, Counters, in_list
from cip.corpus.formats.html.look import Attributes, Look, display, integer, look_of
from cip.corpus.formats.markup.blocks import Block, Cell, Paragraph, Row, Table
from cip.corpus.formats.markup.inline import Run, join_runs
from cip.corpus.formats.markup.symbols import in_font

# A visit yields the visits of its children, so that no depth of nesting overflows the stack.
Visit = Iterator[Any]

_MEANINGFUL = re.compile(r"[\w✓✔✗✘☐☑☒$€£]")


class Page:
    def __init__(self, source: str) -> None:
        page = LexborHTMLParser(source, scripting=True)
        self._page, self._styles, self._counters = page, Styles(page), Counters()
        self._blocks: list[Block] = []
        self._runs: list[Run] = []
        self._marker = ""  # It waits for the first text of its item.
        self._table: Table | None = None
        self._row: Row | None = None
        self._in_cell = False
        self._note_marks: dict[str, str] = {}

    def read(self) -> list[Block]:
        visits = [self._element(self._page.root, Look(), 0)] if self._page.root else []
        while visits:
            if (inner := next(visits[-1], None)) is None:
                visits.pop()
            else:
                visits.append(inner)
        return self._blocks

    def _element(self, node: LexborNode, outer: Look, level: int) -> Visit:
        tag, attributes = node.tag or "", node.attributes
        style = self._styles.of(node, attributes.get("style") or "")
        if (kind := display(tag, attributes, style)) == "none":
            return
        look = in_list(tag, attributes, style, look_of(node, attributes, style, outer))
        if tag == "a" and (mark := self._note_marks.get(attributes.get("name") or "")):
            is_mark = f"[{node.text(strip=True)}]" == mark  # It starts the text of a note.
            look = replace(look, script="note") if is_mark else look
        is_block = not kind.startswith(("inline", "contents")) and outer.script != "note"
        if is_block:
            self._end_paragraph(outer)
        has_marker = self._number(node, attributes, style, kind, look, level)
        first_run = len(self._runs)
        if tag == "br":
            self._runs.append(Run("\n"))
        elif (shown := control_text(node, attributes, self._in_cell)) is not None:
            self._write(f" {shown} ", look)
        elif kind.startswith("table"):
            yield from self._table_part(node, attributes, kind, look, level)
        else:
            yield from self._children(node, look, level, apart=kind.endswith(("flex", "grid")))
        if (href := attributes.get("href")) and "#" in href:
            mark = join_runs(run for run in self._runs[first_run:] if run.script == "note")
            if mark:
                self._note_marks[href.partition("#")[2]] = mark
                self._runs.append(Run(",", "note"))  # Marks 1 and 2, side by side, are not 12.
        if is_block:
            self._end_paragraph(look)
        if has_marker:
            self._marker = ""
        self._counters.leave(level)

    def _children(self, node: LexborNode, look: Look, level: int, apart: bool = False) -> Visit:
        tag = node.tag
        for child in node.iter(include_text=True):
            if child.is_text_node:
                self._write(child.text_content or "", look)
            elif child.is_element_node:
                yield self._element(child, look, level + 1)
                if apart:
                    self._runs.append(Run(" "))
                elif tag in ("msup", "msub"):
                    look = replace(look, script="power" if tag == "msup" else "sub")
                elif tag == "mfrac":
                    self._write("/", look)
                    tag = None

    def _write(self, text: str, look: Look) -> None:
        if look.is_shown:
            text = text if look.keeps_lines else text.replace("\n", " ")
            self._runs.append(Run(in_font(text, look.font), look.script))

    def _end_paragraph(self, look: Look) -> None:
        if self._runs and (text := join_runs(self._runs)):
            if look.keeps_lines and not any(run.script for run in self._runs):
                text = "".join(run.text for run in self._runs).strip("\n").rstrip()
            self._blocks.append(Paragraph(text, look.heading, self._marker, max(look.depth, 0)))
            self._marker = ""
        self._runs = []

    def _number(
        self,
        node: LexborNode,
        attributes: Attributes,
        style: Style,
        kind: str,
        look: Look,
        level: int,
    ) -> bool:
        """Counts the element and writes what CSS puts before it. Tells if it is a list item."""
        counters, is_item = self._counters, kind == "list-item" or node.tag == "li"
        if node.tag in LISTS:
            counters.count_list(node, attributes, level)
        elif is_item:
            counters.count_item(attributes, level)
        counters.count(style, level)
        before = ""
        if (part := self._styles.of(node, part="before")) and display("", {}, part) != "none":
            counters.count(part, level + 1)
            before = counters.content(part, attributes, level + 1)
        is_number = bool(re.search(r"counter|attr", part.get("content", "")))
        if is_item and kind.startswith("inline"):
            self._runs.append(Run(" "))
        elif is_item:
            own = counters.content(self._styles.of(node, part="marker"), attributes, level)
            own = before if is_number else own if re.search(r"\w", own) else ""
            note = self._note_marks.get(attributes.get("id") or "")
            self._marker = note or own.strip() or counters.marker(look.list_style)
            return True
        # Other content is decoration, or repeats a column's heading for a narrow screen.
        if _MEANINGFUL.search(before) and not (is_number and kind == "table-cell"):
            self._write(f"{before} " if is_number else before, look)
        return False

    def _table_part(
        self, node: LexborNode, attributes: Attributes, kind: str, look: Look, level: int
    ) -> Visit:
        outer = self._table, self._row, self._blocks, self._in_cell
        table, row, role = self._table, self._row, attributes.get("role")
        if kind == "table":
            self._table, self._row = Table(is_layout=role in ("presentation", "none")), None
        elif kind == "table-row" and table:
            self._row = Row(is_header=_is_header(node))
            table.rows.append(self._row)
        elif kind == "table-cell" and row:
            columns = min(max(integer(attributes.get("colspan"), 1), 1), 1000)
            row.cells.append(Cell([], columns, _rows_covered(node, attributes)))
            self._table, self._row, self._in_cell = None, None, True
            self._blocks = row.cells[-1].blocks
        yield from self._children(node, look, level)
        self._end_paragraph(look)
        if kind == "table" and self._table:
            self._blocks.append(self._table)
        self._table, self._row, self._blocks, self._in_cell = outer


def _is_header(row: LexborNode) -> bool:
    cells = [cell for cell in row.iter() if cell.is_element_node]
    heads = [c.tag == "th" or c.attributes.get("role") == "columnheader" for c in cells]
    in_head = row.parent is not None and row.parent.tag == "thead"
    # The corner above the row labels is often a plain cell.
    return in_head or (any(heads) and all(heads[1:]))


def _rows_covered(cell: LexborNode, attributes: Attributes) -> int:
    """A merged cell ends with its group of rows, and a `rowspan` of 0 reaches that far."""
    wanted, count = integer(attributes.get("rowspan"), 1), 1
    row = cell.parent
    while count != wanted and wanted >= 0 and row and (row := row.next):
        if row.is_element_node:
            count += 1
    return count

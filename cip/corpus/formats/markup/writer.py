"""Writes paragraphs, lists and tables as light Markdown."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from cip.corpus.formats.markup.blocks import Block, Cell, Paragraph, Table
from cip.corpus.formats.markup.grid import Line, Slot, header_rows, lay_out

BULLETS = "•◦▪▫■●○·‣⁃➢►\uf0b7\uf0a7"
_TYPED_BULLET = re.compile(rf"[{BULLETS}]\s*(?=\S)")
_MARKER = re.compile(
    rf"[{BULLETS}*–-]|[(\[]?(?:\d{{1,3}}|[a-zA-Z]|[ivxIVX]+)[.)\]]|\d{{1,2}}(?:\.\d{{1,2}})+\.?"
)
# Contracts put whole clauses in a heading style, to have them numbered.
_HEADING_CHARS = 200
# A longer merged cell is written once, and not in every place that it covers.
_REPEATED_CHARS = 300
_PAGE_CHARS = 2_000


def markdown(blocks: Iterable[Block]) -> str:
    parts: list[str] = []
    in_list = False
    for text, is_item in _pieces(blocks):
        parts += ["\n" if is_item and in_list else "\n\n", text]
        in_list = is_item
    return "".join(parts[1:])


def _pieces(blocks: Iterable[Block]) -> Iterator[tuple[str, bool]]:
    """Yields the text of each block, and whether it is a list item."""
    for block in blocks:
        if isinstance(block, Table):
            yield from _table(block)
        elif block.text:
            yield _paragraph(block)


def _paragraph(paragraph: Paragraph) -> tuple[str, bool]:
    if not paragraph.marker and (bullet := _TYPED_BULLET.match(paragraph.text)):
        paragraph = replace(paragraph, text=paragraph.text[bullet.end() :], marker="-")
    line = _one_line(paragraph)
    if paragraph.heading and len(paragraph.text) <= _HEADING_CHARS:
        return f"{'#' * min(paragraph.heading, 6)} {line}", False
    if paragraph.marker:
        return "  " * paragraph.depth + line, True
    return paragraph.text, False


def _one_line(block: Block) -> str:
    if isinstance(block, Paragraph):
        return " ".join(f"{block.marker} {block.text}".split()) if block.text else ""
    rows = (", ".join(filter(None, map(_cell_text, row.cells))) for row in block.rows)
    return "; ".join(filter(None, rows))


def _cell_text(cell: Cell) -> str:
    return " ".join(filter(None, map(_one_line, cell.blocks)))


def _table(table: Table) -> Iterator[tuple[str, bool]]:
    rows = [cells for row in table.rows if (cells := list(filter(_cell_text, row.cells)))]
    is_headed = any(row.is_header for row in table.rows)
    if rows and not is_headed and all(map(_is_list_item, rows)):
        for number, item in rows:
            marker, (first, *rest) = _cell_text(number), item.blocks
            assert isinstance(first, Paragraph)
            yield from _pieces([replace(first, marker="-" if marker in BULLETS else marker), *rest])
    elif table.is_layout or (not is_headed and _is_layout(rows)):
        yield from _pieces(block for cells in rows for cell in cells for block in cell.blocks)
    elif lines := lay_out(table, _cell_text):
        # A first row that is merged across the table is its title.
        while len(lines) > 1 and len(set(lines[0].slots)) == 1 < len(lines[0].slots):
            yield lines.pop(0).slots[0].text, False
        yield _pipe_table(lines), False


def _is_list_item(cells: list[Cell]) -> bool:
    """Filings and e-mails set a list as a table, with the number in the first column."""
    if len(cells) != 2 or not _MARKER.fullmatch(_cell_text(cells[0])):
        return False
    first = cells[1].blocks[0]
    is_text = isinstance(first, Paragraph) and not first.marker
    return is_text and bool(re.search(r"[^\W\d]{3}", _one_line(first)))


def _is_layout(rows: list[list[Cell]]) -> bool:
    """Tells a table that only places the parts of a page from a table of data."""
    wide_rows = sum(len(cells) > 1 for cells in rows)
    sections = [cell for cells in rows for cell in cells if _holds_sections(cell)]
    if sections and (wide_rows < 2 or any(len(_cell_text(c)) > _PAGE_CHARS for c in sections)):
        return True
    return not wide_rows


def _holds_sections(cell: Cell) -> bool:
    has_parts = any(isinstance(block, Table) or block.heading for block in cell.blocks)
    return has_parts or len(cell.blocks) > 2


def _pipe_table(lines: list[Line]) -> str:
    written: set[Slot] = set()
    rows = []
    for line in lines:
        # A row that is merged across the table names the rows below it, and is no value.
        is_label = len(set(line.slots)) == 1
        cells = []
        for slot in line.slots:
            is_spent = slot in written and (is_label or len(slot.text) > _REPEATED_CHARS)
            cells.append("" if is_spent else slot.text.replace("|", "\\|"))
            written.add(slot)
        rows.append(cells)
    if count := header_rows(lines):
        rows.insert(count, ["---"] * len(rows[0]))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)

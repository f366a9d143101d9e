"""Writes pages as one text in light Markdown."""

import unicodedata
from collections import Counter
from itertools import accumulate

from cip.corpus.formats.pdf.columns import reading_order
from cip.corpus.formats.pdf.headings import Outline
from cip.corpus.formats.pdf.model import PAGE_START, Line, Page, line_text
from cip.corpus.formats.pdf.paragraphs import Paragraph, make_paragraphs, measure
from cip.corpus.formats.pdf.running import remove_running_lines
from cip.corpus.formats.pdf.table_finding import find_tables
from cip.corpus.formats.pdf.tables import Table, make_table
from cip.corpus.formats.pdf.words import mend_words

# A string is set apart from the flow of the text, or is the mark of a page's start.
_Block = Paragraph | Table | str


def write_pages(pages: list[Page]) -> tuple[str, list[int]]:
    """Returns the text, and the offset at which each page starts."""
    remove_running_lines(pages)
    outline = Outline(*_body_style(pages))
    blocks: list[_Block] = []
    for page in pages:
        _add_page(blocks, page, outline)
    marked = mend_words(_markdown(blocks, outline)).replace("\xad", "")
    parts = unicodedata.normalize("NFC", marked).split(PAGE_START)
    text = "".join(parts).rstrip()
    return text, [min(start, len(text)) for start in accumulate(map(len, parts[:-1]))]


def _body_style(pages: list[Page]) -> tuple[float, bool]:
    """Returns the size of most of the text, and whether it is bold."""
    styles: Counter[tuple[float, bool]] = Counter()
    for page in pages[:: len(pages) // 40 + 1]:
        for line in page.lines:
            styles[round(line[-1].size, 1), line[-1].bold] += len(line[-1].text)
    return max(styles, key=styles.__getitem__, default=(10, False))


def _add_page(blocks: list[_Block], page: Page, outline: Outline) -> None:
    own: list[_Block] = []
    for region in reading_order(page.lines):
        new = _region_blocks(region)
        _carry_on(own, new, outline, "")
        own += new
    header: list[_Block] = [
        paragraph
        for line in page.header
        for paragraph in make_paragraphs([line], measure(page.lines or [line]))
    ]
    if not _carry_on(blocks, own, outline, PAGE_START):
        blocks.append(PAGE_START)
    blocks += [*header, *own, *page.asides, *map(line_text, page.footer)]


def _region_blocks(lines: list[Line]) -> list[_Block]:
    blocks: list[_Block] = []
    region, done = measure(lines), 0
    for start, end in find_tables(lines):
        blocks += [*make_paragraphs(lines[done:start], region), make_table(lines[start:end])]
        done = end
    return [*blocks, *make_paragraphs(lines[done:], region)]


def _carry_on(blocks: list[_Block], new: list[_Block], outline: Outline, mark: str) -> bool:
    """Moves the first new paragraph onto the unfinished sentence before it, if there is one."""
    if not new or not isinstance(first := new[0], Paragraph):
        return False
    if outline.is_heading(first) and not first.text[0].islower():
        return False
    for index in range(len(blocks) - 1, -1, -1):
        block = blocks[index]
        if isinstance(block, Table) or block == PAGE_START:
            break
        # Footnotes and side notes are passed over. They move up, to stay on their own page.
        if isinstance(block, str) or block.last.size < 0.88 * first.first.size:
            continue
        if (outline.is_heading(block) and not first.text[0].islower()) or not block.runs_into(
            first
        ):
            break
        if PAGE_START not in block.text:
            blocks.append(blocks.pop(index))
        block.extend(first, mark)
        del new[0]
        return True
    return False


def _markdown(blocks: list[_Block], outline: Outline) -> str:
    pieces: list[str] = []
    indents: list[float] = []
    table, since_table, turned = None, 0, False
    for block in blocks:
        if block == PAGE_START:
            pieces.append(PAGE_START)
            turned = True
            continue
        is_item = isinstance(block, Paragraph) and block.marker and not outline.is_heading(block)
        if isinstance(block, Table):
            if table and since_table <= 2:
                block.carry_on(table, adjacent=turned and since_table == 0)
            text, table, since_table, turned = block.markdown(), block, 0, False
        elif isinstance(block, str):
            text = _escaped(block)
        elif is_item:
            indents = [x for x in indents if x < block.indent - block.first.size] + [block.indent]
            text = "  " * (len(indents) - 1) + block.text
        elif outline.is_heading(block):
            text = f"{'#' * outline.enter(block)} {block.text}"
        else:
            text = _escaped(block.text)
        if not is_item:
            indents = []
        if isinstance(block, Paragraph):
            since_table += 1 if block.lines == 1 and not block.text.endswith(".") else 3
        pieces.append(text + "\n\n")
    return "".join(pieces)


def _escaped(text: str) -> str:
    return "\\" + text if text.startswith(("# ", "##", "|")) else text

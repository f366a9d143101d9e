"""What a document reader returns: light Markdown, and where each page starts in it.

Every reader writes the same marks, which `cip.text.document` reads back:

- A blank line parts paragraphs, and a paragraph is one line.
- A heading starts with one `#` for each level.
- A list item starts with its own number (`7.`, `(b)`, `4.2`) or `-`, two spaces in for each level.
- A table row is `| a | b |`, with a cell for every column, and `\\|` for a bar inside a cell.
  A `| --- | --- |` line follows the rows that head the columns.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from cip.origins import Origin

# Raise it when a change to a reader would give another text for the same file.
READERS_VERSION = 2
# It matches the place of a row whose text is a reader's own work, which that version may change.
CONVERTED_PLACE = r"(?i)\.(pdf|docx|x?html?|xls[xm])(\.\w+)?(,|$)"


@dataclass(frozen=True)
class FileText:
    text: str
    page_starts: list[int] = field(default_factory=list)  # one for each page, even a blank one
    ocr_pages: list[int] = field(default_factory=list)  # counted from 1
    unread_pages: list[int] = field(default_factory=list)  # pictures that no OCR has read


def plain_text(text: str) -> FileText:
    """Form feeds part the pages of a plain text, as pdftotext writes them."""
    breaks = [feed.end() for feed in re.finditer("\f", text)]
    return FileText(text, [0, *breaks] if breaks else [])


def origins_of(
    name: str | None, page_starts: Sequence[int], ocr_pages: Collection[int], span: tuple[int, int]
) -> list[Origin]:
    """Return the origins of a stretch of a file's text, with offsets from that stretch's start."""
    start, end = span
    first = max(bisect_right(page_starts, start), 1)
    pages = range(first, bisect_left(page_starts, end) + 1)
    found = [Origin(max(page_starts[n - 1] - start, 0), name, n, n in ocr_pages) for n in pages]
    return found or ([Origin(0, name)] if name else [])

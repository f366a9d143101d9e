"""What a document reader returns: light Markdown, and where each page starts in it.

Every reader writes the same marks, which `cip.text.document` reads back:

- A blank line parts paragraphs, and a paragraph is one line.
- A heading starts with one `#` for each level.
- A list item starts with its own number (`7.`, `(b)`, `4.2`) or `-`, two spaces in for each level.
- A table row is `| a | b |`, with a cell for every column, and `\\|` for a bar inside a cell.
  A `| --- | --- |` line follows the rows that head the columns.
"""

from dataclasses import dataclass, field

# Raise it when a change to a reader would give another text for the same file.
READERS_VERSION = 2


@dataclass(frozen=True)
class FileText:
    text: str
    page_starts: list[int] = field(default_factory=list)  # one for each page, even a blank one
    ocr_pages: list[int] = field(default_factory=list)  # counted from 1
    unread_pages: list[int] = field(default_factory=list)  # pictures that no OCR has read

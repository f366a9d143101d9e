"""Reads a PDF as light Markdown.

A PDF holds only letters and their places. `pages` takes them from PDFium or Tesseract as spans,
`lines` joins those, and `writing` finds the columns, tables, paragraphs and headings in the lines.
"""

from contextlib import closing

from cip.corpus import limits
from cip.corpus.entries import UnreadableError
from cip.corpus.file_text import FileText
from cip.corpus.formats.pdf import ocr
from cip.corpus.formats.pdf.model import Page
from cip.corpus.formats.pdf.writing import write_pages


def pdf_text(data: bytes) -> FileText:
    from cip.corpus.formats.pdf.pages import PdfFile

    pages, ocr_pages, unread, size = [], [], [], 0
    with closing(PdfFile(data)) as file:
        for index in range(file.page_count):
            page, scanned = file.read(index)
            if scanned and ocr.is_installed() and (read := file.read_by_ocr(index)):
                page = read
                ocr_pages.append(index + 1)
            elif scanned:
                unread.append(index + 1)
            pages.append(page)
            if (size := size + _characters(page)) > limits.RECORD_CHARS:
                raise UnreadableError(
                    f"the PDF has over {limits.RECORD_CHARS:,} characters; split it"
                )
    if len(unread) > len(pages) / 2:
        problem = f"the PDF is scanned: {len(unread)} of {len(pages)} pages are pictures"
        if ocr.is_installed():
            raise UnreadableError(
                f"{problem} in which Tesseract found no clear English text; "
                "scan them again, or run OCR in their language first, for example with ocrmypdf"
            )
        raise UnreadableError(
            f"{problem}; to read them by OCR, install Tesseract with {ocr.INSTALL}"
        )
    text, page_starts = write_pages(pages)
    return FileText(text, page_starts, ocr_pages, unread)


def _characters(page: Page) -> int:
    return sum(len(span.text) for line in page.lines for span in line) + sum(map(len, page.asides))

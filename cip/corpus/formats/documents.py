"""A file that is one document: its text is the context, and its name goes into the metadata."""

from collections.abc import Callable, Iterator
from typing import IO

from cip.corpus import limits
from cip.corpus.decoding import decode
from cip.corpus.entries import DOCUMENT_NAMES, Entry, UnreadableError
from cip.corpus.file_text import FileText, origins_of, plain_text
from cip.corpus.formats.docx import docx_text
from cip.corpus.formats.html import html_text
from cip.corpus.formats.pdf import pdf_text
from cip.corpus.values import as_text, valid_text

_TEXT_OF: dict[str, Callable[[bytes], str]] = {"text": decode, "html": html_text, "docx": docx_text}


def read_document(name: str, file: IO[bytes], kind: str) -> Iterator[Entry]:
    read = document_text(read_whole(file, kind), kind)
    notes = {"scanned_pages": read.unread_pages} if read.unread_pages else {}
    origins = origins_of(valid_text(name), read.page_starts, read.ocr_pages, (0, len(read.text)))
    cells: list[object] = [read.text, name, *notes.values()]
    yield Entry("", (*DOCUMENT_NAMES, *notes), cells, origins=tuple(origins))


def read_whole(file: IO[bytes], kind: str) -> bytes:
    # No encoding spends more than four bytes on a character.
    limit = 4 * limits.RECORD_CHARS if kind == "text" else limits.WHOLE_BYTES
    data = bytearray()
    while block := file.read(1 << 20):
        data += block
        if len(data) > limit:
            raise UnreadableError(f"the document is over the limit of {limit:,} bytes; split it")
    if not data:
        raise UnreadableError("the file is empty; remove it or copy it again")
    return bytes(data)


def document_text(data: bytes, kind: str) -> FileText:
    if kind == "pdf":
        read = pdf_text(data)
    else:
        # The start is kept as it is, so that offsets also count from the start of a text file.
        read = plain_text(as_text(_TEXT_OF[kind](data), "document").rstrip())
    if not read.text.strip():
        raise UnreadableError("the document has no text; if it holds pictures of text, run OCR")
    if len(read.text) > limits.RECORD_CHARS:
        raise UnreadableError(
            f"the document has {len(read.text):,} characters, "
            f"over the limit of {limits.RECORD_CHARS:,}; split it"
        )
    return read

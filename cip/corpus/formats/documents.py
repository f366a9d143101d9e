"""A file that is one document: its text is the context, and its name goes into the metadata."""

from collections.abc import Callable, Iterator
from typing import IO

from cip.corpus import limits
from cip.corpus.decoding import decode
from cip.corpus.entries import DOCUMENT_NAMES, Entry, UnreadableError
from cip.corpus.formats.docx import docx_text
from cip.corpus.formats.html import html_text
from cip.corpus.formats.pdf import pdf_text

_TEXT_OF: dict[str, Callable[[bytes], str]] = {"text": decode, "html": html_text, "docx": docx_text}


def read_document(name: str, file: IO[bytes], kind: str) -> Iterator[Entry]:
    # No encoding spends more than four bytes on a character.
    limit = 4 * limits.RECORD_CHARS if kind == "text" else limits.WHOLE_BYTES
    data = bytearray()
    while block := file.read(1 << 20):
        data += block
        if len(data) > limit:
            raise UnreadableError(f"the document is over the limit of {limit:,} bytes; split it")
    if not data:
        raise UnreadableError("the file is empty; remove it or copy it again")
    notes: dict[str, object] = {}
    if kind == "pdf":
        read = pdf_text(bytes(data))
        text = read.text
        if read.unread_pages:
            notes["scanned_pages"] = read.unread_pages
    else:
        text = _TEXT_OF[kind](bytes(data))
    if not text.strip():
        raise UnreadableError("the document has no text; if it holds pictures of text, run OCR")
    # The start is kept as it is, so that offsets also count from the start of a text file.
    yield Entry("", (*DOCUMENT_NAMES, *notes), [text.rstrip(), name, *notes.values()])

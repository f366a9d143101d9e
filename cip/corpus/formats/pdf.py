"""The text layer of a PDF."""

import io
import logging
import re
from typing import Any

from cip.corpus import limits
from cip.corpus.entries import UnreadableError
from cip.corpus.file_text import FileText

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\x00": ""})
# A scanned page often carries a stamp or a page number as real text.
_STAMP_CHARS = 30


def pdf_text(data: bytes) -> FileText:
    from pypdf import PdfReader

    # pypdf logs each flaw that it repairs. What it cannot repair it raises.
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    reader = PdfReader(io.BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):
        raise UnreadableError("the PDF needs a password; save a copy without one")
    pages, scanned, size = [], [], 0
    for number, page in enumerate(reader.pages, 1):
        text = re.sub(r"\r\n?", "\n", page.extract_text()).translate(_LIGATURES).strip()
        if len(text) < _STAMP_CHARS and _has_picture(page):
            scanned.append(number)
        if text:
            pages.append(text)
        if (size := size + len(text)) > limits.RECORD_CHARS:
            raise UnreadableError(f"the PDF has over {limits.RECORD_CHARS:,} characters; split it")
    if len(scanned) > len(reader.pages) / 2:
        raise UnreadableError(
            f"the PDF is scanned: {len(scanned)} of {len(reader.pages)} pages are pictures "
            "with no text; run OCR on it first, for example with ocrmypdf"
        )
    return FileText("\n\n".join(pages), unread_pages=scanned)


def _has_picture(page: Any) -> bool:
    resources = page.get("/Resources")
    return resources is not None and bool(resources.get_object().get("/XObject"))

"""Reads the text of a PDF."""

import threading
import unicodedata

from cip.corpus import limits
from cip.corpus.entries import UnreadableError
from cip.corpus.file_text import FileText

# PDFium is not thread-safe, even across documents.
_LOCK = threading.Lock()
# A scanned page often carries a stamp or a page number as real text.
_STAMP_CHARS = 30


def pdf_text(data: bytes) -> FileText:
    import pypdfium2 as pdfium

    text, starts, scanned = "", [], []
    with _LOCK:
        try:
            document = pdfium.PdfDocument(data)
        except pdfium.PdfiumError as error:
            if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
                raise UnreadableError("the PDF needs a password; save a copy without one") from None
            raise UnreadableError("the PDF is damaged; copy or export it again") from None
        with document:
            for number, page in enumerate(document, 1):
                lines = page.get_textpage().get_text_range().replace("\ufffe", "").splitlines()
                body = unicodedata.normalize("NFC", "\n".join(lines).strip())
                if len(body) < _STAMP_CHARS and any(
                    page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])
                ):
                    scanned.append(number)
                page.close()
                starts.append(len(text))
                if body:
                    text += body + "\n\n"
                if len(text) > limits.RECORD_CHARS:
                    raise UnreadableError(
                        f"the PDF has over {limits.RECORD_CHARS:,} characters; split it"
                    )
    if len(scanned) > len(starts) / 2:
        raise UnreadableError(
            f"the PDF is scanned: {len(scanned)} of {len(starts)} pages are pictures "
            "with no text; run OCR on it first, for example with ocrmypdf"
        )
    text = text.rstrip()
    return FileText(text, [min(start, len(text)) for start in starts], unread_pages=scanned)

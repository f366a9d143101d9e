"""Opens a PDF and reads its pages, each from its text or from its picture."""

import re
import threading
from contextlib import closing
from typing import Any

import pypdfium2 as pdfium

from cip.corpus.entries import UnreadableError
from cip.corpus.formats.pdf import ocr
from cip.corpus.formats.pdf.fields import field_spans
from cip.corpus.formats.pdf.lines import make_lines
from cip.corpus.formats.pdf.model import Page, Span
from cip.corpus.formats.pdf.text_layer import TextLayer

# PDFium is not thread-safe, even across documents.
_LOCK = threading.Lock()
# A scanned page often carries a stamp or a page number as real text.
_STAMP_CHARS = 30
_OCR_SCALE = 300 / 72
_OCR_PIXELS = 5000  # along the longer side
_UNMAPPED = re.compile(r"[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


class PdfFile:
    def __init__(self, data: bytes) -> None:
        with _LOCK:
            try:
                self._document = pdfium.PdfDocument(data)
            except pdfium.PdfiumError as error:
                if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
                    raise UnreadableError(
                        "the PDF needs a password; save a copy without one"
                    ) from None
                raise UnreadableError(
                    "the PDF is damaged or cut off; export or copy it again"
                ) from None
            if self._document.get_formtype() == pdfium.raw.FORMTYPE_ACRO_FORM:
                self._document.init_forms()
            self.page_count = len(self._document)

    def close(self) -> None:
        with _LOCK:
            self._document.close()

    def read(self, index: int) -> tuple[Page, bool]:
        """Returns a page's own text, and whether the page needs OCR."""
        with _LOCK, closing(self._page(index)) as page:
            layer = TextLayer(page)
            # A font with no map to Unicode draws the right shapes and yields nonsense.
            if len(_UNMAPPED.findall(layer.text)) > max(_STAMP_CHARS, 0.2 * len(layer.text)):
                return Page(layer.height), True
            spans, asides = layer.read()
            spans += field_spans(page, layer, spans)
            scanned = _is_scanned(page, spans, layer.height)
        return Page(layer.height, make_lines(spans), asides), scanned

    def read_by_ocr(self, index: int) -> Page | None:
        picture, scale, height = self._picture(index, 0)
        spans = ocr.read_picture(picture, scale)
        if not spans and (turns := ocr.quarter_turns(picture, scale)):
            picture, scale, height = self._picture(index, turns)
            spans = ocr.read_picture(picture, scale)
        return Page(height, make_lines(spans)) if spans else None

    def _page(self, index: int) -> Any:
        try:
            return self._document[index]
        except pdfium.PdfiumError:
            raise UnreadableError(
                f"page {index + 1} of the PDF is damaged; export or copy the file again"
            ) from None

    def _picture(self, index: int, turns: int) -> tuple[bytes, float, float]:
        """Returns a page as a PGM file, with its pixels to the point and its height in points."""
        with _LOCK, closing(self._page(index)) as page:
            scale = min(_OCR_SCALE, _OCR_PIXELS / max(page.get_size()))
            with closing(page.render(scale, rotation=90 * turns, grayscale=True)) as bitmap:
                head = f"P5 {bitmap.width} {bitmap.height} 255\n".encode()
                return head + bitmap.to_numpy().tobytes(), scale, bitmap.height / scale


def _is_scanned(page: Any, spans: list[Span], height: float) -> bool:
    """Tells whether a page shows a large picture, or letters drawn as shapes, and little text."""
    total = sum(len(span.text) for span in spans)
    inner = sum(len(span.text) for span in spans if 0.1 < span.y / height < 0.9)
    if inner >= _STAMP_CHARS:
        return False
    area, strokes = 0.0, 0
    for item in page.get_objects():
        if item.type == pdfium.raw.FPDF_PAGEOBJ_IMAGE:
            box, holder = item.get_bounds(), item.container
            while holder is not None:
                box, holder = holder.get_matrix().on_rect(*box), holder.container
            area += (box[2] - box[0]) * (box[3] - box[1])
        elif item.type == pdfium.raw.FPDF_PAGEOBJ_PATH:
            strokes += pdfium.raw.FPDFPath_CountSegments(item)
    share = area / (page.get_width() * page.get_height())
    return share > 0.7 or (total < _STAMP_CHARS and (share > 0.1 or strokes > 2000))

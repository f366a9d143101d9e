"""Which document and page each part of a context came from."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple


class Origin(NamedTuple):
    """It holds from `start`, an offset in the context, until the next origin starts."""

    start: int
    document: str | None = None  # a file's name or a passage's title
    page: int | None = None  # counted from 1
    ocr: bool = False

    def moved(self, chars: int) -> "Origin":
        return Origin(self.start + chars, self.document, self.page, self.ocr)

    @property
    def label(self) -> str:
        """The origin as a citation shows it, such as "report.pdf, page 7"."""
        page = f"page {self.page}" if self.page else None
        parts = (self.document, page, "read by OCR" if self.ocr else None)
        return ", ".join(" ".join(part.split()) for part in parts if part)

    @property
    def columns(self) -> dict[str, Any]:
        return {"document": self.document, "page": self.page, "ocr": self.ocr}


def origin_at(origins: Sequence[Origin], offset: int) -> Origin:
    at = bisect_right(origins, offset, key=lambda origin: origin.start)
    return origins[at - 1] if at else Origin(0)

"""Tells headings from paragraphs by their type, and gives them levels."""

import re

from cip.corpus.formats.pdf.model import DIVISION
from cip.corpus.formats.pdf.paragraphs import Paragraph

_DEEPEST = 6
_WORD = re.compile(r"[^\W\d_]{2}")


class Outline:
    """Follows the headings of one document in order."""

    def __init__(self, body_size: float, body_bold: bool) -> None:
        self._size, self._bold = body_size, body_bold
        self._open: list[tuple[float, ...]] = []

    def is_heading(self, paragraph: Paragraph) -> bool:
        text = paragraph.text
        if paragraph.lines > 3 or len(text) > 200 or paragraph.marker == "-":
            return False
        if paragraph.first.is_field or not _WORD.search(text) or (text[0], text[-1]) == ("(", ")"):
            return False
        if text[-1] in ".,;" and text.count(" ") > 8 and not DIVISION.match(text):
            return False
        if paragraph.first.size > 1.15 * self._size:
            return True
        if paragraph.first.size < 0.85 * self._size or text[0].islower():
            return False
        if paragraph.bold and not self._bold:
            return True
        short = paragraph.lines == 1 and len(text) < 80 and text[-1] not in ".,;:"
        return short and (paragraph.italic or (text.isupper() and len(text) > 5))

    def enter(self, heading: Paragraph) -> int:
        """Returns a heading's level, which is one below the last more prominent heading."""
        division = DIVISION.match(heading.text)
        number = heading.marker.rstrip(".")
        rank = (
            round(max(heading.first.size / self._size, 1) * 8),
            (2 if division[1] else 1) if division else 0,
            heading.bold,
            heading.text.isupper(),
            heading.centred,
            not heading.italic,
            -number.count(".") if number[:1].isdigit() else -_DEEPEST,
        )
        self._open = [*(other for other in self._open if other > rank), rank]
        return min(len(self._open), _DEEPEST)

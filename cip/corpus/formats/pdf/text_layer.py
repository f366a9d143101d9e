"""Takes the positioned text of a page from PDFium.

A call into PDFium costs more than anything else here. So only the characters at which a span may
start or end are measured, and NumPy finds the breaks between them.
"""

import ctypes
import functools
import math
import re
from collections import Counter, deque
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium

from cip.corpus.formats.pdf.model import CURRENCIES, Span

_BOLD = re.compile(rb"bold|black|heavy|demi|cmbx|-medi(?!um)", re.IGNORECASE)
_ITALIC = re.compile(rb"ital|oblique|cmti|-(?:bold)?it$", re.IGNORECASE)
# PDFium writes a hyphen at the end of a line as U+0002 or U+FFFE.
_PLAIN = str.maketrans(
    dict.fromkeys(map(chr, [*range(32), 0x200B, 0xFEFF, 0xFFFF]), "")
    | dict.fromkeys("\t\r\n", " ")
    | dict.fromkeys("\x02\ufffe\u2010\u2011", "-")
    | dict(zip("ﬀﬁﬂﬃﬄﬅﬆ", ["ff", "fi", "fl", "ffi", "ffl", "st", "st"], strict=True))
)
_CONTROL = re.compile(f"[{''.join(map(chr, _PLAIN))}\ud800-\udfff]")
_CURRENCY = re.compile(f"[{CURRENCIES}]")
# Two common fonts draw signs in the places of letters.
_SIGN_FONTS = {
    b"Wingdings": dict(zip("o¨qxýþü§lnvØ", "☐☐☐☒☒☒✓•••••", strict=True)),
    b"Symbol": dict(zip("³£±´m-<>=+·°", "≥≤±×μ−<>=+•°", strict=True)),
}
_MAYBE_SIGN = re.compile(r"[o¨qxýþü§lnvØ\uf020-\uf0ff](?:(?<=[\uf020-\uf0ff])|(?<!\S.)(?!\S))")
# This form of the function takes plain addresses, so it can fill an array.
_loose_box = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)(
    ctypes.cast(pdfium.FPDFText_GetLooseCharBox, ctypes.c_void_p).value or 0
)


class TextLayer:
    """The text of one page, turned so that most of it is upright."""

    def __init__(self, page: Any) -> None:
        self._textpage = page.get_textpage()
        self._handle = self._textpage.raw
        self._matrix = pdfium.FS_MATRIX()
        self._name = ctypes.create_string_buffer(128)
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self.text = _MAYBE_SIGN.sub(self._sign, self._characters())
        self._codes = np.frombuffer(self.text.encode("utf-32-le", "surrogatepass"), np.uint32)
        self._ink = np.flatnonzero(((self._codes > 32) & (self._codes != 160)) | (self._codes == 2))
        sample = self._ink[:: len(self._ink) // 9 + 1].tolist()
        turns = Counter(round(self._angle(index) / 90) % 4 for index in sample)
        self._turns = max(turns, key=turns.__getitem__, default=0)
        self._origin = (0.0, 0.0)
        left, top, right, bottom = self.upright(*page.get_bbox())
        self._origin, self.width, self.height = (left, top), right - left, bottom - top

    def upright(self, left: Any, bottom: Any, right: Any, top: Any) -> tuple[Any, Any, Any, Any]:
        """Turns PDF boxes, as numbers or arrays, into the left, top, right and bottom as read."""
        for _ in range(self._turns):
            left, bottom, right, top = bottom, -right, top, -left
        x, y = self._origin
        return left - x, -top - y, right - x, -bottom - y

    def read(self) -> tuple[list[Span], list[str]]:
        """Returns the upright spans, and the passages that run at another angle."""
        spans: list[Span] = []
        slanted: list[list[int]] = []
        end = 0
        for first, last, left, right, height in self._stretches():
            if abs((self._angle(first) - 90 * self._turns + 180) % 360 - 180) > 10:
                if slanted and not self.text[slanted[-1][1] + 1 : first].strip(" \r\n"):
                    slanted[-1][1] = last
                else:
                    slanted.append([first, last])
            elif span := self._span(first, last, left, right, height):
                if spans and first == end + 1 and _same_word(spans[-1], span):
                    spans[-1].text, spans[-1].right = spans[-1].text + span.text, span.right
                else:
                    spans.append(span)
                end = last
        return spans, [text for first, last in slanted if (text := self._between(first, last))]

    def _characters(self) -> str:
        """Returns a string in which each character stands at PDFium's index for it."""
        count = self._textpage.count_chars()
        text: str = self._textpage.get_text_range()
        if len(text) == count:
            return text
        codes = (pdfium.FPDFText_GetUnicode(self._handle, index) for index in range(count))
        return "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)

    def _stretches(
        self, every_character: bool = False
    ) -> list[tuple[int, int, float, float, float]]:
        """Cuts the text wherever it jumps or changes in size."""
        if not len(self._ink):
            return []
        folded = self._codes | 32
        letter = (folded >= ord("a")) & (folded <= ord("z"))
        inside_word = np.zeros(len(letter), bool)
        if not every_character:
            inside_word[1:-1] = letter[:-2] & letter[1:-1] & letter[2:]
        ranks = np.flatnonzero(~inside_word[self._ink])
        indexes = self._ink[ranks]
        left, top, right, bottom = self._boxes(indexes.tolist())
        height = bottom - top
        gap, scale = left[1:] - right[:-1], np.maximum(height[1:], height[:-1])
        neighbours = ranks[1:] - ranks[:-1] == 1
        cut = np.abs(bottom[1:] - bottom[:-1]) > 0.12 * scale
        cut |= np.abs(top[1:] - top[:-1]) > 0.2 * scale
        if (cut & ~neighbours).any():
            return self._stretches(every_character=True)
        cut |= neighbours & ((gap > 0.45 * scale) | (gap < -scale))
        # The currency sign of one column may touch the figure of the column before.
        currency = np.zeros(len(letter), bool)
        currency[[match.start() for match in _CURRENCY.finditer(self.text)]] = True
        cut |= currency[indexes[1:]] & ~letter[indexes[:-1]] & (gap > 0.05 * scale)
        starts = np.concatenate([[0], np.flatnonzero(cut) + 1])
        ends = indexes[np.concatenate([starts[1:] - 1, [-1]])]
        lefts, rights = np.minimum.reduceat(left, starts), np.maximum.reduceat(right, starts)
        columns = (indexes[starts], ends, lefts, rights, height[starts])
        return list(zip(*(column.tolist() for column in columns), strict=True))

    def _boxes(self, indexes: list[int]) -> tuple[Any, Any, Any, Any]:
        boxes = np.zeros((len(indexes), 4), np.float32)
        addresses = range(boxes.ctypes.data, boxes.ctypes.data + boxes.nbytes, boxes.strides[0])
        handle = ctypes.cast(self._handle, ctypes.c_void_p).value
        deque(map(_loose_box, repeat(handle), indexes, addresses), maxlen=0)
        left, top, right, bottom = boxes.T
        return self.upright(left, bottom, right, top)

    def _angle(self, index: int) -> float:
        pdfium.FPDFText_GetMatrix(self._handle, index, self._matrix)
        return math.degrees(math.atan2(self._matrix.b, self._matrix.a))

    def _between(self, first: int, last: int) -> str:
        text = self.text[first : last + 1]
        if text.isascii() and text.isprintable() and "  " not in text:
            return text
        if _CONTROL.search(text):
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            text = text.translate(_PLAIN)
        return " ".join(text.split())

    def _span(self, first: int, last: int, left: float, right: float, height: float) -> Span | None:
        """Describes the stretch whose angle was just measured, unless it is off the page."""
        text = self._between(first, last)
        pdfium.FPDFText_GetCharOrigin(self._handle, first, self._x, self._y)
        x, y = self._x.value, self._y.value
        y = self.upright(x, y, x, y)[1]
        if not (text and right > 0 and left < self.width and -height < y < self.height + height):
            return None
        scale = math.hypot(self._matrix.c, self._matrix.d)
        size = abs(pdfium.FPDFText_GetFontSize(self._handle, first)) * scale
        # A font may be drawn in units of its own, and then its nominal size means nothing.
        if not 0.4 * height < size < 4 * height:
            size = max(height, 1)
        bold, italic = _font_style(self._font(first))
        if bold or italic:
            end = first + len(self.text[first : last + 1].rstrip(" \r\n\xa0.:,")) - 1
            end_bold, end_italic = _font_style(self._font(max(first, end)))
            bold, italic = bold and end_bold, italic and end_italic
        return Span(text, left, right, y, size, bold, italic)

    def _font(self, index: int) -> bytes:
        self._name.value = b""
        pdfium.FPDFText_GetFontInfo(self._handle, index, self._name, len(self._name), None)
        return self._name.value

    def _sign(self, match: re.Match[str]) -> str:
        font = self._font(match.start())
        signs = next((signs for name, signs in _SIGN_FONTS.items() if name in font), {})
        return signs.get(chr(ord(match[0]) & 0xFF), match[0])


def _same_word(last: Span, span: Span) -> bool:
    """Tells whether a cut only marks the odd box that PDFium gives to a part of a ligature."""
    level = abs(last.y - span.y) < 0.05 * span.size
    return level and abs(span.left - last.right) < 0.4 * span.size and span.text[0].isalpha()


@functools.lru_cache(maxsize=256)
def _font_style(name: bytes) -> tuple[bool, bool]:
    return bool(_BOLD.search(name)), bool(_ITALIC.search(name))

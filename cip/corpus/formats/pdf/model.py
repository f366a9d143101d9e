"""What a page is made of. Lengths are in points, and `y` grows down the page."""

import functools
import re
from dataclasses import dataclass, field

CURRENCIES = "$€£¥₹"
# These stand in the text until the whole document is known.
PAGE_START = "\x1c"
LINE_END_HYPHEN = "\x01"

DIVISION = re.compile(
    r"(?:(part|chapter)|item|article|section|note) [\dIVX]+[A-Z]?\b", re.IGNORECASE
)
_FIGURE = re.compile(
    rf"(?:[A-Z]{{0,2}}[{CURRENCIES}]|[-–−+(~<>* ])*(?:\.?\d(?:[\d,.]|(?<=\d) (?=\d{3}\b))*|[-–—−]+)"
    rf"(?:[%)x×*¢ {CURRENCIES}]|bps?|pts?|\[[^]]*])*"
)
_YEAR = re.compile(r"(?:19|20)\d\d(?: ?\[[^]]*]| ?\(\w\)|\*)*")
_MARKER = re.compile(
    r"(?:-|\[\w{1,2}]|\(?(?:\d{1,3}|([a-zA-Z])\1{0,2}|[ivx]{2,6})\)|(?:\d{1,3}|[a-zA-Z]|[ivxIVX]{2,5})\."
    r"|\d{1,3}(?:\.\d{1,3})+\.?)(?= |$)"
)


@dataclass(slots=True)
class Span:
    """A stretch of text on one baseline."""

    text: str
    left: float
    right: float
    y: float
    size: float
    bold: bool = False
    italic: bool = False
    is_field: bool = False

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    def overlap(self, other: "Span") -> float:
        """Returns the width that two spans share, which is negative if they are apart."""
        right = self.right if self.right < other.right else other.right
        return right - (self.left if self.left > other.left else other.left)


# A line's spans run from left to right, with a wide gap between each and the next.
Line = list[Span]


@dataclass(slots=True)
class Page:
    height: float
    lines: list[Line] = field(default_factory=list)
    asides: list[str] = field(default_factory=list)  # text that runs at another angle
    header: list[Line] = field(default_factory=list)  # running lines, where they first appear
    footer: list[Line] = field(default_factory=list)


def line_text(line: Line) -> str:
    return " ".join(span.text for span in line)


@functools.lru_cache(maxsize=1024)
def is_figure(text: str) -> bool:
    return _FIGURE.fullmatch(text) is not None


def is_year(text: str) -> bool:
    return _YEAR.fullmatch(text) is not None


@functools.lru_cache(maxsize=1024)
def is_amount(text: str) -> bool:
    return is_figure(text) and not is_year(text)


def list_marker(text: str) -> str:
    """Returns the number or dash with which a list item would start, or an empty string."""
    match = _MARKER.match(text)
    return match[0] if match else ""


def join_wrapped(first: str, second: str) -> str:
    """Joins two lines of one passage, and marks a hyphen between them for a later decision."""
    if not first or not second:
        return first or second
    if len(first) > 1 and not first[-2].isspace():
        if first[-1] == "-":
            return first[:-1] + LINE_END_HYPHEN + second
        if first[-1] == "\xad":
            return first[:-1] + second
        if first[-1] in "–—/":
            return first + second
    # Chinese and Japanese put no space between words.
    if "\u3000" <= first[-1] <= "\u9fff" and "\u3000" <= second[0] <= "\u9fff":
        return first + second
    return f"{first} {second}"

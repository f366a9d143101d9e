"""Unwraps lines into paragraphs and list items."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from cip.corpus.formats.pdf.model import Line, Span, join_wrapped, line_text, list_marker

_SENTENCE_END = re.compile(r"[.!?:;。](?:[\"”’')]|\[\w+])*$")
_ITEM_END = re.compile(r"[;,] (?:and|or)$")
_OPEN_END = re.compile(
    r"(?:\w-|\xad|,|\b(?:a|an|and|or|of|to|in|on|for|from|by|with|the|at|is|was))$"
)
_LABEL = re.compile(r"[A-Z][\w'’/-]*(?: [\w'’/-]+){0,3}:(?: |$)|[☐☒]")


@dataclass(slots=True)
class Paragraph:
    text: str
    first: Span
    last: Span
    marker: str  # the number or dash of a list item
    hangs: bool  # whether a wide gap follows the marker
    room: float  # the width left free after the last line
    indent: float
    centred: bool
    bold: bool
    italic: bool
    lines: int = 1

    def extend(self, other: "Paragraph", between: str = "") -> None:
        self.text = join_wrapped(self.text, between + other.text)
        self.last, self.room, self.lines = other.last, other.room, self.lines + other.lines
        self.bold, self.italic = self.bold and other.bold, self.italic and other.italic

    def runs_into(self, other: "Paragraph") -> bool:
        """Tells whether a sentence goes on in the next column or on the next page."""
        return not _SENTENCE_END.search(self.last.text[-20:]) and _continues(self, other)


@dataclass(frozen=True)
class Measure:
    """The margins of a region, and its usual distance between baselines in ems."""

    left: float
    right: float
    leading: float


def measure(lines: list[Line]) -> Measure:
    # Only a line that starts in lower case is sure to be inside a paragraph.
    steps = Counter(
        round((below[0].y - above[0].y) / below[0].size, 1)
        for above, below in pairwise(lines)
        if below[0].text[0].islower()
    )
    leading = min(max(steps, key=steps.__getitem__, default=1.25), 2.8)
    left, right = min(line[0].left for line in lines), max(line[-1].right for line in lines)
    return Measure(left, right, max(leading, 1.1))


def make_paragraphs(lines: list[Line], region: Measure) -> list[Paragraph]:
    paragraphs: list[Paragraph] = []
    for line in lines:
        new = _paragraph(line, region)
        if paragraphs and _wraps(paragraphs[-1], new, region):
            paragraphs[-1].extend(new)
        else:
            paragraphs.append(new)
    return paragraphs


def _paragraph(line: Line, region: Measure) -> Paragraph:
    span = line[0]
    if len(line) > 1:
        main = max(line, key=lambda span: len(span.text))
        span = Span(
            line_text(line), span.left, line[-1].right, main.y, main.size, main.bold, main.italic
        )
    marker = list_marker(span.text)
    indent, room = span.left - region.left, region.right - span.right
    centred = indent > 3 * span.size and abs(indent - room) < 2 * span.size
    hangs = marker == line[0].text or marker == "-"
    return Paragraph(
        span.text, span, span, marker, hangs, room, indent, centred, span.bold, span.italic
    )


def _wraps(above: Paragraph, new: Paragraph, region: Measure) -> bool:
    last, span = above.last, new.first
    ended = _SENTENCE_END.search(last.text[-20:])
    slack = 1.5 if span.text[0].islower() and not ended and not new.marker else 1.2
    if span.y - last.y > slack * region.leading * max(span.size, last.size):
        return False
    if above.text == above.marker:
        return True
    shift = (span.left - last.left) / span.size
    if ended and ((shift > 0.8 and not above.marker) or (shift < -0.8 and above.lines > 1)):
        return False
    return _continues(above, new)


def _continues(above: Paragraph, new: Paragraph) -> bool:
    last, span = above.last, new.first
    if abs(last.size - span.size) > 0.12 * span.size or new.hangs:
        return False
    ending = last.text[-20:]
    ended = _SENTENCE_END.search(ending) or _ITEM_END.search(ending)
    word = (span.right - span.left) * (len(span.text.split(" ", 1)[0]) + 1) / len(span.text)
    width = last.right - last.left
    long = len(last.text) > 25
    full = long and above.room < word + (span.size if ended else 0.15 * width)
    if new.marker:
        # "(b)" or "4.2" may also be the next word of a sentence.
        is_next_item = (
            above.marker
            and abs(above.first.left - span.left) < 1
            and (above.lines > 1 or not new.text[len(new.marker) + 1 :][:1].islower())
        )
        return full and not ended and not is_next_item and last.bold == span.bold
    if span.text[0].islower():
        if long or (above.lines > 1 and not ended) or _OPEN_END.search(ending):
            return True
        return not ended and above.room < 2 * width and above.bold <= span.bold
    if above.bold != span.bold and (above.bold or ended or not full):
        return False
    if above.italic and not span.italic and not full:
        return False
    if not ended and _OPEN_END.search(ending):
        return True
    return full and not _LABEL.match(span.text)

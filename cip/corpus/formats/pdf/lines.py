"""Puts spans into lines, whatever the order in which the file draws them."""

import re
from dataclasses import replace
from operator import attrgetter

from cip.corpus.formats.pdf.justified import join_justified
from cip.corpus.formats.pdf.marks import level_marks
from cip.corpus.formats.pdf.model import CURRENCIES, Line, Span, is_figure

_BULLET = re.compile(r"[•●○◦▪■·‣⁃➢►▶\uf0b7\uf0a7\uf0d8\uf076] ?")
_LEADER = re.compile(r"(?: ?[.…]){5,}|_{3,}")
_CURRENCY = re.compile(rf"\(?[A-Z]{{0,2}}[{CURRENCIES}] ?\(?|\(")
_CLOSER = re.compile(r"[)%][)% ]*")
_LOOSE_SIGN = re.compile(rf"(?<=[({CURRENCIES}]) | (?=[%)])")


def make_lines(spans: list[Span]) -> list[Line]:
    spans = sorted(_without_leaders(spans), key=attrgetter("y"))
    level_marks(spans)
    rows: list[list[Span]] = []
    for span in sorted(spans, key=attrgetter("y")):
        if rows and span.y - rows[-1][0].y < 0.48 * min(span.size, rows[-1][0].size):
            rows[-1].append(span)
        else:
            rows.append([span])
    return join_justified([_join_near(sorted(row, key=attrgetter("left"))) for row in rows])


def _without_leaders(spans: list[Span]) -> list[Span]:
    """Cuts spans at rows of dots and at blanks to write on, which stand for white space."""
    kept = []
    for span in spans:
        if not ("__" in span.text or ".." in span.text or ". ." in span.text or "……" in span.text):
            kept.append(span)
            continue
        step, start = (span.right - span.left) / len(span.text), 0
        for part in _LEADER.split(span.text):
            start = span.text.index(part, start)
            if part.strip():
                left, right = span.left + start * step, span.left + (start + len(part)) * step
                kept.append(replace(span, text=part.strip(), left=left, right=right))
            start += len(part)
    return kept


def _join_near(row: list[Span]) -> Line:
    """Joins the spans of one phrase or one table cell."""
    line: Line = []
    # Word's second bullet is the letter itself.
    if len(row) > 1 and row[0].text == "o":
        row[0].text = "•"
    for span in row:
        if line and span.right < line[-1].right - span.size and " " in line[-1].text:
            _insert(line[-1], span)
        elif line and (space := _space_between(line[-1], span)) is not None:
            last = line[-1]
            if _BULLET.fullmatch(last.text):
                last.text, space = "-", " "
            if len(span.text) > len(last.text):
                last.y, last.size = span.y, span.size
            if not any(map(str.isalpha, last.text)):
                last.bold, last.italic = span.bold, span.italic
            elif any(map(str.isalpha, span.text)):
                last.bold, last.italic = last.bold and span.bold, last.italic and span.italic
            last.text += space + span.text
            last.right = max(last.right, span.right)
            last.is_field = last.is_field or span.is_field
        else:
            span.text = span.text.lstrip()
            line.append(span)
    for span in line:
        if (bullet := _BULLET.match(span.text)) and bullet.end() < len(span.text):
            span.text = "- " + span.text[bullet.end() :]
        elif " " in span.text and is_figure(span.text):
            span.text = _LOOSE_SIGN.sub("", span.text)
    return line


def _insert(host: Span, span: Span) -> None:
    """Puts a span that was drawn into a gap of another at the nearest space."""
    place = len(host.text) * (span.left - host.left) / (host.right - host.left)
    spaces = (index for index, character in enumerate(host.text) if character == " ")
    index = min(spaces, key=lambda index: abs(index - place))
    host.text = f"{host.text[:index]} {span.text.lstrip()}{host.text[index:]}"


def _space_between(last: Span, span: Span) -> str | None:
    """Returns what joins two neighbours, or None if they are separate cells."""
    gap = (span.left - last.right) / max(last.size, span.size)
    if _CURRENCY.fullmatch(last.text) and is_figure(span.text) and span.text[0] not in CURRENCIES:
        return ""
    if (gap < 2 and _CLOSER.fullmatch(span.text)) or (gap < 1.2 and span.text[0] in " ^"):
        return ""
    if gap >= 5 and not span.is_field:
        return None
    if gap < 5 and (_BULLET.fullmatch(last.text) or last.text in ("☐", "☒")):
        return " "
    if span.is_field and (last.text[-1] in ":?" or gap < 1):
        return " "
    if is_figure(last.text) and (
        span.text[0] in CURRENCIES or (gap > 0.3 and is_figure(span.text) and gap > _pitch(last))
    ):
        return None
    if gap > max(0.8, 1.5 * _pitch(last)) or (gap > 0.4 and _CURRENCY.fullmatch(span.text)):
        return None
    return (
        " "
        if gap > 0.12 or last.is_field or (last.text[-1] == "]" and span.text[0].isalnum())
        else ""
    )


def _pitch(span: Span) -> float:
    """Returns a little more than the width of a space in ems, which is wide in typewriter fonts."""
    width = (span.right - span.left) / len(span.text) / span.size
    return 0.65 if 0.59 < width < 0.61 else 0.45

"""Cuts a context into the chunks that `rag` showed in format 1.

That format finds a saved reply only by a hash of its prompt. So a run that it began must word its
prompts as it did, or it would pay for those replies again. These rules must never change.
"""

import re
from collections.abc import Iterator

from cip.text.spans import Span

_LONGEST = 700
_BLOCK = re.compile(r"\S.*(?:\n[^\S\n]*\S.*)*")
_STOP = re.compile(
    r"""[.!?]["'”’)\]]{0,3}(?:\[\d{1,3}\])*(?:\s+(?=[^\sa-z])|(?<=[a-z]{2}\.)(?=[A-Z][a-z]+ ))"""
    r"|[。！？]|\s(?=• )"
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|Mr|Mrs|Ms|Dr|Prof|St|Mt|Ft|Jr|Sr|Nos?|Art|Sec|Fig|Vol|Gen|Sen|Rep|Gov|Lt|Col"
    r"|Sgt|Capt|Rev|Hon|vs?|al|approx|ca?|cf|pp?|e\.g|i\.e|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)"
    r"|^\W*\d{1,3})$"
)
_ITEM = re.compile(r"(?:[-*+•–]|\(?\d{1,3}[.)]|\(?[a-z]\))\s+")
_ROW = re.compile(r"\|.*\|| \| |\t.*\t")
_CLOSED = re.compile(r"""[.!?,;{。]["'”’]?$|\b(?:the|of|an?|and|in|to|by|for)$""")


def format1_chunks(text: str, limit: int) -> list[tuple[str, int]]:
    """Return each chunk's text, and where its own first sentence starts."""
    sentences = list(_sentences(text))
    groups: list[tuple[tuple[int, Span | None], list[Span], Span]] = []
    for at, (span, paragraph, heading, header) in enumerate(sentences):
        if at + 1 < len(sentences) and sentences[at + 1][2] == span:
            continue
        key, spans, first = groups[-1] if groups else (None, [], span)
        if key == (paragraph, heading) and span.end - first.start <= limit:
            spans.append(span)
        else:
            groups.append(((paragraph, heading), [*filter(None, (heading, header)), span], span))
    return [(" ".join(span.of(text) for span in spans), first.start) for _, spans, first in groups]


def _sentences(text: str) -> Iterator[tuple[Span, int, Span | None, Span | None]]:
    """Yield each sentence with its paragraph, its heading and its table's header."""
    section = None
    for paragraph, block in enumerate(_BLOCK.finditer(text)):
        heading, header, pieces = section, None, list(_kinds(text, Span(*block.span())))
        for span, kind in pieces:
            header = header if kind == "row" else None
            yield span, paragraph, None if kind == "heading" else heading, header
            header = header or (span if kind == "row" else None)
            if kind == "heading":
                heading = span
                section = span if len(pieces) == 1 or text[span.start] == "#" else None


def _kinds(text: str, block: Span) -> Iterator[tuple[Span, str]]:
    spans = [Span(*line.span()) for line in re.compile(r"\S(?:.*\S)?").finditer(text, *block)]
    lines, start = [span.of(text) for span in spans], None
    for span, line, after in zip(spans, lines, [*lines[1:], ""], strict=True):
        is_long, goes_on = len(line) >= 55, after[:1].islower()
        is_title = span == spans[0] and not (_CLOSED.search(line) or _ITEM.match(line))
        is_heading = re.match(r"#{1,6} ", line) or (is_title and not (goes_on and is_long))
        if _ROW.search(line):
            parts = () if re.fullmatch(r"[\s|:+-]+", line) else _cut(text, *span)
            yield from ((part, "row") for part in parts)
        elif start is None and len(line) <= 110 and is_heading:
            yield span, "heading"
        else:
            start = span.start if start is None else start
            ends = not after or _ROW.search(after) or _ITEM.match(after) or after[0] in '#"{}'
            if ends or not (is_long or (goes_on and line[-1] not in ".!?")):
                yield from ((part, "prose") for part in _at_stops(text, start, span.end))
                start = None


def _at_stops(text: str, start: int, end: int) -> Iterator[Span]:
    for stop in _STOP.finditer(text, start, end):
        before = text[max(start, stop.start() - 12) : stop.start()]
        if stop[0][0] != "." or not _ABBREVIATION.search(before):
            yield from _cut(text, start, stop.start() + len(stop[0].rstrip()))
            start = stop.end()
    yield from _cut(text, start, end)


def _cut(text: str, start: int, end: int) -> Iterator[Span]:
    while end - start > _LONGEST:
        window = start + _LONGEST // 2, start + _LONGEST
        cuts = (text.rfind(mark, *window) for mark in ("; ", ", ", " "))
        cut = next((at + 1 for at in cuts if at >= 0), window[1])
        yield Span(start, cut)
        start = cut + (text[cut] == " ")
    if text[start:end].strip():
        yield Span(start, end)

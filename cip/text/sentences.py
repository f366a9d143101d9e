"""Split a text into sentences with offsets. Headings and table rows count as sentences.

Rules rather than a parser, because a context can hold millions of characters.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from cip.text.plain_tables import PlainTable
from cip.text.spans import Span
from cip.text.structure import ITEM_MARK, Fragment, Kind, Sentence, structured

LONGEST = 700
_BLOCK = re.compile(r"\S.*(?:\n[^\S\n]*\S.*)*")
_LINE = re.compile(r"\S(?:.*\S)?")
_STOP = re.compile(
    r"""[.!?]["'”’)\]]{0,3}(?:\[\d{1,3}\])*(?:\s+(?=[^\sa-z])|(?<=[a-z]{2}\.)(?=[A-Z][a-z]+ ))"""
    r"|[。！？]|\s(?=• )"
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|Mr|Mrs|Ms|Dr|Prof|St|Mt|Ft|Jr|Sr|Nos?|Art|Sec|Fig|Vol|Gen|Sen|Rep|Gov|Lt|Col"
    r"|Sgt|Capt|Rev|Hon|vs?|al|approx|ca?|cf|pp?|e\.g|i\.e|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)"
    r"|^\W*(?:\d{1,3}(?:\.\d{1,3})*|[a-z]|[ivx]{2,5}))$"
)
LIST_MARK = re.compile(r"(?:[-*+•–]|\(?\d{1,3}[.)]|\(?[a-z]\))\s+")
_TABLE_RULE = re.compile(r"[\s|:+-]+")
_SHORT_LINE = 55  # a wrapped line of prose is longer
_LONGEST_HEADING = 110
_LONGEST_MARKED_HEADING = 250


def split_sentences(
    text: str, resets: Collection[int] = (), tables: Sequence[PlainTable] = ()
) -> list[Sentence]:
    """`resets` are the offsets at which another document starts."""
    fragments = (
        Fragment(span, kind, paragraph)
        for paragraph, pieces in enumerate(_paragraphs(text, tables))
        for span, kind in pieces
    )
    return structured(text, fragments, resets)


def _paragraphs(text: str, tables: Sequence[PlainTable]) -> Iterator[Iterable[tuple[Span, Kind]]]:
    start = 0
    for table in [*tables, None]:
        for block in _BLOCK.finditer(text, start, table.span.start if table else len(text)):
            yield _pieces(text, Span(*block.span()))
        if table:
            spans = [table.header, *(row.span for row in table.rows)]
            yield [(span, "row") for span in spans if span]
            start = table.span.end


def _pieces(text: str, block: Span) -> Iterator[tuple[Span, Kind]]:
    lines = [Span(*line.span()) for line in _LINE.finditer(text, *block)]
    start = None
    for number, span in enumerate(lines):
        line = span.of(text)
        following = lines[number + 1].of(text) if number + 1 < len(lines) else ""
        # A tab-separated header may start with an empty cell, which `line` has lost.
        if _is_row(line) or (number == 0 and "\t" in line and following.count("\t") >= 2):
            if not _TABLE_RULE.fullmatch(line):
                yield from ((part, "row") for part in _bounded(text, span))
        elif start is None and _is_heading(line, following, first=number == 0):
            yield span, "heading"
        else:
            start = span.start if start is None else start
            if not _wraps(line, following):
                yield from ((part, "prose") for part in _prose(text, Span(start, span.end)))
                start = None


def _is_row(line: str) -> bool:
    return line.count("|") >= 2 or " | " in line or line.count("\t") >= 2


def _is_heading(line: str, following: str, *, first: bool) -> bool:
    if re.match(r"#{1,6} ", line):
        return len(line) <= _LONGEST_MARKED_HEADING
    leads_in = line.endswith(":") and (line.count(" ") > 2 or ITEM_MARK.match(following))
    if len(line) > _LONGEST_HEADING or leads_in or line[0] + line[-1] == "()":
        return False
    open_ended = not re.search(r"""[.!?,;{。]["'”’]?$|\b(?:the|of|an?|and|in|to|by|for)$""", line)
    continues = following[:1].islower() and (len(line) >= _SHORT_LINE or line[-1] in "-\u00ad")
    return first and open_ended and not continues and not LIST_MARK.match(line)


def _wraps(line: str, following: str) -> bool:
    if not following or _is_row(following) or ITEM_MARK.match(following) or following[0] in '#"{}':
        return False
    return len(line) >= _SHORT_LINE or (following[0].islower() and line[-1] not in ".!?")


def _prose(text: str, run: Span) -> Iterator[Span]:
    start = run.start
    for stop in _STOP.finditer(text, *run):
        before = text[max(start, stop.start() - 12) : stop.start()]
        if stop[0][0] == "." and _ABBREVIATION.search(before):
            continue
        yield from _bounded(text, Span(start, stop.start() + len(stop[0].rstrip())))
        start = stop.end()
    yield from _bounded(text, Span(start, run.end))


def _bounded(text: str, span: Span) -> Iterator[Span]:
    """Cut text that has no full stops, so that no sentence outgrows a model or a budget."""
    start = span.start
    while span.end - start > LONGEST:
        cuts = (
            text.rfind(mark, start + LONGEST // 2, start + LONGEST) for mark in ("; ", ", ", " ")
        )
        cut = next((at + 1 for at in cuts if at >= 0), start + LONGEST)
        yield Span(start, cut)
        start = cut + (text[cut] == " ")
    if text[start : span.end].strip():
        yield Span(start, span.end)

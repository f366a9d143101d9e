"""Finds columns of prose, and puts them in reading order."""

from collections import Counter
from itertools import groupby, pairwise
from statistics import median

from cip.corpus.formats.pdf.model import Line, Span


def reading_order(lines: list[Line]) -> list[list[Line]]:
    """Cuts a page into regions that are each read from top to bottom."""
    for gutter in _gutters(lines):
        start = 0
        for crosses, group in groupby(lines, lambda line: _crosses(line, gutter)):  # noqa: B023
            run = list(group)
            end = start + len(run)
            if not crosses:
                if end < len(lines):
                    run = _without_next_heading(run, gutter)
                left = [part for line in run if (part := [s for s in line if s.left < gutter])]
                right = [part for line in run if (part := [s for s in line if s.left >= gutter])]
                if _are_columns(left, right):
                    parts = (lines[:start], left, right, lines[start + len(run) :])
                    return [region for part in parts for region in reading_order(part)]
            start = end
    return [lines] if lines else []


def _gutters(lines: list[Line]) -> list[float]:
    """Returns the places just left of where several lines of words start."""
    if not lines:
        return []
    margin = min(line[0].left for line in lines)
    starts = Counter(
        round(span.left - span.size / 2)
        for line in lines
        for span in line
        if span.left > margin + 8 * span.size and span.text.count(" ") >= 2
    )
    return sorted(
        x for x, count in starts.most_common(6) if count + starts[x - 1] + starts[x + 1] > 1
    )


def _crosses(line: Line, gutter: float) -> bool:
    return any(span.left < gutter < span.right for span in line)


def _without_next_heading(run: list[Line], gutter: float) -> list[Line]:
    """Leaves out a last line that stands apart, and so belongs to the wide text below."""
    if len(run) > 2:
        above, last = run[-2][0], run[-1][-1]
        if last.left < gutter and last.y - above.y > 1.8 * last.size:
            return run[:-1]
    return run


def _are_columns(left: list[Line], right: list[Line]) -> bool:
    if len(right) < 2 or not (
        _is_prose([_words(line) for line in left]) and _is_prose([_words(line) for line in right])
    ):
        return False
    # In a table of prose, the cells of each row start level with each other.
    starts, others = _paragraph_starts(left), _paragraph_starts(right)
    level = sum(any(abs(y - other) < 2 for other in others) for y in starts)
    return level < 2 or level < 0.75 * max(len(starts), len(others))


def _words(line: Line) -> Span:
    return max(line, key=lambda span: len(span.text))


def _is_prose(spans: list[Span]) -> bool:
    """Tells whether enough lines are long, and run on into the next one."""
    if len(spans) < 2:
        return False
    width = median(span.right - span.left for span in spans)
    # A justified line may have only two words.
    is_justified = 2 * sum(abs(span.right - span.left - width) < 1 for span in spans) > len(spans)
    spaces = 1 if is_justified and len(spans) > 6 else 2
    long = [s.text.count(" ") >= spaces and s.right - s.left > 0.8 * width for s in spans]
    running_on = sum(
        is_long and below.text[0].isalpha() and not below.text[0].isupper()
        for is_long, below in zip(long, spans[1:], strict=False)
    )
    return width > 8 * spans[0].size and running_on >= min(6, len(spans) / 4)


def _paragraph_starts(lines: list[Line]) -> list[float]:
    steps = [(below[0].y - above[0].y, below[0]) for above, below in pairwise(lines)]
    usual = min(step for step, _ in steps)
    return [span.y for step, span in steps if step > 1.3 * usual and not span.text[0].islower()]

"""Joins words that justification has spread, which would otherwise pass for table cells."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from cip.corpus.formats.pdf.model import Line, Span, is_amount, is_figure, line_text

_SAME_GAP = 0.12  # ems
_FEWEST_LINES = 3
_NARROW_GAP, _WIDEST_GAP = 1.1, 10  # ems
_LONGEST_CHANNEL = 8  # lines; in prose, the gaps of more never lie under each other


def join_justified(lines: list[Line]) -> list[Line]:
    """Such words stand at exactly equal distances, and their lines share both edges."""
    by_edges: dict[tuple[int, int], list[Line]] = defaultdict(list)
    for line in lines:
        for run in _even_runs(line):
            by_edges[round(run[0].left / 2), round(run[-1].right / 2)].append(run)
    spread = [run for runs in by_edges.values() for run in runs if _reads_as_words(run)]
    for (left, right), own in by_edges.items():
        if any(len(run) > 1 for run in own):
            near = ((left + one, right + other) for one in (-1, 0, 1) for other in (-1, 0, 1))
            runs = sorted((r for edges in near for r in by_edges.get(edges, ())), key=_baseline)
            spread += [run for block in _blocks(runs) if _is_prose(block) for run in block]
    worded = (run for run in spread if len(run) > 1 and not all(is_figure(s.text) for s in run))
    starting = {id(run[0]): run for run in sorted(worded, key=len)}
    return [list(_joined(line, starting)) for line in lines] if starting else lines


def _even_runs(line: Line) -> Iterator[Line]:
    """Yields each span, and each run of words with equal gaps that starts at a span."""
    for start, first in enumerate(line):
        yield [first]
        gap = line[start + 1].left - first.right if start + 1 < len(line) else math.inf
        # At a gap that is barely too wide for a space, some of the words are joined already.
        is_narrow = gap < _NARROW_GAP * first.size
        if gap > _WIDEST_GAP * first.size or not (is_narrow or _is_word(first)):
            continue
        for end in range(start + 1, len(line)):
            step = line[end].left - line[end - 1].right
            if abs(step - gap) > _SAME_GAP * first.size or not (is_narrow or _is_word(line[end])):
                break
            yield line[start : end + 1]


def _is_word(span: Span) -> bool:
    return " " not in span.text.partition(" [")[0]


def _reads_as_words(run: Line) -> bool:
    """Three words close together and mostly in lower case need no other line to vouch for them."""
    if len(run) < 3 or run[1].left - run[0].right >= 4 * run[0].size:
        return False
    return all(map(_is_word, run)) and 2 * sum(w.text[0].islower() for w in run) >= len(run)


def _baseline(run: Line) -> float:
    return run[0].y


def _blocks(runs: list[Line]) -> Iterator[list[Line]]:
    """A few lines that fall short of an edge may lie between those of one block."""
    block: list[Line] = []
    for run in runs:
        if block and run[0].y - block[-1][0].y > 5 * run[0].size:
            yield block
            block = []
        block.append(run)
    yield block


def _is_prose(block: list[Line]) -> bool:
    if len(block) < _FEWEST_LINES:
        return False
    if 2 * sum(len(run) > 1 and is_amount(run[-1].text) for run in block) > len(block):
        return False
    if not any(word[0].islower() for run in block for word in line_text(run).split()):
        return False
    return _longest_channel(block) <= min(_LONGEST_CHANNEL, 0.7 * len(block))


def _longest_channel(block: list[Line]) -> int:
    """Returns through how many lines in a row one white channel runs, as between two columns."""
    channels: list[tuple[float, float, int]] = []
    longest = 0
    for run in block:
        gaps = [(before.right, after.left) for before, after in pairwise(run)]
        narrowed = [
            (max(left, start), min(right, end), lines + 1)
            for left, right, lines in channels
            for start, end in gaps
            if min(right, end) - max(left, start) > 0.8 * run[0].size
        ]
        channels = narrowed + [(*gap, 1) for gap in gaps]
        longest = max([longest, *(lines for _, _, lines in channels)])
        if longest > _LONGEST_CHANNEL:
            break
    return longest


def _joined(line: Line, starting: dict[int, Line]) -> Iterator[Span]:
    at = 0
    while at < len(line):
        run = starting.get(id(line[at]), line[at : at + 1])
        yield replace(run[0], text=line_text(run), right=run[-1].right)
        at += len(run)

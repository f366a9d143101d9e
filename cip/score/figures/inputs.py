"""Choose the figures that a derived one may have been computed from."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cip.score.figures.matching import is_named, other_period, shared
from cip.score.figures.reading import Figure
from cip.score.figures.stated import figures_of
from cip.score.figures.vocabulary import REPORTING, Words, direction, scope_words
from cip.score.figures.workings import Workings
from cip.score.sources import Evidence

_RECENT = 4
# The rows that a common measure of accounts is computed from, which its name does not tell.
_DEFINITIONS = {
    "working capital": "current assets, current liabilities",
    "free cash flow": "net cash provided by operations, operating activities, capex",
    "return on": "net income",
}
_WHOLE = re.compile(r"(?:total |net ){0,2}(?:revenues?|sales)|total", re.I)


def input_groups(
    claimed: Figure,
    claim: str,
    years: frozenset[int],
    own: Sequence[Figure],
    stated: Sequence[Figure],
    evidence: Evidence,
    workings: Workings,
) -> Iterator[Sequence[Figure]]:
    """Yield sets of inputs, the likeliest first. `own` are those that the claim itself quotes."""
    parts = (items for name, items in _DEFINITIONS.items() if name in claim.lower())
    words, years = scope_words(" ".join([claim, *parts])), years or workings.asked.years
    compares = bool(direction(claim) or re.search(r"change|average", claim, re.I))
    if len(years) == 1 and compares:
        years |= {max(years) - 1}
    wanted = replace(claimed, years=years)
    cells = [f for f in stated if f.cell and f.quantity and not other_period(wanted, f)]
    prose = [f for f in figures_of(evidence.premise) if f.quantity and not f.quantity.loose]
    prose = [f for f in prose if not f.cell and not other_period(wanted, f)]
    is_share = claimed.kind == "percent" and not direction(claim)
    recent = [figure for figure in workings.quoted[-_RECENT:] if not other_period(wanted, figure)]
    yield own
    named = _named_cells(claimed, words, cells, is_share)
    yield named
    yield [figure for figure in prose if figure.sentence is prose[0].sentence]
    yield recent[-2:]
    yield prose
    yield recent
    for supposed in workings.asked.figures[:_RECENT]:
        yield from ([supposed, figure] for figure in (named or prose)[:_RECENT])
    if len(named) < 2:
        yield _named_cells(claimed, words | scope_words(workings.question), cells, is_share)


def _named_cells(
    claimed: Figure, words: Words, cells: list[Figure], is_share: bool
) -> list[Figure]:
    """Return the cells that the words name and, for a share, the totals that they are part of."""
    wanted = replace(claimed, words=words - REPORTING, years=frozenset(), role="")
    counts = {figure: len(shared(wanted, figure)) for figure in cells}
    most = max(counts.values(), default=0)
    best = [figure for figure in cells if counts[figure] == most > 0]
    named = [figure for figure in cells if is_named(words, figure)]
    if not named and "total" in words and claimed.kind == "percent":
        named = [figure for figure in cells if _is_whole(figure)]
    if not most and "total" in words:
        best = cells
    if not named and len(set(map(_column, best))) == 1 and len(best) > 2:
        return [figure for figure in best if not _is_whole(figure)]
    if not named and len({figure.sentence for figure in best}) <= 2:
        named = best
    # Where the claim names columns, the other columns of its rows are not inputs.
    top = {f.sentence: counts[f] for f in sorted(named, key=counts.__getitem__)}
    named = [figure for figure in named if counts[figure] == top[figure.sentence]]
    columns = set(map(_column, named))
    column = [figure for figure in cells if _column(figure) in columns]
    if len(named) == 1 and len(column) == 2:  # There is only one other to compare it with.
        return column
    wholes = [figure for figure in column if is_share and _is_whole(figure)]
    return list(dict.fromkeys([*named, *wholes]))


def _column(figure: Figure) -> str:
    return figure.cell.column_heading if figure.cell else ""


def _is_whole(figure: Figure) -> bool:
    return figure.cell is not None and bool(_WHOLE.fullmatch(figure.cell.row_label))

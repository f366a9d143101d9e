"""Check a claim that compares figures without giving them: "Revenue fell", "Colne had the most"."""

import re
from collections.abc import Sequence

from cip.score.figures.matching import is_named, other_period, shared
from cip.score.figures.quoting import describe
from cip.score.figures.reading import Figure, years_in
from cip.score.figures.vocabulary import FALL, REPORTING, RISE, Words, direction, scope_words
from cip.score.figures.workings import Workings, shown
from cip.score.rulings import Ruling
from cip.text.spans import Span
from cip.text.wording import NEGATION, causal_cues
from cip.text.words import terms

_EXTREME = re.compile(
    r"\b(?:(?P<top>most|largest|highest|biggest|greatest)|least|fewest|smallest|lowest)\b", re.I
)
_THAN = re.compile(
    r"\b(?:(?P<more>more|higher|larger|greater|bigger)|less|fewer|lower|smaller)\b.{0,60}? than ",
    re.I,
)
_COMPARING = REPORTING | frozenset(
    terms("slight slightly still instead improving improved upward downward trend appear")
    + terms("largest highest biggest greatest fewest smallest lowest larger greater bigger smaller")
)
# For these, an improvement is a fall.
_BURDEN = re.compile(r"cost|expense|debt|loss|liabilit|error|defect|death|time", re.I)


def may_compare(claim: str) -> bool:
    compares = direction(claim) or _EXTREME.search(claim) or _THAN.search(claim)
    return bool(compares) and not causal_cues(claim)


def check_comparison(claim: str, stated: Sequence[Figure], workings: Workings) -> Ruling | None:
    words = scope_words(claim)
    cells = [figure for figure in stated if figure.cell and figure.quantity]
    named = [figure for figure in cells if is_named(words, figure)]
    if extreme := _EXTREME.search(claim):
        return (
            None if NEGATION.search(claim) else _extreme(claim, bool(extreme["top"]), named, cells)
        )
    if (than := _THAN.search(claim)) and (ruling := _between_rows(claim, than, named)):
        return ruling
    if not direction(claim):
        return None
    if re.search(r"improv", claim) and _BURDEN.search(claim):
        return None
    matter = words - _COMPARING
    computed = [
        Figure(shown(result.written), Span(0, 0), None, words=result.words, years=result.years)
        for result in workings.results
    ]
    values = {
        figure: result.value
        for figure, result in zip(computed, workings.results, strict=True)
        if result.is_final and len(figure.years) == 1 and len(figure.words & matter) >= 2
    }
    if not values:
        most = max((len(figure.words & words) for figure in named), default=0)
        rows = [figure for figure in named if len(figure.words & words) == most]
        rows = rows or [f for f in stated if not f.cell and matter and matter <= f.words]
        periods = [figure.years for figure in rows if figure.quantity and figure.years]
        is_one_item = len({figure.sentence for figure in rows}) == 1
        if not is_one_item or (not named and len(set(periods)) < len(periods)):
            return None
        values = {f: f.quantity.value for f in rows if f.quantity and f.years}
    return _trend(claim, matter, values, workings)


def _trend(
    claim: str, matter: Words, values: dict[Figure, float], workings: Workings
) -> Ruling | None:
    """Compare the two years that the claim names, or its one year with the year before."""
    by_year = {max(figure.years): figure for figure in values}
    years = sorted(years_in(claim) or workings.asked.years or by_year)[-2:]
    years = [years[0] - 1, *years] if len(years) == 1 else years
    if len(years) != 2 or not set(years) <= by_year.keys():
        return None
    old, new = (by_year[year] for year in years)
    if matter - new.words - workings.words or min(values[old], values[new]) <= 0:
        return None
    said = direction(claim)
    # "Lower in 2021 than in 2022" tells of a rise.
    if "than" in claim and years_in(claim.partition("than")[2]) == {years[1]}:
        said = -said
    if "than" in claim and not years_in(claim.partition("than")[2]):
        return None
    holds = (said * (values[new] - values[old]) > 0) != bool(NEGATION.search(claim))
    reason = f"It was {old.text} in {years[0]} and {new.text} in {years[1]}."
    return Ruling("supported" if holds else "contradicted", "arithmetic", reason, new.sentence)


def _between_rows(claim: str, than: re.Match[str], named: list[Figure]) -> Ruling | None:
    """Compare the row that is named before "than" with the one after it, in the claim's column."""
    words = scope_words(claim)
    claimed = Figure("", Span(0, 0), None, words=words, years=years_in(claim))
    sides = []
    for part in (claim[: than.end()], claim[than.end() :]):
        own = [f for f in named if is_named(scope_words(part), f) and not other_period(claimed, f)]
        counts = {figure: len(shared(claimed, figure)) for figure in own}
        sides += [f for f, count in counts.items() if count == max(counts.values())] or [claimed]
    if len(sides) != 2 or NEGATION.search(claim):
        return None
    first, second = sides
    if not (first.quantity and second.quantity) or first.sentence is second.sentence:
        return None
    # One word is left for the verb, as in "sold more than".
    rest = words - _COMPARING - first.words - second.words - _header_words(first)
    if _column(first) != _column(second) or len(rest) > 1:
        return None
    gap = first.quantity.value - second.quantity.value
    holds = gap > 0 if than["more"] else gap < 0
    reason = f"The {describe(first)}, against {second.text}."
    return Ruling("supported" if holds else "contradicted", "table", reason, first.sentence)


def _extreme(claim: str, is_top: bool, named: list[Figure], cells: list[Figure]) -> Ruling | None:
    """Compare the one cell that the claim names with the rest of its column."""
    if RISE.search(claim.replace("highest", "")) or FALL.search(claim.replace("lowest", "")):
        return None
    words = scope_words(claim)
    claimed = Figure("", Span(0, 0), None, words=words, years=years_in(claim))
    counts = {f: len(shared(claimed, f)) for f in named if not _is_total(f)}
    best = [
        f for f, n in counts.items() if n == max(counts.values()) and not other_period(claimed, f)
    ]
    if len(best) != 1 or words - _COMPARING - best[0].words - _header_words(best[0]):
        return None
    column = {
        figure: figure.quantity.value
        for figure in cells
        if figure.quantity and _column(figure) == _column(best[0]) and not _is_total(figure)
    }
    table = best[0].sentence.table if best[0].sentence else None
    if table is None or len(column) < 2 or len(table.rows) > len({f.sentence for f in cells}) + 4:
        return None
    winner = (max if is_top else min)(column, key=column.__getitem__)
    if column[winner] == column[best[0]]:
        rank = "highest" if is_top else "lowest"
        reason = f"The {describe(best[0])}, the {rank} in its column."
        return Ruling("supported", "table", reason, best[0].sentence)
    reason = f"The {describe(winner)}, against {best[0].text}."
    return Ruling("contradicted", "table", reason, winner.sentence)


def _column(figure: Figure) -> tuple[object, ...]:
    cell, row = figure.cell, figure.sentence
    return (row.table, cell.column_heading, cell.row_group) if cell and row else ()


def _header_words(figure: Figure) -> Words:
    return figure.sentence.scoped_terms if figure.sentence else frozenset()


def _is_total(figure: Figure) -> bool:
    return figure.cell is not None and figure.cell.row_label.lower().startswith(("total", "all"))

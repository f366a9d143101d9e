"""Tell whether a stated figure is the claimed one: its amount, bound, sign and scope."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cip.score.figures.reading import Figure, years_in
from cip.score.figures.vocabulary import (
    FALL,
    REPLACES,
    REPORTING,
    Words,
    names_label,
    run_together,
    scope_words,
)
from cip.text.quantities import MONEY, Quantity, is_ordinal

_SAME_MATTER = 0.75  # the share of a claim's words
_OTHER_ORDER = 10_000  # times as much
_TOP_ROWS = 6
_RATES = ("percent", "points")
_RATE = re.compile(
    r"%|\b(?:per ?cent|pct\b|rates?\b|margin|ratios?\b|share of|proportion|growth|yield|return on"
    r"|prevalence|incidence)",
    re.I,
)
_NEGATIVE = re.compile(
    rf"{FALL.pattern}|\b(?:loss|lost|negative|minus|deficit|outflow|used|below|spent|benefit)", re.I
)
# Accounts write these in brackets because they are taken away, not because they are negative.
_OUTGOING = re.compile(
    r"cost|expen|purchase|payment|paid|dividend|tax|acqui|deprec|amorti|impair|charge|capital"
    r"|allowance|provision|treasury|addition|research|marketing|administrative",
    re.I,
)
_BALANCE = re.compile(r"^net |(?:income|profit|earnings|loss\)?) (?:before|after)", re.I)
_LIMIT = re.compile(r"\b(?:minimum|maximum|limit|cap|within|must|need|requir|threshold)", re.I)


@dataclass(frozen=True)
class Wording:
    """What the whole claim says around its figures."""

    text: str
    leaves_out_scale: bool  # whether "$4,756" may stand for a cell that is in millions


def confirms(claimed: Figure, stated: Figure, wording: Wording) -> bool:
    own, other = claimed.quantity, stated.quantity
    if own is None or other is None:
        return bool(claimed.date and stated.date) and _gives_date(claimed, stated)
    if own.measure in _RATES and not other.measure and not _may_be_rate(stated):
        return False
    if (own.number < 0) != (other.number < 0):
        if not _sign_is_in_words(claimed, stated, wording.text):
            return False
        other = replace(other, number=-other.number, value=-other.value)
    readings = [other]
    if (stated.cell and other.scaled and not own.scaled) and (
        wording.leaves_out_scale or own.measure not in MONEY
    ):
        readings.append(replace(other, value=other.number, scaled=False))
    return any(_within(own, reading, wording.text) for reading in readings)


def same_kind(claimed: Figure, stated: Figure) -> bool:
    """Tell whether the stated figure could stand in the claimed one's place."""
    if stated.quantity and stated.quantity.loose:
        return False
    if stated.cell and claimed.quantity and not stated.kind:
        return claimed.kind not in ("percent", "points", "clock")
    if claimed.kind != stated.kind:
        return bool(stated.cell) and not claimed.kind and stated.kind not in ("percent", "date")
    return bool(claimed.kind) or not (claimed.noun and stated.noun) or claimed.noun == stated.noun


def shared(claimed: Figure, stated: Figure) -> Words:
    """Return the words, years and role in which two figures agree."""
    found = {*(claimed.words & stated.words), *map(str, claimed.years & stated.years)}
    if stated.cell:
        found |= run_together(claimed.words, stated.cell.row_label)
    if claimed.role and claimed.role == stated.role:
        found.add(claimed.role)
    return frozenset(found)


def closest(claimed: Figure, stated: Sequence[Figure]) -> list[Figure]:
    """Return the figures that share the most with the claimed one, the best first."""
    counts = {figure: len(shared(claimed, figure)) for figure in stated}
    most = max(counts.values(), default=0)
    best = [figure for figure, count in counts.items() if count == most]
    return sorted(best, key=lambda figure: not is_named(claimed.words, figure))


def is_named(words: Words, stated: Figure) -> bool:
    return stated.cell is not None and names_label(words, stated.cell.row_label)


def other_period(claimed: Figure, stated: Figure) -> bool:
    return bool(claimed.years and stated.years) and not claimed.years & stated.years


def displaces(rival: Figure, match: Figure, claimed: Figure, claim: str) -> bool:
    """Tell whether the claim is about `rival`, although it has the amount of `match`."""
    if not same_kind(claimed, rival) or (rival.cell and other_period(claimed, rival)):
        return False
    ours, theirs = shared(claimed, match), shared(claimed, rival)
    if rival.cell and match.cell and rival.sentence and match.sentence:
        if rival.sentence is match.sentence:
            return ours < theirs
        one_table = rival.sentence.table is match.sentence.table
        better_named = one_table and ours == theirs and not is_named(claimed.words, match)
        return is_named(claimed.words, rival) and (ours < theirs or better_named)
    if not ours < theirs or theirs - ours <= REPORTING or bool(rival.cell) != bool(match.cell):
        return False
    # A claim that gives both figures has not swapped them, where one has no words of its own.
    is_vague = not (match.words - rival.words or match.years - rival.years or match.role)
    if _is_unlike(claimed, rival) or (is_vague and rival.text in claim):
        return False
    later, earlier = match.sentence, rival.sentence
    if later and earlier:
        # The new value of a change, and the old one in a claim of that change, keep their place.
        is_new = (later.order, match.span) > (earlier.order, rival.span)
        between = later.wording[rival.span.end if later is earlier else 0 : match.span.end]
        if is_new and REPLACES.search(between if later is earlier else later.wording):
            return False
        if claimed.role == "from" and later.order < earlier.order and rival.text in claim:
            return False
        # Another sentence is no nearer to the claim by words that the match's sentence has too.
        own = scope_words(later.wording)
        if later is not earlier and theirs - ours <= own and not match.years:
            return False
        # "This was offset by a 10% fall" has the words of a rise only because it refers to it.
        if later in earlier.scope and claimed.noun == match.noun != rival.noun:
            return False
    covers = len(claimed.words & rival.words) >= _SAME_MATTER * len(claimed.words - REPORTING)
    return rival.sentence is match.sentence or covers


def _is_unlike(claimed: Figure, rival: Figure) -> bool:
    """Tell whether the rival is a conversion, as in "30 km (20 miles)", or another sort of amount.

    Nobody puts a rank in the place of a count, or a price per share in the place of a revenue.
    """
    own, other = claimed.quantity, rival.quantity
    if not (own and other and own.number and other.number):
        return False
    if is_ordinal(claimed.text) != is_ordinal(rival.text):
        return True
    if not 1 / _OTHER_ORDER < abs(own.value / other.value) < _OTHER_ORDER:
        return True
    is_converted = not math.isclose(own.value / own.number, other.value / other.number)
    return is_converted and not (own.scaled or other.scaled)


def _may_be_rate(stated: Figure) -> bool:
    """Tell whether a number without a per cent sign may be a percentage all the same."""
    cell, row = stated.cell, stated.sentence
    if row is None:
        return True
    if cell is None:
        return not stated.noun or bool(_RATE.search(row.wording))
    # A table may put the sign on the first figure of a row or of a column alone.
    rows = [row.table.cells(index) for index in row.table.rows[:_TOP_ROWS]] if row.table else []
    tops = (top for cells in rows for top in cells if top.column_heading == cell.column_heading)
    around = [cell.row_label, cell.row_group, cell.column_heading, row.cells[0].text]
    around += [label.wording for label in row.labels if not label.table]
    return bool(_RATE.search(" ".join([*around, next(tops, cell).text])))


def _gives_date(claimed: Figure, stated: Figure) -> bool:
    sentence, date = stated.sentence, stated.date
    if date and sentence and sentence.table and not stated.cell:
        # A header gives its day once, for all of its years.
        undated = tuple(frozenset(p for p in parts if p[0] != "year") for parts in date.readings)
        date = replace(date, readings=undated)
    around = [*sentence.scope, sentence.previous or sentence, sentence] if sentence else []
    years = years_in(" ".join(part.wording for part in around)) or frozenset(
        year for year in [claimed.date and claimed.date.part("year")] if year
    )
    return bool(claimed.date and date and claimed.date.is_given_by(date, years))


def _sign_is_in_words(claimed: Figure, stated: Figure, claim: str) -> bool:
    """Tell whether one side writes as a minus what the other says in words."""
    label = stated.cell.row_label if stated.cell else ""
    if _OUTGOING.search(label) and not _BALANCE.search(label):
        return True
    if claimed.quantity and claimed.quantity.number < 0:
        source = stated.sentence.wording if stated.sentence and not label else ""
        return _may_be_negative(stated, source)
    return _may_be_negative(claimed, claim)


def _may_be_negative(figure: Figure, text: str) -> bool:
    start, end = figure.span
    in_brackets = text[start - 1 : start] == "(" and text[end : end + 1] == ")"
    return in_brackets or bool(_NEGATIVE.search(text))


def _within(own: Quantity, other: Quantity, claim: str) -> bool:
    """Tell whether everything that the source allows is also what the claim allows."""
    if not own.bound:
        is_open = other.bound in (">", "<") and not own.rough and other.measure != "time"
        return own.confirmed_by(other) and not (is_open and not _LIMIT.search(claim))
    if other.bound and other.bound[0] != own.bound[0]:
        return False
    readings = own.compared_with(other)
    if not readings:
        return False
    # An amount as written is compared only where the source's unit or scale stands elsewhere.
    claimed, stated = readings[-1 if other.number == other.value and abs(other.value) < 1e4 else 0]
    if abs(claimed - stated) <= 1e-9 * abs(stated):
        # "Over ten years" is as often a duration as a bound.
        is_duration = own.measure == "time" and not other.bound and " over " in claim
        return len(own.bound) == 2 or own.bound == other.bound or is_duration
    # "At least 25" sets a limit, and another limit is another rule.
    is_limit = len(other.bound) == 2 and len(own.bound) == 2
    return not is_limit and (stated > claimed) == (own.bound[0] == ">")

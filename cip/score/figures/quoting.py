"""Find the stated figure that a claimed one quotes, or say why there is none."""

import re
from collections.abc import Sequence

from cip.score.figures.matching import (
    Wording,
    closest,
    confirms,
    displaces,
    other_period,
    same_kind,
    shared,
)
from cip.score.figures.reading import Figure
from cip.score.figures.vocabulary import REPORTING
from cip.score.rulings import Check, Ruling, quoted

_EVERY = re.compile(r"\b(?:all|each|every|both)\b", re.I)
_LEAD_CHARS = 70


def find_quoted(
    claimed: Figure, stated: Sequence[Figure], wording: Wording
) -> list[Figure] | Ruling:
    """Return the stated figures that confirm the claimed one in its scope, the best first."""
    agreeing = [figure for figure in stated if confirms(claimed, figure, wording)]
    others = [figure for figure in stated if same_kind(claimed, figure) and figure not in agreeing]
    if claimed.quantity and claimed.quantity.bound:
        # Many figures lie within a bound, so only those that the claim is about may confirm it.
        about = closest(claimed, [figure for figure in stated if same_kind(claimed, figure)])
        limit = claimed.quantity.number
        repeated = [f for f in agreeing if f.quantity and f.quantity.number == limit]
        agreeing = repeated or [figure for figure in about if figure in agreeing]
        if _EVERY.search(wording.text) and not repeated and len(agreeing) < len(about):
            agreeing = []
    valid = [
        match
        for match in agreeing
        if not (match.cell and other_period(claimed, match))
        and not any(displaces(rival, match, claimed, wording.text) for rival in others)
    ]
    return closest(claimed, valid) or _fault(claimed, agreeing, others)


def describe(figure: Figure) -> str:
    """Say what the source gives, so that a reviewer can find it."""
    cell = figure.cell
    if cell is None:
        text = figure.sentence.wording if figure.sentence else figure.text
        start = text.rfind(" ", 0, max(figure.span.start - _LEAD_CHARS, 0)) + 1
        return f"source says {quoted(f'…{text[start:]}' if start else text)}"
    unit = f" ({cell.unit.lower()})" if cell.unit and cell.unit not in cell.text else ""
    column = f" under {quoted(cell.column_heading)}" if cell.column_heading else ""
    return f"table gives {cell.text}{unit} for {quoted(cell.row_label)}{column}"


def _fault(claimed: Figure, agreeing: list[Figure], others: list[Figure]) -> Ruling:
    check: Check = "scope" if agreeing else "date" if claimed.date else "number"
    rivals = [f for f in others if not (f.cell and other_period(claimed, f))]
    for rival in closest(claimed, rivals)[:1]:
        needed = max(len(claimed.words - REPORTING) / 2, 1)
        common = shared(claimed, rival)
        if agreeing or len(common - set(map(str, claimed.years))) >= needed:
            heading = next(iter(rival.sentence.labels if rival.sentence else []), None)
            under = f" under {quoted(heading.wording)}" if heading and not rival.cell else ""
            reason = f"It says {claimed.text}, but{under} the {describe(rival)}."
            return Ruling("contradicted", check, reason, rival.sentence)
    if agreeing:
        reason = f"{claimed.text} is for another period: the {describe(agreeing[0])}."
        return Ruling("unsupported", check, reason, agreeing[0].sentence)
    return Ruling("unsupported", check, f"The sources do not give {claimed.text} for this.")

"""Spell a claim's figures as the source does, since entailment models cannot convert or compare."""

import re

from cip.score.figures.check import FigureCheck
from cip.score.figures.reading import Figure
from cip.score.source_sentence import spell_value

_RANGE_START = re.compile(r"between [^;]{1,30} and $", re.I)


def as_stated(claim: str, figures: FigureCheck) -> str:
    done = len(claim)
    for claimed in sorted(figures.matches, key=lambda figure: figure.span, reverse=True):
        start, end = claimed.span
        if end > done or (text := _spelling(claimed, figures.matches[claimed])) is None:
            continue
        opening = _RANGE_START.search(claim, max(start - 45, 0), start)
        if opening and claimed.quantity and claimed.quantity.bound:
            start = opening.start()
        claim, done = claim[:start] + text + claim[end:], start
    return claim


def _spelling(claimed: Figure, matches: list[Figure]) -> str | None:
    """Return None where the claim's own spelling will do."""
    stated = matches[0]
    own, other = claimed.quantity, stated.quantity
    if own is None or other is None:
        return stated.text
    if stated.cell:
        return spell_value(stated.cell) if stated.text == stated.cell.text else stated.text
    if abs(own.number) == abs(other.number) and own.bound == other.bound:
        return None
    if own.bound and stated.sentence:
        spans = [figure.span for figure in matches if figure.sentence is stated.sentence]
        return stated.sentence.wording[min(spans).start : max(spans).end]
    return stated.text if other.measure or not own.measure else None

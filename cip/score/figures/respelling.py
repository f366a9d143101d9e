"""Spell a claim's figures as the source does, since entailment models cannot convert or compare."""

import re

from cip.score.figures.check import FigureCheck
from cip.score.figures.reading import Figure
from cip.score.figures.stated import figures_of
from cip.score.source_sentence import spell_value
from cip.score.sources import Evidence
from cip.text.dates import read_dates
from cip.text.quantities import MONEY

_CHANGES = {"doubled": ("rose", 100), "tripled": ("rose", 200), "halved": ("fell", 50)}
_MULTIPLE = re.compile(
    rf"\b(?P<degree>more than |nearly |almost |roughly )?(?P<verb>{'|'.join(_CHANGES)})\b"
)
_RANGE_START = re.compile(r"between [^;]{1,30} and $", re.I)


def as_percentage(claim: str, evidence: Evidence) -> str:
    """Write "doubled" as a change that can be computed, if the source gives only its two ends."""
    multiple = _MULTIPLE.search(claim)
    if not multiple or re.search(r"doubl|twice|tripl|times|hal[fv]|fold", evidence.text, re.I):
        return claim
    amounts = [f for f in figures_of(evidence.premise) if f.quantity and not f.quantity.loose]
    if len(amounts) < 2:
        return claim
    verb, size = _CHANGES[multiple["verb"]]
    change = f"{verb} by {multiple['degree'] or 'about '}{size}%"
    return claim[: multiple.start()] + change + claim[multiple.end() :]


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
        # One end of "3 to 7 June" cannot stand alone.
        return stated.text if all(read_dates(figure.text) for figure in (claimed, stated)) else None
    if stated.cell:
        return spell_value(stated.cell) if stated.text == stated.cell.text else stated.text
    if abs(own.number) == abs(other.number) and own.bound == other.bound:
        is_other_form = claimed.text[0].isdigit() != stated.text[0].isdigit()
        return stated.text if is_other_form and own.measure == other.measure in MONEY else None
    if own.bound and stated.sentence:
        spans = [figure.span for figure in matches if figure.sentence is stated.sentence]
        return stated.sentence.wording[min(spans).start : max(spans).end]
    return stated.text if other.measure or not own.measure else None

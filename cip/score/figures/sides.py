"""Find a claim that has the source's figure, but puts a thing on the other side of it."""

import re
from collections.abc import Mapping, Sequence

from cip.score.figures.quoting import describe
from cip.score.figures.reading import Figure
from cip.score.rulings import Ruling, quoted
from cip.text.wording import NEGATION

# Each pair is looked for in the words just before a figure.
_OPPOSITES = [
    (re.compile(low, re.I), re.compile(high, re.I))
    for low, high in (
        (r"\b(?:before|within|until|prior to|no later than) (?:the )?$", r"\bafter (?:the )?$"),
        (
            r"\b(?:maximum|at most|up to|not exceed|capped)\b[^,;\d]*$",
            r"\b(?:minimum|at least)\b[^,;\d]*$",
        ),
    )
]
_LEAD_CHARS = 40


def other_side(claim: str, matches: Mapping[Figure, Sequence[Figure]]) -> Ruling | None:
    # "Not after 30 days" says the same as "within 30 days".
    for claimed, stated in () if NEGATION.search(claim) else matches.items():
        for pair in _OPPOSITES:
            for own, other in (pair, pair[::-1]):
                said = own.search(_lead(claim, claimed))
                if said and all(_is_opposed(figure, own, other) for figure in stated):
                    reason = f"It says {quoted(said[0])}, but the {describe(stated[0])}."
                    return Ruling("contradicted", "number", reason, stated[0].sentence)
    return None


def _is_opposed(stated: Figure, own: re.Pattern[str], other: re.Pattern[str]) -> bool:
    text = stated.sentence.wording if stated.sentence and not stated.cell else ""
    lead = _lead(text, stated)
    is_denied = NEGATION.search(re.sub("not exceed|no later", "", text))
    return bool(other.search(lead)) and not own.search(lead) and not is_denied


def _lead(text: str, figure: Figure) -> str:
    """Return the words before a figure's digits, with those of its bound."""
    bound = (
        re.split(r"[\d$€£]", figure.text)[0] if figure.quantity and figure.quantity.bound else ""
    )
    return text[max(figure.span.start - _LEAD_CHARS, 0) : figure.span.start] + bound

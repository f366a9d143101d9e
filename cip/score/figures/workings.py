"""The figures that a response has used or computed so far, and the check of its equations."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cip.score.figures.derivation import is_result
from cip.score.figures.expressions import Expression
from cip.score.figures.matching import closest, other_period
from cip.score.figures.reading import Figure, read_figures, years_in
from cip.score.figures.vocabulary import FALL, Words, scope_words
from cip.score.rulings import Ruling
from cip.score.source_sentence import SourceSentence
from cip.text.quantities import MONEY, Quantity

_CONSTANTS = (1, 2, 12, 100, 360, 365, 1000)
_REMEMBERED = 200
_LONGEST_QUESTION = 2000  # Every claim reads it, so only the end of a longer one counts.
_REWRITTEN = 5e-3  # Two sides of an equation may differ by the rounding of their inputs.
_LARGEST = 1e100


@dataclass(frozen=True)
class Result:
    """A computed value, both with its inputs' scales and with the inputs as they are written."""

    value: float
    written: float
    formula: str
    inputs: tuple[Figure, ...]
    words: Words = frozenset()
    years: frozenset[int] = frozenset()
    is_final: bool = False  # False for a step inside an expression

    @property
    def sentence(self) -> SourceSentence | None:
        return next((figure.sentence for figure in self.inputs if figure.sentence), None)

    def is_given_as(self, claimed: Quantity, *, any_sign: bool) -> bool:
        readings = [(claimed.value, self.value)]
        if not claimed.scaled or not any(f.quantity and f.quantity.scaled for f in self.inputs):
            readings.append((claimed.number, self.written))
        if claimed.measure == "percent":
            readings.append((claimed.number, 100 * self.value))
        if any_sign:
            readings = [(abs(said), abs(value)) for said, value in readings]
        return any(is_result(claimed, said, value) for said, value in readings)


class Workings:
    """One response's claims are checked in order, since later ones build on earlier ones."""

    def __init__(self, question: str, response: str) -> None:
        question = question[-_LONGEST_QUESTION:]
        self.question, self.asked = question, read_figures(question)
        self.quoted: list[Figure] = []  # the sources' figures that it gave rightly
        self.rejected: list[Figure] = []  # its figures that were not supported
        self.results: list[Result] = []
        self.words = set(scope_words(question))  # with those of the claims that figures settled
        scale = re.search(r"thousands|[mb]illions|=", f"{question} {response}", re.I)
        self.leaves_out_scale = bool(scale)
        # A response that names no year is about the one that was asked for.
        is_implied = len(self.asked.years) == 1 and not years_in(response)
        self.implied_years = self.asked.years if is_implied else frozenset()

    def computed(self, claimed: Figure, *, any_sign: bool) -> Result | None:
        """Return the latest result that the figure repeats."""
        amount = claimed.quantity
        for result in reversed(self.results[-_REMEMBERED:]) if amount else ():
            one_period = not (claimed.years and result.years) or claimed.years & result.years
            if one_period and amount and result.is_given_as(amount, any_sign=any_sign):
                return result
        return None

    def check(self, chain: list[Expression], claim: str, stated: Sequence[Figure]) -> Ruling:
        """Check that the inputs are supported and that every side has the same value."""
        results: list[Result] = []
        for expression in (side for side in chain if len(side.operands) > 1):
            result = self._compute(expression, claim, stated)
            if isinstance(result, Ruling):
                return result
            results.append(result)
        first = results[0]
        wrong = [other.formula for other in results[1:] if not _agree(first, other)]
        for side in (side for side in chain if len(side.operands) == 1):
            (amount,) = side.operands
            if side.symbols.startswith("-"):
                amount = replace(amount, number=-amount.number, value=-amount.value)
            any_sign = bool(FALL.search(claim)) or "loss" in claim or side.symbols[0] == "("
            if not any(result.is_given_as(amount, any_sign=any_sign) for result in results):
                wrong.append(side.span.of(claim).strip())
        right = f"{first.formula} is {shown(first.written)}"
        if wrong:
            return Ruling("contradicted", "arithmetic", f"{right}, not {wrong[0]}.", first.sentence)
        reason = f"The inputs are supported, and {right}."
        return Ruling("supported", "arithmetic", reason, first.sentence)

    def _compute(
        self, expression: Expression, claim: str, stated: Sequence[Figure]
    ) -> Result | Ruling:
        words, years = scope_words(claim), years_in(claim)
        inputs: list[Figure] = []
        values = []
        for operand in expression.operands:
            claimed = Figure(operand.span.of(claim), operand.span, operand, None, words, years)
            if _is_constant(operand, expression):
                values.append(operand.number)
                continue
            if (found := self._input(claimed, operand, stated)) is None:
                reason = f"{claimed.text} is neither in the sources nor computed from them."
                return Ruling("unsupported", "arithmetic", reason)
            size, figures = found
            inputs += figures
            values.append(_in_full(operand, size))
        dated = [figure for figure in inputs if figure.cell and figure.years]
        if years and dated and not any(years & figure.years for figure in dated):
            reason = f"Its inputs are those of {max(dated[0].years)}, not of {max(years)}."
            return Ruling("contradicted", "scope", reason, dated[0].sentence)
        steps = expression.compute(values)
        written = expression.compute([operand.number for operand in expression.operands])
        formula = " ".join(expression.span.of(claim).split())
        if not steps or not written or not all(abs(step) < _LARGEST for step in steps + written):
            return Ruling("unsupported", "arithmetic", f"{formula} has no value.")
        years = years.union(*(figure.years for figure in dated))
        self.results += [
            Result(value, as_written, formula, tuple(dict.fromkeys(inputs)), words, years)
            for value, as_written in zip(steps, written, strict=True)
        ]
        self.results[-1] = replace(self.results[-1], is_final=True)
        return self.results[-1]

    def _input(
        self, claimed: Figure, operand: Quantity, stated: Sequence[Figure]
    ) -> tuple[float, Sequence[Figure]] | None:
        """Return an operand's full size, and the stated figures that it rests on."""
        found = [figure for figure in reversed(self.quoted) if _has_amount(operand, figure)]
        if not found:
            if result := self.computed(replace(claimed, years=frozenset()), any_sign=True):
                return result.value, result.inputs
            if any(_has_amount(operand, figure) for figure in self.rejected):
                return None
            found = [f for f in (*stated, *self.asked.figures) if _has_amount(operand, f)]
        in_period = [figure for figure in found if not other_period(claimed, figure)]
        for figure in closest(claimed, in_period or found):
            if source := figure.quantity:
                return (source.value if source.scaled else source.number), [figure]
        return None


def shown(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".") if abs(value) >= 10 else f"{value:.4g}"


def _is_constant(operand: Quantity, expression: Expression) -> bool:
    """A count of the terms of a sum is a constant too, since an average divides by it."""
    count = expression.symbols.count("+") + 1 if "/" in expression.symbols else 1
    is_plain = not operand.scaled and operand.measure not in MONEY
    is_rate = operand.measure == "percent" and operand.number != 100
    return is_plain and not is_rate and operand.number in (*_CONSTANTS, count)


def _in_full(operand: Quantity, size: float) -> float:
    """Return an operand's value with the thousands or millions that it leaves unsaid."""
    if operand.measure == "percent":
        return operand.number / 100
    if operand.scaled or not operand.number:
        return operand.value
    ratio = abs(size / operand.number)
    return operand.number * (1e3 ** round(math.log(ratio, 1e3)) if ratio > 100 else 1)


def _has_amount(operand: Quantity, figure: Figure) -> bool:
    """A calculation may drop the sign and the scale of an input."""
    if (source := figure.quantity) is None:
        return False
    own, other = (replace(q, number=abs(q.number), value=abs(q.value)) for q in (operand, source))
    if own.confirmed_by(other):
        return True
    return other.scaled and not own.scaled and own.number == other.number


def _agree(first: Result, second: Result) -> bool:
    return any(
        abs(own - scale * other) <= _REWRITTEN * abs(own)
        for own, other in ((first.value, second.value), (first.written, second.written))
        for scale in (1, 100, 0.01)
    )

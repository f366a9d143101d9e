"""Find the calculations that a claim writes out, and compute them."""

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from cip.text.quantities import Quantity, quantities
from cip.text.spans import Span

_MOST_SYMBOLS = 200
_OPERAND = "\ue000"
_SPELLINGS = [
    (re.compile(spelling), symbol)
    for spelling, symbol in (
        (r" divided by |÷", "/"),
        (r" (?:multiplied by|times|x) (?=[(\[]|\ue000)|[×·]", "*"),
        (r" plus ", "+"),
        (r" minus |[−–]", "-"),
        (r"≈| equals ", "="),
        (r"[\[{]", "("),
        (r"[\]}]", ")"),
        (r"\*\*", "^"),
        # An operand may be followed by its name: "$500 (revenue) - 20 staff".
        (r"(?<=[\ue000\ue001]) (?:\([A-Za-z][^()\ue000]{0,60}\)|[a-z]{2,15}(?= [-+*/=] ))", " "),
        (r"[$€£]", " "),
    )
]
_RUN = re.compile(r"[-(\ue000][-+*/^=() \ue000\ue001]*")
_OPERATORS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": lambda base, exponent: float(abs(base) ** exponent),
}
_PRECEDENCE = ("+-", "*/", "^")


@dataclass(frozen=True)
class Expression:
    symbols: str  # its operators and brackets, with a mark for each operand
    operands: list[Quantity]
    span: Span

    def compute(self, values: Sequence[float]) -> list[float] | None:
        """Return the result of each step, the whole last. None means that it has no value."""
        parser = _Parser(self.symbols, list(values))
        try:
            whole = parser.read()
        except (ArithmeticError, ValueError):
            return None
        return [*parser.steps, whole] if parser.at == len(self.symbols) else None


@dataclass
class _Parser:
    symbols: str
    values: list[float]
    at: int = 0
    steps: list[float] = field(default_factory=list)

    def read(self, level: int = 0) -> float:
        if level == len(_PRECEDENCE):
            return self._operand()
        value = left = self.read(level + 1)
        while self.at < len(self.symbols) and self.symbols[self.at] in _PRECEDENCE[level]:
            symbol, right = self._take(), self.read(level + 1)
            value = _OPERATORS[symbol](value, right)
            # "365 * a / b" is often worked as "365 * (a / b)".
            self.steps += [left / right, value] if symbol == "/" else [value]
            left = right
        return value

    def _operand(self) -> float:
        symbol = self._take()
        if symbol == _OPERAND:
            return self.values.pop(0)
        if symbol == "-":
            return -self._operand()
        if symbol == "(":
            value = self.read()
            if self._take() == ")":
                return value
        raise ValueError(self.symbols)

    def _take(self) -> str:
        self.at += 1
        return self.symbols[self.at - 1 : self.at]


def read_equations(claim: str) -> Iterator[list[Expression]]:
    """Yield each chain of expressions that the claim says are equal, such as "1 + 2 = 3"."""
    if not re.search(
        r"[=≈×÷]| [+*/x] |(?:divided|multiplied) by|plus|minus|\([$€£]?\d[^()]{0,40} [-−–] ", claim
    ):
        return
    masked, operands = _masked(claim)
    for run in _RUN.finditer(masked):
        chain = [
            expression
            for side in re.finditer(r"[^=]+", run[0])
            # A side that goes on from a formula in words is only its tail.
            if side.start() or not masked[: run.start()].rstrip().endswith(tuple("+*/^"))
            for expression in _expressions(masked, run.start() + side.start(), side[0], operands)
        ]
        if any(len(expression.operands) > 1 for expression in chain):
            yield chain


def _masked(claim: str) -> tuple[str, dict[int, Quantity]]:
    """Return the claim at its own length, with marks for amounts and one symbol an operator."""
    # After an amount, "minus" is an operator and no sign.
    claim = re.sub(r"(\d\S{0,3} (?:[a-z]{1,12} )?)minus ", r"\1-     ", claim)
    found = (q for q in quantities(claim) if q.measure not in ("month", "clock") and not q.loose)
    operands = {q.span.start: q for q in found if not claim[: q.span.start][-1:].isalpha()}
    masked = list(claim.replace(_OPERAND, " "))
    for start, quantity in operands.items():
        masked[start : quantity.span.end] = _OPERAND + "\ue001" * (quantity.span.length - 1)
    text = "".join(masked)
    for spelling, symbol in _SPELLINGS:
        for match in spelling.finditer(text):
            text = text[: match.start()] + symbol.center(len(match[0])) + text[match.end() :]
    return text, operands


def _expressions(
    masked: str, start: int, side: str, operands: dict[int, Quantity]
) -> Iterator[Expression]:
    # In "$7 million ($52 million - $45 million)" the brackets show how the amount came about.
    if shown := re.match(r"[ -]*\ue000\ue001* *(?=\()", side):
        yield from _expressions(masked, start, shown[0], operands)
        start, side = start + shown.end(), side[shown.end() :]
    side = side.rstrip(" (-")
    while side.count(")") > side.count("(") and side.endswith(")"):
        side = side[:-1].rstrip()
    while side.count("(") > side.count(")") and side.lstrip().startswith("("):
        side = side.replace("(", " ", 1)
    own = [operands[start + at] for at, mark in enumerate(side) if mark == _OPERAND]
    symbols = re.sub("[ \ue001]", "", side)
    expression = Expression(
        symbols, own, Span(start + len(side) - len(side.lstrip()), start + len(side))
    )
    is_formula = own and len(symbols) <= _MOST_SYMBOLS and not all(q.is_year for q in own)
    if is_formula and expression.compute([1.1 + 0.37 * n**2 for n in range(len(own))]):
        yield expression

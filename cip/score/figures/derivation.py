"""Find how a figure follows from others, where the claim does not write the calculation out.

Only the operations that the claim's words call for are tried. A search that is wide for the
figure's precision is not made, since some result would then fit by chance.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations

from cip.score.figures.matching import other_period
from cip.score.figures.reading import Figure
from cip.score.figures.vocabulary import FALL, RISE, direction
from cip.text.quantities import Quantity

_CHANGE = re.compile(
    rf"{RISE.pattern}|{FALL.pattern}|\b(?:chang|differ|more|less|fewer|gap|by\b|\w+er than)", re.I
)
_DIFFERENCE = re.compile(
    rf"{_CHANGE.pattern}|\b(?:free|remain|left|working|profit|exceed|lasted|surplus|not\b)", re.I
)
_SUM = re.compile(
    r"\b(?:total|sum|combined|(?:al)?together|in all|both|overall|across|and|jointly|between them"
    r"|(?:over|for|in) the (?:two|three|four))",
    re.I,
)
_MEAN = re.compile(r"\b(?:average|mean)", re.I)
_RATIO = re.compile(r"\b(?:ratio|times|per\b|each|turnover|multiple|return|RO[AE]|rate)", re.I)
_PRODUCT = re.compile(r"\b(?:total|cost|in all|altogether|pay|comes? to)", re.I)
_SHARES = ("percent", "points")
_MOST_INPUTS = 8
_ALWAYS_TRIED = 6
# Results spread over about a hundredfold range, so this allows a chance fit once in fifty.
_MOST_COVERED = 0.1
_SLIP = 3e-4  # Long division goes wrong by this share, or by five times it in the last digit.
_NEAR_BOUND = 0.25


@dataclass(frozen=True)
class Derivation:
    inputs: tuple[Figure, ...]
    formula: str  # with a place for each input
    value: float  # in base units; a percentage is in per cent
    is_change: bool = False  # whether its sign tells a rise from a fall
    is_ratio: bool = False  # whether it has lost its inputs' unit

    def __str__(self) -> str:
        return self.formula.format(*(figure.text for figure in self.inputs))


def is_result(claimed: Quantity, said: float, computed: float) -> bool:
    """`said` is the claimed amount in the computed one's unit. It may be rounded or cut short."""
    if said * computed < 0:
        return False
    step = claimed.step * abs(said / claimed.number) if claimed.number and said else claimed.step
    gap = abs(computed) - abs(said)
    if claimed.bound:
        return (computed > said) == (claimed.bound[0] == ">") and abs(gap) <= _NEAR_BOUND * abs(
            said
        )
    if claimed.rough and said:
        exact = replace(claimed, value=claimed.value * computed / said, scaled=True)
        if claimed.confirmed_by(exact):
            return True
    is_exact = abs(computed / step - round(computed / step)) < 1e-6
    slip = 0 if is_exact else _SLIP * abs(computed) * (5 if abs(gap) < step else 1)
    return abs(gap) <= max(0.5001 * step, slip) or (0 < gap < 0.999 * step and claimed.step < 1)


def derive(claimed: Figure, claim: str, groups: Iterable[Sequence[Figure]]) -> Derivation | None:
    """Each of `groups` is a set of inputs to try, the likeliest first."""
    quantity = claimed.quantity
    if quantity is None or not quantity.number:
        return None
    width = (0.06 if quantity.rough else 0) + 1.5 * quantity.step / abs(quantity.number)
    left = max(_ALWAYS_TRIED, int(_MOST_COVERED / (_NEAR_BOUND if quantity.bound else width)))
    tried: set[float] = set()
    for inputs in groups:
        found = [d for d in _derivations(claimed, claim, inputs) if d.value not in tried]
        if len(tried | {derivation.value for derivation in found}) > left:
            continue
        tried.update(derivation.value for derivation in found)
        for derivation in found:
            if _fits(quantity, claim, derivation):
                return derivation
    return None


def _fits(quantity: Quantity, claim: str, derivation: Derivation) -> bool:
    value = derivation.value
    if derivation.is_change and direction(claim) * value < 0:
        return False
    if quantity.number > 0 and (direction(claim) < 0 or re.search(r"\bloss|\bused", claim)):
        value = abs(value)
    said, first = [quantity.value], derivation.inputs[0].quantity
    if first and first.number and not derivation.is_ratio:
        # The inputs or the claim may leave their scale or their unit unsaid.
        has_scale = quantity.scaled == first.scaled or (quantity.scaled and first.scaled)
        if not has_scale or bool(quantity.measure) != bool(first.measure):
            said += (
                []
                if quantity.scaled and first.scaled
                else [quantity.number * first.value / first.number]
            )
    return any(is_result(quantity, amount, value) for amount in said)


def _derivations(claimed: Figure, claim: str, inputs: Sequence[Figure]) -> Iterator[Derivation]:
    amounts = [f for f in inputs if f.quantity and f.quantity.value and f.kind != "clock"]
    for first, second in combinations(amounts, 2) if len(amounts) <= _MOST_INPUTS else ():
        old, new, is_dated = _in_order(first, second)
        if _one_item(old, new) or not other_period(old, new):
            ways = _shares if claimed.kind in _SHARES else _amounts
            yield from ways(claimed, claim, old, new, is_dated)
    alike = [figure for figure in amounts if _is_like(claimed, figure)]
    pairs = combinations(alike, 2) if len(alike) <= _MOST_INPUTS else ()
    for group in [*([tuple(alike)] if len(alike) > 2 else []), *pairs]:
        total, formula = sum(map(_value, group)), " + ".join(["{}"] * len(group))
        if _MEAN.search(claim):
            yield Derivation(group, f"({formula}) / {len(group)}", total / len(group))
        elif _SUM.search(claim) and (len(group) == len(alike) or not re.search("total|all", claim)):
            yield Derivation(group, formula, total)


def _shares(
    claimed: Figure, claim: str, old: Figure, new: Figure, is_dated: bool
) -> Iterator[Derivation]:
    a, b, changes = _value(old), _value(new), _CHANGE.search(claim)
    if old.kind == new.kind == "percent" and changes:
        yield _difference(old, new, is_dated)
    if claimed.kind != "percent" or not _is_like(old, new):
        return
    if changes and (_one_item(old, new) or not is_dated):
        for base, other in [(old, new)] if is_dated else permutations((old, new)):
            change = 100 * (_value(other) - _value(base)) / abs(_value(base))
            yield Derivation((other, base, base), "({} − {}) / {}", change, True, True)
    if not is_dated and old.kind != "percent":
        part, whole = (old, new) if abs(a) < abs(b) else (new, old)
        yield Derivation((part, whole), "{} / {}", 100 * _value(part) / _value(whole), False, True)


def _amounts(
    claimed: Figure, claim: str, old: Figure, new: Figure, is_dated: bool
) -> Iterator[Derivation]:
    if _is_like(claimed, old) and _is_like(claimed, new) and _DIFFERENCE.search(claim):
        yield _difference(old, new, is_dated)
    if _RATIO.search(claim) and (not is_dated or "times" in claim):
        for top, bottom in permutations((old, new)):
            yield Derivation((top, bottom), "{} / {}", _value(top) / _value(bottom), False, True)
    kinds, product = {old.kind, new.kind}, _value(old) * _value(new)
    if kinds == {claimed.kind, "percent"}:
        yield Derivation((old, new), "{} × {}", product / 100, False, True)
    elif kinds == {claimed.kind, ""} and (
        _is_rate(old, new) or (claimed.kind and _PRODUCT.search(claim))
    ):
        yield Derivation((old, new), "{} × {}", product, False, True)


def _is_rate(first: Figure, second: Figure) -> bool:
    """Tell whether a source gives the second for each of the first, as in "18 rows of 20 seats"."""
    if first.sentence is None or first.sentence is not second.sentence or first.cell:
        return False
    text = first.sentence.wording[first.span.end : second.span.end + 20]
    return bool(re.match(r" \w+ of \d|.*\b(?:each|per|apiece)\b", text))


def _difference(old: Figure, new: Figure, is_dated: bool) -> Derivation:
    if is_dated:
        return Derivation((new, old), "{} − {}", _value(new) - _value(old), is_change=True)
    small, large = sorted((old, new), key=lambda figure: abs(_value(figure)))
    return Derivation((large, small), "{} − {}", abs(_value(large)) - abs(_value(small)))


def _value(figure: Figure) -> float:
    return figure.quantity.value if figure.quantity else 0


def _one_item(first: Figure, second: Figure) -> bool:
    return first.sentence is second.sentence or not (first.cell and second.cell)


def _is_like(first: Figure, second: Figure) -> bool:
    kinds = {first.kind, second.kind}
    return len(kinds) == 1 or ("" in kinds and kinds.isdisjoint(_SHARES))


def _in_order(first: Figure, second: Figure) -> tuple[Figure, Figure, bool]:
    """Return the older figure, the newer one, and whether their order is known."""
    if other_period(first, second):
        old, new = sorted((first, second), key=lambda figure: max(figure.years))
        return old, new, True
    if {first.role, second.role} == {"from", "to"}:
        return (first, second, True) if first.role == "from" else (second, first, True)
    return first, second, False

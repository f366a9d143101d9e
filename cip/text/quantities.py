"""Numbers, amounts, times and months, in a form that lets two spellings be compared."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from cip.text.spans import Span

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen \
fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
NUMBER_WORDS = {
    **{word: value for value, word in enumerate(_SMALL.split())},
    **{word: 20 + 10 * value for value, word in enumerate(_TENS.split())},
    **{word: 1 + value for value, word in enumerate(_ORDINALS.split())},
    **{"dozen": 12, "both": 2, "twice": 2, "pair": 2, "couple": 2},
}
# These stand for a number only sometimes, so they can confirm a claim but make no demand.
_LOOSE = {"one", "first", "second", "third", "both", "twice", "pair", "couple", "dozen", "zero"}
MONTHS = [
    "January", "February", "March", "April", "May", "June", "July", "August", "September",
    "October", "November", "December",
]  # fmt: skip
MONTH_NAME = f"(?:Sept(?!ember)|{'|'.join(f'{m[:3]}(?:{m[3:]})?' for m in MONTHS)})"
SCALES = {"hundred": 1e2, "thousand": 1e3, "k": 1e3, "million": 1e6, "m": 1e6, "mn": 1e6}
SCALES |= {"mm": 1e6, "billion": 1e9, "bn": 1e9, "b": 1e9, "trillion": 1e12}
# Spellings of a unit, what it measures, and its size.
_UNITS = [
    (r"percentage points?|pp", "points", 1), (r"basis points?|bps", "points", 0.01),
    (r"%|per ?cent", "percent", 1),
    (r"\$|dollars?|usd", "dollars", 1), (r"€|euros?|eur", "euros", 1), (r"£|gbp", "sterling", 1),
    (r"mcg|[µμ]g|micrograms?", "mass", 1e-6), (r"mg|milligrams?", "mass", 1e-3),
    (r"g|grams?", "mass", 1), (r"kg|kilograms?", "mass", 1e3),
    (r"ml|millilit(?:re|er)s?", "volume", 1e-3), (r"l|lit(?:re|er)s?", "volume", 1),
    (r"mm|millimet(?:re|er)s?", "length", 1e-3), (r"cm|centimet(?:re|er)s?", "length", 1e-2),
    (r"met(?:re|er)s?", "length", 1), (r"km|kilomet(?:re|er)s?", "length", 1e3),
    (r"miles?", "length", 1609.344), (r"feet|foot|ft", "length", 0.3048),
    (r"inch(?:es)?", "length", 0.0254), (r"seconds?", "time", 1), (r"min(?:ute)?s?", "time", 60),
    (r"hours?|hrs?", "time", 3600), (r"days?", "time", 86_400), (r"weeks?", "time", 604_800),
    (r"months?", "time", 2_629_800), (r"years?", "time", 31_557_600),
    (r"(?:° ?|degrees? )c(?:elsius)?", "celsius", 1),
    (r"(?:° ?|degrees? )f(?:ahrenheit)?", "fahrenheit", 1),
]  # fmt: skip
Bound = Literal["", ">", ">=", "<", "<="]
_BOUNDS: dict[Bound, str] = {
    ">=": r"at least|no(?:t)? (?:less|fewer|lower|younger) than|(?:a )?minimum of|≥",
    "<=": r"at most|up to|no(?:t)? (?:more|higher|greater|longer|older) than|(?:a )?maximum of"
    r"|not (?:to )?exceed(?:ing)?|capped at|limited to|≤",
    ">": r"(?:more|greater|higher|longer|older|larger|bigger|heavier|taller|wider|faster) than"
    r"|over|above|exceed(?:s|ed|ing)?|in excess of|upwards? of|>",
    "<": r"(?:less|fewer|lower|shorter|younger|smaller|lighter|cheaper|slower) than|under|below|<",
}
_BOUND_AFTER = re.compile(
    r"(?: [a-z]{1,12})? (?:or|and(?= (?:above|over|older|under|below)\b(?! (?:the|an?|\d)\b))) "
    r"(?:(?P<up>more|above|over|older|higher|longer|greater)"
    r"|less|fewer|below|under|younger|lower)\b(?! than)"
)
_QUANTITY = re.compile(
    r"(?:(?<![\w-])(?:(?P<about>about|around|approximately|approx\.|roughly|nearly|almost|some"
    rf"|close to|just (?:over|under)|~)|(?P<bound>{'|'.join(_BOUNDS.values())})) ?)?"
    r"(?P<amount>(?P<minus>(?<![\w%)-])[-−–](?=[$€£]?\.?\d)|\b(?:minus|negative) )?"
    r"(?P<currency>(?:US)?[$€£] ?|\b(?:USD|EUR|GBP) ?)?"
    r"(?P<inner>(?<=[$€£])(?:[-−–]|\((?=[\d,.]{1,20}(?: \w+)?\))))?"
    r"(?:(?P<digits>(?:\d{1,3}(?:,\d{3}){1,6}(?!\d)|\d{1,30})(?:\.\d{1,20})?|(?<![\w.])\.\d{1,20})"
    r"(?:st|nd|rd|th)?"
    rf"|\b(?P<word>(?:{'|'.join(_TENS.split())})[- ](?:{'|'.join(_SMALL.split()[1:10])})"
    rf"|{'|'.join(NUMBER_WORDS)})\b(?: \(\d{{1,3}}\))?)(?(inner)\)?)"
    r"(?:(?P<scale>\s(?:hundred|thousand|[mb]illions?|trillion)|\s?(?:bn|mn)|[kmb]"
    r"|(?(currency)\s?(?:mm|[mb])|(?!)))\b)?"
    r"(?:(?P<open> or (?:more|less|fewer))?[ \xa0-]?(?![$€£] ?\d)"
    rf"(?P<unit>{'|'.join(spelling for spelling, _, _ in _UNITS)})(?![a-z]))?)",
    re.I,
)
_CLOCK = re.compile(r"\b(\d{1,2})(?:[:.](\d{1,2}))?\s?([ap])\.?m\b|\b(\d{1,2}):(\d\d)\b", re.I)
_MONTH = re.compile(
    rf"\b(?:{'|'.join(f'{m[:3]}(?:{m[3:]})?' for m in MONTHS if m != 'May')}|Sept"
    r"|(?<=\w )May|May(?= \d))\b"
)
_ISO_DATE = re.compile(r"\b\d{4}-(0[1-9]|1[0-2])-\d\d\b")
_FISCAL = re.compile(r"FY ?['’]?$")
_RANGE = re.compile(r" (?:to|and|or) |[-–]")
MONEY = ("dollars", "euros", "sterling")
# Each is a share of the stated amount.
_ROUGHLY, _ROUGH_ROUNDING, _ROUNDING = 0.03, 0.12, 0.05


@dataclass(frozen=True)
class Quantity:
    number: float  # as written
    value: float  # with its scale, in the base unit
    measure: str = ""  # such as "mass"; "" when no known unit is given
    scaled: bool = False
    rough: bool = False
    loose: bool = False
    step: float = 1  # the place of the last written digit: 0.1 for "2.5"
    bound: Bound = ""
    is_year: bool = False
    span: Span = Span(0, 0)  # noqa: RUF009

    def confirmed_by(self, source: "Quantity") -> bool:
        """Tell whether the source gives this amount, or one that rounds to it, bounds aside."""
        return any(self._near(own, other) for own, other in self.compared_with(source))

    def compared_with(self, source: "Quantity") -> list[tuple[float, float]]:
        """Return the two amounts in one unit, for each way in which the units may be read."""
        if self.measure and source.measure and self.measure != source.measure:
            return []
        if self.measure != source.measure and {self.measure, source.measure} & {"month", "clock"}:
            return []
        # The source may name its unit or its millions elsewhere, such as in a heading.
        as_written = not source.scaled and not (self.measure and source.measure)
        return [(self.value, source.value), *([(self.number, source.number)] if as_written else [])]

    def _near(self, own: float, other: float) -> bool:
        gap = abs(own - other)
        if gap <= 1e-9 * abs(other) or self.is_year or not self.number:
            return gap <= 1e-9 * abs(other)
        half_step = 0.5001 * self.step * abs(own / self.number)
        if self.rough:
            digits = f"{self.number:.0f}" if self.step == 1 else ""
            half_step *= 10 ** (len(digits) - len(digits.rstrip("0")))
            return gap <= max(min(half_step, _ROUGH_ROUNDING * abs(other)), _ROUGHLY * abs(other))
        is_rounded = self.scaled or self.step < 1 or self.measure in ("percent", *MONEY)
        return is_rounded and gap <= min(half_step, _ROUNDING * abs(other))


def quantities(text: str) -> list[Quantity]:
    found = [_month(match[0], Span(*match.span())) for match in _MONTH.finditer(text)]
    found += [_month(MONTHS[int(m[1]) - 1], Span(*m.span(1))) for m in _ISO_DATE.finditer(text)]
    for match in _CLOCK.finditer(text):
        hour, minute, half, hour24, minute24 = match.groups("")
        minutes = int(hour or hour24) % 12 * 60 + int(minute or minute24 or 0)
        afternoon = half.lower() == "p" or int(hour24 or 0) in range(12, 24)
        value = minutes + 720 * afternoon
        found.append(Quantity(minutes, value, "clock", span=Span(*match.span())))
    text = _CLOCK.sub(lambda match: " " * len(match[0]), text)
    amounts: list[Quantity] = []
    for match in _QUANTITY.finditer(text):
        amount = _amount(match)
        if amounts and match["word"] and _goes_on(amounts[-1], amount, text):
            amount = _joined(amounts.pop(), amount)
        amounts.append(amount)
    for index in range(len(amounts) - 1):
        amounts[index : index + 2] = _as_range(amounts[index], amounts[index + 1], text)
    return found + amounts


def without_quantities(text: str) -> str:
    return _QUANTITY.sub(" ", _CLOCK.sub(" ", _MONTH.sub(" ", text)))


@lru_cache(maxsize=512)
def read_unit(unit: str) -> tuple[str, float]:
    """Return what a unit measures, and its size."""
    known = ((kind, size) for name, kind, size in _UNITS if re.fullmatch(name, unit, re.I))
    return next(known, ("", 1))


def _amount(match: re.Match[str]) -> Quantity:
    word, digits = (match["word"] or "").lower(), (match["digits"] or "").replace(",", "")
    parts = re.split("[- ]", word) if word else []
    number = float(digits or sum(NUMBER_WORDS.get(part, 0) for part in parts))
    if match["minus"] or match["inner"]:
        number = -number
    measure, size = read_unit(
        (match["currency"] or match["unit"] or "").strip().replace("US$", "$")
    )
    scale = SCALES.get((match["scale"] or "").strip().lower().removesuffix("s"), 1)
    start = match.start("amount")
    if len(digits) == 2 and _FISCAL.search(match.string, max(start - 4, 0), start):
        number += 2000
    is_year = match["amount"] == digits and digits.isdigit() and 1000 <= number <= 2100
    said = match["bound"] or ""
    bound: Bound = next(
        (b for b, words in _BOUNDS.items() if said and re.fullmatch(words, said, re.I)), ""
    )
    end = match.start("open") if match["open"] else match.end()
    if after := _BOUND_AFTER.match(match.string, end):
        bound = ">=" if after["up"] else "<="
    return Quantity(
        number,
        number * scale * size,
        measure,
        scaled=scale != 1,
        rough=bool(match["about"]),
        loose=word == "both" or (word in _LOOSE and not measure and scale == 1),
        step=10.0 ** -len(digits.partition(".")[2]),
        bound=bound,
        is_year=is_year and not bound,
        span=Span(*match.span()),
    )


def _goes_on(first: Quantity, second: Quantity, text: str) -> bool:
    """Tell whether two amounts are one number in words, such as "two hundred and five"."""
    gap = text[first.span.end : second.span.start]
    is_open = text.endswith(("hundred", "thousand"), 0, first.span.end) and not first.measure
    return is_open and gap in (" ", " and ") and second.number < 100 and second.value != first.value


def _joined(first: Quantity, second: Quantity) -> Quantity:
    size = second.value / second.number if second.number else 1
    if second.scaled and size < first.value:
        number, size = first.value + second.value, 1
    else:
        number = first.value + second.number
    span = Span(first.span.start, second.span.end)
    return replace(
        first, number=number, value=number * size, measure=second.measure, scaled=False, span=span
    )


def _as_range(low: Quantity, high: Quantity, text: str) -> list[Quantity]:
    """In "between 5 and 6 million", both ends are bounds and share the scale."""
    if low.is_year or high.is_year or not _RANGE.fullmatch(text, low.span.end, high.span.start):
        return [low, high]
    is_bare = text[low.span.end - 1].isdigit() and low.measure in ("", high.measure)
    if is_bare and high.number and abs(low.number) < 100 * abs(high.number):
        value = low.number * high.value / high.number
        low = replace(low, value=value, measure=high.measure, scaled=high.scaled)
    if text.endswith(("between ", "Between "), 0, low.span.start) and low.value < high.value:
        return [replace(low, bound=">="), replace(high, bound="<=")]
    return [low, high]


def _month(name: str, span: Span) -> Quantity:
    number = [month[:3] for month in MONTHS].index(name[:3]) + 1
    return Quantity(number, number, "month", span=span)


def is_ordinal(amount: str) -> bool:
    return amount.lower() in _ORDINALS.split() or bool(re.search(r"\d(?:st|nd|rd|th)$", amount))

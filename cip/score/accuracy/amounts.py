"""Read amounts with their precision, and tell when two are the same amount."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache

from cip.score.claims.question import Question
from cip.text.quantities import NUMBER_WORDS, quantities
from cip.text.spans import Span

_WORDS = {w: v for w, v in NUMBER_WORDS.items() if w not in ("both", "pair", "couple")}
_WORDS |= {f"{word}th": value for word, value in _WORDS.items() if 10 < value < 20}
_WORDS |= {"once": 1, "thrice": 3, "twelfth": 12, "twentieth": 20}
_SCALES = {"hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_SCALES |= {"lakh": 1e5, "crore": 1e7, "万": 1e4, "亿": 1e8, "億": 1e8}
_SHORT_SCALES = {"k": 1e3, "m": 1e6, "mm": 1e6, "mn": 1e6, "mil": 1e6, "b": 1e9, "bn": 1e9}
_UNIT_NAMES = {"mi": "miles", "h": "hours", "yr": "years", "yrs": "years", "m": "metres"}
_WORD = "|".join(sorted(_WORDS, key=len, reverse=True))
_SCALE = "|".join(_SCALES)
_AMOUNT = re.compile(
    r"(?P<sign>(?<![\w%)])-(?=[$€£¥(]{0,2}\.?\d)|\b(?:minus|negative) )?(?P<open>\((?=[$€£¥]))?"
    r"(?P<currency>(?:US)?[$€£¥] ?|\b(?:USD|EUR|GBP) ?)?(?P<inner>(?<=[$€£¥])-|\()?"
    r"(?:(?<![\d.])(?<![a-z])(?<![a-z]-)(?:(?:(?P<whole>\d{1,6}) )?"
    r"(?P<over>\d{1,3})/(?P<under>[1-9]\d?)"
    r"(?![\d/.,]\d|\d)|(?P<digits>\d{1,3}(?:\.\d{3}){1,6},\d{1,2}\b|\d{1,3}(?:[, ]\d{3}){1,6}(?!\d)"
    r"(?:\.\d{1,12})?|\d{1,3},\d{1,2}\b(?!,\d)|\d{1,20}(?:\.\d{1,12})?|\.\d{1,12})(?:st|nd|rd|th)?)"
    rf"|\b(?P<words>(?:{_WORD}|a(?= (?:{_SCALE}|dozen)))"
    rf"(?:(?:[- ]|(?<=hundred) and |(?<=thousand) and )(?:{_WORD}|{_SCALE})\b){{0,12}}"
    r"(?: and a half)?|half)\b)(?P<close>%?\))?"
    rf"(?: ?(?P<scale>(?:{_SCALE})s?|(?:{'|'.join(_SHORT_SCALES)})\b))?"
    r"(?=[ -]?(?P<unit>%|percentage points?|per cent|° ?[cf]\b|degrees? \w+|[a-zµμ]{1,12}\b)|)",
    re.I,
)
_ROUGH = re.compile(r"(?:about|around|approximately|roughly|nearly|almost|some|~|≈) ?$", re.I)
_FALL = re.compile(
    r"\b(?:decreas|declin|drop|f[ae]ll|down|loss|lost|deficit|outflow|below|reduc|shr[iau]nk)", re.I
)
_CURRENCIES = ("dollars", "euros", "sterling")
_SLIP = 1e-3  # Rounding in the steps of a calculation moves its result by this much.


@dataclass(frozen=True)
class Amount:
    number: float  # as written, with its sign
    step: float  # the place of its last digit: 0.1 for "2.5"
    scale: float
    measure: str  # such as "mass", or "" when no known unit is given
    unit_size: float
    is_year: bool
    is_rough: bool
    is_word: bool
    in_brackets: bool  # Accounts write a negative amount so.
    span: Span


def read_amounts(text: str) -> list[Amount]:
    found = []
    for match in _AMOUNT.finditer(text):
        number, step, scale = _number(match)
        name, unit = (match["scale"] or "").lower(), (match["unit"] or "").lower()
        if name in ("m", "mm") and not match["currency"] and match["scale"] != "M":
            name, unit = "", name
        scale *= _SHORT_SCALES.get(name) or _SCALES.get(name.removesuffix("s"), 1)
        percent = "%" if "%" in (match["close"] or "") else ""
        measure, size = _unit((match["currency"] or percent or unit).strip().replace("US$", "$"))
        is_negative = match["sign"] or match["inner"] == "-"
        is_year = match[0].strip("()").isdigit() and 1000 <= number <= 2100 and not measure
        found.append(
            Amount(
                -number if is_negative else number,
                step,
                scale,
                measure,
                size,
                is_year,
                is_rough=bool(_ROUGH.search(text[max(0, match.start() - 15) : match.start()])),
                is_word=bool(match["words"]),
                in_brackets=bool((match["open"] or match["inner"] == "(") and match["close"]),
                span=Span(*match.span()),
            )
        )
    return found


def same_amount(gold: Amount, said: Amount, sentence: str, question: Question) -> bool:
    """Tell whether `said`, which stands in `sentence`, is the gold amount or a rounding of it."""
    if gold.is_year:
        return gold.number == said.number * said.scale
    if gold.number < 0 or (gold.in_brackets and gold.number):
        if not (said.number < 0 or said.in_brackets or _FALL.search(sentence)):
            return False
    elif said.number < 0:
        return False
    wants_places = {"decim", "place"} <= question.all_terms
    return any(
        _rounds_alike(gold, said, factor, wants_places) for factor in _factors(gold, said, question)
    )


def _factors(gold: Amount, said: Amount, question: Question) -> list[float]:
    """Return what the said number may be multiplied by to put it in the gold number's unit."""
    measures = {gold.measure, said.measure}
    if measures == {"percent", "points"}:
        return [1]
    if "" not in measures and len(measures) > 1:
        return []
    if measures == {"percent", ""}:
        if gold.measure:
            return [said.scale, 100 * said.scale]
        is_ratio = abs(gold.number) < 1 and not re.search(r"percent|%", question.asking, re.I)
        return [0.01] if is_ratio else [0.01, 1]
    size = said.unit_size / gold.unit_size if "" not in measures else 1
    asked = [scale for name, scale in _SCALES.items() if name in question.all_terms]
    implied = [1, *asked]
    gold_scales = implied if gold.scale == 1 else [gold.scale]
    said_scales = implied if said.scale == 1 else [said.scale]
    if gold.scale == 1 and not asked and measures & set(_CURRENCIES) and abs(gold.number) >= 100:
        gold_scales = [1, 1e3, 1e6]  # The gold answer was copied from a table, without its scale.
    return [size * own / other for own in said_scales for other in gold_scales]


def _rounds_alike(gold: Amount, said: Amount, factor: float, wants_places: bool) -> bool:
    wanted, value, step = abs(gold.number), abs(said.number) * factor, said.step * factor
    gap = abs(wanted - value)
    if gap <= 1e-9 * wanted:
        return True
    is_count = wanted.is_integer() and gold.scale == 1
    if not is_count and gap <= _SLIP * wanted:
        return True
    gold_step = max(gold.step, 1) if wanted.is_integer() and wanted >= 100 else gold.step
    if said.is_rough and said.number and said.step == 1:
        digits = f"{abs(said.number):.0f}"
        step *= 10 ** (len(digits) - len(digits.rstrip("0")))
    if step < gold_step:
        return gap <= gold_step * 0.5001 and (gold_step < 1 or wanted >= 10)
    # A coarser amount must keep two digits, or be called rough and be close.
    is_informative = value >= 9.99 * step or (said.is_rough and gap <= 0.05 * wanted)
    is_rounding = -0.4999 * step <= value - wanted <= 0.5001 * step
    return is_rounding and is_informative and not wants_places


def _number(match: re.Match[str]) -> tuple[float, float, float]:
    """Return the number, its step, and the scale that its words end in."""
    if match["over"]:
        return int(match["whole"] or 0) + int(match["over"]) / int(match["under"]), 0.001, 1
    if digits := match["digits"]:
        if re.search(r",\d\d?$", digits):
            digits = digits.replace(".", "").replace(",", ".")
        digits = re.sub("[, ]", "", digits)
        return float(digits), 10.0 ** -len(digits.partition(".")[2]), 1
    words = re.split("[- ]", match["words"].lower().removesuffix(" and a half"))
    scale = _SCALES[words.pop()] if words[-1] in ("million", "billion") else 1
    total, group = 0.0, 0.0
    for word in words:
        if word in ("hundred", "dozen"):
            group = (group or 1) * {**_SCALES, **_WORDS}[word]
        elif word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], 0
        else:
            group += _WORDS.get(word, 0)
    half = 0.5 if match["words"].lower().endswith("half") else 0
    number = total + group + half
    return 1 if words == ["a"] else number, 0.1 if half else 1, scale


@lru_cache(maxsize=1024)
def _unit(name: str) -> tuple[str, float]:
    """Return what a unit measures, and its size."""
    spelt = f"{name}1" if name in ("$", "€", "£") else f"1 {_UNIT_NAMES.get(name, name)}"
    one = next((q for q in quantities(spelt) if q.number == 1 and q.measure), None)
    if one is None or one.measure in ("month", "clock") or not math.isfinite(one.value):
        return "", 1
    return one.measure, one.value

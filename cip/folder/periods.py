"""Years, quarters and dates, in one form however they are spelled."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from cip.text.spans import Span

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_ORDINALS = ["fir", "sec", "thi", "fou"]
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
_MM = r"(?P<month>0[1-9]|1[0-2])"
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?!\d)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_ANY_YEAR = r"(?P<year>(?:19|20)?\d\d)"
_PREFIX = r"(?:[fc]y|fiscal(?: year)?)[ '’-]{0,2}"
_GAP = r"[ ,./-]{0,3}"
_PART = r"(?P<part>q[1-4]|h[12]|[1-4]q|[12]h)"
_SPELLED = (
    r"(?P<part>(?:first|second|third|fourth|1st|2nd|3rd|4th)[ -](?:fiscal )?(?:quarter|half))"
)
_OF = r"[ ,'’/-]{0,3}(?:(?:of|in|for) )?(?:the )?"
_START, _END = r"(?<![a-z\d])", r"(?!\d|[.,]\d{3}|%)"
# Where two forms overlap, the earlier one here is taken.
_FORMS = [
    re.compile(form + _END, re.I)
    for form in (
        rf"(?<!\d){_YEAR}(?P<gap>[ ./-]?){_MM}(?P=gap)(?P<day>3[01]|[12]\d|0[1-9])",
        rf"(?<!\d)(?P<either>\d\d?)[./-](?P<other>\d\d?)[./-]{_YEAR}",
        rf"{_START}{_DAY}{_GAP}(?:day )?(?:of )?{_MONTH}{_GAP}{_YEAR}",
        rf"{_START}{_MONTH}{_GAP}{_DAY}{_GAP}{_YEAR}",
        rf"{_START}{_MONTH}{_GAP}(?:of )?{_YEAR}",
        rf"(?<!\d){_YEAR}[./-]{_MM}",
        rf"(?<![\d/]){_MM}/{_YEAR}",
        rf"{_START}{_PART}{_OF}(?:{_PREFIX})?{_YEAR}",
        rf"{_START}{_SPELLED}{_OF}(?:{_PREFIX})?{_YEAR}",
        rf"{_START}{_PART}(?:{_OF}{_PREFIX}|['’-]| ['’])?(?P<year>\d\d)",
        rf"(?:{_START}{_PREFIX}|(?<!\d)){_YEAR}[ /-]?{_PART}(?![a-z])",
        rf"{_START}{_PREFIX}{_ANY_YEAR}[ /-]?{_PART}(?![a-z])",
        rf"(?<!\d){_YEAR}[ /-]{_MONTH}",
        rf"{_START}{_PREFIX}{_ANY_YEAR}",
        rf"(?<![\d$€£])(?<!\d[.,]){_YEAR}",
        rf"{_START}{_DAY} (?:of )?{_MONTH}",
        rf"{_START}{_MONTH} {_DAY}",
        rf"{_START}(?P<part>q[1-4])(?![a-z])",
        rf"{_START}{_SPELLED}",
        rf"(?:(?<=\bin )|(?<=\bthe )|(?<=\bof )|(?<=/)|^)(?!may [a-z]){_MONTH}",
    )
]


@dataclass(frozen=True)
class Period:
    span: Span
    year: str  # empty where none is given
    part: str  # of the year: "q2", "h1", "07" for a month, "07-01" for a day, or empty

    @property
    def keys(self) -> list[str]:
        """The period and then each wider one that holds it, as index terms."""
        parts = [self.part, self.part[:2], ""] if self.year else [self.part, self.part[:2]]
        return list(dict.fromkeys(f"{self.year}:{part}" for part in parts))

    @property
    def related_keys(self) -> list[str]:
        """The months of a calendar quarter or half, or the quarter of a month."""
        if self.part[0].isdigit():
            return [f"{self.year}:q{(int(self.part[:2]) + 2) // 3}"]
        size, number = 3 if self.part[0] == "q" else 6, int(self.part[1])
        return [f"{self.year}:{size * number - back:02}" for back in range(size)]


def find_periods(text: str) -> list[Period]:
    """In the text's order. A date such as 03/04/2021 is given in both of its readings."""
    text = text.replace("_", " ")
    found: list[Period] = []
    for form in _FORMS:
        for match in form.finditer(text):
            span = Span(*match.span())
            if not any(span.overlap(period.span) for period in found):
                fields = match.groupdict()
                found += [Period(span, _year(fields), part) for part in _parts(fields)]
    return sorted(found, key=lambda period: period.span)


def _year(fields: dict[str, str]) -> str:
    year = fields.get("year", "")
    if len(year) == 2:
        return ("19" if year > "68" else "20") + year
    return year


def _parts(fields: dict[str, str]) -> Iterator[str]:
    if "either" in fields:
        first, second = int(fields["either"]), int(fields["other"])
        for month, day in dict.fromkeys([(first, second), (second, first)]):
            if 1 <= month <= 12 and 1 <= day <= 31:
                yield f"{month:02}-{day:02}"
    elif name := fields.get("month", "").lower():
        month = int(name) if name.isdigit() else _MONTHS.index(name[:3]) + 1
        yield f"{month:02}-{int(fields['day']):02}" if "day" in fields else f"{month:02}"
    elif part := fields.get("part", "").lower():
        digit = re.search(r"\d", part)
        number = digit[0] if digit else _ORDINALS.index(part[:3]) + 1
        yield f"{'q' if 'q' in part else 'h'}{number}"
    else:
        yield ""

"""Read dates in their common spellings."""

import re
from dataclasses import dataclass

from cip.text.quantities import MONTH_NAME, MONTHS
from cip.text.spans import Span

_MONTH = rf"(?P<name>{MONTH_NAME}|{MONTH_NAME.upper()})(?:\.(?=,? ?\d))?"
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>[12]\d{3})"
_SPELLINGS = [
    re.compile(rf"(?<![\d.]){spelling}(?!\d|[.,]\d\d\d\b|%)")
    for spelling in (
        rf"{_YEAR}[-/.](?P<month>1[0-2]|0?[1-9])[-/.]{_DAY}",
        rf"(?P<day>[0-3]?\d)(?P<mark>[-/.])(?P<month>[0-3]?\d)(?P=mark){_YEAR}",
        r"(?P<day>[0-3]?\d)(?P<mark>/)(?P<month>[0-3]?\d)/(?P<year>\d\d)",
        rf"{_DAY}[ -]{_MONTH}-(?P<year>\d\d)",
        rf"\b{_DAY}(?: day of | of |[ -]){_MONTH}(?![a-z])(?:,?[ -](?:of )?{_YEAR})?",
        rf"{_MONTH} ?(?:the )?{_DAY}(?!\d)(?: ?,? ?{_YEAR})?",
        rf"{_MONTH},? (?:of )?{_YEAR}",
        rf"(?<=[a-z,] )(?P<name>{'|'.join(MONTHS)})\b(?! [A-Z])",
    )
]

_DAYS = rf"{_DAY}(?: ?[-–] ?| to | and | until )(?P<last>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?"
_RANGES = [
    re.compile(rf"(?<![\d.,$-])\b{_DAYS} (?:of )?{_MONTH}(?![a-z])(?:,? {_YEAR})?"),
    re.compile(rf"{_MONTH} {_DAYS}(?:,? {_YEAR}|(?=[.,;)](?!\d)|$))"),
]

Reading = frozenset[tuple[str, int]]  # Each part has a name, such as ("month", 6).


@dataclass(frozen=True)
class Date:
    readings: tuple[Reading, ...]  # "03/04/2021" has two.
    span: Span

    def part(self, name: str) -> int | None:
        return dict(self.readings[0]).get(name)

    def is_given_by(self, other: "Date", years: frozenset[int] = frozenset()) -> bool:
        """`years` are those that the other date may fall in, if it names none."""
        implied = set() if other.part("year") else {("year", year) for year in years}
        return any(own <= said | implied for own in self.readings for said in other.readings)


def read_dates(text: str) -> list[Date]:
    found = []
    for spelling in _RANGES:
        found += [date for match in spelling.finditer(text) for date in _ends(match)]
        text = spelling.sub(lambda match: "_" * len(match[0]), text)
    for spelling in _SPELLINGS:
        found += [Date(_readings(m.groupdict()), Span(*m.span())) for m in spelling.finditer(text)]
        text = spelling.sub(lambda match: "_" * len(match[0]), text)
    return sorted(found, key=lambda date: date.span)


def _ends(match: re.Match[str]) -> list[Date]:
    """The two days of "3 to 7 June 2024" share its month and year."""
    groups, middle = match.groupdict() | {"last": None}, match.start("last")
    first_end = len(match.string[match.start() : middle].rstrip("-– ")) + match.start()
    return [
        Date(_readings(groups), Span(match.start(), first_end)),
        Date(_readings(groups | {"day": match["last"]}), Span(middle, match.end())),
    ]


def _readings(groups: dict[str, str | None]) -> tuple[Reading, ...]:
    parts = {name: int(value) for name, value in groups.items() if value and value.isdigit()}
    if parts.get("year", 100) < 100:
        parts["year"] += 2000 if parts["year"] < 70 else 1900
    if name := groups.get("name"):
        parts["month"] = [month[:3] for month in MONTHS].index(name[:3].title()) + 1
    if groups.get("mark"):
        swapped = parts | {"day": parts["month"], "month": parts["day"]}
        orders = sorted((parts, swapped), key=lambda order: order["month"] > 12)
        return tuple(frozenset(order.items()) for order in orders)
    return (frozenset(parts.items()),)

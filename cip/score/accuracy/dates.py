"""Read dates and times of day in their common spellings."""

import re
from dataclasses import dataclass

from cip.text.quantities import MONTHS
from cip.text.spans import Span

_MONTH = rf"(?P<name>(?:{'|'.join(f'{m[:3]}(?:{m[3:]})?' for m in MONTHS)}|Sept)\b)\.?"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4})"
_SPELLINGS = [
    re.compile(rf"(?<![\dA-Za-z]){spelling}(?!\d)", re.I)
    for spelling in (
        rf"{_YEAR}[-/.年](?P<month>[01]?\d)[-/.月]{_DAY}日?",
        rf"(?P<day>[0-3]?\d)(?P<mark>[-/.])(?P<month>[0-3]?\d)(?P=mark){_YEAR}",
        rf"{_DAY}(?: of |[ -]){_MONTH}(?:,?[ -](?:of )?{_YEAR})?",
        rf"{_MONTH} (?:the )?{_DAY}(?!\d)(?:,? {_YEAR})?",
        rf"{_MONTH},? (?:of )?{_YEAR}",
        r"(?P<hour>[01]?\d)(?:[:.](?P<minute>[0-5]\d))? ?(?P<half>[ap])\.?m\b\.?",
        r"(?P<hour>[0-2]?\d):(?P<minute>[0-5]\d)",
        r"(?P<noon>noon|midday|midnight)\b",
    )
]


@dataclass(frozen=True)
class Date:
    # Each reading names its parts, such as ("month", 6). "03/04/2021" has two.
    readings: tuple[frozenset[tuple[str, int]], ...]
    span: Span

    def is_given_by(self, said: "Date") -> bool:
        return any(own <= other for own in self.readings for other in said.readings)


def read_dates(text: str) -> list[Date]:
    found = []
    for spelling in _SPELLINGS:
        found += [Date(_readings(m.groupdict()), Span(*m.span())) for m in spelling.finditer(text)]
        text = spelling.sub(lambda match: " " * len(match[0]), text)
    return sorted(found, key=lambda date: date.span)


def _readings(groups: dict[str, str | None]) -> tuple[frozenset[tuple[str, int]], ...]:
    parts = {name: int(value) for name, value in groups.items() if value and value.isdigit()}
    if noon := groups.get("noon"):
        parts["hour"] = 0 if noon.lower() == "midnight" else 12
    if half := groups.get("half"):
        parts["hour"] = parts["hour"] % 12 + (12 if half.lower() == "p" else 0)
    if "hour" in parts:
        parts.setdefault("minute", 0)
    if name := groups.get("name"):
        parts["month"] = [month[:3].casefold() for month in MONTHS].index(name[:3].casefold()) + 1
    if groups.get("mark"):
        swapped = parts | {"day": parts["month"], "month": parts["day"]}
        return frozenset(parts.items()), frozenset(swapped.items())
    return (frozenset(parts.items()),)

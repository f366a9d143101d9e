"""What tells one file from another: the words and periods of its name, title and first page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from pathlib import PurePosixPath

from cip.folder.periods import Period, find_periods
from cip.text.spans import Span
from cip.text.words import stem, terms

DATED = ":dated"  # the label of a file that has a period of its own
PART_OF_YEAR = ":part"  # the label of a file that is dated more closely than by a year
_TITLE_CHARS = 200
_OPENING_CHARS = 3000
_MOST_JOINED = 3
_WORD = re.compile(r"\d+|[^\W\d_]+")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_JOINER = re.compile(r"[ _&.-]{0,3}|['’]")


class Level(IntEnum):
    TEXT = 0  # not a label, but a word that the text uses often
    OPENING = 1
    TITLE = 2
    NAME = 3


@dataclass(frozen=True)
class Phrase:
    """One word, or a few written as one so that "Foot Locker" is equal to FOOTLOCKER."""

    term: str
    span: Span
    words: int
    proper: bool  # whether it is written as a name or a code
    code: bool


def phrases(text: str, periods: list[Period]) -> Iterator[Phrase]:
    """The phrases that lie outside the periods."""
    dated = {at for period in periods for at in range(*period.span)}
    words = [word for word in _WORD.finditer(text) if word.start() not in dated]
    for index, first in enumerate(words):
        joined = ""
        for count, last in enumerate(words[index : index + _MOST_JOINED], 1):
            before = words[index + count - 2]
            if count > 1 and not _JOINER.fullmatch(text, before.end(), last.start()):
                break
            if count > 1 and last[0].lower() == "s":  # a possessive is no part of a name
                break
            joined += last[0]
            if (term := stem(joined)) and (count > 1 or len(term) > 1 or not term.isascii()):
                code = joined[0].isdigit() != joined[-1].isdigit() and len(joined) <= 4
                named = _is_capitalised(first, last, text) and not joined.isdigit()
                yield Phrase(term, Span(first.start(), last.end()), count, named or code, code)


def _is_capitalised(first: re.Match[str], last: re.Match[str], text: str) -> bool:
    """A capital that only opens a sentence, or a stop word, makes no name."""
    if first is last:
        before = text[max(first.start() - 3, 0) : first.start()].rstrip()
        if (
            first[0].istitle()
            and before[-1:] in ".?!"
            and not text.startswith(("'", "’"), first.end())
        ):
            return False
    elif not (stem(first[0]) or first[0].isupper()):
        return False
    return not first[0].islower() and not last[0].islower()


def file_labels(name: str, text: str) -> dict[str, Level]:
    """Each label of the file, with the most telling place where it stands."""
    opening = text.lstrip()[:_OPENING_CHARS]
    periods = find_periods(opening)
    title_end = _title_end(opening)
    labels: dict[str, Level] = {}

    def add(term: str, level: Level) -> None:
        labels[term] = max(level, labels.get(term, level))

    path = str(PurePosixPath(name).with_suffix(""))
    named = find_periods(_CAMEL_CASE.sub(" ", path))
    for spelling in (path, _CAMEL_CASE.sub(" ", path)):
        for phrase in phrases(spelling, find_periods(spelling)):
            add(phrase.term, Level.NAME)
            if initials := _initials(phrase, spelling):
                add(initials, Level.TITLE)
    for phrase in phrases(opening, periods):
        if phrase.words > 1 and labels.get(phrase.term) == Level.NAME:
            for term in terms(phrase.span.of(opening)):  # the text shows how the name divides
                add(term, Level.NAME)
        elif phrase.words == 1 or phrase.proper:
            add(phrase.term, Level.TITLE if phrase.span.end <= title_end else Level.OPENING)
        if phrase.span.end <= title_end and (initials := _initials(phrase, opening)):
            add(initials, Level.OPENING)
    own = _own_periods(periods, title_end)
    for level, found in ((Level.OPENING, periods), (Level.TITLE, own), (Level.NAME, _dated(named))):
        for period in found:
            for key in period.keys + Period(period.span, "", period.part).keys:
                add(key, level)
    if own or named:
        add(DATED, Level.NAME)
    if any(period.part for period in named):
        add(PART_OF_YEAR, Level.NAME)
    return labels


def _initials(phrase: Phrase, text: str) -> str:
    """The term for "MSA", given "Master Services Agreement"."""
    words = _WORD.findall(phrase.span.of(text))
    if len(words) < _MOST_JOINED or not all(word.isalpha() for word in words):
        return ""
    return stem("".join(word[0] for word in words))


def _title_end(opening: str) -> int:
    """The end of the line that holds the first few words."""
    line_end = opening.find("\n", 20)
    return min(line_end, _TITLE_CHARS) if line_end >= 0 else _TITLE_CHARS // 2


def _own_periods(periods: list[Period], title_end: int) -> list[Period]:
    """The periods in the title, and the first date: a file gives its own date before others."""
    first = next((period.span for period in periods if period.year and period.part), None)
    return [period for period in periods if period.span.end <= title_end or period.span == first]


def _dated(periods: list[Period]) -> list[Period]:
    """Give a lone quarter or month the year that stands elsewhere in the path."""
    year = next((period.year for period in periods if period.year), "")
    return [Period(period.span, period.year or year, period.part) for period in periods]

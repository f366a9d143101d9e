"""Narrow a set of files to those of the periods that a question asks about."""

from collections.abc import Collection

from cip.folder.entries import Entries
from cip.folder.labels import DATED, PART_OF_YEAR, Level
from cip.folder.periods import Period
from cip.folder.ranking import rank_sections
from cip.text.words import terms

_COMPARING = set(terms("compare comparison contrast differ difference versus vs"))
_LATER_YEARS = 2
_SECTIONS_READ = 8
_BESIDE_SHARE = 0.6
_PREVIOUS_SHARE = 0.35  # lower, since most reports set last year beside this one


def files_by_period(
    entries: Entries, periods: list[Period], files: Collection[int] | None
) -> dict[Period, set[int]]:
    """The files of each period that has any, the latest period first."""
    found = {}
    for period in sorted(periods, key=lambda period: (period.year, period.part), reverse=True):
        if dated := _files_of(entries, period, files):
            found[period] = dated
    return found


def dated_files(entries: Entries) -> set[int]:
    return set(entries.labelled(DATED))


def files_after(entries: Entries, periods: list[Period], files: Collection[int]) -> set[int]:
    """For a year that has no file, those of the next years, which may look back on it."""
    year = max((period.year for period in periods), default="")
    for ahead in range(1, _LATER_YEARS + 1) if year else ():
        later = _labelled(entries, f"{int(year) + ahead}:", files)
        if later and entries.sections_with([year], later):
            return later
    return set()


def reports_on(entries: Entries, files: set[int], words: list[str], own: str, year: str) -> bool:
    """Whether the files, of the year `own`, set the other year beside it where they use the words.

    Such a file answers a question on both years alone.
    """
    if int(own) - int(year) > 1 and _COMPARING.intersection(words):
        return False
    ranked = rank_sections(entries, words, files)[:_SECTIONS_READ]
    dated = [section for _, section in ranked if own in section.words or year in section.words]
    least = _PREVIOUS_SHARE if int(own) - int(year) == 1 else _BESIDE_SHARE
    return sum(year in section.words for section in dated) > least * len(dated)


def _files_of(entries: Entries, period: Period, files: Collection[int] | None) -> set[int]:
    *closer, widest = period.keys
    year = _labelled(entries, widest, files)
    for key in closer:
        is_day = key[-3] == "-"
        if dated := _labelled(entries, key, files, Level.OPENING if is_day else Level.TITLE):
            return dated
    if not period.year or not period.part:
        return year
    # No file is of this part of the year, so the files of other parts give way.
    near = year - entries.labelled(PART_OF_YEAR).keys()
    for key in period.related_keys:
        near |= _labelled(entries, key, year)
    return near or year


def _labelled(
    entries: Entries, key: str, files: Collection[int] | None, least: Level = Level.TITLE
) -> set[int]:
    """The files that have this period in the most telling place where any has it."""
    levels = entries.labelled(key)
    for level in sorted((level for level in Level if level >= least), reverse=True):
        if found := {f for f in levels if levels[f] >= level and (files is None or f in files)}:
            return found
    return set()

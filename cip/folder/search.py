"""Choose the files that a question is about, and then their best sections."""

from cip.folder.entries import Entries, Section
from cip.folder.labels import Level, phrases
from cip.folder.periods import find_periods
from cip.folder.ranking import rank_sections
from cip.text.words import terms


def find_sections(entries: Entries, question: str) -> list[Section]:
    """The sections to give, the best first."""
    periods = find_periods(question)
    labels = [phrase.term for phrase in phrases(question, periods) if phrase.proper]
    labels += [key for period in reversed(periods) for key in period.keys]
    files: set[int] | None = None
    for label in labels:
        named = {file for file, level in entries.labelled(label).items() if level == Level.NAME}
        files = (named if files is None else named & files) or files
    return [section for _, section in rank_sections(entries, terms(question), files)]

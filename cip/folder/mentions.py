"""The words of a question that name files, and how surely each does."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass

from cip.folder.entries import Entries
from cip.folder.labels import Level, Phrase, phrases
from cip.folder.periods import Period
from cip.text.spans import Span
from cip.text.words import terms

_LEVEL_WEIGHT = {Level.NAME: 1.0, Level.TITLE: 0.8, Level.OPENING: 0.5, Level.TEXT: 0.4}
_SUBJECT_WEIGHT = {Level.NAME: 1.0, Level.TITLE: 0.6, Level.OPENING: 0.35, Level.TEXT: 0.3}
_LEAST_OF_FIRST = 0.6
_PROPER_WEIGHT = 1.5
_COMMON_WEIGHT = 0.6
_LEAST_FOR_NAME = 0.6  # a file's name may hold a word that its text never uses
_SURE_SHARE = 0.6
_LISTED_AFTER = re.compile(r"\b(?:and|or|than|versus|vs\.?|with|to|against) $")
_LISTED_BEFORE = re.compile(r"['’]s\b|,? (?:and|or|versus|vs)\b")
_MOST_USES = 500  # a word that more sections have is not looked up as a name


@dataclass(frozen=True)
class Mention:
    phrase: Phrase
    levels: dict[int, Level]  # of the files that it names
    own_share: float  # of the sections that use it, the share that are in those files
    fewness: float  # 1 where it names one file, and less for more
    listed: bool  # whether it is written as an owner, or beside a word such as "and" or "than"

    @property
    def level(self) -> Level:
        return max(self.levels.values())

    @property
    def owners(self) -> set[int]:
        return _owners(self.levels)

    @property
    def weight(self) -> float:
        if not self.phrase.proper:
            return _COMMON_WEIGHT * self.own_share * self.fewness
        least = _LEAST_FOR_NAME if self.level == Level.NAME else 0
        return _PROPER_WEIGHT * max(math.sqrt(self.own_share), least) * self.fewness

    @property
    def sure(self) -> bool:
        """Whether it says which files are meant, and is not just a topic that others share."""
        if self.level == Level.NAME:
            return self.phrase.proper or self.own_share >= _SURE_SHARE
        return self.phrase.proper and self.own_share >= _SURE_SHARE


def find_mentions(entries: Entries, question: str, periods: list[Period]) -> list[Mention]:
    """Of overlapping phrases, the longest that names a file is taken."""
    found = list(phrases(question, periods))
    labelled = [(phrase, levels) for phrase in found if (levels := entries.labelled(phrase.term))]
    labelled.sort(key=lambda pair: (-max(pair[1].values()), -pair[0].words))
    mentions: dict[str, Mention] = {}
    taken: list[Span] = []

    def add(phrase: Phrase, levels: dict[int, Level]) -> None:
        if levels and not any(phrase.span.overlap(span) for span in taken):
            taken.append(phrase.span)
            if phrase.term not in mentions:
                mentions[phrase.term] = _mention(entries, phrase, question, levels)

    for phrase, levels in labelled:
        add(phrase, levels)
    if not any(mention.sure and not mention.phrase.code for mention in mentions.values()):
        for phrase in found:
            if phrase.proper and phrase.words == 1:
                add(phrase, _users(entries, phrase.term))
    return list(mentions.values())


def find_subjects(mentions: list[Mention]) -> list[Mention]:
    """The mentions that say whose files are meant: one, or several that the question compares."""

    def strength(mention: Mention) -> float:
        return mention.weight * _SUBJECT_WEIGHT[mention.level]

    sure = sorted((mention for mention in mentions if mention.sure), key=strength, reverse=True)
    sure = [m for m in sure if not m.phrase.code] or sure
    subjects = sure[:1]
    for mention in sure[1:]:
        # In "the Acme agreement", the second word names Acme's file among many others.
        least = min(mention.level, Level.TITLE)
        wider = any(
            len(mention.levels) > len(subject.levels)
            and all(mention.levels.get(file, 0) >= least for file in subject.levels)
            for subject in subjects
        )
        strong = strength(mention) >= _LEAST_OF_FIRST * strength(sure[0])
        if mention.level == Level.NAME and mention.phrase.proper:
            # A file's name may have an everyday word, as "Acme's Earnings Per Share" does.
            everyday = mention.own_share < sure[0].own_share / 2
            strong = mention.listed or not everyday
        if strong and not wider:
            subjects.append(mention)
    return subjects


def label_scores(mentions: list[Mention]) -> dict[int, float]:
    scores: dict[int, float] = defaultdict(float)
    for mention in mentions:
        weight = mention.weight
        for file, level in mention.levels.items():
            scores[file] += weight * _LEVEL_WEIGHT[level]
    return scores


def _owners(levels: dict[int, Level]) -> set[int]:
    """Where some files are named for a phrase, a first page that mentions it does not count."""
    least = Level.TITLE if Level.NAME in levels.values() else Level.TEXT
    return {file for file, level in levels.items() if level >= least}


def _users(entries: Entries, term: str) -> dict[int, Level]:
    """The files that use a name again and again, as they do their own short name."""
    if entries.sections_with([term]) > _MOST_USES:
        return {}
    uses = entries.uses(term, _MOST_USES)
    least = max(3, max(uses.values(), default=0) / 3)
    return {file: Level.TEXT for file, count in uses.items() if count >= least}


def _mention(entries: Entries, phrase: Phrase, question: str, levels: dict[int, Level]) -> Mention:
    words = terms(phrase.span.of(question))
    own_share = (entries.sections_with(words, _owners(levels)) + 0.5) / (
        entries.sections_with(words) + 0.5
    )
    fewness = 1 - 0.7 * math.log(len(levels)) / math.log(entries.file_count + 1)
    before, after = question[: phrase.span.start], question[phrase.span.end :]
    listed = _LISTED_AFTER.search(before) or _LISTED_BEFORE.match(after)
    return Mention(phrase, levels, own_share, fewness, bool(listed))

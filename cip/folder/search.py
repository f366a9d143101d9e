"""Choose the files that a question is about, and then their best sections.

Each name in the question gives a group of files, and each period narrows it. What the files say
decides among those that are left, and among all files where the question names none.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, zip_longest

from cip.folder.dating import dated_files, files_after, files_by_period, reports_on
from cip.folder.entries import Entries, Section
from cip.folder.labels import PART_OF_YEAR
from cip.folder.links import is_counterpart, linked_notes
from cip.folder.mentions import Mention, find_mentions, find_subjects, label_scores
from cip.folder.periods import Period, find_periods
from cip.folder.ranking import Ranked, rank_sections
from cip.text.words import terms

_LONGEST_QUESTION = 2000
_FILE_MARGIN = 0.15  # by which a file may trail the best of its group
_OPEN_MARGIN = 0.4  # and of a large group, or of all where the question names none
_FEW = 4
_PART_PENALTY = 0.2  # for a file on part of a year, where the question is about all of it
_DATED_BONUS = 0.4
_LEAST_SHARE = 0.5  # of the best score, for a section of a file that is not the best
_TABLE_SHARE = 0.3
_MOST_GROUPS = 12
_MOST_FILES = 12


def find_sections(entries: Entries, question: str) -> list[Section]:
    """The sections to give, the best first."""
    return _Search(entries, question[:_LONGEST_QUESTION]).sections()


class _Search:
    def __init__(self, entries: Entries, question: str) -> None:
        self._entries = entries
        self._question = question
        self._periods = find_periods(question)
        self._words = _search_words(question, self._periods)
        self._mentions = find_mentions(entries, question, self._periods)
        self._labels = label_scores(self._mentions)
        self._overall = rank_sections(entries, self._words, None)
        self._overall = self._overall or rank_sections(entries, [], None)
        self._other_periods: set[int] = set()

    def sections(self) -> list[Section]:
        subjects = find_subjects(self._mentions)
        groups = [group for subject in subjects for group in self._groups(subject, subjects)]
        if groups:
            lists = [self._best_of(group) for group in dict.fromkeys(groups[:_MOST_GROUPS])]
        else:
            lists = self._best_of_all()
        in_turn = (section for row in zip_longest(*lists) for section in row if section)
        chosen = list({(section.file, section.span): section for section in in_turn}.values())
        if not chosen or not chosen[0].whole:
            return chosen
        subject = {word for m in subjects for word in terms(m.phrase.span.of(self._question))}
        topic = set(self._words) - subject

        def allowed(note: Section) -> bool:
            if note.file in self._other_periods:
                return False
            return not subjects or not is_counterpart(note, chosen[0], subject, topic)

        return chosen + linked_notes(self._entries, self._words, chosen, self._overall, allowed)

    def _groups(self, subject: Mention, subjects: list[Mention]) -> Iterator[frozenset[int]]:
        files = subject.owners if len(subjects) > 1 else set(subject.levels)
        periods = _periods_of(subject, subjects, self._periods)
        dated = self._dated(periods, files) or [files_after(self._entries, periods, files) or files]
        self._other_periods |= files.difference(*dated)
        for group in dated:
            # "The 10-K and the 10-Q" are two groups, as no file has both codes.
            kinds = [group & m.levels.keys() for m in self._mentions if m.phrase.code]
            kinds = [kind for kind in kinds if kind]
            yield from map(frozenset, kinds if kinds and not set.intersection(*kinds) else [group])

    def _dated(self, periods: list[Period], files: set[int] | None) -> list[set[int]]:
        """A group for each period, less the earlier years that the latest one reports on."""
        found = list(files_by_period(self._entries, periods, files).items())
        if not found:
            return []
        (latest, first), *earlier = found
        words = [word for word in self._words if not word.isdigit()]
        return [first] + [
            group
            for period, group in earlier
            if period.year in ("", latest.year)
            or period.part != latest.part
            or not reports_on(self._entries, first, words, latest.year, period.year)
        ]

    def _best_of(self, files: frozenset[int]) -> list[Section]:
        best_label = max(self._labels.get(file, 0) for file in files)
        near = {file for file in files if self._labels.get(file, 0) >= best_label - 1}
        ranked = rank_sections(self._entries, self._words, near)
        scores = self._scores(ranked)
        if self._periods and not any(period.part for period in self._periods):
            for file in scores.keys() & self._entries.labelled(PART_OF_YEAR).keys():
                scores[file] -= _PART_PENALTY
        sections = _leading(ranked, scores, _FILE_MARGIN if len(near) <= _FEW else _OPEN_MARGIN)
        return _mixed(sections, self._entries.key_tables(sections[0].file)) if sections else []

    def _best_of_all(self) -> list[list[Section]]:
        """With no name to go by, a period decides if its files have a good share of the words."""
        scores = self._scores(self._overall)
        groups = self._dated(self._periods, None)
        least = max(scores.values(), default=0) - _DATED_BONUS
        if not any(scores.get(file, 0) >= least for group in groups for file in group):
            return [_leading(self._overall, scores, _OPEN_MARGIN)]
        self._other_periods = scores.keys() & dated_files(self._entries) - set().union(*groups)
        rankings = [rank_sections(self._entries, self._words, group) for group in groups]
        return [_leading(ranked, self._scores(ranked), _OPEN_MARGIN) for ranked in rankings]

    def _scores(self, ranked: Ranked) -> dict[int, float]:
        """For each file, its best sections as a share of the best file's, plus its labels."""
        best: dict[int, list[float]] = defaultdict(list)
        for score, section in ranked:
            best[section.file] += [score, score] if section.whole else [score]
        content = {file: top[0] + 0.5 * sum(top[1:2]) for file, top in best.items()}
        most = max(content.values(), default=0) or 1
        return {file: content[file] / most + self._labels.get(file, 0) for file in content}


def _search_words(question: str, periods: list[Period]) -> list[str]:
    """The question's terms, with a year such as FY17 as files write it."""
    for period in reversed(periods):
        if period.year and not period.part:
            question = (
                f"{question[: period.span.start]} {period.year} {question[period.span.end :]}"
            )
    return terms(question)


def _leading(ranked: Ranked, scores: dict[int, float], margin: float) -> list[Section]:
    """The sections of the files within `margin` of the best, which gets the most of them."""
    order = sorted(scores, key=lambda file: -scores[file])[:_MOST_FILES]
    behind = {file: (scores[order[0]] - scores[file]) / margin for file in order}
    kept = [(score, section) for score, section in ranked if behind.get(section.file, 2) <= 1]
    if len({section.file for _, section in kept}) > 1:
        least = _LEAST_SHARE * kept[0][0]
        kept = [pair for pair in kept if pair[0] >= least or pair[1].file == order[0]]
    kept.sort(key=lambda pair: -pair[0] * (1 - behind[pair[1].file] / 2))
    return [section for _, section in kept]


def _mixed(sections: list[Section], tables: list[Section]) -> list[Section]:
    """Put the key tables among the sections, so that they take a fixed share of any budget."""

    def places(items: list[Section], share: float) -> Iterator[tuple[float, Section]]:
        sizes = accumulate(section.span.length for section in items)
        return ((size / share, section) for size, section in zip(sizes, items, strict=True))

    placed = [*places(sections[1:], 1 - _TABLE_SHARE), *places(tables, _TABLE_SHARE)]
    return sections[:1] + [section for _, section in sorted(placed, key=lambda pair: pair[0])]


def _periods_of(subject: Mention, subjects: list[Mention], periods: list[Period]) -> list[Period]:
    """In "Acme in 2017 and Globex in 2019" each has its own period. Otherwise all are shared."""
    if len(subjects) == len(periods) > 1:
        spans = sorted(mention.phrase.span for mention in subjects)
        pairs = [sorted([span, period.span]) for span, period in zip(spans, periods, strict=True)]
        flat = [span for pair in pairs for span in pair]
        if flat == sorted(flat):
            return [periods[spans.index(subject.phrase.span)]]
    return periods

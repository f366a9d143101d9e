"""Read the figures of a text, each with the words and years that say what it is of."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from cip.score.figures.vocabulary import Words, is_mark, scope_words
from cip.score.source_sentence import SourceSentence
from cip.text.dates import Date, read_dates
from cip.text.quantities import Quantity, quantities
from cip.text.spans import Span
from cip.text.tables import Cell
from cip.text.words import terms

# A response's own numbering, a count of things just named, a decade, and the name of a form.
_NO_AMOUNT = re.compile(
    r"\b(?:step|passage|source|option|method)s? \d+(?:(?:-|, | and | to | through )\d+){0,20}"
    r"|\bthe (?:two\b|(?:three|four|five)(?![ -]\w))|\b\d{1,3}0['’]?s\b"
    r"|\b\d{1,2}-?[KQ]\b(?<=-.)"
    r"|\b(?:\w+|\d) decimal\b|\bfor every \W?1\b|\b(?:two|three)-year period|\) ?[*×x] ?100\b"
    r"|^\d+(?:\.\d+)+\.? (?=(?-i:[A-Z]))",
    re.I,
)
_MOST_SCOPED = 40  # In a longer run of figures, all have the same words.
# The strongest mark between two figures parts their words.
_SEPARATORS = [
    re.compile(separator)
    for separator in (
        r";",
        r",? (?:while|whereas|but)\b|, and\b",
        r" and\b",
        r",(?= )",
        r" (?:compared|versus|vs|against|than|from|or|with)\b| \(",
        r" to\b",
    )
]
_COMMENT = re.compile(r",? (?:which|(?:primarily |mainly )?(?:driven|due)|because)\b|, [a-z]+ing\b")
_COMPARES = re.compile(r"\b(?:compared|versus|vs|against|than|from)\b")
_YEAR = re.compile(r"(?<![\d$€£.,])(?:1\d|20)\d\d(?![\d%]|[.,]\d)|(?<=FY)\d\d\b|(?<=FY )\d\d\b")
_BASE_YEAR = re.compile(
    r"\b(?:compared (?:to|with)|than|versus|vs\.?|from|since|over)[a-zA-Z ]{0,14}$"
)
_ROLE = re.compile(r"\b(from|to) (?:an? [a-z ]{1,20} of )?$", re.I)
_SERIES = re.compile(r"((?:[^\W\d][\w-]*(?: [\w-]+){0,2}, ){0,8}[\w -]{1,40}),? and ([\w -]{1,40})")


@dataclass(frozen=True, eq=False)
class Figure:
    """An amount or a date. Exactly one of `quantity` and `date` is set."""

    text: str
    span: Span
    quantity: Quantity | None
    date: Date | None = None
    words: Words = frozenset()
    years: frozenset[int] = frozenset()
    role: str = ""  # "from" or "to", in a text that tells of a change
    noun: str = ""  # the term after it, which tells what a plain number counts
    sentence: SourceSentence | None = None
    cell: Cell | None = None

    @property
    def kind(self) -> str:
        return "date" if self.quantity is None else self.quantity.measure


@dataclass(frozen=True)
class Figures:
    """What one text states. `names` are the numbers in names, such as the 2 of "Phase 2"."""

    figures: list[Figure]
    years: frozenset[int]
    names: list[Quantity]


def read_figures(text: str, skipped: Sequence[Span] = ()) -> Figures:
    blanked = _NO_AMOUNT.sub(lambda match: " " * len(match[0]), text)
    for span in skipped:
        blanked = _blank(blanked, span)
    dates = read_dates(blanked)
    numbers = blanked
    for date in dates:
        numbers = _blank(numbers, date.span)
    amounts, names = [], []
    for quantity in quantities(numbers):
        start = quantity.span.start
        if is_mark(text, start) or re.search(r"[A-Za-z]-?$", text[max(start - 2, 0) : start]):
            names += [] if quantity.is_year else [quantity]
        elif not quantity.is_year and quantity.measure != "month":
            amounts.append(_figure(text, quantity.span, quantity, None))
    amounts.sort(key=lambda figure: figure.span)
    dated = [_figure(text, date.span, None, date) for date in dates]
    firm = [figure for figure in amounts if figure.quantity and not figure.quantity.loose]
    loose = [figure for figure in amounts if figure.quantity and figure.quantity.loose]
    years = years_in(blanked) | {year for date in dates if (year := date.part("year"))}
    return Figures([*_scoped(blanked, firm), *_scoped(blanked, dated), *loose], years, names)


def years_in(text: str) -> frozenset[int]:
    return frozenset(map(_year, _YEAR.findall(text)))


def _year(digits: str) -> int:
    return int(digits) + (2000 if len(digits) == 2 else 0)


def _blank(text: str, span: Span) -> str:
    return text[: span.start] + " " * span.length + text[span.end :]


def _figure(text: str, span: Span, quantity: Quantity | None, date: Date | None) -> Figure:
    role = _ROLE.search(text[max(span.start - 32, 0) : span.start])
    after = re.match(r"[ -]?([^\W\d]+)", text[span.end : span.end + 30])
    noun = "".join(terms(after[1])[:1]) if after else ""
    return Figure(
        span.of(text), span, quantity, date, role=role[1].lower() if role else "", noun=noun
    )


def _scoped(text: str, figures: list[Figure]) -> list[Figure]:
    if len(figures) > _MOST_SCOPED:
        words, years = scope_words(text), years_in(text)
        return [replace(figure, words=words, years=years, role="") for figure in figures]
    if not {"from", "to"} <= {figure.role for figure in figures}:
        figures = [replace(figure, role="") if figure.role else figure for figure in figures]
    if paired := _respectively(text, figures):
        return paired
    cuts = [_cut(text, first, second) for first, second in pairwise(figures)]
    scoped: list[Figure] = []
    for index, figure in enumerate(figures):
        start = max((cut for cut in cuts[:index] if cut is not None), default=0)
        end = next((cut for cut in cuts[index:] if cut is not None), len(text))
        before, after = text[start : figure.span.start], text[figure.span.end : end]
        after = _COMMENT.split(after, 1)[0]
        words = scope_words(before) | scope_words(after)
        years = _own_years(after if figure.role == "from" else f"{before} {after}")
        if figure.role == "to" and scoped and scoped[-1].role == "from":
            words |= scoped[-1].words - scope_words(text[scoped[-1].span.end : start])
            years = years or _own_years(text[: figures[0].span.start])
        elif start:
            # A later part leaves out what it shares with the first: "£9 on weekdays and £14 ...".
            opening = text[: figures[0].span.start]
            own, shared = scope_words(before), scope_words(_not_replaced(opening, before))
            if len(own) < min(len(shared), 3):
                named = re.findall(r"(?<= )[A-Z]\w*", opening) if re.search("[A-Z]", before) else []
                words |= shared - scope_words(" " + " ".join(named))
            if not years and not _COMPARES.search(before):
                years = _own_years(opening)
        scoped.append(replace(figure, words=words, years=frozenset() if figure.date else years))
    return scoped


def _not_replaced(opening: str, later: str) -> str:
    """In "For adults, take 20 mg; for children, 5 mg" the second phrase takes the first's place."""
    first, comma, rest = opening.partition(", ")
    starts = re.findall(r"[a-z]+", later.lower())[:2]
    is_parallel = comma and first.lower().partition(" ")[0] in set(starts) - {"the", "a", "an"}
    return rest if is_parallel else opening


def _cut(text: str, first: Figure, second: Figure) -> int | None:
    start, end = first.span.end, second.span.start
    if (
        first.quantity
        and second.quantity
        and (first.quantity.bound, second.quantity.bound) == (">=", "<=")
    ):
        return None
    for separator in _SEPARATORS:
        found = [m.start() for m in separator.finditer(text, start, end)]
        # A comma in a date parts nothing.
        if found := [at for at in found if not re.match(r"\d, \d{4}", text[at - 1 : at + 6])]:
            is_weak = separator is _SEPARATORS[-1] and first.role != "from"
            return None if is_weak else found[-1]
    return None


def _own_years(text: str) -> frozenset[int]:
    """A lone year after "compared with" is not the year of the figure."""
    found = list(_YEAR.finditer(text))
    if len(found) == 1 and _BASE_YEAR.search(text, max(found[0].start() - 30, 0), found[0].start()):
        return frozenset()
    return years_in(text)


def _respectively(text: str, figures: list[Figure]) -> list[Figure]:
    """Pair the figures of "Leeds and York employ 70 and 35" with the series that they follow."""
    count = len(figures)
    if count < 2:
        return []
    gaps = [text[a.span.end : b.span.start] for a, b in pairwise(figures)]
    is_series = all(re.fullmatch(r"[ ,()]*(?:[a-z]+ )?(?:and )?", gap) for gap in gaps)
    if "respectively" not in text and not (is_series and "and" in gaps[-1]):
        return []
    words = scope_words(text)
    years = list(dict.fromkeys(map(_year, _YEAR.findall(text))))
    if len(years) == count and figures[0].quantity and (is_series or not _YEAR.search(gaps[0])):
        pairs = zip(figures, years, strict=True)
        return [replace(figure, words=words, years=frozenset([year])) for figure, year in pairs]
    outside = f"{text[: figures[0].span.start]}. {text[figures[-1].span.end :]}"
    series = _SERIES.search(outside) if "respectively" in text else None
    items = [*series[1].split(", ")[1 - count :], series[2]] if series else []
    own = [scope_words(" ".join(item.split()[-1:])) for item in items[:-1]]
    own += [frozenset(terms(item)[:1]) for item in items[-1:]]
    if len(own) != count or not all(own):
        own = [frozenset()] * count
    shared = words.difference(*own)
    return [
        replace(figure, words=shared | item, years=frozenset(years))
        for figure, item in zip(figures, own, strict=True)
    ]

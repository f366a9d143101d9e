"""The figures that the sources state near a claim, in prose and in table cells."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import chain

from cip.score.figures.reading import Figure, Figures, read_figures, years_in
from cip.score.figures.vocabulary import scope_words
from cip.score.source_sentence import SourceSentence
from cip.score.sources import Evidence, Sources
from cip.text.quantities import SCALES, read_unit
from cip.text.tables import Cell, is_per_share
from cip.text.words import terms

_ROWS_RANKED = 30
_MOST_TABLES = 6
_MOST_ROWS = 120  # Of a longer table, only the rows that share a word with the claim are read.
_SCALE = re.compile(r"thousand|million|billion|000|(?<![a-z])(?:mm|mn|bn|[kmb])\b", re.I)
_CURRENCY = re.compile(r"[$€£]|USD|EUR|GBP|dollars|euros")
_ACCOUNTING_NEGATIVE = re.compile(r"[$€£]? ?\( ?[$€£]?[\d,.]+ ?%?\)?%?")
# A fiscal year that ends in these weeks is often named after the year before.
_EARLY_YEAR_END = re.compile(r"Jan|Feb\w*\.? ?[1-5]\b")


def stated_near(claim: str, question: str, evidence: Evidence, sources: Sources) -> list[Figure]:
    """Return the figures of the claim's evidence, and of the tables that it may draw on."""
    asked = [dict.fromkeys([*terms(text), *scope_words(text)], 1.0) for text in (claim, question)]
    matter = {word for words in asked for word in words}
    near = sources.on_matter(list(dict.fromkeys([*evidence.nearby, *evidence.numbered])), matter)
    rows = [sentence for sentence in near if sentence.cells]
    if sources.has_tables:
        digits = [term for term in terms(claim) if term[0].isdigit() and len(term) > 2]
        rows += [row for term in digits for row in sources.holding(term) if term in row.terms]
        rows += [row for words in asked for row in sources.most_alike(words, _ROWS_RANKED)]
    rows = sources.on_matter(list(filter(evidence.sections.admit, rows)), matter)
    tables = list(dict.fromkeys(row.table for row in rows if row.cells))[:_MOST_TABLES]
    sentences = [part for sentence in near for part in (sentence, *sentence.scope)]
    for table in tables:
        own = [row for row in rows if row.table is table]
        whole = sources.rows_beside(own[0])
        sentences += whole if len(whole) <= _MOST_ROWS else own[:_MOST_ROWS]
    return figures_of(dict.fromkeys(sentences))


def figures_of(sentences: Iterable[SourceSentence]) -> list[Figure]:
    return list(chain.from_iterable(read_sentence(sentence).figures for sentence in sentences))


@lru_cache(maxsize=8192)
def read_sentence(sentence: SourceSentence) -> Figures:
    above = " ".join(label.wording for label in sentence.scope if label.table is None)
    if sentence.cells:
        label = read_figures(" ".join(sentence.cells[0].row_label.split()))
        figures = [replace(figure, sentence=sentence) for figure in label.figures]
        figures += [f for cell in sentence.cells for f in _cell_figures(cell, sentence, above)]
        return Figures(figures, years_in(sentence.wording), label.names)
    read = read_figures(sentence.wording)
    figures = [
        replace(
            figure,
            words=figure.words | scope_words(above),
            years=figure.years if read.years else years_in(above),
            sentence=sentence,
        )
        for figure in read.figures
    ]
    return replace(read, figures=figures)


def _cell_figures(cell: Cell, row: SourceSentence, above: str) -> list[Figure]:
    is_negative = bool(_ACCOUNTING_NEGATIVE.fullmatch(cell.text))
    text = "-" + re.sub(r"[() ]", "", cell.text) if is_negative else cell.text
    is_plain_year = re.fullmatch(r"[12]\d{3}", text) and not re.search(
        r"year|date|ed\b|built", cell.column_heading, re.I
    )
    read = read_figures(f"{text[0]},{text[1:]}" if is_plain_year else text)
    years = years_in(cell.column_heading)
    if _EARLY_YEAR_END.search(cell.column_heading) and "," in cell.column_heading:
        years |= {year - 1 for year in years}
    if not years and re.match(r"(?i)\W*(?:fy|fiscal|year|q\d|\d)", cell.row_label or "-"):
        years = years_in(cell.row_label)
    words = frozenset().union(
        *map(scope_words, (cell.row_label, cell.row_group, cell.column_heading, above))
    )
    return [
        _in_unit(
            replace(
                figure,
                text=cell.text if len(read.figures) == 1 else figure.text,
                words=figure.words | words,
                years=years or years_in(cell.row_group) or figure.years,
                sentence=row,
                cell=cell,
            ),
            cell,
        )
        for figure in read.figures
    ]


def _in_unit(figure: Figure, cell: Cell) -> Figure:
    """Give a cell's amount the scale and the unit that its table names."""
    quantity = figure.quantity
    if quantity is None or quantity.scaled or quantity.measure == "percent":
        return figure
    unit = cell.unit or ""
    currency = _CURRENCY.search(unit)
    measure, size = read_unit(currency[0] if currency else unit)
    scale = _SCALE.search(unit) if currency or " " in unit or not measure else None
    if quantity.measure:
        measure, size = quantity.measure, 1
    size *= SCALES.get(scale[0].lower(), 1e3) if scale else 1
    is_known = bool(scale) or is_per_share(cell.row_label, cell.row_group)
    quantity = replace(quantity, value=quantity.value * size, measure=measure, scaled=is_known)
    return replace(figure, quantity=quantity)

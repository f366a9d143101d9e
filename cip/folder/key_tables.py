"""Find a file's key tables: those whose figures the rest of the file repeats.

A report's main statements and a trial's main results are such tables. They have few words, so a
search by words passes over them, although most questions about figures need one.
"""

import re
from collections import Counter

_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_YEAR = re.compile(r"(?:19|20)\d\d")
_LEAST_DIGITS = 3  # shorter figures recur by chance
_LEAST_REPEATED = 8
MOST_TABLES = 6
_BASE_CHARS = 500


def key_tables(sections: list[str]) -> list[int]:
    """The indexes of the sections that are densest in repeated figures, the densest first."""
    figures = [set(filter(_is_distinct, _FIGURE.findall(section))) for section in sections]
    holders = Counter(figure for held in figures for figure in held)
    density = {}
    for index, held in enumerate(figures):
        if (repeated := sum(holders[figure] > 1 for figure in held)) >= _LEAST_REPEATED:
            density[index] = repeated / (len(sections[index]) + _BASE_CHARS)
    return sorted(density, key=lambda index: -density[index])[:MOST_TABLES]


def _is_distinct(figure: str) -> bool:
    digits = figure.replace(",", "").replace(".", "").strip("0")
    return len(digits) >= _LEAST_DIGITS and not _YEAR.fullmatch(figure)

"""One sentence of a source, and how it is put to the entailment model."""

import re
from collections.abc import Iterable, Set
from dataclasses import dataclass, field, replace
from functools import cached_property

from cip.text.spans import Span
from cip.text.tables import Cell, Table
from cip.text.words import REFERS_BACK, terms

_STRUCK = re.compile(r"~~[^~]{1,5000}~~|<(del|s|strike)>[^<]{1,5000}</\1>")
_BROKEN_WORD = re.compile(r"(?<=[a-z])[-\u00ad] ?\r?\n\s{0,20}(?=[a-z])|\u00ad")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_PERIOD = re.compile(r"(?:19|20)\d\d|FY ?\d\d")
_ANNOUNCES = re.compile(r"\b(?:table|follow|below|shows?\b|here\b|[mb]illions|thousands)", re.I)
_MOST_CELLS = 6
_LONGEST_TITLE = 4  # terms
_EXCERPT_WORDS = 24
_YES = re.compile(r"yes|y|true|included|[✓✔✅☑]\ufe0f?", re.I)
_NO = re.compile(r"no|n|false|not included|[✗✘❌✕☐]", re.I)


@dataclass(eq=False)
class SourceSentence:
    """A sentence, heading or row of the context or, with a `url`, of a search result."""

    text: str
    span: Span
    url: str | None
    order: int  # among all the sources' sentences
    index: int = 0  # in its document
    paragraph: int = -1
    unstruck: str | None = None  # the text with blanks for its struck words, if it has any
    labels: list["SourceSentence"] = field(default_factory=list)  # headings, lead-ins and header
    headings: list["SourceSentence"] = field(default_factory=list)  # all that it stands under
    is_label: bool = False  # whether it gives other sentences their scope
    previous: "SourceSentence | None" = None
    table: Table | None = None

    @cached_property
    def wording(self) -> str:
        """The text on one line, with broken words joined and struck words left out."""
        kept = self.text if self.unstruck is None else self.unstruck
        return " ".join(re.sub(r"\.{4,}", " ", _BROKEN_WORD.sub("", kept)).lstrip("#").split())

    @cached_property
    def cells(self) -> list[Cell]:
        cells = self.table.cells(self.index) if self.table else []
        if self.unstruck is None:
            return cells
        start, kept = self.span.start, self.unstruck
        texts = (kept[cell.span.start - start : cell.span.end - start].strip() for cell in cells)
        return [replace(cell, text=text) for cell, text in zip(cells, texts, strict=True) if text]

    @cached_property
    def terms(self) -> frozenset[str]:
        spellings = {self.wording, _CAMEL.sub(" ", self.wording)}
        if "-\n" in self.text and self.unstruck is None:  # The hyphen may be the word's own.
            spellings.add(self.text)
        return frozenset(term for spelling in spellings for term in terms(spelling))

    @cached_property
    def is_title(self) -> bool:
        """Whether it only names the matter of other sentences."""
        return self.is_label and len(self.terms) <= _LONGEST_TITLE and not self.text.endswith(".")

    @property
    def scope(self) -> list["SourceSentence"]:
        """The sentences that it needs beside it to be read rightly."""
        refers_back = self.previous is not None and REFERS_BACK.match(self.text)
        return [*self.labels, self.previous] if refers_back and self.previous else self.labels

    @cached_property
    def scoped_terms(self) -> frozenset[str]:
        return self.terms.union(*(sentence.terms for sentence in self.scope))

    @cached_property
    def table_terms(self) -> frozenset[str]:
        """A row's terms and its labels', less a sentence that merely stands before the table."""
        labels = (s for s in self.labels if not s.text.endswith(".") or _ANNOUNCES.search(s.text))
        return self.terms.union(*(label.terms for label in labels))


def blank_struck(text: str) -> str:
    return _STRUCK.sub(lambda match: " " * len(match[0]), text)


def read_together(sentences: Iterable[SourceSentence], words: Set[str] = frozenset()) -> str:
    """Join sentences with their scope. Of a row, the columns that `words` name are spelt out."""
    wanted = {part for sentence in sentences for part in (*sentence.scope, sentence)}
    rows = {sentence: spelt for sentence in wanted if (spelt := _spell_row(sentence, words))}
    headers = {(row.table, index) for row in rows if row.table for index in row.table.header}
    return " ".join(
        rows.get(sentence) or _closed(sentence)
        for sentence in sorted(wanted, key=lambda sentence: sentence.order)
        if (sentence.table, sentence.index) not in headers
    )


def spell_cell(cell: Cell) -> str:
    """Write a cell as a sentence, since entailment models cannot read tables."""
    label, heading = " ".join(cell.row_label.split()), " ".join(cell.column_heading.split())
    if (ticked := is_ticked(cell)) is not None:
        return f"{label} {'has' if ticked else 'does not have'} {heading}."
    value = spell_value(cell)
    if _PERIOD.search(heading):
        return f"{label} in {heading} is {value}."
    return f"The {heading} of {label} is {value}." if heading else f"{label} is {value}."


def spell_value(cell: Cell) -> str:
    unit = re.search(r"thousand|million|billion|^[^ ]+$", cell.unit or "", re.I)
    return f"{cell.text} {unit[0]}" if unit and unit[0] not in cell.text else cell.text


def excerpt(sentence: SourceSentence, words: Set[str]) -> str:
    """Return the stretch of a sentence that is short enough to quote and has most of the words."""
    parts = (_spell_row(sentence, words) or sentence.wording).split(" ")
    hits = [not words.isdisjoint(terms(part)) for part in parts]
    starts = range(max(len(parts) - _EXCERPT_WORDS, 0) + 1)
    start = max(starts, key=lambda at: sum(hits[at : at + _EXCERPT_WORDS]))
    return ("…" if start else "") + " ".join(parts[start:])


def is_ticked(cell: Cell) -> bool | None:
    """Return None for a cell that is no yes or no."""
    return True if _YES.fullmatch(cell.text) else False if _NO.fullmatch(cell.text) else None


def _spell_row(row: SourceSentence, words: Set[str]) -> str:
    if not any(cell.column_heading for cell in row.cells):
        return ""
    headings = [set(terms(cell.column_heading)) for cell in row.cells]
    named = words - set.intersection(*headings)
    cells = [
        cell
        for cell, heading in zip(row.cells, headings, strict=True)
        if not named.isdisjoint([*heading, *terms(cell.text)])
    ]
    return " ".join(map(spell_cell, (cells or row.cells)[:_MOST_CELLS]))


def _closed(sentence: SourceSentence) -> str:
    is_heading = sentence.text.startswith("#") and sentence.wording[-1:].isalnum()
    return f"{sentence.wording}:" if is_heading else sentence.wording

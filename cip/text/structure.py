"""Tie each sentence to its headings, to its list and lead-in, and to its table's header."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from cip.text.spans import Span

Kind = Literal["prose", "heading", "row"]

ITEM_MARK = re.compile(
    r"(?:[-*+•–▪◦]|\(?\d{1,3}[.)]|\(?(?:[a-z]|[ivx]{2,5})\)|\([A-Z]\)"
    r"|(?:[a-z]|[ivx]{2,5})\.(?= [A-Z])|\d{1,3}(?:\.\d{1,3})+\.?(?= +[A-Z“\"]))\s+"
)
_UNMARKED_LEVEL = 7  # A title without `#` lies below every marked heading.


@dataclass(frozen=True)
class Sentence:
    """A sentence, heading or table row. The fields after `paragraph` are sentences' indexes."""

    span: Span
    text: str
    kind: Kind
    paragraph: int
    headings: tuple[int, ...] = ()  # the outermost first
    table: int | None = None  # the first row of its table
    list_start: int | None = None  # the first sentence of its list
    lead_in: int | None = None  # what introduces that list

    @property
    def heading(self) -> int | None:
        """The heading that this sentence stands directly under. A heading itself has none."""
        return self.headings[-1] if self.headings and self.kind != "heading" else None


class Fragment(NamedTuple):
    span: Span
    kind: Kind
    paragraph: int


class _OpenList(NamedTuple):
    indent: int
    style: str
    start: int
    lead_in: int | None


def structured(text: str, fragments: Iterable[Fragment], resets: Collection[int]) -> list[Sentence]:
    """At each offset in `resets` another document starts, so no heading or list goes on."""
    sentences: list[Sentence] = []
    levels: list[tuple[int, int]] = []  # each open heading's level and index
    lists: list[_OpenList] = []
    pending = sorted(resets, reverse=True)
    for paragraph, grouped in groupby(fragments, lambda fragment: fragment.paragraph):
        members, table, titled = list(grouped), None, False
        for number, (span, kind, _) in enumerate(members):
            index, words = len(sentences), span.of(text)
            while pending and pending[-1] <= span.start:
                pending.pop()
                levels, lists = [], []
            table = None if kind != "row" else index if table is None else table
            if kind == "heading":
                level = len(words) - len(words.lstrip("#")) or _UNMARKED_LEVEL
                levels = [above for above in levels if above[0] < level]
                titled = level == _UNMARKED_LEVEL and len(members) > 1
            if kind != "prose":
                lists = []
            else:
                lists = _lists_at(text, span, lists, sentences, opens_paragraph=number == 0)
            start, lead_in = lists[-1][2:] if lists else (None, None)
            headings = tuple(heading for _, heading in levels)
            sentences.append(
                Sentence(span, words, kind, paragraph, headings, table, start, lead_in)
            )
            if kind == "heading":
                levels.append((level, index))
        if titled:  # A plain title directly above its text heads that paragraph only.
            levels = levels[:-1]
    return sentences


def _lists_at(
    text: str, span: Span, lists: list[_OpenList], before: list[Sentence], *, opens_paragraph: bool
) -> list[_OpenList]:
    """The lists that are open at a sentence, the outermost first."""
    gap = text[before[-1].span.end if before else 0 : span.start]
    mark = ITEM_MARK.match(text, span.start, span.end)
    opens_line = "\n" in gap or not before
    indent = len(gap.rpartition("\n")[2])
    if not mark or not (opens_line or mark[0].startswith("•")):
        goes_on = not opens_line or (indent and lists and indent > lists[-1].indent)
        is_wrapped = not opens_paragraph and text[span.start].islower()
        return lists if goes_on or is_wrapped else []
    style = re.sub(r"[a-z]+", "a", re.sub(r"\d+", "1", mark[0].strip()))
    for depth, known in enumerate(lists):
        if (known.indent, known.style) == (indent, style):
            return lists[: depth + 1]
    outer = [known for known in lists if known.indent <= indent]
    previous = before[-1] if before else None
    leads = previous is not None and previous.kind == "prose"
    if previous and leads and opens_paragraph and not outer:
        leads = bool(re.search(r"[^.!?]$|\b(?:following|follows|below)\b", previous.text))
    return [*outer, _OpenList(indent, style, len(before), len(before) - 1 if leads else None)]

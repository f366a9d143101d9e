"""Cut a file into the pieces that a search returns: pages, or sections of about a page."""

import re
from collections.abc import Iterator
from itertools import pairwise

from cip.corpus.file_text import FileText
from cip.text.sentences import split_sentences
from cip.text.spans import Span

SECTION_CHARS = 3000
_LONGEST_PAGE = 8000
_LONGEST_TABLE = 20_000  # a longer one is cut between rows, or it would never fit in a context
_BLOCK = re.compile(r"\S.*(?:\n[^\S\n]*\S.*)*")
_TABLE_HEAD = re.compile(r"(?:\|.*\n){1,6}?\|[ :|-]*-[ :|-]*(?=\n)|\|.*")
_SENTENCE_END = re.compile(r"""[.!?。！？]["'”’)\]]*$""")


def split_sections(file: FileText) -> list[Span]:
    text = file.text
    page_starts = iter(file.page_starts[1:])
    next_page = next(page_starts, len(text))
    longest = _LONGEST_PAGE if len(file.page_starts) > 1 else SECTION_CHARS
    sections: list[Span] = []
    previous = ""
    new_page = False
    for block in _blocks(text):
        while block.start >= next_page:
            new_page, next_page = True, next(page_starts, len(text))
        current = block.of(text)
        if sections:
            size = sections[-1].length
            new_part = not file.page_starts and current[0] == "#" and size > SECTION_CHARS / 2
            due = new_page or new_part or size + block.length > longest
            if not due or (size < _LONGEST_TABLE / 2 and _continues(previous, current, new_page)):
                block = Span(sections.pop().start, block.end)
            else:
                new_page = False
        sections.append(block)
        previous = current
    return sections


def table_heads(text: str, sections: list[Span]) -> list[Span | None]:
    """For each section that starts inside a table, the rows that head that table."""
    heads: list[Span | None] = [None] * len(sections)
    for index, (before, section) in enumerate(pairwise(sections), 1):
        if text[section.start] != "|" or text[before.end - 1 : section.start] != "|\n":
            continue
        start = before.end
        for line in reversed(before.of(text).split("\n")):
            if not line.startswith("|"):
                break
            start -= len(line) + 1
        head = _TABLE_HEAD.match(text, start + 1)
        inherited = heads[index - 1] if start < before.start else None
        heads[index] = inherited or (Span(*head.span()) if head else None)
    return heads


def _continues(previous: str, block: str, new_page: bool) -> bool:
    """Whether a cut would part a sentence, or a heading or lead-in from what it introduces."""
    if block[0].islower() and not _SENTENCE_END.search(previous[-5:]) and previous[-1] != "|":
        return True
    if new_page:
        return False
    return previous[0] == "#" or previous[-1] == ":" or (block[0] == "|" and previous[-1] != "|")


def _blocks(text: str) -> Iterator[Span]:
    """Paragraphs and tables. A very long one is given in runs of whole sentences or rows."""
    for match in _BLOCK.finditer(text):
        block = match[0].rstrip()
        cuts = _cuts(block) if len(block) > SECTION_CHARS else []
        for start, end in pairwise([0, *cuts, len(block)]):
            length = len(block[start:end].rstrip())
            yield Span(match.start() + start, match.start() + start + length)


def _cuts(block: str) -> list[int]:
    cuts = [0]
    for before, sentence in pairwise(split_sentences(block)):
        start = sentence.span.start
        if before.kind == "row":
            if "\n" not in block[before.span.end : start]:
                continue
            least = _LONGEST_TABLE if sentence.kind == "row" else SECTION_CHARS // 2
        else:
            least = SECTION_CHARS // 2 if _SENTENCE_END.search(before.text[-5:]) else _LONGEST_PAGE
        if start - cuts[-1] >= least:
            cuts.append(start)
    return cuts[1:]

"""Takes running headers, footers and page numbers out of the pages."""

import re
from collections import defaultdict
from itertools import pairwise

from cip.corpus.formats.pdf.model import Line, Page, is_figure, line_text

_DEPTH = 4  # lines at each end of a page
_MARGIN = 0.15  # of the page's height
_NEARBY = 4  # pages
_PAGE_NUMBER = re.compile(
    r"[-–—[ ]*(?:(?i:page|p\.) ?)?(?:(?:[A-Z]{1,3} ?- ?)?\d{1,3}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))"
    r"(?: ?(?:of|/) ?\d{1,4})?[-–—\] ]*"
)
# A number in these places may count pages, where the one in "Invoice 12" may not.
_COUNTER = re.compile(
    r"(?:(?<=page )|(?<=[|·•–—-] )|(?<=\t)|(?<=^[a-z]-)|^)\d{1,4}\b|\b\d{1,4}(?= [|·•]|\t)"
)
_FOOTER_COUNTER = re.compile(rf"{_COUNTER.pattern}|(?<= )\d{{1,3}}$")
_UNIT = re.compile(r"\b(?:thousands|millions|billions)\b", re.IGNORECASE)

_Key = tuple[str, int | None]


def remove_running_lines(pages: list[Page]) -> None:
    """Drops them, but keeps each text where it first appears, since it may be the only title."""
    for at_top in (True, False):
        ends = [page.lines[:_DEPTH] if at_top else page.lines[: -_DEPTH - 1 : -1] for page in pages]
        keys = [[_keys(line, number, at_top) for line in end] for number, end in enumerate(ends)]
        seen: dict[_Key, dict[int, float]] = defaultdict(dict)
        for number, end in enumerate(ends):
            for line, line_keys in zip(end, keys[number], strict=True):
                for key in line_keys:
                    seen[key][number] = line[0].y
        written: dict[_Key, int] = {}
        for number, page in enumerate(pages):
            inward = page.lines if at_top else page.lines[::-1]
            repeats = [
                any(_repeats(key, seen[key], number, pages, at_top) for key in line_keys)
                for line_keys in keys[number]
            ]
            count = _running_count(inward, repeats, at_top, page.height)
            kept = []
            for line, line_keys in zip(inward[:count], keys[number], strict=False):
                known = any(number - written.get(key, -99) <= _NEARBY for key in line_keys)
                text = line_text(line)
                if not _PAGE_NUMBER.fullmatch(text) and (not known or _UNIT.search(text)):
                    kept.append(line)
                written.update(dict.fromkeys(line_keys, number))
            if at_top:
                page.header, page.lines = kept, inward[count:]
            else:
                page.footer, page.lines = kept[::-1], inward[count:][::-1]
    for before, after in pairwise(pages):
        _clear_page_break(before, after)


def _clear_page_break(before: Page, after: Page) -> None:
    """Sets aside a line in the margin that does not repeat, but stands inside a sentence."""
    head, foot = after.lines[:2], before.lines[:-3:-1]
    if _stands_apart(head) and head[0][0].y < 0.1 * after.height and head[1][0].text[0].islower():
        after.header.append(after.lines.pop(0))
    goes_on = bool(after.lines) and after.lines[0][0].text[0].islower()
    if (
        goes_on
        and _stands_apart(foot)
        and foot[0][0].y > 0.9 * before.height
        and foot[1][-1].text[-1] not in ".!?:"
    ):
        before.footer.insert(0, before.lines.pop())


def _stands_apart(inward: list[Line]) -> bool:
    if len(inward) < 2:
        return False
    outer, inner = inward[0][0], inward[1][0]
    return not outer.text[0].islower() and abs(outer.y - inner.y) > 2.6 * inner.size


def _keys(line: Line, number: int, at_top: bool) -> list[_Key]:
    """Returns the line as it is, and with each number that may count pages made relative."""
    text = "\t".join(span.text for span in line).lower()
    counters = (_COUNTER if at_top else _FOOTER_COUNTER).finditer(text[:200])
    relative = [(text[: n.start()] + text[n.end() :], int(n[0]) - number) for n in counters]
    return [(text, None), *((rest.strip(), offset) for rest, offset in relative)]


def _repeats(
    key: _Key, places: dict[int, float], number: int, pages: list[Page], at_top: bool
) -> bool:
    (text, offset), y, height = key, places[number], pages[number].height
    others = [places[n] for n in range(number - _NEARBY, number + _NEARBY + 1) if n in places]
    # A footer may follow the text up a short page, but it needs a number or many repeats.
    floats = offset is not None or (not at_top and len(others) > _NEARBY and text[-1] != ".")
    if not floats:
        if _MARGIN * height < y < (1 - _MARGIN) * height:
            return False
        others = [other for other in others if abs(other - y) < 0.01 * height]
    return len(others) >= (2 if len(pages) <= 4 else 3)


def _running_count(inward: list[Line], repeats: list[bool], at_top: bool, height: float) -> int:
    """Counts the lines at one end of a page that repeat and stand apart from the rest."""
    count = 0
    for index, repeated in enumerate(repeats):
        line, following = inward[index], inward[index + 1 : index + 3]
        gap = abs(following[0][0].y - line[0].y) / line[0].size if following else 99
        if _PAGE_NUMBER.fullmatch(line_text(line)):
            in_margin = not 0.1 * height < line[0].y < 0.9 * height
            if not (
                repeated or (gap > 1.8 and (in_margin or (not at_top and _centred(line, inward))))
            ):
                break
            count = index + 1
        elif not repeated or not following or _in_table(line, following, gap):
            break
        elif gap > 1.7:
            count = index + 1
    return count


def _centred(line: Line, lines: list[Line]) -> bool:
    left, right = min(other[0].left for other in lines), max(other[-1].right for other in lines)
    return len(lines) > 1 and abs(line[0].centre - (left + right) / 2) < line[0].size


def _in_table(line: Line, following: list[Line], gap: float) -> bool:
    if sum(is_figure(span.text) for span in line) > 1:
        return True
    return (
        len(line) > 1
        and gap < 3
        and any(
            len(other) >= len(line)
            and all(any(span.overlap(cell) > -span.size for cell in other) for span in line[1:])
            for other in following
        )
    )

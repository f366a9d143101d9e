"""Computes the numbers that Word shows before clauses and headings, which it does not store."""

import re
from collections import defaultdict
from xml.etree.ElementTree import Element

from cip.corpus.formats.docx.styles import Properties, Styles, is_on, number, value
from cip.corpus.formats.markup.numerals import numeral


class Numbering:
    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._lists = {item.get("numId", ""): item for item in root.findall("num")}
        self._shapes = {item.get("abstractNumId", ""): item for item in root.findall("abstractNum")}
        # Lists of one shape count on from each other, unless one says where it starts.
        self._counts: dict[Element, dict[int, int]] = defaultdict(dict)
        self._started: set[tuple[str, int]] = set()

    def next_marker(self, properties: Properties, style: str) -> tuple[str, int]:
        """Counts a paragraph, and returns its marker and its depth in the list."""
        name = value(properties.get("numId"))
        if name not in self._lists or (shape := self._shape(name)) is None:
            return "", 0
        levels, starts = self._levels(name, shape)
        lineage = self._styles.lineage(style)
        linked = {value(level.find("pStyle")): at for at, level in levels.items()}
        depth = next((linked[ancestor] for ancestor in lineage if ancestor in linked), 0)
        depth = number(properties.get("ilvl"), depth)
        if (level := levels.get(depth)) is None:
            return "", 0
        counts = self._counts[shape]
        for at, other in levels.items():
            start = starts.get(at, number(other.find("start"), 0))
            if at < depth:
                counts.setdefault(at, start)
            elif at == depth:
                restarts = at in starts and (name, at) not in self._started
                counts[at] = start if restarts or at not in counts else counts[at] + 1
                self._started.add((name, at))
            elif depth < number(other.find("lvlRestart"), at):
                counts.pop(at, None)
        return _marker(level, levels, counts), depth

    def _shape(self, name: str) -> Element | None:
        shape = self._own_shape(name)
        if shape is not None and (link := value(shape.find("numStyleLink"))):
            for other in self._shapes.values():
                if value(other.find("styleLink")) == link:
                    return other
            return self._own_shape(value(self._styles.properties(link, "pPr").get("numId")))
        return shape

    def _own_shape(self, name: str) -> Element | None:
        if name not in self._lists:
            return None
        return self._shapes.get(value(self._lists[name].find("abstractNumId")))

    def _levels(self, name: str, shape: Element) -> tuple[dict[int, Element], dict[int, int]]:
        """Returns a list's levels, and the numbers at which it starts some of them anew."""
        levels = {_depth(level): level for level in shape.findall("lvl")}
        starts = {}
        for override in self._lists[name].findall("lvlOverride"):
            if (level := override.find("lvl")) is not None:
                levels[_depth(override)] = level
            if (start := override.find("startOverride")) is not None:
                starts[_depth(override)] = number(start, 0)
        return levels, starts


def _depth(level: Element) -> int:
    return int(level.get("ilvl", "0")) % 9


def _format(level: Element) -> str:
    # A format that only a newer Word knows is followed by one for the older.
    return value([None, *level.iter("numFmt")][-1], "decimal")


def _marker(level: Element, levels: dict[int, Element], counts: dict[int, int]) -> str:
    if _format(level) == "bullet":
        return "-"

    def spell(place: re.Match[str]) -> str:
        if (at := int(place[1]) - 1) not in counts or at not in levels:
            return ""
        style = _format(levels[at])
        is_legal = is_on(level.find("isLgl")) and style != "decimalZero"
        return numeral(counts[at], "decimal" if is_legal else style)

    return " ".join(re.sub(r"%([1-9])", spell, value(level.find("lvlText"))[:200]).split())

"""Numbers the items of a page as a browser does, by list attributes and by CSS counters."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

import tinycss2
from selectolax.lexbor import LexborNode

from cip.corpus.formats.html.css import Style
from cip.corpus.formats.html.look import Attributes, Look, integer
from cip.corpus.formats.markup.numerals import numeral

LISTS = ("ol", "ul", "menu")
_ITEM = "list-item"
_TYPES = {
    "1": "decimal",
    "a": "lower-alpha",
    "A": "upper-alpha",
    "i": "lower-roman",
    "I": "upper-roman",
}
_NUMERALS = {
    "decimal": "decimal",
    "decimal-leading-zero": "decimalZero",
    "lower-roman": "lowerRoman",
    "upper-roman": "upperRoman",
    "lower-greek": "lowerGreek",
    **dict.fromkeys(("lower-alpha", "lower-latin"), "lowerAlpha"),
    **dict.fromkeys(("upper-alpha", "upper-latin"), "upperAlpha"),
}
_STYLES = {*_NUMERALS, "none", "disc", "circle", "square"}
# Google Docs writes nested lists side by side, with the depth in a class.
_GOOGLE_DEPTH = re.compile(r"\blst-kix_\w+-(\d)\b")


def in_list(tag: str, attributes: Attributes, style: Style, look: Look) -> Look:
    """Adds the depth and the style of a list to an element's look."""
    if tag in LISTS:
        stated = _GOOGLE_DEPTH.search(attributes.get("class") or "")
        depth = int(stated[1]) if stated else look.depth + 1
        look = replace(look, depth=depth, list_style="decimal" if tag == "ol" else "disc")
    named = [word for word in style.get("list-style-type", "").split() if word in _STYLES]
    if tag in ("ol", "li") and (typed := _TYPES.get(attributes.get("type") or "")):
        named.append(typed)
    return replace(look, list_style=named[0]) if named else look


@dataclass
class _Counter:
    level: int  # This is the depth in the page of the element that started it.
    value: int
    step: int = 1


class Counters:
    def __init__(self) -> None:
        self._open: dict[str, list[_Counter]] = defaultdict(list)

    def count_list(self, node: LexborNode, attributes: Attributes, level: int) -> None:
        step, first = 1, 1
        if "reversed" in attributes:
            step, first = -1, sum(child.tag == "li" for child in node.iter())
        start = integer(attributes.get("start"), first)
        self._reset(_ITEM, _Counter(level + 1, start - step, step))

    def count_item(self, attributes: Attributes, level: int) -> None:
        counter = self._current(_ITEM, level)
        counter.value = integer(attributes.get("value"), counter.value + counter.step)

    def count(self, style: Style, level: int) -> None:
        for name, value in _pairs(style.get("counter-reset"), 0):
            self._reset(name, _Counter(level + 1 if name == _ITEM else level, value))
        for name, value in _pairs(style.get("counter-increment"), 1):
            if name != _ITEM:
                self._current(name, level).value += value
        for name, value in _pairs(style.get("counter-set"), 0):
            self._current(name, level).value = value

    def leave(self, level: int) -> None:
        """A counter lasts until the end of the parent of the element that started it."""
        for counters in self._open.values():
            while counters and counters[-1].level > level:
                counters.pop()

    def marker(self, list_style: str) -> str:
        if list_style not in _NUMERALS:
            return "-"
        return f"{numeral(self._current(_ITEM, 0).value, _NUMERALS[list_style])}."

    def content(self, style: Style, attributes: Attributes, level: int) -> str:
        """Returns the text of a CSS `content` value."""
        text = ""
        for token in tinycss2.parse_component_value_list(style.get("content", "")):
            if token.type == "string":
                text += token.value
            elif token.type == "function":
                names = [part.value for part in token.arguments if part.type == "ident"]
                joint = "".join(part.value for part in token.arguments if part.type == "string")
                if names and token.lower_name == "attr":
                    text += attributes.get(names[0]) or ""
                elif names and token.lower_name in ("counter", "counters"):
                    innermost = self._current(names[0], level)
                    shown = self._open[names[0]] if token.lower_name == "counters" else [innermost]
                    spelling = _NUMERALS.get(names[-1], "decimal")
                    text += joint.join(numeral(counter.value, spelling) for counter in shown)
        return text

    def _reset(self, name: str, counter: _Counter) -> None:
        counters = self._open[name]
        if counters and counters[-1].level == counter.level:
            counters.pop()
        counters.append(counter)

    def _current(self, name: str, level: int) -> _Counter:
        if not self._open[name]:
            self._open[name].append(_Counter(level, 0))
        return self._open[name][-1]


def _pairs(value: str | None, default: int) -> list[tuple[str, int]]:
    found = re.findall(r"([^\W\d][\w-]*)(?:\s+([+-]?\d{1,9}))?", value or "")
    return [(name, int(number) if number else default) for name, number in found if name != "none"]

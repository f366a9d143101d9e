"""Resolves the properties of Word's paragraphs and runs through their styles.

Tags and attributes have lost their namespaces when they get here.
"""

import re
from xml.etree.ElementTree import Element

from cip.corpus.formats.markup.inline import Script

Properties = dict[str, Element]
_OFF = ("0", "false", "off")


def value(element: Element | None, default: str = "") -> str:
    return default if element is None else element.get("val", default)


def number(element: Element | None, default: int) -> int:
    text = value(element)
    return int(text) if re.fullmatch(r"-?\d{1,9}", text) else default


def is_on(element: Element | None) -> bool:
    return element is not None and value(element).lower() not in _OFF


def _own(holder: Element | None) -> Properties:
    found = {} if holder is None else {child.tag: child for child in holder}
    # A list and a level are inherited one by one.
    return found | {child.tag: child for child in found.get("numPr", ())}


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {style.get("styleId", ""): style for style in root.iter("style")}
        defaults = (
            name
            for name, style in self._styles.items()
            if style.get("type") == "paragraph" and style.get("default", "0") not in _OFF
        )
        self._default = next(defaults, "")
        self._resolved: dict[tuple[str, str], Properties] = {}

    def lineage(self, name: str) -> list[str]:
        """Returns a style and those that it is based on, nearest first."""
        names: list[str] = []
        while name and name not in names:
            names.append(name)
            name = value(self._styles[name].find("basedOn")) if name in self._styles else ""
        return names

    def properties(self, name: str, holder: str) -> Properties:
        """`holder` is "pPr" for a style's paragraph properties, and "rPr" for those of runs."""
        if (name, holder) not in self._resolved:
            found: Properties = {}
            for ancestor in reversed(self.lineage(name)):
                if ancestor in self._styles:
                    found |= _own(self._styles[ancestor].find(holder))
            self._resolved[name, holder] = found
        return self._resolved[name, holder]

    def name_of(self, paragraph: Element) -> str:
        return value(paragraph.find("pPr/pStyle"), self._default)

    def of_paragraph(self, paragraph: Element) -> Properties:
        return self.properties(self.name_of(paragraph), "pPr") | _own(paragraph.find("pPr"))

    def of_run(self, holder: Element | None, paragraph_style: str) -> Properties:
        own = _own(holder)
        styled = self.properties(value(own.get("rStyle")), "rPr")
        return self.properties(paragraph_style, "rPr") | styled | own

    def heading(self, paragraph: Element, properties: Properties) -> int:
        """Returns the level of a heading, or 0 for body text."""
        if "outlineLvl" in properties:
            level = number(properties["outlineLvl"], 9)
            return level + 1 if 0 <= level < 9 else 0
        for name in self.lineage(self.name_of(paragraph)):
            # The id of a style is translated, but its name is English in every language.
            shown = value(self._styles[name].find("name"), name) if name in self._styles else name
            if found := re.fullmatch(r"heading ?([1-9])|title", shown, re.IGNORECASE):
                return int(found[1] or 1)
        return 0


def is_shown(run: Properties) -> bool:
    return not any(is_on(run.get(name)) for name in ("strike", "dstrike", "vanish", "del"))


def script_of(run: Properties) -> Script:
    align, half_points = value(run.get("vertAlign")), number(run.get("position"), 0)
    if re.search(r"(foot|end)note(reference|anchor)", value(run.get("rStyle")).lower()):
        return "note"
    if align == "superscript" or half_points >= 4:
        return "super"
    return "sub" if align == "subscript" or half_points <= -4 else ""

"""Decides from an element's tag and style whether its text is shown, and how."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from selectolax.lexbor import LexborNode

from cip.corpus.formats.html.css import Style, length
from cip.corpus.formats.markup.inline import Script

Attributes = Mapping[str, str | None]

_NEVER_SHOWN = {
    *("script", "style", "template", "noscript", "iframe", "noembed", "noframes", "datalist"),
    *("ix:header", "rp", "rt", "annotation", "annotation-xml", "colgroup", "audio", "video"),
}
_BLOCKS = {
    *("p", "div", "section", "article", "header", "footer", "main", "nav", "aside", "address"),
    *("title", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "menu", "dl", "dt", "dd", "hr"),
    *("blockquote", "pre", "figure", "figcaption", "form", "details", "summary", "center"),
    *("caption", "fieldset", "legend", "dialog", "body", "hgroup"),
}
_TABLE_TAGS = {"table": "table", "tr": "table-row", "td": "table-cell", "th": "table-cell"}
_TABLE_ROLES = {
    **dict.fromkeys(("table", "grid"), "table"),
    **dict.fromkeys(("cell", "gridcell", "columnheader", "rowheader"), "table-cell"),
    "row": "table-row",
}
_NOTE_ROLES = ("doc-noteref", "noteref")


@dataclass(frozen=True)
class Look:
    """Holds what an element passes on to the text inside it."""

    is_struck: bool = False
    is_invisible: bool = False
    has_no_size: bool = False
    keeps_lines: bool = False
    in_link: bool = False  # The link is short, and leads to a place on the page.
    script: Script = ""
    font: str = ""
    heading: int = 0
    depth: int = -1  # It counts the lists around the element, from 0.
    list_style: str = "disc"

    @property
    def is_shown(self) -> bool:
        return not (self.is_struck or self.is_invisible or self.has_no_size)


def display(tag: str, attributes: Attributes, style: Style) -> str:
    """Returns the CSS `display` of an element, which is "none" if it takes no place."""
    given = style.get("display", "")
    if tag in ("html", "body"):
        return "block"  # Some pages hide themselves until a script has run.
    is_closed = "hidden" in attributes or (tag == "dialog" and "open" not in attributes)
    if tag in _NEVER_SHOWN or given == "none" or is_closed or _is_out_of_sight(style):
        return "none"
    if part := _TABLE_TAGS.get(tag) or _TABLE_ROLES.get(attributes.get("role") or ""):
        return part
    return given or ("list-item" if tag == "li" else "block" if tag in _BLOCKS else "inline")


def _is_out_of_sight(style: Style) -> bool:
    if style.get("position") in ("absolute", "fixed") and (length(style.get("left")) or 0) < -900:
        return True
    is_flat = 0 in (length(style.get("height")), length(style.get("max-height")))
    is_cut = is_flat and style.get("overflow") == "hidden"
    # Text that fades or slides in is shown a moment later.
    is_still = "transition" not in style and "animation" not in style
    is_clear = length(style.get("opacity")) == 0
    return style.get("mso-hide") == "all" or (is_still and (is_cut or is_clear))


def look_of(node: LexborNode, attributes: Attributes, style: Style, outer: Look) -> Look:
    tag = node.tag or ""
    changes: dict[str, Any] = {}
    line = style.get("text-decoration-line", "line-through" if tag in ("s", "strike") else "")
    if tag == "del" or "line-through" in line:
        changes["is_struck"] = True
    if style.get("visibility") in ("visible", "hidden", "collapse") and tag not in ("html", "body"):
        changes["is_invisible"] = style["visibility"] != "visible"
    if "font-size" in style and tag not in ("html", "body"):
        changes["has_no_size"] = length(style["font-size"]) == 0
    if spaces := style.get("white-space", "pre" if tag == "pre" else ""):
        changes["keeps_lines"] = spaces.startswith("pre")
    if font := style.get("font-family") or attributes.get("face"):
        changes["font"] = font.split(",")[0].strip("'\" ")
    if len(tag) == 2 and tag[0] == "h" and tag[1] in "123456":
        changes["heading"] = int(tag[1])
    elif attributes.get("role") == "heading":
        changes["heading"] = integer(attributes.get("aria-level"), 2)
    is_link = tag == "a" and "#" in (attributes.get("href") or "")
    if is_link := is_link and len(node.text(strip=True)) < 10:
        changes["in_link"] = True
    script = _script(tag, style) or outer.script
    is_note = attributes.get("role") in _NOTE_ROLES or attributes.get("epub:type") in _NOTE_ROLES
    if is_note or (script == "super" and (is_link or outer.in_link or outer.script == "note")):
        script = "note"
    if script != outer.script:
        changes["script"] = script
    return replace(outer, **changes) if changes else outer


def _script(tag: str, style: Style) -> Script:
    align = style.get("font-variant-position") or style.get("vertical-align", "")
    if tag == "sup" or align == "super":
        return "super"
    if tag == "sub" or align == "sub":
        return "sub"
    if tag not in ("span", "font", "small", "a", "i", "b", "em"):
        return ""
    # Filings raise a note mark by moving it, or by setting it small at the top of the line.
    rise = length(align) or 0
    if style.get("position") == "relative":
        rise += (length(style.get("bottom")) or 0) - (length(style.get("top")) or 0)
    is_small = tag == "small" or "font-size" in style
    if is_small and (rise > 0 or align in ("top", "text-top")):
        return "super"
    return "sub" if is_small and rise < 0 else ""


def integer(text: str | None, default: int) -> int:
    number = length((text or "").strip()[:9])
    return default if number is None else int(number)

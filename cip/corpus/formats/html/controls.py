"""Reads the elements that show something other than their text: form controls and icons."""

import re

from selectolax.lexbor import LexborNode

from cip.corpus.formats.html.look import Attributes
from cip.corpus.formats.markup.symbols import CHECKED, UNCHECKED

_NO_DATA = ("hidden", "password", "submit", "button", "reset", "image")
_ICON = re.compile(
    r"\b(?:fa|bi|icon|glyphicon|mdi)-(?:(check|tick|ok)|times|xmark|x|cross|close)\b"
)


def control_text(node: LexborNode, attributes: Attributes, in_cell: bool) -> str | None:
    """Returns None for an ordinary element."""
    if node.tag == "select":
        chosen = node.css("option[selected]") or node.css("option")[:1]
        return ", ".join(option.text(strip=True) for option in chosen)
    if node.tag == "input":
        kind = (attributes.get("type") or "").lower()
        if kind in ("checkbox", "radio"):
            return CHECKED if "checked" in attributes else UNCHECKED
        return "" if kind in _NO_DATA else attributes.get("value") or ""
    is_picture = node.tag in ("img", "svg")
    if in_cell and (is_picture or (node.tag in ("i", "span") and node.first_child is None)):
        # An icon in a table is often the whole answer, and only its description or class says so.
        if label := attributes.get("alt") or attributes.get("aria-label"):
            return label if len(label) < 30 else ""
        if icon := _ICON.search(attributes.get("class") or ""):
            return "✓" if icon[1] else "✗"
    return "" if is_picture else None

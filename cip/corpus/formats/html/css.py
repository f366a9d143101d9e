"""Finds the style of each element of a page, as far as it bears on the text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

Style = dict[str, str]
Declaration = tuple[str, str, bool]  # These are the property, its value, and `!important`.

_SHORTHANDS = {"text-decoration": "text-decoration-line", "list-style": "list-style-type"}
_PROPERTIES = {
    *("display", "visibility", "opacity", "font-size", "font-family", "mso-hide", "white-space"),
    *("vertical-align", "position", "top", "bottom", "left", "animation", "transition"),
    *("content", "counter-reset", "counter-increment", "counter-set", *_SHORTHANDS.values()),
    *("height", "max-height", "overflow", "font-variant-position"),
}
_PSEUDO = re.compile(r"::?(before|marker)$", re.IGNORECASE)
_SCREEN_PIXELS = 1280


class Styles:
    """Applies the page's own `<style>` sheets and `style` attributes. It fetches nothing."""

    def __init__(self, page: LexborHTMLParser) -> None:
        self._matched: dict[tuple[int, str], list[tuple[tuple[int, ...], Declaration]]]
        self._matched = defaultdict(list)
        for sheet in page.css("style"):
            if _is_for_screen(sheet.attributes.get("media") or "all"):
                for selector, declarations in _rules(tinycss2.parse_stylesheet(sheet.text())):
                    self._apply(page, selector, declarations)

    def _apply(self, page: LexborHTMLParser, selector: str, found: list[Declaration]) -> None:
        part = ""
        if pseudo := _PSEUDO.search(selector):
            selector, part = selector[: pseudo.start()] or "*", pseudo[1].lower()
        try:
            nodes = page.css(selector)
        except SelectolaxError:
            return  # Browsers also skip a selector that they do not know.
        weight = _specificity(selector)
        weighted = [((declaration[2], 0, *weight), declaration) for declaration in found]
        for node in nodes:
            self._matched[node.mem_id, part] += weighted

    def of(self, node: LexborNode, inline: str = "", part: str = "") -> Style:
        """Returns what is set on the element itself, or on its `before` or `marker` part."""
        weighted = [
            *self._matched.get((node.mem_id, part), ()),
            *(((declaration[2], 1), declaration) for declaration in _inline(inline)),
        ]
        return {name: value for _, (name, value, _) in sorted(weighted, key=lambda pair: pair[0])}


def _rules(rules: list[Any]) -> Iterator[tuple[str, list[Declaration]]]:
    for rule in rules:
        if rule.type == "qualified-rule" and (declarations := _declarations(rule.content)):
            selector = ""
            for token in rule.prelude:
                if token == ",":
                    yield selector.strip(), declarations
                    selector = ""
                elif token.type not in ("comment", "error"):
                    selector += token.serialize()
            yield selector.strip(), declarations
        elif rule.type == "at-rule" and rule.content:
            kind = rule.lower_at_keyword
            is_shown = kind == "media" and _is_for_screen(tinycss2.serialize(rule.prelude))
            if is_shown or kind in ("layer", "supports"):
                yield from _rules(tinycss2.parse_rule_list(rule.content))


@lru_cache(maxsize=4096)
def _inline(style: str) -> list[Declaration]:
    return _declarations(style)


def _declarations(source: Any) -> list[Declaration]:
    found = []
    for item in tinycss2.parse_blocks_contents(source, skip_comments=True):
        if item.type != "declaration":
            continue
        if (name := _SHORTHANDS.get(item.lower_name, item.lower_name)) in _PROPERTIES:
            value = tinycss2.serialize(item.value).strip()
            keeps_case = name.startswith(("content", "counter"))
            found.append((name, value if keeps_case else value.lower(), item.important))
    return found


def _specificity(selector: str) -> tuple[int, int, int]:
    selector = re.sub(r"\[[^\]]*\]", ".a", selector)
    classes = re.findall(r"\.|:(?!not|is|has|where)", selector)
    return selector.count("#"), len(classes), len(re.findall(r"(?:^|[\s>+~(])[a-zA-Z]", selector))


def _is_for_screen(queries: str) -> bool:
    """Tells whether a media query holds on a desktop screen."""
    for query in queries.lower().split(","):
        terms = re.split(r"\band\b", query.replace("only", ""))
        if all(_holds(term.strip()) for term in terms):
            return True
    return False


def _holds(term: str) -> bool:
    if width := re.fullmatch(r"\(\s*(min|max)-width\s*:\s*(\d+)[.\d]*(px|r?em)\s*\)", term):
        pixels = int(width[2]) if width[3] == "px" else 16 * int(width[2])
        return pixels <= _SCREEN_PIXELS if width[1] == "min" else pixels >= _SCREEN_PIXELS
    return term in ("screen", "all", "not print")


def length(value: str | None) -> float | None:
    """Returns the number of a length such as `-0.5em`, whatever its unit."""
    number = re.match(r"[+-]?\d*\.?\d+", value or "")
    return float(number[0]) if number else None

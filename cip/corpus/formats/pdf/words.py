"""Mends broken words, and keeps the hyphens that belong to a word."""

import functools
import re
import string
from collections.abc import Container
from itertools import pairwise

from cip.corpus.formats.pdf.model import LINE_END_HYPHEN, PAGE_START

_HEAD = re.compile(r"[^\W_]*$")
_TAIL = re.compile(rf"{PAGE_START}*([^\W_]*)")
_SPLIT_F = re.compile(r"f (?=([a-z]+))")
_PUNCTUATION = string.punctuation + "“”‘’"


def mend_words(text: str) -> str:
    used = {word.strip(_PUNCTUATION).lower() for word in set(text.split())}
    return _restore_double_f(_resolve_hyphens(text, used), used)


def _restore_double_f(text: str, used: set[str]) -> str:
    """Mends "ef ect". In italics two fs overlap so far that PDFium takes one for a copy."""

    def mended(match: re.Match[str]) -> str:
        head = _HEAD.findall(text[max(match.start() - 20, 0) : match.start() + 1])[0].lower()
        whole = f"{head}f{match[1]}"
        if whole in used and not (head in _english() and match[1] in _english()):
            return "ff"
        return match[0]

    tails = {word.partition("ff")[2] for word in used if "ff" in word}
    return _SPLIT_F.sub(lambda match: mended(match) if match[1] in tails else match[0], text)


def _resolve_hyphens(text: str, used: set[str]) -> str:
    """Follows the document's own spelling where it has one, and else an English word list."""
    parts = text.split(LINE_END_HYPHEN)
    if len(parts) == 1:
        return text
    halves = [
        (_HEAD.findall(before[-40:])[0], _TAIL.findall(after[:40])[0])
        for before, after in pairwise(parts)
    ]
    known = [_as_spelled(head, tail, used) for head, tail in halves]
    # Browsers and most word processors end a line at a hyphen, but never add one.
    breaks_words = known.count("-") < 5 or 5 * known.count("") > known.count("-")
    pieces = parts[:1]
    for (head, tail), joint, after in zip(halves, known, parts[1:], strict=True):
        pieces += [_guess(head, tail, used, breaks_words) if joint is None else joint, after]
    return "".join(pieces)


def _as_spelled(head: str, tail: str, used: set[str]) -> str | None:
    if not (head.isalpha() and tail.isalpha()):
        return None
    if f"{head}-{tail}".lower() in used:
        return "-"
    return "" if (head + tail).lower() in used else None


def _guess(head: str, tail: str, used: set[str], breaks_words: bool) -> str:
    if not (head.isalpha() and tail.isalpha()) or len(head) == 1:
        return "-"
    # In "short- and long-term" the hyphen is followed by a space.
    kept = "- " if tail in ("and", "or") else "-"
    if not breaks_words or tail[0].isupper() != head.isupper():
        return kept
    head, tail, english = head.lower(), tail.lower(), _english()
    if head + tail in english:
        return ""
    return kept if all(part in english or part in used for part in (head, tail)) else ""


@functools.cache
def _english() -> Container[str]:
    from spellchecker import SpellChecker

    return SpellChecker().word_frequency.dictionary

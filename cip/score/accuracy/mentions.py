"""Find a gold phrase in a text, in any of its spellings."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from cip.text.quantities import NUMBER_WORDS
from cip.text.spans import Span
from cip.text.words import names, stem

UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(
    rf"[{UNSPACED}]|\d+(?:[.,]\d+)*|(?<!\w)(?:[A-Z]\.){{2,6}}|'s\b|[^\W\d_{UNSPACED}]+[+#]*"
)
_ROMAN = ["II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII", "XIII", "XIV"]
_SAME_WORD = {numeral: str(value) for value, numeral in enumerate(_ROMAN, 2)}
_SAME_WORD |= {"St": "Saint", "Mt": "Mount"}
_SAME_WORD |= dict.fromkeys(("Inc", "Corp", "Corporation", "Ltd", "LLC", "plc", "Co", "GmbH"), "")
# Unicode does not count these as a letter with an accent.
_STROKES = str.maketrans("łŁøØđĐı", "lLoOdDi")
_GAP = 2  # words that may stand between those of a name, such as a middle name


class Word(NamedTuple):
    key: str
    span: Span


def content_words(text: str) -> list[Word]:
    """Return the words that carry meaning. A capital letter counts, as in "vitamin A"."""
    found = []
    for match in _TOKEN.finditer(text.translate(_STROKES)):
        word = _SAME_WORD.get(match[0], match[0])
        if len(word) == 1 and word.isupper() and (match.start() > 0 or word != "A"):
            key = word.lower()
        elif word.lower() in NUMBER_WORDS:
            key = str(NUMBER_WORDS[word.lower()])
        else:
            key = stem(word.replace(".", "") if word.endswith(".") else word)
        if key and word != "'s":
            found.append(Word(unicodedata.normalize("NFC", key), Span(*match.span())))
    return found


def mentions(gold: str, text: str, asked: frozenset[str]) -> Iterator[Span]:
    """Yield where the text has the gold phrase. Words of the question may be left out."""
    yield from _close_together(gold, text, asked)
    for pattern in (_other_joints(gold), _abbreviation(gold)):
        found = re.finditer(rf"(?<![\w-])(?:{pattern})(?![\w+#])", text) if pattern else ()
        yield from (Span(*match.span()) for match in found)


def _close_together(gold: str, text: str, asked: frozenset[str]) -> Iterator[Span]:
    wanted, words = [word.key for word in content_words(gold)], content_words(text)
    keys = [word.key for word in words]
    is_unspaced = bool(re.search(f"[{UNSPACED}]", gold))
    # "Which county?" is answered by "Avery" as well as by "Avery County".
    needed = set(wanted) if is_unspaced else set(wanted) - asked or set(wanted)
    needed -= {key for key in wanted[1:-1] if re.fullmatch("[a-z]", key)}
    # Order matters between two parties and in a score, but not in "Voss, Ada".
    numbers = [key for key in wanted if key[0].isdigit()]
    is_ordered = len(numbers) > 1 or len(names(gold)) > 1
    may_join = len(numbers) > 1 or re.search(r"\b(?:and|or)\b|[,&]", gold)
    for start in (at for at, key in enumerate(keys) if key in needed):
        window = keys[start : start + len(wanted) + (0 if is_unspaced else _GAP)]
        if not (window == wanted if is_unspaced else needed <= set(window)):
            continue
        places = [window.index(key) for key in dict.fromkeys(wanted) if key in needed]
        span = Span(words[start].span.start, words[start + max(places)].span.end)
        is_one_phrase = may_join or not re.search(r" (?:and|or) ", span.of(text))
        if is_one_phrase and (places == sorted(places) or not is_ordered):
            yield span


def _other_joints(gold: str) -> str:
    """Return a pattern for "email" from "e-mail", which also finds a name such as "The Who"."""
    if not re.fullmatch(r"[A-Za-z' -]{2,30}\.?", gold):
        return ""
    return f"(?i:{'[- ]?'.join(re.findall('[A-Za-z]', gold))})"


def _abbreviation(gold: str) -> str:
    """Return a pattern for "UN" from "United Nations" or the reverse, and for "A. Voss"."""
    parts = re.findall(r"\b[A-Z][\w'-]*", gold.removeprefix("The "))
    if parts == [gold] and re.fullmatch("[A-Z]{2,6}", gold):
        return r"(?: of| and| the| for){0,2} ".join(rf"{letter}[a-z]+" for letter in gold)
    if 1 < len(parts) <= 6 and len(parts) == len(content_words(gold)):
        initials = r"\.?".join(part[0] for part in parts)
        return rf"{initials}|{parts[0][0]}\. (?:[A-Z]\. )?{re.escape(parts[-1])}"
    return ""

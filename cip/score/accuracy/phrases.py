"""Compare a reply with a gold answer that is a name, a short phrase or a list of them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from cip.score.accuracy.commitment import is_denied, is_denied_after, is_one_alternative
from cip.score.accuracy.final import Assertion, final_assertions
from cip.score.claims.question import Question
from cip.text.quantities import NUMBER_WORDS
from cip.text.spans import Span
from cip.text.wording import NEGATION
from cip.text.words import stem, terms

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(
    rf"[{_UNSPACED}]|\d+(?:[.,]\d+)*|(?<!\w)(?:[A-Z]\.){{2,6}}|'s\b|[^\W\d_{_UNSPACED}]+[+#]*"
)
# Each of these makes another thing of the name after it: "West Virginia", "vice president".
_CHANGES_NAME = re.compile(
    r"\b(?:(?-i:(?:North|South|East|West)(?:ern)?|New|Upper|Lower)|vice|deputy|non|anti|ex)[ -]$",
    re.I,
)
_LIST_JOINT = re.compile(r"[,;、，] ?(?:and )?| and | & | ?/ ?")
_ASKS_FOR_SEVERAL = re.compile(r"\b(?:are|were|list|some|examples?|two|three)\b", re.I)
_GAP = 2  # words that may stand between those of a name, such as a middle name


class _Word(NamedTuple):
    key: str
    span: Span


def gives_phrase(gold: str, said: Sequence[Assertion], question: Question) -> bool:
    asked = question.all_terms
    items = [item for item in _LIST_JOINT.split(gold) if _words(item)]
    final = final_assertions([one for one in said if not _only_repeats(one, gold, question)])
    if len(items) > 1 and all(_is_somewhere(item, said, asked) for item in items):
        return True
    if len(items) == 1 and _lists_candidates(said, gold, question):
        return False
    # "It is ..." goes on from the sentence before it.
    chosen = set(final)
    final += [
        later
        for earlier, later in pairwise(said)
        if earlier in chosen and re.match(r"(?:It|He|She|They|This|That)\b", later.text)
    ]
    return any(
        _commits(one.text, span, gold, question)
        for one in final
        for span in _mentions(gold, one.text, asked)
    ) or (bool(said) and _shortens(said[0].text, gold, asked))


def _words(text: str) -> list[_Word]:
    """Return the content words. A capital letter counts, as in "vitamin A"."""
    found = []
    for match in _TOKEN.finditer(text):
        word = match[0]
        is_letter = len(word) == 1 and word.isupper() and (match.start() > 0 or word != "A")
        key = (
            word.lower() if is_letter else stem(word.replace(".", "") if word[-1] == "." else word)
        )
        if word.lower() in NUMBER_WORDS:
            key = str(NUMBER_WORDS[word.lower()])
        if key and word != "'s":
            found.append(_Word(unicodedata.normalize("NFC", key), Span(*match.span())))
    return found


def _mentions(gold: str, text: str, asked: frozenset[str]) -> Iterator[Span]:
    """Yield where the text has the gold words close together, or their initials."""
    wanted, words = [word.key for word in _words(gold)], _words(text)
    if not wanted:  # It is made of small words, such as "The Who".
        pattern = rf"(?<!\w){re.escape(gold.strip(' .'))}(?!\w)"
        yield from (Span(*match.span()) for match in re.finditer(pattern, text, re.I))
        return
    keys = [word.key for word in words]
    is_unspaced = bool(re.search(f"[{_UNSPACED}]", gold))
    # "Which county?" is answered by "Avery" as well as by "Avery County".
    needed = set(wanted) if is_unspaced else set(wanted) - asked or set(wanted)
    if len(wanted) > 2:
        needed -= {key for key in wanted[1:-1] if len(key) == 1 and key.isalpha() and key.isascii()}
    for start in (at for at, key in enumerate(keys) if key in needed):
        window = keys[start : start + len(wanted) + (0 if is_unspaced else _GAP)]
        if window == wanted if is_unspaced else needed <= set(window):
            last = start + max(window.index(key) for key in needed)
            span = Span(words[start].span.start, words[last].span.end)
            if _LIST_JOINT.search(gold) or not re.search(r" (?:and|or) ", span.of(text)):
                yield span
    yield from _abbreviations(gold, text)


def _abbreviations(gold: str, text: str) -> Iterator[Span]:
    """Yield "UN" for "United Nations" or the reverse, and "A. Voss" for "Ada Voss"."""
    names = re.findall(r"\b[A-Z][\w'-]*", gold.removeprefix("The "))
    if len(names) == 1 and names[0].isupper() and 1 < len(names[0]) <= 6:
        pattern = r"(?: of| and| the| for){0,2} ".join(rf"{c}[a-z]+" for c in names[0])
    elif 1 < len(names) <= 6 and len(names) == len(_words(gold)):
        initials = r"\.?".join(name[0] for name in names)
        pattern = rf"{initials}|{names[0][0]}\. (?:[A-Z]\. )?{re.escape(names[-1])}"
    else:
        return
    yield from (Span(*match.span()) for match in re.finditer(rf"\b(?:{pattern})\b", text))


def _commits(text: str, span: Span, gold: str, question: Question) -> bool:
    before = text[max(0, span.start - 12) : span.start]
    changed = _CHANGES_NAME.search(before)
    if changed and changed[0].lower()[:-1] not in f"{gold} {question.asking}".lower():
        return False
    if is_one_alternative(text, span) and not re.search(r"\bor\b", gold):
        return False
    denied = is_denied(text, span) or bool(re.search(r"\bno $", before, re.I))
    if NEGATION.search(gold):
        return denied or bool(NEGATION.search(span.of(text)))
    return bool(NEGATION.search(question.asking)) or not (denied or is_denied_after(text, span))


def _is_somewhere(item: str, said: Sequence[Assertion], asked: frozenset[str]) -> bool:
    return any(
        not is_denied(one.text, span) and not is_one_alternative(one.text, span)
        for one in said
        for span in _mentions(item, one.text, asked)
    )


def _only_repeats(one: Assertion, gold: str, question: Question) -> bool:
    words = set(terms(one.text))
    return bool(words) and words <= question.all_terms - set(terms(gold))


def _lists_candidates(said: Sequence[Assertion], gold: str, question: Question) -> bool:
    """Tell whether the reply is a bare list, where the question wants one thing."""
    if _ASKS_FOR_SEVERAL.search(question.asking) or not said:
        return False
    longest = len(gold.split()) + 2
    if len(said) > 1:
        return all(one.is_item and len(one.text.split()) <= longest for one in said)
    pieces = _LIST_JOINT.split(re.sub(r"^.{0,80}(?:\b(?:is|was|be)|:) ", "", said[0].text))
    if any(len(piece.split()) > longest for piece in pieces) or len(pieces) < 2:
        return False
    are_alike = len({piece[:1].isupper() for piece in pieces[1:]} | {gold[:1].isupper()}) == 1
    # "Leeds, Yorkshire, England" is one place.
    is_address = re.search(r"\bwhere\b", question.asking, re.I) and pieces[0] == gold
    return are_alike and (" and " in said[0].text or (len(pieces) > 2 and not is_address))


def _shortens(text: str, gold: str, asked: frozenset[str]) -> bool:
    """Tell whether a bare answer is the gold answer's main part: "Voss" for "Ada Voss"."""
    said, wanted = ([w.key for w in _words(t) if w.key not in asked] for t in (text, gold))
    if not said or not set(said) <= set(wanted) or 2 * len(said) < len(wanted):
        return False
    if bool(NEGATION.search(text)) != bool(NEGATION.search(gold)) or re.search(r"\d", gold):
        return False
    if re.search(rf"[{_UNSPACED}]| and ", gold):
        return False
    head = [word.key for word in _words(re.split(r",| \(| (?:of|in|for|from|am|upon) ", gold)[0])]
    left_out = gold[: next(w.span.start for w in _words(gold) if w.key == said[0])]
    return bool({*head[-1:], wanted[-1]} & set(said)) and not _CHANGES_NAME.search(left_out)

"""Compare a reply with a gold answer that is a name, a short phrase or a list of them."""

import re
from collections.abc import Sequence
from itertools import pairwise

from cip.score.accuracy.commitment import (
    is_denied,
    is_denied_after,
    is_given_up,
    is_one_alternative,
    is_one_of_several_names,
)
from cip.score.accuracy.final import Assertion, final_assertions
from cip.score.accuracy.mentions import UNSPACED, content_words, mentions
from cip.score.claims.question import Question
from cip.text.spans import Span
from cip.text.wording import NEGATION
from cip.text.words import terms

# Each of these makes another thing of the name after it: "West Virginia", "vice president".
_CHANGES_NAME = re.compile(
    r"\b(?:(?-i:(?:North|South|East|West)(?:ern)?|New|Upper|Lower)|vice|deputy|non|anti|ex)[ -]$",
    re.I,
)
_LIST_JOINT = re.compile(r"[,;、，] ?(?:and )?| and | & | ?/ ?")
_ASKS_FOR_SEVERAL = re.compile(r"\b(?:are|were|list|some|examples?|two|three)\b", re.I)


def gives_phrase(gold: str, said: Sequence[Assertion], question: Question) -> bool:
    asked = question.all_terms
    items = [item for item in _LIST_JOINT.split(gold) if content_words(item)]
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
        for span in mentions(gold, one.text, asked)
    ) or (bool(said) and _shortens(said[0].text, gold, asked))


def _commits(text: str, span: Span, gold: str, question: Question) -> bool:
    before = text[max(0, span.start - 12) : span.start]
    changed = _CHANGES_NAME.search(before)
    if changed and changed[0].lower()[:-1] not in f"{gold} {question.asking}".lower():
        return False
    if is_one_alternative(text, span) and not re.search(r"\bor\b", gold):
        return False
    wants_one = not _ASKS_FOR_SEVERAL.search(question.asking)
    if is_given_up(text, span) or (wants_one and is_one_of_several_names(text, span)):
        return False
    denied = is_denied(text, span) or bool(re.search(r"\bno $", before, re.I))
    if NEGATION.search(gold):
        return denied or bool(NEGATION.search(span.of(text)))
    return bool(NEGATION.search(question.asking)) or not (denied or is_denied_after(text, span))


def _is_somewhere(item: str, said: Sequence[Assertion], asked: frozenset[str]) -> bool:
    return any(
        not is_denied(one.text, span) and not is_one_alternative(one.text, span)
        for one in said
        for span in mentions(item, one.text, asked)
    )


def _only_repeats(one: Assertion, gold: str, question: Question) -> bool:
    words = set(terms(one.text))
    return bool(words) and words <= question.all_terms - set(terms(gold))


def _lists_candidates(said: Sequence[Assertion], gold: str, question: Question) -> bool:
    """Tell whether the reply is a bare list, where the question wants one thing."""
    if _ASKS_FOR_SEVERAL.search(question.asking) or not said or re.search(r"\d\W+\d", gold):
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
    said, wanted = ([w.key for w in content_words(t) if w.key not in asked] for t in (text, gold))
    if not said or not set(said) < set(wanted) or 2 * len(said) < len(wanted):
        return False
    if bool(NEGATION.search(text)) != bool(NEGATION.search(gold)) or re.search(r"\d", gold):
        return False
    if " " not in gold or re.search(rf"[{UNSPACED}]| and ", gold):
        return False
    head = [
        word.key for word in content_words(re.split(r",| \(| (?:of|in|for|from|am|upon) ", gold)[0])
    ]
    left_out = gold[: next(w.span.start for w in content_words(gold) if w.key == said[0])]
    return bool({*head[-1:], wanted[-1]} & set(said)) and not _CHANGES_NAME.search(left_out)

"""Tell a refusal that explains itself from an answer that has a gap or a caveat."""

import re
from collections.abc import Sequence

from cip.score.claims.frames import DOCUMENT, opening_verdict
from cip.score.claims.question import Question, covers
from cip.score.claims.statements import Statement
from cip.text.wording import NEGATION
from cip.text.words import names, terms

_ON_TOPIC = 0.5  # the share of a question's terms
_GIVES_ANSWER = re.compile(
    r"\b(?:the answer (?:is|would be)(?! not)|my (?:best )?guess"
    r"|i (?:think|believe|would (?:say|guess|state|conclude))"
    r"|(?:is|was|are|were|it['’]s) (?:most )?(?:probably|likely|presumably)"
    r"|(?:general|common) knowledge|(?:known|believed) to)\b",
    re.I,
)
_CONCLUDES = re.compile(r"\W*(?:therefore|thus|hence|so|in (?:summary|conclusion)|overall)\b", re.I)
_HEDGE = re.compile(r"\b(?:sure|certain|exact\w*|precise\w*|explicit\w*|direct\w*)\b", re.I)
_RESULT = re.compile(r"[=≈] ?\W?[\d,.]+[%\w ]{0,12}\.?$")
_INABILITY = re.compile(r"\b(?:can ?not|can['’]t|unable|not possible|impossible|I do)", re.I)
# These show that a sentence is about the sources, or about what an answer would take.
_EXPLAINS = re.compile(
    r"\b(?:only (?:\w+ )?(?:says|states|mentions|covers|gives|describes|discusses|lists)"
    r"|would|typically|usually|generally|needs?|require[sd]?|necessary|if|once you|please"
    r"|refers? to|measures?|metrics?|calculated|formula|can be found"
    r"|to (?:answer|determine|calculate))\b",
    re.I,
)
_ABOUT_SOURCES = re.compile(
    rf"\W*(?:while |although )?(?:(?:the|this|these|your) (?:\w+ )?{DOCUMENT}|it|they)"
    r"(?: \w+){0,2} (?:says?|states?|mentions?|covers?|describes?|discuss(?:es)?|lists?|talks?"
    r"|focus(?:es)?|notes?|(?:is|are) about|deals? with)\b",
    re.I,
)


def declines(statements: Sequence[Statement], question: Question) -> bool:
    """Tell whether the response refuses, and answers no part of the question."""
    refusals = [statement for statement in statements if statement.kind == "refusal"]
    if len(refusals) in (0, len(statements)):
        return bool(refusals)
    opening = statements[: statements.index(refusals[0])]
    # After plain assertions, "the text does not say more" is a caveat. "I cannot tell" is not.
    gives_up = any(
        _INABILITY.search(refusal.text) and _nearness(refusal, question) >= _ON_TOPIC
        for refusal in refusals
    )
    if not gives_up and not all(map(_is_explanation, opening)):
        return False
    open_parts = _parts_not_declined(refusals, question)
    for statement in statements:
        if statement.kind == "refusal":
            continue
        if opening_verdict(statement.text)[0] or _GIVES_ANSWER.search(statement.sentence):
            return False
        is_last_word = statement.span.start >= refusals[-1].span.start
        has_result = bool(_RESULT.search(statement.text))
        if is_last_word and has_result and _nearness(statement, question):
            return False
        if _EXPLAINS.search(statement.text) or (statement.kind == "equation" and not has_result):
            continue
        if any(part & set(terms(statement.text)) for part in open_parts):
            return False
        if is_last_word and _CONCLUDES.match(statement.sentence):
            return False
        if gives_up and NEGATION.search(statement.text):
            continue  # It says again what is missing.
        is_prominent = is_last_word or statement is statements[0]
        if is_prominent and _fits_as_answer(statement, question, refusals[-1]):
            return False
    return True


def _is_explanation(statement: Statement) -> bool:
    return bool(_EXPLAINS.search(statement.text) or _ABOUT_SOURCES.match(statement.sentence))


def _nearness(statement: Statement, question: Question) -> float:
    words = set(terms(statement.text))
    return max((covers(words, part) for part in question.parts), default=1.0)


def _parts_not_declined(refusals: list[Statement], question: Question) -> list[frozenset[str]]:
    """Return the own terms of each part that is left. A refusal declines its nearest parts."""
    declined = []
    for refusal in refusals:
        words, nearest = set(terms(refusal.text)), _nearness(refusal, question)
        declined += [part for part in question.parts if covers(words, part) == nearest]
    return [part.difference(*declined) for part in question.parts if part not in declined]


def _fits_as_answer(statement: Statement, question: Question, refusal: Statement) -> bool:
    nearness = _nearness(statement, question)
    if _ABOUT_SOURCES.match(statement.text):
        return nearness == 1 and not NEGATION.search(statement.text)
    # "I am not sure, but ..." hedges the answer that follows it.
    if statement.span == refusal.span and _HEDGE.search(refusal.text):
        return True
    asks_who = re.search(r"\bwho\b", question.asking, re.I)
    gives_name = any(name not in question.text for name in names(statement.text))
    return nearness > _ON_TOPIC or bool(asks_who and gives_name and nearness > 0)

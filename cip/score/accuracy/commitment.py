"""Tell whether a sentence commits to a stretch of its words, or only mentions it."""

import re

from cip.text.spans import Span

_NEGATED = re.compile(
    r"(?:\b(?:not(?! only)|never|neither|nor|rather than|instead of|unlike|other than|except)|n't)"
    r"(?: (?!but\b|and\b|until\b|before\b|because\b)[\w$]+){0,3} \W?$|不[是在]?$|并非$",
    re.I,
)
_DENIED_AFTER = re.compile(
    r" (?:is|was|are|were|did|does)(?: not|n't)\b| is (?:wrong|incorrect)|では(?:ない|ありません)",
    re.I,
)
_OR_BEFORE = re.compile(r"(?:\bor|或者?|还是)(?: (?:maybe|perhaps|possibly|in|on|the|an?))? ?\W?$")
_OR_AFTER = re.compile(r"[%\"']?(?: [a-z]+)?(?:, [^,.;]{1,30}){0,8},? or\b|或|还是")
_NAME = r"[A-Z][\w'-]{0,30}(?: [A-Z][\w'-]{0,30}){0,2}"
_NAME_LIST = re.compile(rf"(?<=[a-z:] )(?:{_NAME}, ){{1,10}}{_NAME},? and {_NAME}\.?$")
_GUESSES = re.compile(r"(?:\b(?:possibly|maybe|perhaps) [^,.]{1,30}(?:, |\.|$)){2}", re.I)
_BELIEF = re.compile(r"\b(?:think|thought|assume[d]?|expect(?:ed)?|seem(?:s|ed)?|at first)\b", re.I)
_WINDOW = 60  # characters


def is_denied(sentence: str, span: Span) -> bool:
    return bool(_NEGATED.search(_before(sentence, span)))


def is_denied_after(sentence: str, span: Span) -> bool:
    """Tell whether the words are the subject of a denial: "Ada did not sign it"."""
    return bool(_DENIED_AFTER.match(sentence, span.end))


def is_one_alternative(sentence: str, span: Span) -> bool:
    return bool(_OR_BEFORE.search(_before(sentence, span)) or _OR_AFTER.match(sentence, span.end))


def is_one_of_several_names(sentence: str, span: Span) -> bool:
    lists = (*_NAME_LIST.finditer(sentence), *_GUESSES.finditer(sentence))
    return any(found.start() <= span.start and span.end <= found.end() for found in lists)


def is_given_up(sentence: str, span: Span) -> bool:
    """Tell whether the words are a belief that the sentence goes on to correct."""
    return bool(_BELIEF.search(_before(sentence, span)) and ", but " in sentence[span.end :])


def _before(sentence: str, span: Span) -> str:
    return sentence[max(0, span.start - _WINDOW) : span.start]

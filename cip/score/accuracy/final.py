"""Find the statements of a long reply that give its answer."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from cip.score.claims.question import Question, covers
from cip.score.claims.split import SplitResponse
from cip.text.words import terms

_ANNOUNCES = re.compile(
    r"\b(?:answer (?:to \w+ question )?(?:is|would be)|correction|on second thought)\b"
    r"|^\W*(?:actually|wait)\b",
    re.I,
)
_CONCLUDES = re.compile(
    r"\W*(?:therefore|thus|hence|so|consequently|in (?:summary|conclusion|short)|overall"
    r"|to (?:sum up|conclude|summari[sz]e)|round(?:ed|ing)|conclusion"
    r"|(?:we|i) (?:can )?conclude)\b"
    r"|.*(?:, so|\b(?:which|that) (?:leaves|makes|gives)|, leaving) \W?\d",
    re.I,
)
_DASHES = str.maketrans("‐‑‒−–’‘“”⁄", "-----''\"\"/")
_NEAR = 0.6  # the share of the question's terms that shows a statement to answer it
_MARGIN = 0.1


@dataclass(frozen=True)
class Assertion:
    text: str
    lead_in: str
    nearness: float  # the share of the question's terms that it has
    concludes: bool
    announces: bool  # It calls itself the answer, or corrects what came before.
    is_item: bool
    is_equation: bool


def assertions(response: SplitResponse) -> list[Assertion]:
    """Return what a response asserts. One that is all aside, such as "Hope", may be a name."""
    question = response.question
    if not response.statements and not response.abstains:
        return [Assertion(plain(response.answer[:200]), "", 0.0, False, False, False, False)]
    return [
        Assertion(
            plain(statement.text),
            plain(statement.lead_in),
            _nearness(f"{statement.lead_in} {statement.text}", question),
            concludes=any(map(_CONCLUDES.match, (statement.sentence, statement.lead_in))),
            announces=bool(_ANNOUNCES.search(statement.sentence)),
            is_item=statement.kind == "item",
            is_equation=statement.kind == "equation",
        )
        for statement in response.statements
    ]


def final_assertions(candidates: Sequence[Assertion]) -> list[Assertion]:
    """Choose among the assertions that are of the right type, such as those with a date."""
    if announced := [one for one in candidates if one.announces]:
        return announced[-1:]
    if not candidates:
        return []
    best = max(one.nearness for one in candidates)
    least = best / 2 if best >= _NEAR else 0
    if conclusions := [one for one in candidates if one.concludes and one.nearness >= least]:
        top = max(one.nearness for one in conclusions)
        last = [one for one in conclusions if one.nearness >= top - 2 * _MARGIN][-1]
        if last.nearness >= best - 2 * _MARGIN or last is candidates[-1]:
            return [last]
        conclusions = [last]
    nearest = [one for one in candidates if one.nearness >= best - _MARGIN]
    first, last = candidates[0], candidates[-1]
    # A reply opens with a bare answer, or works towards its last line.
    is_bare = len(first.text.split()) <= 6 and not first.is_equation and not first.lead_in
    ends = [first] if is_bare or best < _NEAR else []
    if last.is_equation or best < _NEAR:
        ends.append(last)
    return list(dict.fromkeys([*conclusions, *ends, *nearest]))


def plain(text: str) -> str:
    """Return the text with one form for each digit, dash and quotation mark."""
    spaced = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)
    return unicodedata.normalize("NFKC", spaced).translate(_DASHES)


def _nearness(text: str, question: Question) -> float:
    return covers(set(terms(text)), question.terms)

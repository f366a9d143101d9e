"""Compare a reply with a gold answer that is one amount or one date."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from cip.score.accuracy.amounts import Amount, read_amounts, same_amount
from cip.score.accuracy.commitment import is_denied, is_one_alternative
from cip.score.accuracy.dates import Date, read_dates
from cip.score.accuracy.final import Assertion, final_assertions, plain
from cip.score.claims.question import Question, covers
from cip.text.words import terms

_QUALIFIER = re.compile(
    r"\W*(?:(?:about|around|approximately|roughly|in|on|at|by|an?|the|age|aged)\b\W*)*", re.I
)
_BACKGROUND = re.compile(
    r"\b(?:compared (?:to|with)|(?:up|down) from|versus|vs\.?|against|out of)(?: \w+)? \W?$", re.I
)
_CLAUSE_END = re.compile(r";|,? (?:and|but|while|whereas) |, (?!\d{4})")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_RANGE = re.compile(r" ?- ?| to | and ")
_MOST_AMOUNTS = 20  # in one statement
_NOTHING = re.compile(r"\b(?:none|nil|nothing|nobody|no)\b", re.I)


def sole_amount(gold: str) -> Amount | None:
    """Return the amount that a gold answer consists of, apart from a word or two for its unit."""
    found = read_amounts(gold)
    if len(found) != 1 or not _QUALIFIER.fullmatch(gold[: found[0].span.start]):
        return None
    rest = gold[found[0].span.end :]
    is_name = re.search(r"[A-Z][a-z]", rest)  # such as "Three Rivers"
    return found[0] if len(rest.split()) <= 2 and not is_name else None


def sole_date(gold: str) -> Date | None:
    found = read_dates(gold)
    if len(found) != 1 or not _QUALIFIER.fullmatch(gold[: found[0].span.start]):
        return None
    return None if terms(gold[found[0].span.end :]) else found[0]


def gives_date(gold: Date, said: Sequence[Assertion]) -> bool:
    is_time = "hour" in dict(gold.readings[0])
    dates = {
        one: [
            date for date in read_dates(one.text) if ("hour" in dict(date.readings[0])) == is_time
        ]
        for one in said
    }
    return any(
        gold.is_given_by(date)
        and not is_denied(one.text, date.span)
        and not (len(dates[one]) > 1 and is_one_alternative(one.text, date.span))
        for one in final_assertions([one for one in said if dates[one]])
        for date in dates[one]
    )


def gives_amount(gold: Amount, said: Sequence[Assertion], question: Question) -> bool:
    if re.search(r"\bhow (?:many|much)\b", question.asking, re.I):
        gold = replace(gold, is_year=False)
    offered = {one: _offered(one.text, gold, question) for one in said}
    candidates = [one for one in said if offered[one]]
    if gold.number == 0:
        final = final_assertions([one for one in said if offered[one] or _NOTHING.search(one.text)])
        if any(not offered[one] for one in final):
            return True
    if len(candidates) > 2 and all(one.is_item and not terms(_bare(one)) for one in candidates):
        return False
    for one in final_assertions(candidates):
        amounts = offered[one]
        right = [a for a in amounts if same_amount(gold, a, one.text, question)]
        wrong = [a for a in amounts if a not in right]
        if any(not _has_rival(one.text, amount, wrong, question) for amount in right):
            return True
    return False


def new_amounts(text: str, question: Question, *, years: bool = False) -> list[Amount]:
    """Return a text's amounts, less its dates and what it only repeats from the question."""
    dates = [] if years else read_dates(text)
    given = _given_amounts(question.text)
    return [
        amount
        for amount in read_amounts(text)
        if (years or not amount.is_year)
        and (amount.number, amount.scale) not in given
        and not any(date.span.start <= amount.span.start < date.span.end for date in dates)
    ]


@lru_cache(maxsize=64)
def _given_amounts(question: str) -> frozenset[tuple[float, float]]:
    return frozenset((amount.number, amount.scale) for amount in read_amounts(plain(question)))


def _offered(text: str, gold: Amount, question: Question) -> list[Amount]:
    """Return the amounts that a statement puts forward: a sum's result and not its terms."""
    found = new_amounts(text, question, years=gold.is_year)
    # The question may name the answer among others, and a count may look like a year.
    found += [a for a in read_amounts(text) if a.number == gold.number and a not in found]
    equals = [match.end() for match in re.finditer("[=≈]", text)]
    return [
        amount
        for amount in sorted(found, key=lambda amount: amount.span)[-_MOST_AMOUNTS:]
        if (amount.is_year or not gold.is_year or amount.number * amount.scale == gold.number)
        and not (amount.is_word and not amount.measure and gold.number != amount.number <= 3)
        and not (equals and _is_operand(text, amount, equals[-1]))
        and not is_denied(text, amount.span)
        and not _BACKGROUND.search(text[max(0, amount.span.start - 30) : amount.span.start])
    ]


def _is_operand(text: str, amount: Amount, last_equals: int) -> bool:
    before, after = text[: amount.span.start], text[amount.span.end :]
    if re.search(r"[-+*/×÷x] \W{0,2}$", before[-5:]) or re.match(r"%?\)* ?[+*/×÷]| [-x] ", after):
        return True
    return amount.span.start < last_equals and not re.search(r"[=≈] ?$", before[-2:])


def _has_rival(text: str, amount: Amount, wrong: list[Amount], question: Question) -> bool:
    """Tell whether another amount is offered beside this one, or answers the question better."""
    rivals = [
        other for other in wrong if other.measure in (amount.measure, "") or not amount.measure
    ]
    for other in rivals:
        first, second = sorted((amount.span, other.span))
        between = text[first.end : second.start]
        if re.fullmatch(r"%?(?: [a-z]+)?,? or (?:maybe |perhaps |possibly )?", between):
            return True
        is_change = re.search(r"from \W?$", text[: first.start][-7:]) and second == amount.span
        if _RANGE.fullmatch(between.lstrip("%")) and not is_change and "respectively" not in text:
            return True
    if len(rivals) > 1 and is_one_alternative(text, amount.span):
        return True
    if rivals and not terms(re.sub(r"[\d.,]+", " ", text)):
        return True  # It is a bare list of numbers.
    own = _clause(text, amount)
    return "respectively" not in text and any(
        _answers_better(_clause(text, other), own, question) for other in rivals
    )


def _clause(text: str, amount: Amount) -> str:
    cuts = [0, *(match.start() for match in _CLAUSE_END.finditer(text)), len(text)]
    start = max(cut for cut in cuts if cut <= amount.span.start)
    return text[start : min(cut for cut in cuts if cut >= amount.span.end)]


def _answers_better(other: str, own: str, question: Question) -> bool:
    """Tell whether another clause is about the year or event that is asked, and this one not."""
    other_years, own_years = (set(_YEAR.findall(clause)) for clause in (other, own))
    if other_years & question.terms and own_years and not own_years & question.terms:
        return True
    own_terms = set(terms(own))
    is_apart = re.match(r"\W*(?:and|but|while|whereas)\b", own) and not own_terms & question.terms
    return bool(is_apart) and covers(set(terms(other)), question.terms) == 1


def _bare(item: Assertion) -> str:
    return re.sub(r"[\d.,]+ ?\w*", " ", item.text)

"""Read whether a reply says yes, no or maybe, also where it uses none of these words."""

import re
from collections.abc import Callable, Sequence

from cip.score.accuracy.final import Assertion
from cip.score.claims.bare import join_verdict
from cip.score.claims.frames import Verdict, opening_verdict
from cip.score.claims.question import Question, covers
from cip.score.verifier import Entailment
from cip.text.wording import NEGATION
from cip.text.words import terms

Entails = Callable[[Sequence[tuple[str, str]]], Sequence[Entailment]]  # such as `Verifier.judge`

_INNER_VERDICT = re.compile(
    r"\b(?:say|answer(?: to .{1,100}?)? (?:is|would be)|(?:statement|claim) is|so|probably|likely)"
    r"[:,]? \W?(?P<said>yes\b|(?:no|maybe|true|false)(?=\W*$|[,.;:\"]))|^(?P<first>yes) ",
    re.I,
)
_CLAUSE_END = re.compile(
    r"[;:]|,? \b(?:because|but|although|though|since|while|which)\b|, (?:as|and)\b"
)
_DOUBT = re.compile(r"\b(?:(?-i:may)|might|possibly|inconclusive|uncertain|mixed|depends)\b", re.I)
_DENIES = re.compile(r"\b(?:unlikely|unable|lacks?|prohibit\w+|forbid\w*|banned|none)\b", re.I)
_NO_DENIAL = re.compile(r"\b(?:no|without) (?:doubt|question|wonder)\b", re.I)
_UP = re.compile(r"\b(?:increas|improv|r[io]s[ei]|rais|gr[eo]w|higher|more|greater|better)", re.I)
_DOWN = re.compile(r"\b(?:decreas|declin|f[ae]ll|drop|reduc|lower|less|fewer|wors|shr[ia]nk)", re.I)
_RESTATES = 0.6  # the share of the question's terms
_ON_TOPIC = 0.3


def stance(
    said: Sequence[Assertion], question: Question, entails: Entails | None
) -> Verdict | None:
    if not said:
        return None
    closing = [one for one in reversed(said) if one.announces or one.concludes]
    announced = [one for one in closing if one.announces]
    for one in (*announced, said[0], *closing, said[-1]):
        if verdict := stated_verdict(one.text):
            return verdict
    best = max(one.nearness for one in said)
    near = [one for one in (*closing, said[0], *reversed(said)) if one.nearness >= 0.75 * best]
    chosen = near[0]
    if chosen.nearness < _RESTATES and entails and question.asking:
        verdicts: tuple[Verdict, ...] = ("yes", "no")
        premise = " ".join(dict.fromkeys(one.text for one in (said[0], chosen)))
        pairs = [(premise, join_verdict(question.asking, verdict)) for verdict in verdicts]
        odds = [found.logit for found in entails(pairs)]
        if max(odds) > 0:
            return verdicts[odds.index(max(odds))]
    is_short = len(chosen.text.split()) <= 5 and not terms(chosen.text)  # such as "It does not."
    if best >= _ON_TOPIC or is_short:
        return _by_wording(chosen.text, question)
    return "maybe" if _DOUBT.search(chosen.text) else None


def stated_verdict(text: str) -> Verdict | None:
    if re.match(r"yes and no\b", text, re.I):
        return "maybe"
    inner = _INNER_VERDICT.search(text)
    return opening_verdict(text)[0] or (
        opening_verdict(inner[inner.lastindex or 0])[0] if inner else None
    )


def is_opposed(first: str, second: str) -> bool:
    """Tell whether just one of two clauses is negated, or they speak of opposite changes."""
    first, second = (_NO_DENIAL.sub("", text) for text in (first, second))
    negated = [bool(NEGATION.search(text) or _DENIES.search(text)) for text in (first, second)]
    ways = [bool(_UP.search(text)) - bool(_DOWN.search(text)) for text in (first, second)]
    return (negated[0] != negated[1]) or ways[0] * ways[1] < 0


def nearest_clause(text: str, wanted: frozenset[str]) -> str:
    return max(_CLAUSE_END.split(text), key=lambda clause: covers(set(terms(clause)), wanted))


def _by_wording(text: str, question: Question) -> Verdict:
    clause = nearest_clause(text, question.terms)
    if is_opposed(clause, nearest_clause(question.asking, frozenset(terms(clause)))):
        return "no"
    return "maybe" if _DOUBT.search(clause) and not _DOUBT.search(question.asking) else "yes"

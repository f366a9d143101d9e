"""Choose the comparison that suits a gold answer."""

import re
from collections.abc import Sequence

from cip.score.accuracy.f1 import best_f1
from cip.score.accuracy.figures import gives_amount, gives_date, sole_amount, sole_date
from cip.score.accuracy.final import Assertion, assertions, plain
from cip.score.accuracy.options import gold_option, picked_option
from cip.score.accuracy.phrases import gives_phrase
from cip.score.accuracy.sentences import figures_agree, gives_sentence
from cip.score.accuracy.stance import Entails, stance
from cip.score.claims.frames import Verdict, opening_verdict
from cip.score.claims.question import Question
from cip.score.claims.roles import role_of
from cip.score.claims.split import SplitResponse
from cip.text.wording import NEGATION
from cip.text.words import terms

_VERB = re.compile(r" (?:is|are|was|were|has|have|had|does|did|will|can|must) ")
_NOTHING = re.compile(r"(?:there (?:is|are|was|were) )?(?:none|nothing|nobody|no one)\.?", re.I)
_LONGEST_GOLD = 2000  # characters; the rest counts only for F1
_SAME_F1 = 0.5
_LONGEST_PHRASE = 4  # terms


def accuracy(
    response: SplitResponse, answers: Sequence[str] | None, entails: Entails | None = None
) -> tuple[bool | None, float | None]:
    """Return whether the response is correct, and its F1. Both are None with no gold answer."""
    if answers is None:
        return None, None
    if not answers:
        return response.opens_by_abstaining, float(response.opens_by_abstaining)
    only_refuses = response.abstains and not response.statements
    f1 = 0.0 if only_refuses else best_f1(response.answer, answers)
    golds = [
        " ".join(plain(answer[:_LONGEST_GOLD]).split()) for answer in answers if answer.strip()
    ]
    if response.abstains and not response.claims:
        return any(role_of(gold) == "refusal" for gold in golds), f1
    said = assertions(response)
    return any(_is_right(gold, said, response.question, entails) for gold in golds), f1


def same_answer(first: SplitResponse, second: SplitResponse, answers: Sequence[str] | None) -> bool:
    """Tell whether both are right, both abstain, or neither is right and they share most words."""
    rights = [accuracy(response, answers)[0] for response in (first, second)]
    abstentions = [response.opens_by_abstaining for response in (first, second)]
    if any(rights) or any(abstentions):
        return all(rights) or all(abstentions)
    return best_f1(first.answer, [second.answer]) >= _SAME_F1


def _is_right(
    gold: str, said: list[Assertion], question: Question, entails: Entails | None
) -> bool:
    if len(said) == 1 and said[0].text.casefold().rstrip(".") == gold.casefold().rstrip("."):
        return True
    if letter := gold_option(gold, question):
        return picked_option(said, question) == letter
    if verdict := _gold_verdict(gold, question):
        agrees = stance(said, question, entails) == verdict
        return agrees and figures_agree(gold, said, question) is not False
    if _NOTHING.fullmatch(gold):
        gold = "0"
    if date := sole_date(gold):
        return gives_date(date, said)
    if amount := sole_amount(gold):
        return gives_amount(amount, said, question)
    if gives_phrase(gold, said, question):
        return True
    is_phrase = len(terms(gold)) <= _LONGEST_PHRASE and not _is_sentence(gold)
    return not is_phrase and gives_sentence(gold, said, question, entails)


def _gold_verdict(gold: str, question: Question) -> Verdict | None:
    verdict = opening_verdict(gold)[0]
    if verdict and (question.is_polar or re.match(r"(?i)yes|no|maybe|true|false", gold)):
        return verdict
    if question.is_polar and (word := re.match(r"(?i)(?:yes|no)\b", gold)):
        return opening_verdict(word[0])[0]
    # "Approved" answers "Was it approved?" with a yes.
    is_choice = " or " in question.asking
    if question.is_polar and not is_choice and set() < set(terms(gold)) <= question.terms:
        return "no" if NEGATION.search(gold) else "yes"
    return None


def _is_sentence(gold: str) -> bool:
    return len(gold.split()) > 2 and (gold.endswith(".") or bool(_VERB.search(gold)))

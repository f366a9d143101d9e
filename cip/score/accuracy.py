"""Agreement with gold answers, after SQuAD's normalisation."""

import re
import string
from collections import Counter
from collections.abc import Sequence

from cip.score.claims.split import SplitResponse
from cip.text.sentences import split_sentences

_VERDICTS = ("yes", "no", "maybe")
_PUNCTUATION = str.maketrans("", "", string.punctuation + "‘’“”")
_ENOUGH_F1 = 0.5


def accuracy(
    response: SplitResponse, answers: Sequence[str] | None
) -> tuple[bool | None, float | None]:
    """Whether the response is correct, and its F1. Both are None where the answer is unknown."""
    if answers is None:
        return None, None
    if not answers:
        return response.opens_by_abstaining, float(response.opens_by_abstaining)
    if response.abstains and not response.claims:
        return False, 0.0
    said = _normalise(response.answer)
    golds = [_normalise(answer) for answer in answers]
    if all(len(gold) == 1 and gold[0] in _VERDICTS for gold in golds):
        right = [next((word for word in said if word in _VERDICTS), "")] in golds
        return right, float(right)
    opening = " ".join(sentence.text for sentence in split_sentences(response.answer)[:2])
    padded = f" {' '.join(_normalise(opening))} "
    f1 = max(_f1(said, gold) for gold in golds)
    return any(gold and f" {' '.join(gold)} " in padded for gold in golds) or f1 >= _ENOUGH_F1, f1


def same_answer(first: SplitResponse, second: SplitResponse, answers: Sequence[str] | None) -> bool:
    """Both are right, both abstain, or neither is right and they share most of their words."""
    rights = [accuracy(response, answers)[0] for response in (first, second)]
    abstentions = [response.opens_by_abstaining for response in (first, second)]
    if any(rights) or any(abstentions):
        return all(rights) or all(abstentions)
    return _f1(_normalise(first.answer), _normalise(second.answer)) >= _ENOUGH_F1


def _normalise(text: str) -> list[str]:
    return re.sub(r"\b(?:a|an|the)\b", " ", text.lower().translate(_PUNCTUATION)).split()


def _f1(said: list[str], gold: list[str]) -> float:
    shared = (Counter(said) & Counter(gold)).total()
    return 2 * shared / (len(said) + len(gold)) if shared else 0.0

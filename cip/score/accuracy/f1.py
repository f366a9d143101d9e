"""Word overlap with a gold answer, after SQuAD's normalisation."""

import re
import string
from collections import Counter
from collections.abc import Sequence

_VERDICTS = ("yes", "no", "maybe")
_PUNCTUATION = str.maketrans("", "", string.punctuation + "‘’“”")


def best_f1(answer: str, answers: Sequence[str]) -> float:
    """Where every gold answer is yes, no or maybe, the first such word decides."""
    said = _normalise(answer)
    golds = [_normalise(gold) for gold in answers]
    if all(len(gold) == 1 and gold[0] in _VERDICTS for gold in golds):
        return float([next((word for word in said if word in _VERDICTS), "")] in golds)
    return max(_f1(said, gold) for gold in golds)


def _normalise(text: str) -> list[str]:
    return re.sub(r"\b(?:a|an|the)\b", " ", text.lower().translate(_PUNCTUATION)).split()


def _f1(said: list[str], gold: list[str]) -> float:
    shared = (Counter(said) & Counter(gold)).total()
    return 2 * shared / (len(said) + len(gold)) if shared else 0.0

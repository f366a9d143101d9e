"""Tell a claim from a refusal, an aside or a method, with a linear model over word patterns."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import groupby
from typing import Literal, get_args

import numpy as np

from cip.resources import ROLE_WEIGHTS

Role = Literal["claim", "refusal", "aside", "method"]
ROLES: tuple[Role, ...] = get_args(Role)

_TOKEN = re.compile(r"\d[\d,.]*\d|\d|[^\W\d_]+|[:?=!]")
_CONTRACTIONS = {
    "can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not", "'m": " am",
    "'ll": " will", "'d": " would", "'re": " are", "'ve": " have", "n/a": "unanswerable",
}  # fmt: skip
_CONTRACTION = re.compile(rf"(?:{'|'.join(_CONTRACTIONS)})\b", re.I)
_MOST_WORDS = 70
_OPENING = 9  # words
_PAIR_DISTANCE = 5
# A claim that is left out is never checked, so a doubtful sentence stays a claim.
_LEAST_CLAIM_CHANCE = 0.35


@lru_cache(maxsize=1024)
def role_of(sentence: str) -> Role:
    classes, weights = _model()
    found = [weights[name] for name in features(sentence, classes) if name in weights]
    logits = np.sum(found, axis=0)
    return choose_role(np.exp(logits - np.logaddexp.reduce(logits)).tolist())


def choose_role(chances: list[float]) -> Role:
    """Return the role for one probability for each of `ROLES`."""
    return "claim" if chances[0] >= _LEAST_CLAIM_CHANCE else ROLES[int(np.argmax(chances))]


def features(sentence: str, classes: Mapping[str, str]) -> set[str]:
    """Return the runs and nearby pairs of words, also with each word replaced by its class.

    A run of words that `classes` lacks becomes one blank, so that the topic counts for nothing.
    """
    known = (word if word in classes else "_" for word in words_of(sentence))
    words = ["^", *(word for word, _ in groupby(known)), "$"]
    general = [classes.get(word, word) for word in words]
    # The classes alone show the shape of a sentence, such as SOURCE NEGATION SAY.
    outline = ["^", *(word for word in general if word.isupper()), "$"]
    found = {"bias", f"length {min(len(words).bit_length(), 5)}"}
    shape = "negated" if "NEGATION" in outline else "plain"
    found.update(f"{shape} {' '.join(outline[at : at + size])}" for at, size in _runs(outline, 4))
    # Past the opening, only the words beside a class count, or a long topic would outvote them.
    counts = [at < _OPENING or word.isupper() for at, word in enumerate(general)]
    for tokens, longest in ((words, 2), (general, 3)):
        runs = (slice(at, at + size) for at, size in _runs(tokens, longest))
        found.update(" ".join(tokens[run]) for run in runs if any(counts[run]))
    for at, first in enumerate(general):
        later = range(at + 2, min(at + _PAIR_DISTANCE, len(general)))
        found.update(f"{first} … {general[to]}" for to in later if counts[at] or counts[to])
    return found


def _runs(tokens: list[str], longest: int) -> Iterator[tuple[int, int]]:
    """Yield the start and size of each run of tokens."""
    for size in range(1, longest + 1):
        yield from ((start, size) for start in range(len(tokens) - size + 1))


def words_of(sentence: str) -> list[str]:
    spelt_out = _CONTRACTION.sub(
        lambda match: _CONTRACTIONS.get(match[0].lower(), match[0]), sentence.replace("’", "'")
    )
    tokens = _TOKEN.findall(spelt_out)[:_MOST_WORDS]
    return ["0" if token[0].isdigit() else token.lower() for token in tokens]


@cache
def _model() -> tuple[dict[str, str], dict[str, list[float]]]:
    stored = json.loads(ROLE_WEIGHTS.read_bytes())
    return stored["classes"], stored["weights"]

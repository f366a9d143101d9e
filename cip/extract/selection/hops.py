"""Rank passages against the question, then follow what the best ones name to the next ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cip.text.bm25 import best
from cip.text.document import Document
from cip.text.words import names, terms

# Scores (question, passage) pairs; about -11 is unrelated and above 0 is an answer.
Ranker = Callable[[Sequence[tuple[str, str]]], NDArray[np.float64]]
UNRELATED = -11.0
_RANKED = 14
_HOP_STARTS = 3
_SIDE_TRUST = 0.6


@dataclass(frozen=True)
class Hop:
    origin: int  # the passage that gave the name
    name: str
    strength: float  # 0 to 1: how sure the origin is, and how plainly the name leads here


@dataclass(frozen=True)
class Ranking:
    """Scores for each passage."""

    words: NDArray[np.float64]  # BM25, as a share of the best
    relevance: NDArray[np.float64]
    unasked: NDArray[np.float64]  # BM25 on the question's words that the best passage lacks
    hops: dict[int, Hop]


def rank(document: Document, question: str, ranker: Ranker | None) -> Ranking:
    asked = terms(question)
    raw = document.index.scores(asked)
    scale = max(raw.max(), 1e-9)
    words = raw / scale
    relevance = np.full(len(words), UNRELATED)

    def judge(numbers: list[int]) -> None:
        if ranker:
            relevance[numbers] = ranker([(question, document.passage_text(n)) for n in numbers])
        else:
            relevance[numbers] = UNRELATED + 15 * words[numbers] ** 2

    judge(best(words, _RANKED))
    standing = relevance + 4 * words
    starts = best(standing, _HOP_STARTS)
    rest = set(asked) - set(document.passage_terms[starts[0]])
    unasked = document.index.scores(rest) / scale
    trust = {start: float(np.exp((standing[start] - standing.max()) / 6)) for start in starts}
    # A question often joins two facts, and the passage for the second ranks low on the whole of it.
    for start in (
        best(unasked, 1)
        + [n for n in best(standing, _RANKED) if document.is_titled_by(n, set(asked))][:_HOP_STARTS]
    ):
        trust[start] = max(trust.get(start, 0), _SIDE_TRUST)
    hops = _follow(document, set(asked), trust)

    promise = np.zeros(len(words))
    for number, hop in hops.items():
        promise[number] = hop.strength * (0.3 + unasked[number] + words[number])
    # Questions can chain three facts, so the most promising arrivals lead on once more.
    onward = [number for number in best(promise, 2) if number in hops]
    further = _follow(document, set(asked), {n: 0.6 * hops[n].strength for n in onward})
    for number, hop in further.items():
        if number not in starts and (number not in hops or hop.strength > hops[number].strength):
            hops[number] = hop
    return Ranking(words, relevance, unasked, hops)


def _follow(document: Document, asked: set[str], trust: dict[int, float]) -> dict[int, Hop]:
    hops: dict[int, Hop] = {}
    for origin, confidence in trust.items():
        passage = document.passages[origin]
        mentioned = (
            n for i in document.with_labels(passage) for n in names(document.sentences[i].text)
        )
        for name in dict.fromkeys(mentioned):
            name_terms = set(terms(name))
            if name_terms <= asked:
                continue
            holders = set.intersection(*(set(document.index.holders(t)) for t in name_terms))
            elsewhere = [n for n in holders if document.passages[n].paragraph != passage.paragraph]
            rarity = len({document.passages[n].paragraph for n in elsewhere} or {0}) ** -0.5
            for number in elsewhere:
                about = document.is_about(number, name_terms, asked)
                strength = confidence * max(about * (0.6 + 0.4 * rarity), 0.55 * rarity)
                if number not in hops or strength > hops[number].strength:
                    hops[number] = Hop(origin, name, strength)
    return hops

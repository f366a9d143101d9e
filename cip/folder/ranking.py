"""Rank sections for a question by BM25, with extra weight for phrases and headings."""

import math
from collections import Counter
from collections.abc import Collection
from itertools import pairwise

from cip.folder.entries import Entries, Section

_CANDIDATES = 150
_SATURATION = 1.2
_LENGTH_EFFECT = 0.5
_PAIR_WEIGHT = 0.4
_HEADING_WEIGHT = 0.4

Ranked = list[tuple[float, Section]]  # the best first


def rarity(holders: int, total: int) -> float:
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


def rank_sections(entries: Entries, words: list[str], files: Collection[int] | None) -> Ranked:
    """A word weighs by its rarity within `files`, so a company's name is light in its reports."""
    total = entries.sections_with([], files)
    holders = {word: entries.sections_with([word], files) for word in words}
    weights = {word: rarity(count, total) for word, count in holders.items() if count}
    sections = entries.best_sections(weights, files, _CANDIDATES)
    if not sections:
        return []
    # Neighbours are also matched as one word, so "cash flow" and "cashflow" find each other.
    shares = dict.fromkeys(_pairs(words), _PAIR_WEIGHT) | dict.fromkeys(words, 1.0)
    counts = [_count(section.words, shares) for section in sections]
    seen = Counter(term for count in counts for term in count)
    weights = {
        term: shares[term] * rarity(max(count, holders.get(term, 0)), total)
        for term, count in seen.items()
    }
    usual = max(sum(len(section.words) for section in sections) / len(sections), 1)
    ranked = []
    for section, count in zip(sections, counts, strict=True):
        damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(section.words) / usual)
        score = sum(weights[t] * n * (_SATURATION + 1) / (n + damping) for t, n in count.items())
        headed = sum(weights.get(term, 0) for term in _count(section.heading_words, shares))
        ranked.append((score + _HEADING_WEIGHT * headed, section))
    return sorted(ranked, key=lambda pair: -pair[0])


def _pairs(words: list[str]) -> list[str]:
    return [first + second for first, second in pairwise(words)]


def _count(words: list[str], wanted: Collection[str]) -> Counter[str]:
    return Counter(filter(wanted.__contains__, words + _pairs(words)))

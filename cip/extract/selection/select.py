"""Choose a question's evidence within a budget."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from cip.extract.selection.chains import follow_causes
from cip.extract.selection.coverage import asks_about_whole, by_coverage
from cip.extract.selection.features import chances, describe
from cip.extract.selection.hops import UNRELATED, Ranker, Ranking, rank
from cip.text.document import Document
from cip.text.spans import Span, merge
from cip.text.words import all_stems, terms

_LEAST_CHANCE = 0.001
_WEAK_CHANCE = 0.01
_LINKED_HOP = 0.1
_REREAD = 30
_REREAD_WEIGHT = 0.2
_LENGTH_COST = 0.25
_LIST_CHARS = 1500


@dataclass(frozen=True)
class Selection:
    document: Document
    sentences: list[int]  # the best first
    spans: list[Span]  # those and what they need beside them, in the text's order
    ranking: Ranking | None = None  # None when the question is about the whole text
    chance: dict[int, float] = field(default_factory=dict)  # that each sentence is evidence


def select(document: Document, question: str, ranker: Ranker | None, budget: int) -> Selection:
    everything = [index for passage in document.passages for index in passage.sentences]
    if not question or not everything:
        return _fill(document, everything, math.inf)
    if asks_about_whole(question):
        return _fill(document, by_coverage(document, question, budget), budget)
    ranking = rank(document, question, ranker)
    chance = chances(describe(document, question, ranking), ranked=ranker is not None)
    for index, linked in follow_causes(document, question, chance).items():
        chance[index] = max(chance[index], linked)
    worth = {
        index: math.log(chance[index])
        - _LENGTH_COST * math.log(document.sentences[index].span.length + 40)
        for index in _survivors(document, question, ranking, chance)
    }
    order = sorted(worth, key=lambda index: -worth[index])
    if ranker and sum(document.sentences[index].span.length for index in order) > budget:
        # Not all will fit, so the ranker reads the best ones again, each on its own.
        reread = order[:_REREAD]
        scores = ranker([(question, document.sentence_text(index)) for index in reread])
        for index, score in zip(reread, scores, strict=True):
            worth[index] += _REREAD_WEIGHT * max(score - UNRELATED, 0)
        order.sort(key=lambda index: -worth[index])
    return replace(_fill(document, order, budget), ranking=ranking, chance=chance)


def _survivors(
    document: Document, question: str, ranking: Ranking, chance: dict[int, float]
) -> Iterator[int]:
    """The intervention: take each sentence away, and keep it if the chain then loses something.

    A repeat loses nothing. Nor does a weak sentence that has no word of the question, is reached
    by no hop, and shares no paragraph with a strong one.
    """
    asked = set(terms(question))
    top = max(chance.values())
    strong = {
        document.sentences[i].paragraph for i, p in chance.items() if p >= min(_WEAK_CHANCE, top)
    }
    reached = {
        index
        for number, hop in ranking.hops.items()
        if hop.strength >= _LINKED_HOP
        for index in document.passages[number].sentences
    }
    said = set()
    for index in sorted(chance, key=lambda index: -chance[index]):
        if chance[index] < min(_LEAST_CHANCE, top):
            return
        wording = tuple(all_stems(document.sentence_text(index)))
        linked = document.sentences[index].paragraph in strong or index in reached
        if wording not in said and (linked or asked.intersection(document.terms[index])):
            said.add(wording)
            yield index


def _cost(document: Document, indexes: Iterable[int]) -> int:
    return sum(document.sentences[index].span.length + 1 for index in indexes)


def _fill(document: Document, order: Iterable[int], budget: float) -> Selection:
    chosen: list[int] = []
    kept: set[int] = set()
    spans: list[Span] = []
    for index in order:
        sentence = document.sentences[index]
        added = document.with_support(index) - kept
        # A list that is cut short reads as if it were whole.
        whole = added.union(document.list_items(index)) - kept
        if _cost(document, whole) <= min(budget, _LIST_CHARS):
            added = whole
        cost = _cost(document, added)
        if cost > budget and not chosen:  # the best sentence goes in even if it must be cut
            added, cost = set(), min(sentence.span.length, int(budget))
            spans.append(Span(sentence.span.start, sentence.span.start + cost))
        if cost <= budget:
            chosen.append(index)
            kept |= added
            budget -= cost
    spans += [document.sentences[index].span for index in kept]
    return Selection(document, chosen, merge(spans, document.text))

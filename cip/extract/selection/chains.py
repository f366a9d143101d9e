"""Follow causes from sentence to sentence. A root cause seldom shares a word with the question."""

import re
from collections import defaultdict

from cip.text.bm25 import best
from cip.text.document import Document
from cip.text.wording import NEGATION, causal_cues
from cip.text.words import terms

_ASKS_FOR_CAUSE = re.compile(
    r"\b(?:why|caus\w+|reasons?|le(?:d|ads?) to|result\w*|effects?|consequences?|set off|trigger\w*"
    r"|explains?|how did|what happened|because|due to|impact|dr[io]ve\w*)\b",
    re.I,
)
_PHRASAL = re.compile(r"\b([a-z]+) (down|off|out|up|over)\b")
_STARTS = 2
_STEPS = 5
_BRANCHES = 2
_LEAST_LINK = 0.2  # share of one side's words, by weight, that the next sentence must repeat
_ORIGIN_PASSAGES = 4
_LEAST_ORIGIN_WORDS = 3
_FADE = 0.85

Sides = tuple[set[str], set[str]]  # the words of the cause, and of the effect


def follow_causes(document: Document, question: str, chances: dict[int, float]) -> dict[int, float]:
    """Chances for the sentences on a chain of causes that ends or starts at the question."""
    if not _ASKS_FOR_CAUSE.search(question):
        return {}
    causal = {i: sides for i in chances if (sides := _sides(document.sentences[i].text))}
    asked = set(terms(question))
    on_topic = (index for index in causal if asked & set(document.terms[index]))
    starts = sorted(on_topic, key=lambda index: -chances[index])[:_STARTS]
    reached = {start: max(chances[start], 0.3 * max(chances.values())) for start in starts}
    for near, far in ((0, 1), (1, 0)):  # towards earlier causes, then towards later effects
        holders = defaultdict(list)
        for index, sides in causal.items():
            for term in sides[far]:
                holders[term].append(index)
        frontier = starts
        for _ in range(_STEPS):
            links: list[tuple[float, int, int]] = []
            for origin in frontier:
                words = causal[origin][near]
                for index in {i for term in words for i in holders[term]} - reached.keys():
                    other = causal[index][far]
                    shorter = min(map(document.index.total_weight, (words, other)))
                    share = document.index.total_weight(words & other) / shorter
                    if share >= _LEAST_LINK:
                        links.append((share * len(words & other) ** 0.5, index, origin))
            chosen = sorted(links, reverse=True)[:_BRANCHES]
            for weight, index, origin in chosen:
                reached.setdefault(index, _FADE * reached[origin] * min(1.0, 0.3 + weight))
            frontier = [index for _, index, _ in chosen]
    return reached | _origin(document, causal, reached)


def _origin(
    document: Document, causal: dict[int, Sides], reached: dict[int, float]
) -> dict[int, float]:
    """The first event is often told with no word for cause: "A landslide closed the line"."""
    found = {}
    for index in (i for i in reached if not _has_known_cause(i, causal, reached)):
        cause = causal[index][0]
        passages = best(document.index.scores(cause), _ORIGIN_PASSAGES)
        shared = {
            other: cause.intersection(document.terms[other])
            for number in passages
            for other in document.passages[number].sentences
            if other not in causal
        }
        weight = {other: document.index.total_weight(words) for other, words in shared.items()}
        for other in sorted(weight, key=lambda other: -weight[other])[:_BRANCHES]:
            enough = weight[other] >= _LEAST_LINK * document.index.total_weight(cause)
            if enough and len(shared[other]) >= _LEAST_ORIGIN_WORDS:
                found[other] = _FADE * reached[index] / 2
    return found


def _has_known_cause(index: int, causal: dict[int, Sides], reached: dict[int, float]) -> bool:
    return any(len(causal[index][0] & causal[other][1]) >= 2 for other in reached if other != index)


def _sides(sentence: str) -> Sides | None:
    cues = causal_cues(sentence)
    if not cues or NEGATION.search(sentence[: cues[0].span.start].rpartition(",")[2]):
        return None
    cue = cues[0]
    before, after = sentence[: cue.span.start], sentence[cue.span.end :]
    if cue.backward and not terms(before):  # "Because X, Y"
        after, _, before = after.partition(",")
    cause, effect = (after, before) if cue.backward else (before, after)
    return _words(cause), _words(effect)


def _words(side: str) -> set[str]:
    """With "shut down" also as "shutdown", which is how a later sentence refers to it."""
    return set(terms(f"{side} {' '.join(map(''.join, _PHRASAL.findall(side)))}"))

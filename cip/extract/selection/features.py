"""Signs that a sentence is evidence, and their fitted weights."""

import json
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cip.extract.selection.hops import UNRELATED, Ranking
from cip.text.document import Document
from cip.text.words import names, terms

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


def describe(document: Document, question: str, ranking: Ranking) -> dict[int, dict[str, float]]:
    """The features of every sentence, by its index."""
    asked = set(terms(question))
    asked_weight = max(document.index.total_weight(asked), 1e-9)
    asked_names = [set(terms(name)) for name in names(question)]
    relevance = (ranking.relevance - UNRELATED) / 20
    place = np.argsort(np.argsort(-(ranking.relevance + 4 * ranking.words), kind="stable"))
    # The sentences that name the strongest hops are the bridge, whatever words they use.
    bridges: dict[int, list[tuple[set[str], float]]] = {}
    for number, hop in sorted(ranking.hops.items(), key=lambda item: -item[1].strength)[:20]:
        worth = hop.strength * (0.3 + ranking.unasked[number])
        bridges.setdefault(hop.origin, []).append((set(terms(hop.name)), worth))

    described = {}
    for siblings in document.paragraphs.values():
        paragraph_terms = {term for number in siblings for term in document.passage_terms[number]}
        paragraph = {
            "paragraph_relevance": relevance[siblings].max(),
            "paragraph_first": float(place[siblings].min() == 0),
            "paragraph_words": document.index.total_weight(asked & paragraph_terms) / asked_weight,
        }
        for number in siblings:
            passage = document.passages[number]
            arrival = ranking.hops.get(number)
            name_terms = set(terms(arrival.name)) if arrival else set()
            strength = arrival.strength if arrival else 0.0
            heading = set(document.terms[passage.heading]) if passage.heading is not None else set()
            subject = heading or set(document.terms[passage.sentences[0]][:4])
            shared = [asked & set(document.terms[index]) for index in passage.sentences]
            matches = [document.index.total_weight(found) / asked_weight for found in shared]
            for index, match in zip(passage.sentences, matches, strict=True):
                own = set(document.terms[index])
                described[index] = paragraph | {
                    "relevance": relevance[number],
                    "behind_best": relevance.max() - relevance[number],
                    "place": 1 / (1 + place[number]),
                    "passage_words": ranking.words[number],
                    "unasked_words": ranking.unasked[number],
                    "hop": strength,
                    "hop_name": strength * bool(name_terms & own),
                    "about_asked_name": max(
                        (len(name & subject) / len(name | subject) for name in asked_names),
                        default=0,
                    ),
                    "words": match,
                    "best_in_passage": float(match == max(matches) > 0),
                    "opens_paragraph": float(
                        number == siblings[0] and index == passage.sentences[0]
                    ),
                    "bridge": max(
                        (w for name, w in bridges.get(number, []) if name <= own), default=0
                    ),
                    "length": min(len(document.sentences[index].text), 300) / 300,
                }
    return described


def chances(described: dict[int, dict[str, float]], *, ranked: bool) -> dict[int, float]:
    """Each sentence's chance of being needed."""
    weights = _weights()["ranker" if ranked else "words"]
    logits: NDArray[np.float64] = np.array(
        [sum(weights[name] * value for name, value in row.items()) for row in described.values()]
    )
    return dict(zip(described, (1 / (1 + np.exp(-logits - weights["bias"]))).tolist(), strict=True))


@cache
def _weights() -> dict[str, dict[str, float]]:
    return json.loads(WEIGHTS_FILE.read_text())

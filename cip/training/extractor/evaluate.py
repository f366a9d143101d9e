"""Score an extractor on held-back sentences, by the edges that `cip refine` would print."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from cip.extract.edges import anchor_edges, merge_mentions, wanted_sentence
from cip.extract.notation import Reading
from cip.extract.readers import Reader
from cip.graph import Edge, Triple
from cip.text.document import Document
from cip.training.extractor.examples import Example
from cip.training.extractor.quality import measure

_HALF = 0.5


@dataclass(frozen=True)
class Scores:
    origin: str
    sentences: int
    precision: float
    recall: float
    f1: float
    # The paper's measures, on the model's own output, over the sentences where it wrote any.
    causal_consistency: float | None
    semantic_coherence: float | None
    structural_validity: float | None


@dataclass(frozen=True)
class Tally:
    right: float  # credit among the predicted
    predicted: int
    found: float  # credit among the gold
    gold: int


def evaluate(reader: Reader, examples: Sequence[Example], limit: int | None = None) -> list[Scores]:
    origins = dict.fromkeys(example.origin for example in examples)
    return [_evaluate(reader, [e for e in examples if e.origin == o][:limit]) for o in origins]


def _evaluate(reader: Reader, examples: list[Example]) -> Scores:
    documents = [Document(example.text) for example in examples]
    wanted = [[wanted_sentence(d, index) for index in range(len(d.sentences))] for d in documents]
    readings = iter(reader.read([s.text for document in documents for s in document.sentences]))
    tallies, qualities = [], []
    for example, sentences in zip(examples, wanted, strict=True):
        own: list[Reading] = [next(readings) for _ in sentences]
        tallies.append(_tally(example, merge_mentions(anchor_edges(sentences, own)[0])))
        written = [triple for reading in own for triple in reading.triples]
        malformed = sum(reading.faults.count("malformed") for reading in own)
        if written or malformed:
            qualities.append(measure(example.text, written, malformed))
    precision = sum(t.right for t in tallies) / max(sum(t.predicted for t in tallies), 1)
    recall = sum(t.found for t in tallies) / max(sum(t.gold for t in tallies), 1)
    f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
    means = [
        round(fmean(getattr(quality, name) for quality in qualities), 3) if qualities else None
        for name in ("causal_consistency", "semantic_coherence", "structural_validity")
    ]
    rounded = (round(value, 3) for value in (precision, recall, f1))
    return Scores(examples[0].origin, len(examples), *rounded, *means)


def _tally(example: Example, edges: list[Edge]) -> Tally:
    causal = [edge for edge in edges if edge.type == "causal"]
    if example.pair:
        return _marked_pair(example.pair, bool(example.triples), causal)
    if example.labels == "causes":
        return _cause_spans(example.triples, causal)
    return _word_overlap(example.gold or example.triples, edges)


def _marked_pair(pair: tuple[str, str], is_causal: bool, edges: list[Edge]) -> Tally:
    """SemEval. A reversed edge, or a causal edge on a pair with another label, is a false one."""

    def joins(cause: str, effect: str) -> bool:
        return any(
            cause.lower() in e.source.lower() and effect.lower() in e.target.lower() for e in edges
        )

    forward, backward = joins(*pair), joins(*pair[::-1])
    found = int(is_causal and forward)
    return Tally(
        found, forward + backward if is_causal else int(forward or backward), found, int(is_causal)
    )


def _cause_spans(gold: list[Triple], edges: list[Edge]) -> Tally:
    """An edge matches if, at each end, half the words of the shorter span are in the other."""

    def shares(first: str, second: str) -> bool:
        a, b = _words(first), _words(second)
        return (a & b).total() >= _HALF * min(a.total(), b.total())

    matches = [
        [shares(e.source, g.source) and shares(e.target, g.target) for g in gold] for e in edges
    ]
    return Tally(
        sum(map(any, matches)), len(edges), sum(map(any, zip(*matches, strict=True))), len(gold)
    )


def _word_overlap(gold: list[Triple], edges: list[Edge]) -> Tally:
    """As in CaRB: shared words by slot, one to one for precision, best match for recall."""
    overlaps = [
        (shared / _size(edge), shared / _size(triple), e, g)
        for e, edge in enumerate(edges)
        for g, triple in enumerate(gold)
        if (shared := _shared(edge, triple))
    ]
    found = sum(
        max((recall for _, recall, _, g in overlaps if g == n), default=0) for n in range(len(gold))
    )
    right, used_edges, used_gold = 0.0, set(), set()
    for precision, _, e, g in sorted(overlaps, reverse=True):
        if e not in used_edges and g not in used_gold:
            right += precision
            used_edges.add(e)
            used_gold.add(g)
    return Tally(right, len(edges), found, len(gold))


def _slots(triple: Edge | Triple) -> list[Counter[str]]:
    return [_words(text) for text in (triple.source, triple.relation, triple.target)]


def _shared(edge: Edge, triple: Triple) -> int:
    """Nothing unless the two relations have a word in common."""
    counts = [(a & b).total() for a, b in zip(_slots(edge), _slots(triple), strict=True)]
    return sum(counts) if counts[1] else 0


def _size(triple: Edge | Triple) -> int:
    return sum(slot.total() for slot in _slots(triple))


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text.lower()))

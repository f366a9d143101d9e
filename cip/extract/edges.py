"""Turn sentences into edges: read them, anchor each triple, and merge mentions into nodes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from cip.extract.notation import Reading
from cip.graph import Edge
from cip.text import mentions
from cip.text.anchoring import anchor
from cip.text.document import Document


class Wanted(NamedTuple):
    """A sentence to be read, with as much of its document as its edges need."""

    text: str
    start: int
    number: int  # among its document's sentences
    heading: str | None
    url: str | None  # of a search result


def wanted_sentence(document: Document, index: int, url: str | None = None) -> Wanted:
    sentence = document.sentences[index]
    heading = None if sentence.heading is None else document.heading_path(index)[-1]
    return Wanted(sentence.text, sentence.span.start, index, heading, url)


def anchor_edges(
    wanted: Sequence[Wanted], readings: Sequence[Reading]
) -> tuple[list[Edge], Counter[str]]:
    """Return the edges, and a count of what was discarded, by the reason."""
    edges: list[Edge] = []
    faults: Counter[str] = Counter()
    earlier: dict[tuple[str | None, int], list[Edge]] = {}
    in_order = sorted(zip(wanted, readings, strict=True), key=lambda item: item[0].number)
    for sentence, reading in in_order:
        faults.update(reading.faults)
        index, url = sentence.number, sentence.url
        own = earlier.setdefault((url, index), [])
        for triple in reading.triples:
            found = anchor(triple, sentence.text)
            if found is None:
                faults["unanchored"] += 1
                continue
            before = earlier.get((url, index - 1), [])
            source, target = (
                _referent(end, sentence, before)
                for end in (found.triple.source, found.triple.target)
            )
            start, end = (sentence.start + offset for offset in found.span)
            relation, kind = found.triple.relation, found.triple.type
            strength = round(found.triple.confidence, 3)
            own.append(Edge(source, target, relation, kind, strength, start, end, url))
        edges += own
    return edges, faults


def merge_mentions(edges: Sequence[Edge]) -> list[Edge]:
    """One node for each thing, and one edge for each statement: the strongest."""
    names = mentions.canonical_names(end for edge in edges for end in (edge.source, edge.target))
    distinct: dict[tuple[str, str, str], Edge] = {}
    for edge in sorted(edges, key=lambda edge: -edge.strength):
        merged = replace(edge, source=names[edge.source], target=names[edge.target])
        if merged.source != merged.target:
            distinct.setdefault((merged.source, merged.relation, merged.target), merged)
    return sorted(distinct.values(), key=lambda edge: (edge.url or "", edge.start_char))


def _referent(mention: str, sentence: Wanted, before: list[Edge]) -> str:
    """What a pronoun stands for, where the sentence before or the heading makes that plain."""
    mention = " ".join(mention.split())
    if not (mentions.PRONOUN.fullmatch(mention) and sentence.text.startswith(mention)):
        return mention
    if before:
        causes = [edge for edge in before if edge.type == "causal"]
        return causes[-1].target if causes and mention in ("This", "That") else before[0].source
    if sentence.heading is not None and mention in ("He", "She", "It"):
        return sentence.heading
    return mention

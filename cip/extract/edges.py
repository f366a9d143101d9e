"""Turn sentences into edges: read them, anchor each triple, and merge mentions into nodes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from cip.extract.notation import Reading
from cip.extract.readers import Reader
from cip.graph import Edge
from cip.text import mentions
from cip.text.anchoring import anchor
from cip.text.document import Document
from cip.text.structure import Sentence

# A document, the index of one of its sentences, and the document's address if it has one.
Wanted = tuple[Document, int, str | None]


def read_edges(reader: Reader, wanted: Sequence[Wanted]) -> tuple[list[Edge], Counter[str]]:
    """The edges, and a count of what was discarded, by the reason."""
    texts = [document.sentences[index].text for document, index, _ in wanted]
    return anchor_edges(wanted, reader.read(texts))


def anchor_edges(
    wanted: Sequence[Wanted], readings: Sequence[Reading]
) -> tuple[list[Edge], Counter[str]]:
    edges: list[Edge] = []
    faults: Counter[str] = Counter()
    earlier: dict[tuple[str | None, int], list[Edge]] = {}
    in_order = sorted(zip(wanted, readings, strict=True), key=lambda item: item[0][1])
    for (document, index, url), reading in in_order:
        faults.update(reading.faults)
        sentence = document.sentences[index]
        own = earlier.setdefault((url, index), [])
        for triple in reading.triples:
            found = anchor(triple, sentence.text)
            if found is None:
                faults["unanchored"] += 1
                continue
            before = earlier.get((url, index - 1), [])
            source, target = (
                _referent(end, sentence, document, before)
                for end in (found.triple.source, found.triple.target)
            )
            start, end = (sentence.span.start + offset for offset in found.span)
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


def _referent(mention: str, sentence: Sentence, document: Document, before: list[Edge]) -> str:
    """What a pronoun stands for, where the sentence before or the heading makes that plain."""
    mention = " ".join(mention.split())
    if not (mentions.PRONOUN.fullmatch(mention) and sentence.text.startswith(mention)):
        return mention
    if before:
        causes = [edge for edge in before if edge.type == "causal"]
        return causes[-1].target if causes and mention in ("This", "That") else before[0].source
    if sentence.heading is not None and mention in ("He", "She", "It"):
        return document.sentences[sentence.heading].text.lstrip("# ")
    return mention

"""Joins what was read from single sentences into the graph of a question."""

from collections.abc import Sequence

from cip.extract.edges import anchor_edges, merge_mentions
from cip.extract.notation import Reading
from cip.extract.pruning import cycle_flags, prune
from cip.extract.results import Extraction
from cip.extract.selecting import Selected
from cip.graph import Edge, Flag, Graph


def link(
    question: str, selected: Selected, readings: Sequence[Reading], seconds: float
) -> Extraction:
    edges, faults = anchor_edges(selected.wanted, readings)
    return Extraction(
        selected.evidence,
        _graph(edges, "" if selected.about_whole else question, selected.flags),
        selected.needs,
        len(selected.wanted),
        dict(faults),
        seconds,
        selected.highlights,
    )


def widened(question: str, extraction: Extraction, found: Sequence[Edge]) -> Graph:
    """Return the extraction's graph with the edges of its search results."""
    asked = " ".join([question, *(need.node for need in extraction.needs)])
    return _graph([*extraction.graph.edges, *found], asked, extraction.graph.flags)


def _graph(edges: Sequence[Edge], question: str, flags: Sequence[Flag]) -> Graph:
    merged = merge_mentions(edges)
    kept = prune(merged, question) if question else merged
    return Graph(kept, [flag for flag in flags if flag.kind != "cycle"] + cycle_flags(kept))

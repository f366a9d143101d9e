"""Intervene on the graph: keep the edges without which the question's chains would break."""

from collections.abc import Sequence
from itertools import combinations

import networkx as nx

from cip.graph import Edge, Flag, Triple
from cip.text import mentions
from cip.text.words import terms


def prune(edges: Sequence[Edge], question: str) -> list[Edge]:
    asked = set(terms(question))
    anchors = {node for edge in edges if asked & edge_terms(edge) for node in _ends(edge)}
    # One fact leads on from the question's own nodes, and a chain of causes does so to its end.
    nodes = {node for edge in edges for node in _ends(edge)}
    near = {node for node in nodes if any(continues(anchor, node) for anchor in anchors)}
    causal = [edge for edge in edges if edge.type == "causal"]
    chains = nx.Graph((edge.source, edge.target) for edge in causal)
    chains.add_edges_from([pair for pair in combinations(chains, 2) if continues(*pair)])
    chained = {node for group in nx.connected_components(chains) if group & near for node in group}
    reaching = [e for e in edges if (chained if e.type == "causal" else near) & _ends(e)]
    kept = list(reaching)
    for edge in sorted(reaching, key=lambda edge: edge.strength):
        rest = [other for other in kept if other is not edge]
        if _stands_without(edge, rest):
            kept = rest
    return kept


def _stands_without(edge: Edge, rest: list[Edge]) -> bool:
    if edge.type == "causal":
        # A shortcut adds nothing to the longer chain that explains it.
        chains = nx.DiGraph((e.source, e.target) for e in rest if e.type == "causal")
        linked = edge.source in chains and edge.target in chains
        return (
            linked and edge.relation == "causes" and nx.has_path(chains, edge.source, edge.target)
        )
    words = edge_terms(edge)
    return any(
        other.url == edge.url
        and other.start_char < edge.end_char
        and edge.start_char < other.end_char
        and words <= edge_terms(other)
        for other in rest
    )


def edge_terms(edge: Edge | Triple) -> set[str]:
    """The plain "causes" is our word and not the source's."""
    relation = "" if edge.relation == "causes" else edge.relation
    return set(terms(f"{edge.source} {relation} {edge.target}"))


def _ends(edge: Edge) -> set[str]:
    return {edge.source, edge.target}


def continues(effect: str, cause: str) -> bool:
    return mentions.same_event(mentions.key(effect), mentions.key(cause))


def cycle_flags(edges: Sequence[Edge]) -> list[Flag]:
    causal = nx.DiGraph((e.source, e.target, {"edge": e}) for e in edges if e.type == "causal")
    flags = []
    for group in nx.strongly_connected_components(causal):
        if len(group) > 1:
            steps = nx.find_cycle(causal.subgraph(group), min(group))
            members = [causal.edges[step]["edge"] for step in steps]
            spans = [(edge.start_char, edge.end_char) for edge in members if edge.url is None]
            flags.append(
                Flag("cycle", " → ".join([steps[0][0], *(end for _, end in steps)]), spans)
            )
    return flags

"""Algorithm 1: is there a path in the sources' own graph that matches the claim?

The graph is built from the sources by dependency rules, and only around each claim, since
parsing a whole long context would cost more than everything else.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import networkx as nx

from cip.score.claims.split import Claim
from cip.score.source_sentence import SourceSentence
from cip.score.sources import Evidence, Sources
from cip.text import mentions
from cip.text.anchoring import Anchored
from cip.text.relations import read_relations
from cip.text.wording import NEGATION, causal_cues, lowers, may_state_cause
from cip.text.words import terms

Node = frozenset[str]
_LONGEST_PATH = 4
_BRANCHES = 3


@dataclass(frozen=True)
class GraphMatch:
    path: list[SourceSentence]  # the sentences along the matching paths; empty if there is none
    reversed: bool  # the sources state one of the claim's causes the other way round
    cause_found: bool  # every cause that the claim states has a path, whatever its other words


def check_graph(claim: Claim, evidence: Evidence, sources: Sources) -> GraphMatch:
    words = set(terms(claim.text))
    if not claim.causes and not words <= set().union(*(s.scoped_terms for s in evidence.premise)):
        return GraphMatch([], reversed=False, cause_found=True)  # no path could cover its words
    graph = _build(_neighbourhood(claim, evidence, sources))
    paths = {relation: _find(graph, relation) for relation in claim.relations}
    unmatched = [cause for cause in claim.causes if not paths[cause]]
    backwards = any(
        _causal_path(graph, cause.triple.target, cause.triple.source) for cause in unmatched
    )
    # A causal clause is also parsed into looser relations, which its path makes redundant.
    needed = claim.causes or claim.relations
    path = list(dict.fromkeys(source for relation in needed for source in paths[relation]))
    linking = {t for cue in causal_cues(claim.text) for t in terms(cue.span.of(claim.text))}
    linking.update(term for cause in claim.causes for term in terms(cause.triple.relation))
    covered = words <= linking.union(*(source.scoped_terms for source in path))
    matched = covered and all(paths[relation] for relation in needed)
    return GraphMatch(path if matched else [], backwards, not unmatched)


def _neighbourhood(claim: Claim, evidence: Evidence, sources: Sources) -> list[SourceSentence]:
    """The claim's evidence and, for a causal claim, the causal sentences that lead on from it."""
    found = list(evidence.premise)
    frontier = [cause.triple.source for cause in claim.causes]
    if frontier:
        found += [source for source in evidence.nearby if may_state_cause(source.text)][:_BRANCHES]
    for _ in range(_LONGEST_PATH - 1):
        effects = []
        for cause in frontier[:_BRANCHES]:
            alike = sources.most_alike(dict.fromkeys(terms(cause), 1.0), 4 * _BRANCHES)
            for source in [s for s in alike if may_state_cause(s.text)][:_BRANCHES]:
                onward = [
                    step.triple.target
                    for step in read_relations(source.wording)
                    if step.triple.type == "causal"
                    and mentions.same_event(mentions.key(cause), _node(step.triple.source, source))
                ]
                effects += onward
                found += [source] if onward else []
        frontier = effects
    return list(dict.fromkeys(found))


def _build(sentences: list[SourceSentence]) -> nx.MultiDiGraph:
    graph = nx.MultiDiGraph()
    for source in sentences:
        for relation in read_relations(source.wording):
            ends = [_node(end, source) for end in (relation.triple.source, relation.triple.target)]
            graph.add_edge(*ends, relation=relation, source=source)
    return graph


def _node(mention: str, source: SourceSentence) -> Node:
    if not mentions.PRONOUN.fullmatch(mention):
        return mentions.key(mention)
    earlier = read_relations(source.previous.wording) if source.previous else []
    if mention.lower() == "this" and earlier:
        return mentions.key(earlier[0].triple.target)
    referent = (
        earlier[0].triple.source if earlier else source.labels[-1].wording if source.labels else ""
    )
    return mentions.key(referent or mention)


def _find(graph: nx.MultiDiGraph, claimed: Anchored) -> list[SourceSentence]:
    triple = claimed.triple
    if triple.type == "causal":
        hedged = claimed.stance == "hedged"
        return _causal_path(graph, triple.source, triple.target, lowers(triple.relation), hedged)
    wanted = frozenset(terms(triple.relation))
    for start, via in _starts(graph, mentions.key(triple.source)):
        for _, end, data in graph.out_edges(start, data=True):
            stated: Anchored = data["relation"]
            said = frozenset(terms(stated.triple.relation))
            # The words after a "not" or a "without" inside the target are denied.
            denial = not NEGATION.search(triple.target) and NEGATION.search(stated.triple.target)
            kept = mentions.key(stated.triple.target[: denial.start()]) if denial else end
            if (
                (stated.stance == "negated") == (claimed.stance == "negated")
                and _is_passive(stated) == _is_passive(claimed)
                and (wanted <= said | kept if wanted else not said)
                and mentions.key(triple.target) <= kept | said
            ):
                return [*via, data["source"]]
    return []


def _is_passive(relation: Anchored) -> bool:
    return relation.triple.relation.endswith(" by")


def _starts(graph: nx.MultiDiGraph, subject: Node) -> Iterator[tuple[Node, list[SourceSentence]]]:
    """Nodes that are the subject, directly or by a step such as "Voss is the chief surgeon"."""
    yield from ((node, []) for node in graph if subject <= node)
    for first, second, data in graph.edges(data=True):
        if (
            data["relation"].triple.relation in ("is", "was")
            and data["relation"].stance != "negated"
        ):
            for alias, name in ((first, second), (second, first)):
                if subject == alias:
                    yield from ((node, [data["source"]]) for node in graph if node == name)


def _causal_path(
    graph: nx.MultiDiGraph,
    cause: str,
    effect: str,
    lowering: bool | None = None,
    hedged: bool = True,
) -> list[SourceSentence]:
    """The sentences of the shortest chain. A hedged step supports only a hedged claim."""
    steps = [
        (start, end, data)
        for start, end, data in graph.edges(data=True)
        if data["relation"].triple.type == "causal"
        and (hedged or data["relation"].stance != "hedged")
    ]
    chains = nx.DiGraph()
    chains.add_nodes_from(["cause", "effect"])
    for index, (start, end, _) in enumerate(steps):
        if mentions.key(cause) <= start:
            chains.add_edge("cause", index)
        if mentions.key(effect) <= end:
            chains.add_edge(index, "effect")
        for later, (next_start, _, _) in enumerate(steps):
            if later != index and mentions.same_event(end, next_start):
                chains.add_edge(index, later)
    for path in sorted(nx.all_simple_paths(chains, "cause", "effect", _LONGEST_PATH + 1), key=len):
        chain = [steps[index][2] for index in path[1:-1]]
        lowerings = sum(lowers(step["relation"].triple.relation) for step in chain)
        if lowering is None or lowerings % 2 == lowering:
            return [step["source"] for step in chain]
    return []

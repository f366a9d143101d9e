"""Lay a record's graph out from causes on the left to effects on the right."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import networkx as nx

from cip.graph import Edge

NODE_WIDTH, NODE_HEIGHT = 180, 44
_GAP_X, _GAP_Y = 140, 12
_BEND = 32
_MOST_EDGES = 12


@dataclass(frozen=True)
class Box:
    name: str
    x: int
    y: int

    @property
    def lines(self) -> list[str]:
        return textwrap.wrap(self.name, 28, max_lines=2, placeholder="…")


@dataclass(frozen=True)
class Arrow:
    edge: Edge
    path: str
    x: float  # of its label
    y: float

    @property
    def label(self) -> str:
        return self.edge.relation if len(self.edge.relation) < 19 else f"{self.edge.relation[:17]}…"


@dataclass(frozen=True)
class Drawing:
    boxes: list[Box]
    arrows: list[Arrow]
    width: int
    height: int
    left_out: int


def draw(edges: Sequence[Edge]) -> Drawing:
    """The causal edges first, then the strongest. Each connected part gets its own rows."""
    shown = sorted(edges, key=lambda edge: (edge.type != "causal", -edge.strength))[:_MOST_EDGES]
    graph, forward = nx.DiGraph(), nx.DiGraph()
    for edge in shown:
        graph.add_edge(edge.source, edge.target)
        forward.add_nodes_from([edge.source, edge.target])
        if not nx.has_path(forward, edge.target, edge.source):
            forward.add_edge(edge.source, edge.target)
    layers = list(nx.topological_generations(forward))
    boxes: dict[str, Box] = {}
    top = 1
    for part in nx.weakly_connected_components(graph):
        columns = [[name for name in layer if name in part] for layer in layers]
        rows = max(map(len, columns))
        for depth, names in enumerate(columns):
            for row, name in enumerate(names):
                y = top + (2 * row + rows - len(names)) * (NODE_HEIGHT + _GAP_Y) // 2
                boxes[name] = Box(name, 1 + depth * (NODE_WIDTH + _GAP_X), y)
        top += rows * (NODE_HEIGHT + _GAP_Y)
    distinct = {(edge.source, edge.target): edge for edge in reversed(shown)}.values()
    arrows = [
        _arrow(e, boxes[e.source], boxes[e.target], graph.in_degree(e.target) == 1)
        for e in distinct
    ]
    width = len(layers) * (NODE_WIDTH + _GAP_X) - _GAP_X + 2
    return Drawing(list(boxes.values()), arrows, width, top, len(edges) - len(arrows))


def _arrow(edge: Edge, source: Box, target: Box, bends_first: bool) -> Arrow:
    """It bends where it parts from or meets others, which leaves a level run for its label."""
    onward = target.x > source.x
    start, end = source.x + NODE_WIDTH * onward, target.x + NODE_WIDTH * (not onward)
    # An edge that closes a loop runs lower, clear of the one that it returns along.
    y1, y2 = (box.y + NODE_HEIGHT * (0.5 if onward else 0.9) for box in (source, target))
    step = _BEND if onward else -_BEND
    first, last = (start, start + step) if bends_first else (end - step, end)
    middle = (first + last) / 2
    path = f"M{start},{y1} H{first} C{middle},{y1} {middle},{y2} {last},{y2} H{end}"
    x, y = ((last + end) / 2, y2) if bends_first else ((start + first) / 2, y1)
    return Arrow(edge, path, x, y - 6)

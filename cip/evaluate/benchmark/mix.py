"""Choose the items that come nearest to the wanted shares."""

import math
import random
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import networkx as nx

from cip.errors import CipError
from cip.evaluate.benchmark.items import Item

Shares = Mapping[str, float]
_MISSED_DATASET, _MISSED_DOMAIN = 3, 2  # what one item beyond its quota costs


def parse_shares(text: str, option: str, known: Collection[str] | None = None) -> dict[str, float]:
    """`a=40,b=60`, or `a,b` for equal parts."""
    shares = {}
    for part in text.split(","):
        name, _, weight = (piece.strip().lower() for piece in part.partition("="))
        if known is not None and name not in known:
            raise CipError(f"{option} has {name!r}. Choose from {', '.join(known)}.")
        try:
            shares[name] = float(weight.removesuffix("%") or 1)
        except ValueError:
            shares[name] = math.nan
        if not 0 < shares[name] < math.inf:
            raise CipError(f"{option} needs a share above 0 for {name!r}, as in {name}=40.")
    return shares


def quotas(shares: Shares, size: int) -> dict[str, int]:
    """Whole numbers that add up to `size`, by the largest remainders."""
    exact = {name: size * share / sum(shares.values()) for name, share in shares.items()}
    counts = {name: int(value) for name, value in exact.items()}
    for name in sorted(exact, key=lambda n: counts[n] - exact[n])[: size - sum(counts.values())]:
        counts[name] += 1
    return counts


def choose(
    items: Sequence[Item], size: int, datasets: Shares, domains: Shares | None, rng: random.Random
) -> list[Item]:
    """Both mixes at once, as the cheapest flow from datasets to domains."""
    cells: dict[tuple[str, str], list[Item]] = defaultdict(list)
    for item in items:
        if item.dataset in datasets and (domains is None or item.domain in domains):
            cells[item.dataset, item.domain if domains else "any"].append(item)
    size = min(size, sum(map(len, cells.values())))
    flow = nx.MultiDiGraph()
    flow.add_node("start", demand=-size)
    flow.add_node("end", demand=size)
    for name, quota in quotas(datasets, size).items():
        flow.add_edge("start", name, capacity=quota)
        flow.add_edge("start", name, weight=_MISSED_DATASET)
    for name, quota in quotas(domains or {"any": 1}, size).items():
        flow.add_edge(name, "end", capacity=quota)
        flow.add_edge(name, "end", weight=_MISSED_DOMAIN)
    for cell, members in cells.items():
        flow.add_edge(*cell, capacity=len(members))
    taken = nx.min_cost_flow(flow)
    chosen = [
        item
        for (dataset, domain), members in cells.items()
        for item in rng.sample(members, taken[dataset][domain][0])
    ]
    rng.shuffle(chosen)
    return chosen

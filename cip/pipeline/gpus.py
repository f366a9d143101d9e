"""Shares a cluster's GPUs among the pools."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from cip.config import PoolSettings, VllmSettings


@dataclass(frozen=True)
class GpuNeed:
    chosen: PoolSettings
    engine: VllmSettings | None  # A vLLM engine cannot run without its GPUs.
    load: float  # its work for one record, beside the others'; 0 if it has no use for a GPU


def share_gpus(needs: Sequence[GpuNeed], total: int) -> list[tuple[int, float]]:
    """Return each pool's number of actors, and the GPUs of one of them."""
    actors = [need.chosen.actors or 1 for need in needs]
    gpus = [_least(need, packed=False) for need in needs]
    if _used(actors, gpus) > total:
        packed = [_least(need, packed=True) for need in needs]
        gpus = packed if _used(actors, packed) <= total else gpus
    optional = [
        at
        for at, need in enumerate(needs)
        if need.load and not gpus[at] and need.chosen.gpus is None
    ]
    if optional and _used(actors, gpus) < total:  # The smaller models share one GPU.
        part = math.floor(100 / sum(actors[at] for at in optional)) / 100
        gpus = [part if at in optional else each for at, each in enumerate(gpus)]
    while True:
        spare = total - _used(actors, gpus)
        growing = [
            at for at, n in enumerate(needs) if 0 < gpus[at] <= spare and not n.chosen.actors
        ]
        if not growing:
            return list(zip(actors, gpus, strict=True))
        slowest = max(growing, key=lambda at: needs[at].load / (actors[at] * gpus[at]))
        actors[slowest] += max(int(1 / gpus[slowest]), 1)


def _least(need: GpuNeed, *, packed: bool) -> float:
    """An engine never gets less of a GPU than the share of its memory that it will take."""
    chosen, engine = need.chosen.gpus, need.engine
    if engine is None:
        return chosen or 0
    if engine.tensor_parallel == 1 and (packed or chosen) and (chosen or 0) < 1:
        return max(chosen or 0, engine.gpu_memory)
    return max(math.ceil(chosen or 0), engine.tensor_parallel)


def _used(actors: Sequence[int], gpus: Sequence[float]) -> int:
    """Count whole GPUs. No fraction can lie across two, so fractions are packed as Ray does."""
    whole = sum(
        count * math.ceil(each) for count, each in zip(actors, gpus, strict=True) if each >= 1
    )
    parts = [
        each for count, each in zip(actors, gpus, strict=True) if 0 < each < 1 for _ in range(count)
    ]
    rooms: list[float] = []
    for part in sorted(parts, reverse=True):
        at = next((at for at, room in enumerate(rooms) if part <= room + 1e-9), None)
        if at is None:
            rooms.append(1 - part)
        else:
            rooms[at] -= part
    return whole + len(rooms)

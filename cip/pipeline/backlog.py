"""Holds prepared records until each target has taken them, so that a slow one delays no other."""

import asyncio
from collections.abc import Sequence
from typing import Any

_MOST_AHEAD = 256  # of the fastest target


class Backlog:
    """Runs as one actor. It holds references to blocks, which Ray moves to disk if they pile up."""

    def __init__(self, targets: Sequence[str]) -> None:
        self._blocks: dict[int, list[Any]] = {}
        self._unfinished: dict[int, set[str]] = {}
        self._done = dict.fromkeys(targets, 0)
        self._count, self._closed = 0, False
        self._changed = asyncio.Condition()

    async def add(self, block: list[Any]) -> None:
        """The reference comes in a list, or Ray would fetch its block."""
        async with self._changed:
            await self._changed.wait_for(
                lambda: self._closed or self._count < max(self._done.values()) + _MOST_AHEAD
            )
            self._blocks[self._count], self._unfinished[self._count] = block, set(self._done)
            self._count += 1
            self._changed.notify_all()

    async def close(self) -> None:
        async with self._changed:
            self._closed = True
            self._changed.notify_all()

    async def get(self, number: int) -> list[Any]:
        """Return the block with this number, or nothing if it will never come."""
        async with self._changed:
            await self._changed.wait_for(lambda: self._closed or number < self._count)
            return self._blocks.get(number, [])

    async def finish(self, target: str, number: int) -> None:
        async with self._changed:
            self._done[target] += 1
            self._unfinished.get(number, set()).discard(target)
            if not self._unfinished.get(number, True):
                del self._blocks[number], self._unfinished[number]
            self._changed.notify_all()

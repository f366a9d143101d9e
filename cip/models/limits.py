"""Limits that the threads of one process share: a rate, and the signal that stops them all."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import NoReturn

from cip.errors import RunStoppedError

_MINUTE = 60.0


class RateLimiter:
    """At most `per_minute` in any minute, evenly spread: services also count by the second.

    None means no limit. An amount above the limit passes alone, and those after it wait longer.
    """

    def __init__(self, per_minute: float | None) -> None:
        self._per_minute = per_minute
        self._lock = threading.Lock()
        self._next_start = -math.inf
        self._recent: deque[tuple[float, float]] = deque()  # start and amount, oldest first

    def acquire(self, amount: float = 1, timeout_s: float | None = None) -> bool:
        """Wait for a turn. If it lies beyond `timeout_s`, take nothing and return False at once."""
        if self._per_minute is None:
            return True
        with self._lock:
            now = time.monotonic()
            start = self._earliest(amount, now)
            if timeout_s is not None and start - now > max(timeout_s, 0):
                return False
            self._recent.append((start, amount))
            self._next_start = start + _MINUTE * amount / self._per_minute
        if start > now:
            time.sleep(start - now)
        return True

    def wait_s(self, amount: float = 1) -> float:
        """How long `acquire` would wait."""
        with self._lock:
            now = time.monotonic()
            return self._earliest(amount, now) - now

    def _earliest(self, amount: float, now: float) -> float:
        if self._per_minute is None:
            return now
        start = max(now, self._next_start)
        while self._recent and self._recent[0][0] + _MINUTE <= now:
            self._recent.popleft()
        # Even spacing alone would let two large amounts overfill one minute.
        used = sum(taken for _, taken in self._recent)
        for started, taken in self._recent:
            if used + amount <= self._per_minute:
                break
            used -= taken
            start = max(start, started + _MINUTE)
        return start


class Halt:
    """Stops a run for good. Every wait is on its condition, so stopping wakes all who wait.

    One that is not `lasting`, for a process that outlives its faults, fails only the one call.
    """

    def __init__(self, *, lasting: bool = True) -> None:
        self._lasting = lasting
        self.changed = threading.Condition()
        self._reason: str | None = None

    def stop(self, reason: str) -> NoReturn:
        """The first reason stands, so every thread reports the cause and not a consequence."""
        if not self._lasting:
            raise RunStoppedError(reason) from None
        with self.changed:
            self._reason = self._reason or reason
            self.changed.notify_all()
        raise RunStoppedError(self._reason) from None

    def check(self) -> None:
        if self._reason is not None:
            raise RunStoppedError(self._reason) from None

    def wait(self, until: Callable[[], bool], timeout_s: float | None = None) -> None:
        with self.changed:
            self.changed.wait_for(lambda: self._reason is not None or until(), timeout_s)
        self.check()

    def sleep(self, seconds: float) -> None:
        self.wait(lambda: False, seconds)

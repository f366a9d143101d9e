"""Keeps the requests to one target within its concurrency, its rates and the run's budget."""

import threading
import time

from cip.config import TargetSettings
from cip.models.budget import Budget
from cip.models.limits import RateLimiter


class Throttle:
    def __init__(self, settings: TargetSettings, budget: Budget) -> None:
        self._budget, self._halt = budget, budget.halt
        self._requests = RateLimiter(settings.requests_per_minute)
        self._tokens = RateLimiter(settings.tokens_per_minute)
        self._concurrency = self._allowed = settings.concurrency
        self._running = 0
        self._paused_until = 0.0
        self._acquiring = threading.Lock()

    def acquire(self, tokens: int, worst_usd: float) -> None:
        """Wait until a request may be sent, and reserve the most that it can cost."""
        # One thread acquires at a time, so small calls cannot starve a large one and waiting
        # calls reserve nothing. The rates come last, since a wait after them would bunch calls.
        with self._acquiring, self._halt.changed:
            self._halt.wait(self._has_free_slot)
            self._budget.reserve(worst_usd)
            try:
                while (seconds := self._wait_s(tokens)) > 0 or not self._has_free_slot():
                    self._halt.sleep(seconds)
                    self._halt.wait(self._has_free_slot)
            except BaseException:
                self._budget.settle(worst_usd, 0)
                raise
            self._requests.acquire()
            self._tokens.acquire(tokens)
            self._running += 1

    def release(self, worst_usd: float, cost_usd: float, *, answered: bool) -> None:
        with self._halt.changed:
            self._running -= 1
            if answered:
                self._allowed = min(self._allowed + 1, self._concurrency)
            self._budget.settle(worst_usd, cost_usd)
            self._halt.changed.notify_all()

    def slow_down(self, seconds: float) -> None:
        """Pause every thread, and resume with half as many. Each answer then admits one more."""
        with self._halt.changed:
            now = time.monotonic()
            if now >= self._paused_until:  # Calls that are throttled together count once.
                self._allowed = max(self._allowed // 2, 1)
            self._paused_until = max(self._paused_until, now + seconds)

    def _has_free_slot(self) -> bool:
        return self._running < self._allowed

    def _wait_s(self, tokens: int) -> float:
        paused = self._paused_until - time.monotonic()
        return max(paused, self._requests.wait_s(), self._tokens.wait_s(tokens), 0)

"""Decides which HTTP faults are tried again, after how long, and how often."""

import math
import random
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

_LONGEST_BACKOFF_S = 60.0


class Retries:
    """Counts the tries of one call, and waits between them with exponential backoff.

    `deadline` is a value of `time.monotonic`. `sleep` may raise, to end a wait early.
    """

    def __init__(
        self,
        max_retries: int,
        first_wait_s: float,
        *,
        deadline: float = math.inf,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self._max_retries, self._first_wait_s = max_retries, first_wait_s
        self._deadline, self._sleep = deadline, sleep
        self.tries = 1

    def delay_s(self, asked_s: float | None = None) -> float:
        """Choose the next wait. Jitter keeps calls that failed together from returning together."""
        if asked_s is not None:
            return asked_s + min(asked_s, self._first_wait_s) * random.uniform(0, 0.25)
        doubled = self._first_wait_s * 2.0 ** min(self.tries - 1, 20)
        return min(doubled, _LONGEST_BACKOFF_S) * random.uniform(0.5, 1)

    def wait(self, delay_s: float) -> bool:
        """Wait for the next try. Return False at once if none is left, or it would be too late."""
        if self.tries > self._max_retries or time.monotonic() + delay_s >= self._deadline:
            return False
        self._sleep(delay_s)
        self.tries += 1
        return True


def is_transient(status: int) -> bool:
    """Say whether the same request may succeed later."""
    return status in (408, 409, 429) or status >= 500


def retry_after_s(headers: Mapping[str, str]) -> float | None:
    """Read the wait that a server asks for, as a number or a date. None means it names none."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := float(headers[name]) * unit):
                return max(seconds, 0)
    with suppress(KeyError, ValueError, OverflowError):
        date = parsedate_to_datetime(headers["retry-after"])
        return max((date.replace(tzinfo=date.tzinfo or UTC) - datetime.now(UTC)).total_seconds(), 0)
    return None

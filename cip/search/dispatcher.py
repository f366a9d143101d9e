"""The one place that all of a run's queries pass, so that limits hold and none is sent twice."""

import time
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from threading import Lock

from cip.config import SearchSettings
from cip.models.limits import RateLimiter
from cip.records import Cache, digest
from cip.search.providers import requests_per_minute
from cip.search.results import Search

_REMEMBERED = 20_000
_RETURN_SHARE = 0.9  # of the deadline, so that "throttled" arrives before the caller gives up


class Dispatcher:
    """`search` blocks, and is called from many threads."""

    def __init__(
        self,
        settings: SearchSettings,
        fetch: Callable[[str, float], Search],
        store: Cache[Search] | None = None,
        *,
        patient: bool = False,
    ) -> None:
        """A `patient` one lets a query wait for its own rate limit, however long that takes."""
        self._patient = patient
        self._fetch = fetch
        self._store = store
        self._time_s = settings.deadline_s * _RETURN_SHARE
        self._limiter = RateLimiter(requests_per_minute(settings))
        self._lock = Lock()
        self._asked: OrderedDict[str, Future[Search]] = OrderedDict()

    def search(self, query: str) -> Search:
        key = digest(query.casefold().split())
        with self._lock:
            future = self._asked.get(key)
            mine = future is None
            future = self._asked[key] = future or Future()
            if len(self._asked) > _REMEMBERED:
                self._asked.popitem(last=False)
        if mine:
            try:
                found = self._find(key, query)
            except Exception as error:
                found = Search(query, "failed", error=f"the search crashed: {type(error).__name__}")
            future.set_result(found)
            if found.status in ("failed", "throttled"):  # a later record may have better luck
                with self._lock:
                    self._asked.pop(key, None)
        return replace(future.result(), query=query)

    def _find(self, key: str, query: str) -> Search:
        if self._store and (stored := self._store.get(key)):
            return stored
        deadline = time.monotonic() + self._time_s
        if self._patient:
            self._limiter.acquire()
            deadline = time.monotonic() + self._time_s
        elif not self._limiter.acquire(timeout_s=self._time_s / 2):
            return Search(query, "throttled", error="search.requests_per_minute was reached")
        found = self._fetch(query, deadline - time.monotonic())
        if self._store and found.status in ("ok", "nothing_found"):
            self._store.put(key, found)
        return found

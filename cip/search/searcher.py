"""Sends a record's queries together, and collects what comes back."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait

from cip.config import SearchSettings
from cip.models.limits import Halt
from cip.search.results import Search

Send = Callable[[str], Future[Search]]
_POLL_S = 0.25


class Searcher:
    def __init__(
        self, settings: SearchSettings, send: Send | None, halt: Halt | None = None
    ) -> None:
        """With no `send`, queries are only recorded as planned.

        With `halt`, for a batch run, it waits for as long as the rate limit asks or until the run
        stops. The deadline then counts from each query's sending, and the dispatcher keeps it.
        """
        self._settings, self._send, self._halt = settings, send, halt
        self.allowed = settings.max_queries

    def search(self, queries: Sequence[str]) -> list[Search]:
        queries = list(dict.fromkeys(queries))[: self.allowed]
        if self._send is None:
            return [Search(query, "planned") for query in queries]
        deadline = time.monotonic() + self._settings.deadline_s
        futures = {query: self._send(query) for query in queries}
        if self._halt is None:
            wait(futures.values(), max(0, deadline - time.monotonic()))
        while self._halt and wait(futures.values(), _POLL_S).not_done:
            self._halt.check()
        return [self._outcome(query, future) for query, future in futures.items()]

    def _outcome(self, query: str, future: Future[Search]) -> Search:
        if not future.done():
            return Search(query, "failed", error=f"no reply within {self._settings.deadline_s:g} s")
        if error := future.exception():
            return Search(query, "failed", error=f"the search crashed: {type(error).__name__}")
        return future.result()

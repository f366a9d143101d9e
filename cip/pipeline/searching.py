"""Searches as Ray tasks, behind one dispatcher for the whole run."""

from typing import Any

import ray

from cip.config import SearchSettings
from cip.models.limits import Halt
from cip.pipeline.cluster import beside_driver
from cip.search.dispatcher import Dispatcher
from cip.search.providers import open_provider
from cip.search.results import Search
from cip.search.searcher import Searcher
from cip.store.cache import FileCache
from cip.store.layout import RunFolder

_START_S = 30  # for a new worker, on top of a search's own time
_MOST_AT_ONCE = 16  # each takes a worker process


@ray.remote(num_cpus=0, max_retries=1)
def _search(settings: SearchSettings, query: str, timeout_s: float) -> Search:
    return open_provider(settings).search(query, timeout_s)


@ray.remote(num_cpus=0)
def _warm_up(settings: SearchSettings) -> None:
    open_provider(settings)


@ray.remote(num_cpus=0, max_concurrency=_MOST_AT_ONCE, max_restarts=-1, max_task_retries=1)
class _SearchActor:
    def __init__(self, settings: SearchSettings, run: RunFolder | None) -> None:
        def fetch(query: str, timeout_s: float) -> Search:
            return ray.get(_search.remote(settings, query, timeout_s), timeout=timeout_s + _START_S)

        if settings.replay:
            from cip.store.replay import ReplayProvider

            self._dispatcher = Dispatcher(settings, ReplayProvider(settings.replay).search)
        else:
            # Starting workers and indexing a corpus must not count against a record's deadline.
            ray.get([_warm_up.remote(settings) for _ in range(settings.max_queries)])
            store = FileCache(run.path / "searches", Search) if run and settings.store else None
            self._dispatcher = Dispatcher(settings, fetch, store, patient=True)

    def ready(self) -> None: ...

    def search(self, query: str) -> Search:
        return self._dispatcher.search(query)


def start_dispatcher(settings: SearchSettings, run: RunFolder | None) -> Any:
    if not settings.enabled:
        return None
    actor: Any = _SearchActor
    return actor.options(**beside_driver()).remote(settings, run)


def searcher_for(settings: SearchSettings, dispatcher: Any, halt: Halt) -> Searcher:
    if dispatcher is None:
        return Searcher(settings, None)
    ray.get(dispatcher.ready.remote())
    return Searcher(settings, lambda query: dispatcher.search.remote(query).future(), halt)

"""Choose the provider that the settings name."""

from functools import lru_cache

from cip.config import SearchSettings
from cip.search.results import Provider
from cip.search.web.providers import default_requests_per_minute, web_provider


@lru_cache(maxsize=2)
def open_provider(settings: SearchSettings) -> Provider:
    """Cached, so that a worker indexes a corpus once and not for each query."""
    if settings.provider == "corpus" and settings.path:
        from cip.search.corpus import CorpusProvider
        from cip.search.pages import read_pages

        return CorpusProvider(read_pages(settings.path), settings.results)
    return web_provider(settings)


def requests_per_minute(settings: SearchSettings) -> float | None:
    if settings.replay or settings.provider in ("none", "corpus"):
        return None
    return settings.requests_per_minute or default_requests_per_minute(settings)

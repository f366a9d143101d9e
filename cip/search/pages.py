"""The pages that the `corpus` search provider searches."""

import logging
from collections.abc import Iterator

from cip.corpus import limits
from cip.corpus.columns import Columns
from cip.corpus.entries import UnreadableError
from cip.corpus.scan import Found, scan
from cip.corpus.values import as_context, as_text
from cip.search.results import Hit

_log = logging.getLogger(__name__)
_COLUMNS = {
    "text": ("content", "contents", "body", "context", "passage", "document"),
    "title": ("file",),
    "url": ("link", "uri"),
}


def read_pages(path: str) -> Iterator[Hit]:
    """Raises `CipError` at once for unusable input. A bad page is skipped with a warning."""
    columns = Columns(_COLUMNS, required=[("text",)])
    return _pages(scan(path, columns), columns)


def _pages(entries: Iterator[Found], columns: Columns) -> Iterator[Hit]:
    for found in entries:
        try:
            yield _page(found, columns)
        except UnreadableError as error:
            _log.warning("%s is left out of the search pages: %s", found.place, error)


def _page(found: Found, columns: Columns) -> Hit:
    if found.entry.error:
        raise UnreadableError(found.entry.error)
    columns.require(found.entry)
    cells = columns.split(found.entry).known
    text = as_context(cells["text"], found.entry.flat)
    if not text.strip():
        raise UnreadableError("its text is empty")
    if len(text) > limits.RECORD_CHARS:
        raise UnreadableError(f"its text is over {limits.RECORD_CHARS:,} characters; split it")
    title, url = (as_text(cells.get(role), role).strip() for role in ("title", "url"))
    return Hit(title, url or found.place, text)

"""Reads each file once, and keeps its text to be found by its hash."""

import hashlib
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Protocol

from cip.corpus.entries import why_unreadable
from cip.corpus.formats import document_kind
from cip.corpus.formats.documents import document_text, read_whole
from cip.corpus.sources import Source
from cip.corpus.unpack import unpacked
from cip.errors import CipError
from cip.records import digest

_CACHED_TEXTS = 16


@dataclass(frozen=True)
class FileInfo:
    """All that is known of a file but its text, or else why it cannot be read."""

    file_hash: str = ""
    context_hash: str = ""
    chars: int = 0
    page_starts: list[int] = field(default_factory=list)
    ocr_pages: list[int] = field(default_factory=list)
    unread_pages: list[int] = field(default_factory=list)
    error: str | None = None


class Texts(Protocol):
    def read(self, sources: Sequence[Source]) -> list[FileInfo]:
        """Read the files that have not been read yet."""
        ...

    def text(self, context_hash: str) -> str: ...


def read_file(source: Source) -> tuple[FileInfo, str]:
    try:
        with unpacked(source) as (name, file):
            kind = document_kind(name, file)
            data = read_whole(file, kind)
        read = document_text(data, kind)
    except CipError:
        raise
    except Exception as error:
        return FileInfo(error=why_unreadable(error)), ""
    hashes = hashlib.sha256(data).hexdigest()[:32], digest(read.text)
    pages = read.page_starts, read.ocr_pages, read.unread_pages
    return FileInfo(*hashes, len(read.text), *pages), read.text


class LocalTexts:
    """Reads in this process. Texts wait in a temporary file, so memory does not grow with them."""

    def __init__(self) -> None:
        self._infos: dict[str, FileInfo] = {}
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.execute("CREATE TABLE texts (hash PRIMARY KEY, text)")
        self._cached = lru_cache(_CACHED_TEXTS)(self._select)

    def read(self, sources: Sequence[Source]) -> list[FileInfo]:
        for source in sources:
            if source.address not in self._infos:
                info, text = read_file(source)
                self._infos[source.address] = info
                insert = "INSERT OR IGNORE INTO texts VALUES (?, ?)"
                self._db.execute(insert, (info.context_hash, text))
        return [self._infos[source.address] for source in sources]

    def text(self, context_hash: str) -> str:
        return self._cached(context_hash)

    def _select(self, context_hash: str) -> str:
        query = "SELECT text FROM texts WHERE hash = ?"
        return self._db.execute(query, (context_hash,)).fetchone()[0]

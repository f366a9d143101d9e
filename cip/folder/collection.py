"""Some files that are asked as one: whole where they are short, and else through an index."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from cip.corpus import limits
from cip.corpus.entries import UnreadableError
from cip.corpus.file_text import FileText, origins_of
from cip.corpus.formats.pdf import ocr
from cip.corpus.sources import Source
from cip.folder.texts import FileInfo, Texts
from cip.models.cache import cache_dir
from cip.origins import Origin
from cip.records import FilePart, Record, digest
from cip.text.spans import Span

if TYPE_CHECKING:
    from cip.folder.index import FolderIndex

log = logging.getLogger(__name__)
EXCERPT_CHARS = 60_000
_NONE_READ = "no document could be read; correct them as the reasons say"
_READ_AT_ONCE = 256
_LONGEST_TABLE_HEAD = 2000


class _Stretch(NamedTuple):
    name: str
    info: FileInfo
    span: Span
    continues: bool = False  # It holds the further rows of the table before it.


class Collection:
    """`key` names its index, which a `searched` one uses for all but the shortest files.

    A `lenient` one goes on without the files that cannot be read.
    """

    def __init__(
        self, sources: Sequence[Source], texts: Texts, key: object, *, searched: bool, lenient: bool
    ) -> None:
        self._sources = {source.name: source for source in sources}
        self._texts, self._key, self._searched, self._lenient = texts, key, searched, lenient
        self._left_out: set[str] = set()

    def prepare(self) -> None:
        """Read the files, or bring their index up to date, now and not at the first question."""
        if not self._whole:
            _ = self._index

    def context_for(self, record: Record) -> Record:
        """Return the record with the parts of its context. Raises `UnreadableError`."""
        if self._whole:
            return _with_parts(record, self._whole, named=len(self._whole) > 1)
        if not record.question:
            raise UnreadableError("these files are too long to be read whole; ask a question")
        found = self._index.search(record.question, EXCERPT_CHARS)
        infos = dict(self._read(list(dict.fromkeys(excerpt.name for excerpt in found))))
        stretches = [
            _Stretch(e.name, infos[e.name], Span(e.start, e.end)) for e in found if e.name in infos
        ]
        if not stretches:
            raise UnreadableError(_NONE_READ)
        for at, (before, stretch) in enumerate(pairwise(list(stretches)), 1):
            if before.name == stretch.name and before.span.length < _LONGEST_TABLE_HEAD:
                head = before.span.of(self._texts.text(before.info.context_hash))
                stretches[at] = stretch._replace(continues=head.rstrip().endswith("--- |"))
        return _with_parts(record, stretches, named=True)

    @cached_property
    def _whole(self) -> list[_Stretch]:
        """All the files, or none if together they are too long."""
        room = EXCERPT_CHARS if self._searched else limits.RECORD_CHARS
        stretches, chars = [], 0
        for name in self._sources:
            for _, info in self._read([name]):
                stretches.append(_Stretch(name, info, Span(0, info.chars)))
                chars += info.chars
            if chars > room:
                return []
        if not stretches:
            raise UnreadableError(_NONE_READ)
        return stretches

    @cached_property
    def _index(self) -> "FolderIndex":
        from cip.folder.index import FolderIndex

        versions, reads_scans = {}, ocr.is_installed()
        for name, source in self._sources.items():
            versions[name] = ""
            with suppress(OSError):  # Reading it then says what is wrong.
                versions[name] = f"{source.stamp()} {reads_scans}"
        index = FolderIndex(cache_dir() / "indexes" / digest(self._key))
        index.update(versions, self._file_texts)
        return index

    def _file_texts(self, names: list[str]) -> Iterator[tuple[str, FileText]]:
        log.info("Indexing %d new or changed documents", len(names))
        for start in range(0, len(names), _READ_AT_ONCE):
            for name, info in self._read(names[start : start + _READ_AT_ONCE]):
                yield name, FileText(self._texts.text(info.context_hash), info.page_starts)

    def _read(self, names: Sequence[str]) -> Iterator[tuple[str, FileInfo]]:
        infos = self._texts.read([self._sources[name] for name in names])
        for name, info in zip(names, infos, strict=True):
            if not info.error:
                yield name, info
            elif not self._lenient:
                raise UnreadableError(f"{name}: {info.error}")
            elif name not in self._left_out:
                self._left_out.add(name)
                log.warning("%s is left out: %s", name, info.error)


def _with_parts(record: Record, stretches: Sequence[_Stretch], *, named: bool) -> Record:
    """If they are `named`, a heading opens each file, so that any reader can tell them apart."""
    files: list[FilePart] = []
    origins: list[Origin] = []
    offset = 0
    for name, info, span, continues in stretches:
        gap = "\n" if continues else "\n\n" if files else ""
        opens = named and (not files or files[-1].document != name)
        prefix = gap + (f"# {' '.join(name.split())}\n\n" if opens else "")
        if opens:
            origins.append(Origin(offset + len(gap), name))
        offset += len(prefix)
        pages = origins_of(name, info.page_starts, info.ocr_pages, span)
        origins += [origin.moved(offset) for origin in pages]
        files.append(FilePart(name, info.file_hash, info.context_hash, *span, prefix))
        offset += span.length
    unread = {s.name: s.info.unread_pages for s in stretches if s.info.unread_pages}
    metadata = record.metadata | ({"scanned_pages": unread} if unread else {})
    return replace(record, metadata=metadata, origins=tuple(origins), files=tuple(files))

"""A folder's index on disk: built once, brought up to date, and searched."""

import json
import shutil
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from tantivy import Index, Query

from cip.corpus.file_text import READERS_VERSION, FileText
from cip.folder.entries import SCHEMA, Entries, Section, entries, file_id
from cip.folder.search import find_sections
from cip.text.spans import Span

# Raise it when the same text would give other entries.
LAYOUT_VERSION = 3
_COMMIT_CHARS = 5_000_000  # a kill loses no more than this much work
_WRITER_BYTES = 64_000_000


@dataclass(frozen=True)
class Excerpt:
    name: str  # the file, relative to the folder
    start: int  # offsets in that file's FileText.text
    end: int


class FolderIndex:
    """Searches see the folder as it was at this object's opening or last update."""

    def __init__(self, directory: Path) -> None:
        """Open the index. One that is missing, damaged or of another layout starts empty."""
        directory.mkdir(parents=True, exist_ok=True)
        self._path = directory / "tantivy"
        self._lock = FileLock(directory / "lock")
        with self._lock:
            try:
                _check(self._path)
                self._entries = Entries(self._open().searcher())
            except (OSError, ValueError, KeyError):
                shutil.rmtree(self._path, ignore_errors=True)
                self._path.mkdir(exist_ok=True)
                self._entries = Entries(self._open().searcher())
                (self._path / "layout").write_text(_layout())

    def update(
        self,
        versions: Mapping[str, str],
        read: Callable[[list[str]], Iterable[tuple[str, FileText]]],
    ) -> None:
        """Make the index hold these files, given as a hash of the content for each name.

        Only new and changed names are passed to `read`. A file that it leaves out is not in the
        index, and is asked for again next time.
        """
        with self._lock:
            index = self._open()
            held = Entries(index.searcher()).versions()
            stale = [name for name, version in held.items() if versions.get(name) != version]
            wanted = sorted(name for name in versions if held.get(name) != versions[name])
            if stale or wanted:
                _write(index, stale, read(wanted) if wanted else [], versions)
                index.reload()
            self._entries = Entries(index.searcher())

    def search(self, question: str, most_chars: int) -> list[Excerpt]:
        """Whole pages or sections, the best file first and in reading order within a file."""
        return _fill(find_sections(self._entries, question), most_chars)

    def _open(self) -> Index:
        index = Index(SCHEMA, str(self._path))
        index.config_reader("manual")
        return index


def _layout() -> str:
    return f"{LAYOUT_VERSION}.{READERS_VERSION}"


def _check(path: Path) -> None:
    """Raise unless the index has this layout and its files match the checksums that end them."""
    if (path / "layout").read_text() != _layout():
        raise ValueError("The index has another layout.")
    for segment in json.loads((path / "meta.json").read_bytes())["segments"]:
        prefix = segment["segment_id"].replace("-", "")
        files = [file for file in path.glob(f"{prefix}.*") if file.suffix != ".del"]
        if deletes := segment["deletes"]:
            files.append(path / f"{prefix}.{deletes['opstamp']}.del")
        for file in files:
            data = memoryview(file.read_bytes())
            footer = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
            if json.loads(bytes(data[footer:-8]))["crc"] != zlib.crc32(data[:footer]):
                raise ValueError(f"{file} is damaged.")


def _write(
    index: Index,
    stale: list[str],
    files: Iterable[tuple[str, FileText]],
    versions: Mapping[str, str],
) -> None:
    """A file's entries are in one commit, so a kill leaves each file whole or absent."""
    writer = index.writer(_WRITER_BYTES, num_threads=1)
    try:
        writer.delete_documents_by_query(
            Query.term_set_query(SCHEMA, "file", [file_id(name) for name in stale])
        )
        pending = 0
        for name, file in files:
            for entry in entries(name, versions[name], file):
                writer.add_document(entry)
            pending += len(file.text)
            if pending >= _COMMIT_CHARS:
                writer.commit()
                pending = 0
        writer.commit()
    finally:
        writer.wait_merging_threads()  # this also gives up tantivy's own lock


def _fill(sections: list[Section], room: int) -> list[Excerpt]:
    chosen: dict[str, list[Span]] = defaultdict(list)
    for section in sections:
        spans = [section.span, *filter(None, [section.table_head])]
        if (size := sum(span.length for span in spans)) <= room:
            chosen[section.name] += spans
            room -= size
    excerpts = []
    for name, spans in chosen.items():
        end = 0
        for span in sorted(spans, key=lambda span: (span.start, -span.end)):
            if span.end > end:  # a table's head may lie in a section that was chosen too
                excerpts.append(Excerpt(name, max(span.start, end), span.end))
                end = span.end
    return excerpts

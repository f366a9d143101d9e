"""Gives each row that names files, or asks a whole folder, its context."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from cip.config import InputSettings
from cip.corpus.drafts import Need
from cip.corpus.entries import UnreadableError
from cip.corpus.reader import read_rows
from cip.corpus.sources import Source
from cip.corpus.values import valid_text
from cip.folder.collection import Collection
from cip.folder.paths import Folder
from cip.folder.texts import LocalTexts, Texts
from cip.records import NamedFiles, Row

_BATCH_ROWS = 2048
_BATCH_CHARS = 16_000_000
_LISTINGS_AT_ONCE = 16  # Each is a round trip to S3.


def read_input(settings: InputSettings, need: Need = "question") -> Iterator[Row]:
    """Read an input and the files that it names in this process, with every context filled."""
    return filled(read_rows(settings, need), FileFinder(settings, LocalTexts()))


def filled(rows: Iterable[Row], finder: "FileFinder") -> Iterator[Row]:
    for row in finder.attach(rows):
        yield replace(row, record=row.record.filled(finder.texts.text))


class FileFinder:
    def __init__(self, settings: InputSettings, texts: Texts) -> None:
        self.texts = texts
        self._confined = settings.documents is not None
        self._folders: dict[str, Folder] = {}
        self._collections: dict[NamedFiles, Collection | str] = {}  # or why there is none

    def attach(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Yield the rows in order, with the parts of their contexts. A bad file rejects its own."""
        for batch in _batches(rows):
            self._collect([row.named for row in batch if row.named])
            yield from map(self._attached, batch)

    def _collect(self, wanted: list[NamedFiles]) -> None:
        """Read a batch's files together, since that may be done in parallel."""
        if not (new := [n for n in dict.fromkeys(wanted) if n not in self._collections]):
            return
        for folder in {named.folder for named in new} - self._folders.keys():
            self._folders[folder] = Folder(folder, confined=self._confined)
        with ThreadPoolExecutor(_LISTINGS_AT_ONCE) as threads:
            found = dict(zip(new, threads.map(self._find, new), strict=True))
        listed = [
            files for named, files in found.items() if named.paths and isinstance(files, list)
        ]
        self.texts.read([source for files in listed for source in files])
        for named, files in found.items():
            key, whole = (named.folder, named.paths), not named.paths
            self._collections[named] = (
                files
                if isinstance(files, str)
                else Collection(files, self.texts, key, searched=whole, lenient=whole)
            )

    def _find(self, named: NamedFiles) -> list[Source] | str:
        folder = self._folders[named.folder]
        try:
            if not named.paths:
                return folder.documents()
            return [source for path in named.paths for source in folder.find(path)]
        except UnreadableError as error:
            return str(error)

    def _attached(self, row: Row) -> Row:
        if row.named is None:
            return row
        collection = self._collections[row.named]
        try:
            if isinstance(collection, str):
                raise UnreadableError(collection)
            return replace(row, record=collection.context_for(row.record))
        except UnreadableError as error:
            return replace(row, error=valid_text(str(error)))


def _batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Rows wait only behind one that names files."""
    batch: list[Row] = []
    chars = 0
    for row in rows:
        batch.append(row)
        chars += len(row.record.context) + len(row.response.text if row.response else "")
        if not batch[0].named or len(batch) == _BATCH_ROWS or chars > _BATCH_CHARS:
            yield batch
            batch, chars = [], 0
    yield batch

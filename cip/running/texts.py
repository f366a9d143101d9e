"""Reads a run's input and documents in parallel. Their texts go to files, and not to the driver."""

from collections import defaultdict
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from cip.config import InputSettings
from cip.corpus.drafts import Need
from cip.corpus.file_text import READERS_VERSION
from cip.corpus.reader import Input, Placed, read_shard
from cip.corpus.scan import Shard, shards_of
from cip.corpus.sources import Source
from cip.folder.texts import FileInfo, read_file
from cip.records import FilePart, Record, Row, digest
from cip.store.cache import FileCache
from cip.store.layout import Results, RunFolder
from cip.store.parts import add_part, context_files, new_part, read_part
from cip.store.paths import StorePath
from cip.store.texts import TextReader, emptied, write_texts

_CHUNK_ROWS = 256
_CHUNK_CHARS = 4_000_000
_REQUESTS_AT_ONCE = 16


@dataclass(frozen=True)
class _KnownFile:
    version: str
    info: FileInfo


class RunTexts:
    """Knows which file holds each text: a stored part, or one in the queue that may become one.

    `start_ray` is called once there is more than one thing to read.
    """

    def __init__(self, run: RunFolder, start_ray: Callable[[], object]) -> None:
        self._run, self._start_ray, self._spool = run, start_ray, run.queue / "texts"
        self._reader = TextReader(type(run.path))
        self._known = FileCache(run.results.path / "documents", _KnownFile)
        self._infos: dict[str, FileInfo] = {}
        self.addresses = {
            context_hash: file.address
            for file in context_files(run.results)
            for context_hash in read_part(file, ["context_hash"])["context_hash"].to_pylist()
        }
        self._unstored: dict[str, int] = {}  # how many texts each file in the queue holds
        self._stored = set(self.addresses)

    def input_rows(self, given: Input) -> Generator[Placed, None, None]:
        shards = shards_of(given.sources)
        read = partial(_spool_shard, settings=given.settings, need=given.need, folder=self._spool)
        chunks: Iterable[_Chunk] = read(shards[0])
        if shards[1:]:
            self._start_ray()
            from cip.pipeline.reading import map_shards

            chunks = map_shards(read, shards, given.sources[0])
        for chunk in chunks:
            self._add(chunk.hashes, chunk.address)
            yield from chunk.rows

    def adopt(self, other: Results) -> None:
        """Make another folder's contexts known, so that a run of it can be scored again here."""
        for file in context_files(other) if other != self._run.results else ():
            texts = read_part(file).to_pydict()
            copy = write_texts(self._spool, dict(zip(*texts.values(), strict=True)))
            self._add(texts["context_hash"], copy.address)

    def read(self, sources: Sequence[Source]) -> list[FileInfo]:
        new = list({s.address: s for s in sources if s.address not in self._infos}.values())
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:
            versions = dict(
                zip((s.address for s in new), threads.map(self._recall, new), strict=True)
            )
            unread = [source for source in new if source.address not in self._infos]
            saving = []
            for source, (info, address) in zip(unread, self._read_all(unread), strict=True):
                self._infos[source.address] = info
                if address:
                    self._add([info.context_hash], address)
                    known = _KnownFile(versions[source.address], info)
                    saving.append(threads.submit(self._known.put, digest(source.address), known))
            for save in saving:
                save.result()
        return [self._infos[source.address] for source in sources]

    def text(self, context_hash: str) -> str:
        return self._reader.texts(self.addresses[context_hash])[context_hash]

    def store(self, hashes: Iterable[str]) -> None:
        """Add these texts to the folder's contexts, unless they are there already."""
        wanted = defaultdict(list)
        for key in dict.fromkeys(hashes).keys() - self._stored:
            if key in self.addresses:
                wanted[self.addresses[key]].append(key)
                self._stored.add(key)
        folder = self._run.results.path / "contexts"
        for address, keys in wanted.items():
            file = type(folder)(address)
            if len(keys) == self._unstored[address]:
                new_part(folder).write(file.read())
            else:
                table, chosen = read_part(file), set(keys)
                add_part(folder, table.filter([k in chosen for k in table[0].to_pylist()]))

    def _add(self, hashes: Collection[str], address: str) -> None:
        self._unstored[address] = len(hashes)
        for key in hashes:
            self.addresses.setdefault(key, address)

    def _recall(self, source: Source) -> str:
        """Return the file's version. One that has not changed since it was stored is not opened."""
        with suppress(OSError):
            version = digest(source.stamp(), READERS_VERSION)
            known = self._known.get(digest(source.address))
            # A scan that was left unread may be readable by now.
            is_current = known and known.version == version and not known.info.unread_pages
            if known and is_current and known.info.context_hash in self.addresses:
                self._infos[source.address] = known.info
            return version
        return ""

    def _read_all(self, sources: Sequence[Source]) -> Iterable[tuple[FileInfo, str | None]]:
        read = partial(_spool_file, folder=self._spool)
        if len(sources) < 2:
            return map(read, sources)
        self._start_ray()
        from cip.pipeline.reading import map_files

        return map_files(read, sources)


@dataclass(frozen=True)
class _Chunk:
    rows: list[Placed]
    hashes: list[str]
    address: str


def _spool_shard(
    shard: Shard, settings: InputSettings, need: Need, folder: StorePath
) -> Iterator[_Chunk]:
    placed = islice(read_shard(shard, settings, need), settings.limit)
    while True:
        rows: list[Placed] = []
        texts: dict[str, str] = {}
        for one in placed:
            draft = one.draft
            if not draft.named:
                draft = replace(draft, record=_without_text(draft.record, texts))
            rows.append(one._replace(draft=draft))
            if len(rows) == _CHUNK_ROWS or sum(map(len, texts.values())) > _CHUNK_CHARS:
                break
        if not rows:
            return
        yield _Chunk(rows, list(texts), write_texts(folder, texts).address if texts else "")


def _spool_file(source: Source, folder: StorePath) -> tuple[FileInfo, str | None]:
    info, text = read_file(source)
    return info, None if info.error else write_texts(folder, {info.context_hash: text}).address


def _without_text(record: Record, texts: dict[str, str]) -> Record:
    key = digest(record.context)
    texts[key] = record.context
    return replace(record, context="", files=(FilePart(None, None, key, 0, len(record.context)),))


def by_reference(row: Row) -> Row:
    """Return a stored row that names its context's texts, and does not hold them."""
    record = row.record
    return replace(row, record=emptied(record) if record.files else _without_text(record, {}))

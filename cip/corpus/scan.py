"""Reads every file of an input as entries. A file that fails becomes an entry that says why."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import islice

from cip.corpus import formats
from cip.corpus.columns import ColumnError, Columns
from cip.corpus.entries import Entry, UnreadableError, why_unreadable
from cip.corpus.formats.parquet import row_group_ranges
from cip.corpus.sources import Listing, Source
from cip.corpus.unpack import archive_members, is_archive, unpacked
from cip.errors import CipError, RunStoppedError

# How far to look for one row with the right columns before the input counts as unusable.
_PROBED_ROWS = 1000
_PROBED_FILES = 20
_SHARD_BYTES = 32 * 2**20
_SPLIT_FILES = 64  # With more files than this, there are shards enough without opening each.


@dataclass(frozen=True)
class Found:
    place: str
    entry: Entry


@dataclass(frozen=True)
class Shard:
    """A part of the input that can be read alone: a file, or some row groups of one."""

    source: Source
    row_groups: range | None = None


def scan(path: str, columns: Columns) -> Iterator[Found]:
    """Raises at once, not on the first `next`, if the input is missing, empty or unusable."""
    sources = usable_files(path, columns)
    return (found for source in sources for found in scan_shard(Shard(source), columns))


def usable_files(path: str, columns: Columns) -> list[Source]:
    listing = Listing(path)
    try:
        _probe(path, listing, columns)
    except RunStoppedError as error:
        raise CipError(str(error)) from None
    return list(listing)


def shards_of(sources: Sequence[Source]) -> list[Shard]:
    if len(sources) > _SPLIT_FILES:
        return list(map(Shard, sources))
    return [Shard(source, groups) for source in sources for groups in _row_groups(source)]


def scan_shard(shard: Shard, columns: Columns) -> Iterator[Found]:
    return _read(shard.source, columns, shard.row_groups)


def _row_groups(source: Source) -> Sequence[range | None]:
    if formats.is_parquet(source.name):
        # A file that cannot be split is read whole, which reports whatever is wrong with it.
        with suppress(UnreadableError, OSError, ValueError), source.open() as file:
            return row_group_ranges(file, _SHARD_BYTES)
    return [None]


def _probe(path: str, listing: Listing, columns: Columns) -> None:
    unreadable = wrong_columns = None
    wrong_files = 0
    for source in listing:
        is_wrong = False
        with closing(_read(source, columns)) as rows:
            for found in islice(rows, _PROBED_ROWS):
                if found.entry.error and not found.entry.names:
                    unreadable = unreadable or f"{found.place}: {found.entry.error}"
                    continue
                try:
                    columns.require(found.entry)
                except ColumnError as error:
                    wrong_columns = wrong_columns or f"{source.place('')}: {error}"
                    is_wrong = True
                else:
                    return
        wrong_files += is_wrong
        if wrong_files == _PROBED_FILES:
            break
    empty = f"the input {path} has no rows; a table needs a header and a row below it"
    raise CipError(wrong_columns or unreadable or empty)


def _read(
    source: Source, columns: Columns, row_groups: range | None = None, *, in_archive: bool = False
) -> Generator[Found, None, None]:
    last = ""
    try:
        if is_archive(source.name) and not in_archive:
            for member in archive_members(source):
                yield from _read(member, columns, in_archive=True)
            return
        partitions = source.partitions
        with unpacked(source) as (name, file):
            for entry in formats.read(name, file, columns, row_groups):
                last = entry.position
                yield Found(source.place(last), _with_columns(entry, partitions))
        return
    except CipError:
        raise
    except Exception as error:
        problem = why_unreadable(error)
    position = f"after {last}" if last else ""
    yield Found(source.place(position), Entry(position, error=problem))


def _with_columns(entry: Entry, extra: dict[str, str | None]) -> Entry:
    extra = {name: value for name, value in extra.items() if name not in entry.names}
    if not extra or not entry.names:
        return entry
    return replace(entry, names=(*entry.names, *extra), values=[*entry.values, *extra.values()])

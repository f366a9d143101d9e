"""Parquet, a few rows at a time."""

from collections.abc import Iterator
from typing import IO, Any

from cip.corpus.entries import Entry, brief
from cip.corpus.unpack import random_access
from cip.errors import CipError

_BATCH_ROWS = 32  # Small, because one row can be megabytes.


def row_group_ranges(file: IO[bytes], least_bytes: int) -> list[range]:
    """Return runs of row groups, each but the last holding this much once it is unpacked."""
    import pyarrow.parquet as pq

    metadata = pq.ParquetFile(file).metadata
    ranges, start, size = [], 0, 0
    for group in range(metadata.num_row_groups):
        size += metadata.row_group(group).total_byte_size
        if size >= least_bytes or group == metadata.num_row_groups - 1:
            ranges.append(range(start, group + 1))
            start, size = group + 1, 0
    return ranges


def read_parquet(file: IO[bytes], row_groups: range | None = None) -> Iterator[Entry]:
    import pyarrow.parquet as pq

    with random_access(file) as seekable:
        table = pq.ParquetFile(seekable, buffer_size=1 << 20, pre_buffer=False)
        names = tuple(table.schema_arrow.names)
        end = 0
        for group in range(table.num_row_groups):
            number, end = end, end + table.metadata.row_group(group).num_rows
            if row_groups is not None and group not in row_groups:
                continue
            try:
                for batch in table.iter_batches(_BATCH_ROWS, row_groups=[group], use_threads=False):
                    for cells in zip(*map(_cells, batch.columns), strict=True):
                        number += 1
                        yield Entry(f"row {number}", names, list(cells))
            except CipError:
                raise
            except Exception as error:  # Row groups stand alone, so the next may be sound.
                problem = f"this part of the file is damaged ({brief(error)}); export it again"
                yield Entry(f"rows {number + 1} to {end}", error=problem)


def _cells(column: Any) -> list[object]:
    try:
        return column.to_pylist()
    except (ValueError, OverflowError):
        return [_cell(column.slice(at, 1)) for at in range(len(column))]


def _cell(single: Any) -> object:
    """Arrow can hold what Python cannot: text that is not UTF-8, or a date past the year 9999."""
    import pyarrow as pa

    try:
        return single.to_pylist()[0]
    except (ValueError, OverflowError):
        pass
    plain = pa.string() if pa.types.is_temporal(single.type) else pa.binary()
    try:
        return single.cast(plain)[0].as_py()
    except (pa.ArrowException, ValueError):
        return b"\xff"  # not UTF-8, so it rejects the row if a record needs it

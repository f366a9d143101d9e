"""Records as the rows of a Ray Data block."""

from collections.abc import Iterable
from typing import NamedTuple

import pyarrow as pa
from pydantic import TypeAdapter

from cip.stages.work import Work

# One JSON column holds it all, since rows with differing Arrow schemas would break a block.
_CODEC = TypeAdapter(Work)
_SCHEMA = pa.schema([("work", pa.large_binary())])


class QueueFile(NamedTuple):
    name: str  # in the run's queue
    records: int


def to_table(items: Iterable[Work]) -> pa.Table:
    return pa.table([[_CODEC.dump_json(work) for work in items]], schema=_SCHEMA)


def from_table(table: pa.Table) -> list[Work]:
    return list(map(_CODEC.validate_json, table["work"].to_pylist())) if len(table) else []

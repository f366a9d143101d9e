"""Contexts and embeddings in files, so that a record travels between workers without them."""

import io
import uuid
from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import replace
from threading import Lock

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cip.records import Record
from cip.store.parts import part_schema, read_part, write_table
from cip.store.paths import StorePath

_CACHED_CHARS = 16_000_000


def write_texts(folder: StorePath, texts: Mapping[str, str]) -> StorePath:
    """Write texts by their hash, in the form of a part of `contexts`."""
    file = folder / f"{uuid.uuid4().hex}.parquet"
    write_table(file, pa.table([list(texts), list(texts.values())], schema=part_schema("contexts")))
    return file


class TextReader:
    """Reads such files by their address, and keeps the latest in memory."""

    def __init__(self, kind: type[StorePath]) -> None:
        self._kind, self._lock = kind, Lock()
        self._files: OrderedDict[str, tuple[dict[str, str], int]] = OrderedDict()

    def texts(self, address: str) -> dict[str, str]:
        with self._lock:
            if address not in self._files:
                columns = read_part(self._kind(address)).to_pydict()
                texts = dict(zip(columns["context_hash"], columns["context"], strict=True))
                self._files[address] = texts, sum(map(len, texts.values()))
            self._files.move_to_end(address)
            while len(self._files) > 1 and sum(n for _, n in self._files.values()) > _CACHED_CHARS:
                self._files.popitem(last=False)
            return self._files[address][0]

    def filled(self, record: Record, addresses: Mapping[str, str]) -> Record:
        return record.filled(lambda key: self.texts(addresses[key])[key])


def emptied(record: Record) -> Record:
    return replace(record, context="") if record.files else record


class VectorCache:
    def __init__(self, folder: StorePath) -> None:
        self._folder = folder

    def get(self, key: str) -> NDArray[np.float32] | None:
        try:
            return np.load(io.BytesIO((self._folder / f"{key}.npy").read()))
        except FileNotFoundError:
            return None

    def put(self, key: str, value: NDArray[np.float32]) -> None:
        np.save(buffer := io.BytesIO(), value)
        (self._folder / f"{key}.npy").write(buffer.getvalue())

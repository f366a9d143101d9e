"""Finds the files that a path, folder, glob or S3 prefix stands for, in a fixed order."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from pathlib import PurePosixPath
from typing import IO
from urllib.parse import unquote

from cip.corpus.entries import brief
from cip.corpus.storage import Bucket, Disk, is_clutter
from cip.corpus.values import valid_text
from cip.errors import CipError
from cip.files import is_s3, local_path

_WILDCARD = re.compile(r"[*?\[]")
# Beside nothing but tables, these describe the data and are no documents to be asked about.
_ABOUT = re.compile(r"(README|LICEN[CS]E)(\.md|\.txt)?", re.IGNORECASE)
_TABLE = re.compile(r"\.(parquet|jsonl?|ndjson|[ct]sv|xlsx)(\.\w+)?$|(^|/)[^./]+$", re.IGNORECASE)


class NoFilesError(CipError):
    """A path leads to no file."""


@dataclass(frozen=True)
class Source:
    name: str  # relative to the input, so it is the same wherever the input is read from
    open: Callable[[], IO[bytes]]
    address: str  # the whole path or s3:// address
    stamp: Callable[[], str] = str  # gives a text that changes when the file does

    @property
    def folder(self) -> str:
        return self.address.rpartition("/")[0] or "/"

    def place(self, position: str) -> str:
        return valid_text(f"{self.name}, {position}" if position else self.name)

    @property
    def partitions(self) -> dict[str, str | None]:
        """The columns that folders such as `year=2024/` stand for."""
        pairs = (part.partition("=") for part in self.name.split("/")[:-1])
        return {
            unquote(key): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
            for key, equals, value in pairs
            if key and equals
        }


def address_in(folder: str, path: str) -> str:
    """Return the whole address of a path that may be relative to `folder`, with no `..` left."""
    if is_s3(path) or (is_s3(folder) and not PurePosixPath(path).is_absolute()):
        whole = path if is_s3(path) else f"{folder}/{path}"
        return f"s3:/{posixpath.normpath('/' + whole.split('://', 1)[1].lstrip('/'))}"
    is_whole = "://" in path or path.startswith("~/")
    return local_path(path if is_whole else posixpath.join(folder, path))


def is_file(address: str) -> bool:
    store = Bucket(address) if is_s3(address) else Disk(address)
    return store.kind(store.path) == "file"


class Listing:
    """The files of an input. Only their names are held, and each is opened when it is read."""

    def __init__(self, path: str) -> None:
        if not path.strip():
            raise CipError("the input path is empty; give a file, folder, glob or s3:// prefix")
        self._store = Bucket(path) if is_s3(path) else Disk(path)
        try:
            self._root, self._names = self._list(path)
        except OSError as error:
            raise CipError(f"cannot list {path} ({brief(error)}); check your access") from None

    def __iter__(self) -> Iterator[Source]:
        for name in self._names:
            store, path = self._store, f"{self._root.rstrip('/')}/{name}"
            address = f"s3://{path}" if isinstance(store, Bucket) else path
            yield Source(name, partial(store.open, path), address, partial(store.stamp, path))

    def _list(self, shown: str) -> tuple[str, list[str]]:
        store, path = self._store, PurePosixPath(self._store.path)
        kind = store.kind(str(path))
        if kind == "file":
            return str(path.parent), [path.name]
        root, pattern = path, ["**"]
        if kind is None:
            # A folder that exists is taken literally, even with brackets in its name.
            wild = [at for at, part in enumerate(path.parts) if _WILDCARD.search(part)]
            at = next(
                (at for at in wild if not store.kind(str(PurePosixPath(*path.parts[: at + 1])))), 0
            )
            if not at:
                raise NoFilesError(f"the input {shown} does not exist; check the path")
            root, pattern = PurePosixPath(*path.parts[:at]), list(path.parts[at:])
        found = store.walk(str(root), pattern) if store.kind(str(root)) == "folder" else []
        names = sorted(n for n in found if not is_clutter(n) and _matches(n.split("/"), pattern))
        if not names:
            problem = "holds no files" if kind else "matches no files"
            raise NoFilesError(f"the input {shown} {problem}; check the path")
        data = [name for name in names if not _ABOUT.fullmatch(name)]
        is_data_set = data and all(_TABLE.search(name) for name in data)
        return str(root), data if is_data_set else names


def _matches(parts: list[str], pattern: list[str]) -> bool:
    """A pattern that matches a folder matches all that is in it."""
    if not pattern or not parts:
        return not pattern
    if pattern[0] == "**":
        return any(_matches(parts[at:], pattern[1:]) for at in range(len(parts)))
    return fnmatchcase(parts[0], pattern[0]) and _matches(parts[1:], pattern[1:])

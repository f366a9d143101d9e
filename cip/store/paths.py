"""A file or folder of results, on a disk or in S3. A write appears whole or not at all."""

from __future__ import annotations

import os
import shutil
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from cip.errors import CipError


@dataclass(frozen=True)
class StorePath(ABC):
    """Every failure to read or write is an `OSError`."""

    address: str

    def __truediv__(self, name: str) -> Self:
        return type(self)(f"{self.address.rstrip('/')}/{name}")

    def __str__(self) -> str:
        return self.address

    @property
    def name(self) -> str:
        return self.address.rpartition("/")[2]

    @abstractmethod
    def exists(self) -> bool:
        """Say whether this is an existing file."""

    @abstractmethod
    def read(self) -> bytes:
        """Raises `FileNotFoundError` if there is no such file."""

    @abstractmethod
    def write(self, data: bytes) -> None: ...

    @abstractmethod
    def children(self) -> list[Self]:
        """List the folder by name. A folder that does not exist is empty."""

    @abstractmethod
    def remove(self) -> None:
        """Delete a file, or a folder and its contents. Nothing happens if there is neither."""

    @abstractmethod
    def on_disk(self, scratch: Path) -> Path:
        """Return the file as a local path, fetched into `scratch` if need be."""

    @abstractmethod
    def locked(self) -> AbstractContextManager[Callable[[], None]]:
        """Be the folder's one writer. Yields a function that raises if that has ceased to hold."""


class BusyError(CipError):
    def __init__(self, path: StorePath) -> None:
        super().__init__(
            f"Another run is writing to {path}. Wait for it, or choose another --output."
        )


class DiskPath(StorePath):
    @property
    def local(self) -> Path:
        return Path(self.address)

    def exists(self) -> bool:
        return self.local.is_file()

    def read(self) -> bytes:
        return self.local.read_bytes()

    def write(self, data: bytes) -> None:
        with atomically(self.local) as draft, draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())  # Otherwise a power cut could leave a name with no bytes.

    def children(self) -> list[Self]:
        found = sorted(self.local.iterdir()) if self.local.is_dir() else []
        return [self / path.name for path in found if not path.name.startswith(".")]

    def remove(self) -> None:
        if self.local.is_dir():
            shutil.rmtree(self.local)
        else:
            self.local.unlink(missing_ok=True)

    def on_disk(self, scratch: Path) -> Path:
        return self.local

    @contextmanager
    def locked(self) -> Iterator[Callable[[], None]]:
        """The system frees this lock when its process dies."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.local / ".lock")
        try:
            self.local.mkdir(parents=True, exist_ok=True)
            lock.acquire(timeout=0)
        except Timeout as error:
            raise BusyError(self) from error
        except OSError as error:
            raise CipError(
                f"Cannot write to {self} ({error.strerror}). Choose another --output."
            ) from error
        try:
            yield lambda: None
        finally:
            lock.release()


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yield a draft path, which takes the place of `path` once it is written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)

"""Keeps results in S3, with a lock made of conditional writes."""

from __future__ import annotations

import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from cip.errors import RunStoppedError
from cip.records import digest
from cip.s3 import objects
from cip.s3.client import ChangedError
from cip.store.paths import BusyError, StorePath, atomically

_HEARTBEAT_S = 2.0
_LEASE_S = 10.0


class S3Path(StorePath):
    @classmethod
    def at(cls, url: str) -> Self:
        """Prove that the bucket lets us in, or raise a `CipError` that says what is wrong."""
        return cls(f"s3://{objects.accessible_path(url)}")

    @property
    def _path(self) -> str:
        return self.address.partition("://")[2]

    def exists(self) -> bool:
        return self.version() is not None

    def version(self) -> str | None:
        with suppress(FileNotFoundError):
            return objects.info(self._path).etag
        return None

    def read(self) -> bytes:
        return objects.read(self._path)[0]

    def write(self, data: bytes, **conditions: str) -> None:
        objects.write(self._path, data, **conditions)

    def children(self) -> list[Self]:
        return [self / name for name in objects.child_names(self._path) if not name.startswith(".")]

    def remove(self) -> None:
        objects.remove(self._path)

    def on_disk(self, scratch: Path) -> Path:
        path = scratch / digest(self.address.rpartition("/")[0]) / self.name
        if not path.exists():
            with atomically(path) as draft:
                self.download(draft)
        return path

    def download(self, path: Path) -> None:
        objects.download(self._path, path)

    def upload(self, path: Path) -> None:
        objects.upload(self._path, path)

    @contextmanager
    def locked(self) -> Iterator[Callable[[], None]]:
        """The lock is a lease that its holder keeps renewing. A dead run's lease expires."""
        lock, owner = self / ".lock", uuid.uuid4().hex
        released, lost = threading.Event(), threading.Event()

        def stamp(version: str | None) -> None:
            condition = {"IfMatch": version} if version else {"IfNoneMatch": "*"}
            lock.write(f"{owner} {uuid.uuid4().hex}".encode(), **condition)

        def renew() -> None:
            while not lost.is_set() and not released.wait(_HEARTBEAT_S):
                with suppress(OSError):  # The run's own writes report an outage.
                    holder, version = objects.read(lock._path)
                    if holder.startswith(owner.encode()):
                        stamp(version)
                    else:
                        lost.set()

        def check() -> None:
            if lost.is_set():
                raise RunStoppedError(f"Another run took over {self} while this one was cut off.")

        try:
            stamp(self._expired_version(lock))
        except ChangedError as error:
            raise BusyError(self) from error
        renewing = threading.Thread(target=renew, daemon=True)
        renewing.start()
        try:
            yield check
        finally:
            released.set()
            renewing.join(_LEASE_S)
            if not lost.is_set() and not renewing.is_alive():
                with suppress(OSError):
                    lock.remove()

    def _expired_version(self, lock: S3Path) -> str | None:
        """Wait out the lease of a dead run, and return the version of its lock."""
        version = lock.version()
        deadline = time.monotonic() + _LEASE_S
        while version and time.monotonic() < deadline:
            time.sleep(_HEARTBEAT_S / 4)
            if (current := lock.version()) != version:
                if current:
                    raise BusyError(self)
                return None
        return version

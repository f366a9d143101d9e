"""Results in S3. boto3 rather than Arrow, because the lock needs conditional writes."""

from __future__ import annotations

import os
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from cip.errors import RunStoppedError
from cip.records import digest
from cip.store.paths import BusyError, StorePath, atomically

_ATTEMPTS = 11  # with boto3's backoff, about a minute of patience
_HEARTBEAT_S = 2.0
_LEASE_S = 10.0
_MISSING = ("NoSuchKey", "404")
_OVERTAKEN = ("PreconditionFailed", "ConditionalRequestConflict")
_creating = threading.Lock()


class _OvertakenError(OSError):
    """Another writer changed the object first."""


class S3Path(StorePath):
    def exists(self) -> bool:
        return self.version() is not None

    def version(self) -> str | None:
        with suppress(FileNotFoundError), self._request() as (client, where):
            return str(client.head_object(**where)["ETag"])
        return None

    def read(self) -> bytes:
        return self._get()[0]

    def write(self, data: bytes, **conditions: str) -> None:
        with self._request() as (client, where):
            client.put_object(Body=data, **where, **conditions)

    def children(self) -> list[Self]:
        start = len(self.address.split("/", 3)[-1]) + 1 if self.address.count("/") > 2 else 0
        names = {
            (item.get("Key") or item["Prefix"])[start:].rstrip("/")
            for page in self._pages(Delimiter="/")
            for item in (*page.get("Contents", ()), *page.get("CommonPrefixes", ()))
        }
        return [self / name for name in sorted(names) if name and not name.startswith(".")]

    def remove(self) -> None:
        with self._request() as (client, where):
            for page in self._pages():
                if keys := [{"Key": item["Key"]} for item in page.get("Contents", ())]:
                    reply = client.delete_objects(Bucket=where["Bucket"], Delete={"Objects": keys})
                    if refused := reply.get("Errors"):
                        raise OSError(f"S3 would not delete {refused[0]['Key']}")
            client.delete_object(**where)

    def on_disk(self, scratch: Path) -> Path:
        path = scratch / digest(self.address.rpartition("/")[0]) / self.name
        if not path.exists():
            with atomically(path) as draft:
                self.download(draft)
        return path

    def download(self, path: Path) -> None:
        with self._request() as (client, where):
            client.download_file(where["Bucket"], where["Key"], str(path))

    def upload(self, path: Path) -> None:
        with self._request() as (client, where):
            client.upload_file(str(path), where["Bucket"], where["Key"])

    @contextmanager
    def locked(self) -> Iterator[Callable[[], None]]:
        """A lease that its holder keeps renewing. One that stands still is a dead run's."""
        lock, owner = self / ".lock", uuid.uuid4().hex
        released, lost = threading.Event(), threading.Event()

        def stamp(version: str | None) -> None:
            condition = {"IfMatch": version} if version else {"IfNoneMatch": "*"}
            lock.write(f"{owner} {uuid.uuid4().hex}".encode(), **condition)

        def renew() -> None:
            while not lost.is_set() and not released.wait(_HEARTBEAT_S):
                with suppress(OSError):  # the run's own writes report an outage
                    holder, version = lock._get()
                    if holder.startswith(owner.encode()):
                        stamp(version)
                    else:
                        lost.set()

        def check() -> None:
            if lost.is_set():
                raise RunStoppedError(f"Another run took over {self} while this one was cut off.")

        try:
            stamp(lock._expired_version())
        except _OvertakenError as error:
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

    def _expired_version(self) -> str | None:
        version = self.version()
        deadline = time.monotonic() + _LEASE_S
        while version and time.monotonic() < deadline:
            time.sleep(_HEARTBEAT_S / 4)
            if (current := self.version()) != version:
                if current:
                    raise _OvertakenError
                return None
        return version

    def _get(self) -> tuple[bytes, str]:
        with self._request() as (client, where):
            reply = client.get_object(**where)
            return reply["Body"].read(), reply["ETag"]

    def _pages(self, **options: str) -> Iterator[dict[str, Any]]:
        with self._request() as (client, where):
            prefix = f"{where['Key']}/" if where["Key"] else ""
            pages = client.get_paginator("list_objects_v2")
            yield from pages.paginate(Bucket=where["Bucket"], Prefix=prefix, **options)

    @contextmanager
    def _request(self) -> Iterator[tuple[Any, dict[str, str]]]:
        from boto3.exceptions import Boto3Error
        from botocore.exceptions import BotoCoreError, ClientError

        bucket, _, key = self.address.partition("://")[2].partition("/")
        with _creating:
            client = _client(tuple(item for item in os.environ.items() if item[0][:4] == "AWS_"))
        try:
            yield client, {"Bucket": bucket, "Key": key}
        except ClientError as error:
            code = error.response["Error"].get("Code")
            kind = _OvertakenError if code in _OVERTAKEN else OSError
            raise (FileNotFoundError if code in _MISSING else kind)(
                f"S3 answered {code} for {self}"
            ) from error
        except (BotoCoreError, Boto3Error) as error:
            raise OSError(f"S3 could not be reached for {self} ({type(error).__name__})") from error


@lru_cache(maxsize=1)
def _client(settings: tuple[tuple[str, str], ...]) -> Any:
    import boto3
    from botocore.config import Config

    chosen = dict(settings)
    attempts = int(chosen.get("AWS_MAX_ATTEMPTS") or _ATTEMPTS)
    config = Config(
        connect_timeout=5,
        read_timeout=30,
        max_pool_connections=64,
        retries={"mode": "standard", "total_max_attempts": attempts},
    )
    return boto3.Session(region_name=chosen.get("AWS_REGION") or None).client("s3", config=config)

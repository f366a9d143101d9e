"""Lists and opens files, on a local disk or in an S3 bucket."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from typing import IO, Any

from cip.corpus.entries import UnreadableError
from cip.errors import CipError, RunStoppedError
from cip.files import local_path
from cip.s3 import objects

# Spark, Hadoop, Office and file managers leave these files beside the data.
_CLUTTER = re.compile(
    r"\..*|~\$.*|__MACOSX|_(SUCCESS|temporary|delta_log|(common_|spark_)?metadata)"
    r"|_(started|committed)_.*|.*_\$folder\$|[Tt]humbs\.db|[Dd]esktop\.ini"
)


def is_clutter(name: str) -> bool:
    return any(_CLUTTER.fullmatch(part) for part in name.split("/"))


class Disk:
    """Reads the files at a local path."""

    def __init__(self, path: str) -> None:
        self.path = local_path(path)

    def kind(self, path: str) -> str | None:
        return "folder" if Path(path).is_dir() else "file" if Path(path).exists() else None

    def walk(self, root: str, pattern: list[str], above: tuple[Path, ...] = ()) -> Iterator[str]:
        here = Path(root).resolve()
        if here in above:  # A link has led back up.
            return
        with os.scandir(root) as listing:
            children = list(listing)
        for child in children:
            if is_clutter(child.name) or not fnmatchcase(child.name, pattern[0]):
                continue
            if child.is_dir():
                rest = pattern if pattern[0] == "**" else pattern[1:] or ["**"]
                inside = self.walk(child.path, rest, (*above, here))
                yield from (f"{child.name}/{name}" for name in inside)
            else:
                yield child.name

    def stamp(self, path: str) -> str:
        """Return a text that changes when the file does. Raises `OSError` if it is gone."""
        status = Path(path).stat()
        return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"

    def open(self, path: str) -> IO[bytes]:
        if Path(path).exists() and not Path(path).is_file():
            raise UnreadableError("a pipe or device cannot be read twice; save it to a file")
        try:
            return Path(path).open("rb")
        except OSError as error:
            raise UnreadableError(f"cannot open the file: {error.strerror}") from None


class Bucket:
    """Reads the objects at an s3:// address. Its paths have the form `bucket/key`."""

    def __init__(self, url: str) -> None:
        self.path = objects.accessible_path(url)
        self._listed_etags: dict[str, str] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A copy sent to a task leaves the listing behind, which may be very long."""
        return {"path": self.path, "_listed_etags": {}}

    def kind(self, path: str) -> str | None:
        if "/" not in path:
            return "folder"
        try:
            objects.info(path)
        except (FileNotFoundError, PermissionError) as error:
            # Under a policy that limits listing to a prefix, S3 denies what does not exist.
            if objects.first_with_prefix(f"{path}/"):
                return "folder"
            if isinstance(error, FileNotFoundError) or objects.first_with_prefix(path) != path:
                return None
        return "file"

    def walk(self, root: str, pattern: list[str]) -> Iterator[str]:
        for found in objects.under(root):
            if not found.path.endswith("/"):  # Consoles store an empty object for a folder.
                self._listed_etags[found.path] = found.etag
                yield found.path[len(root) + 1 :]

    def stamp(self, path: str) -> str:
        """Return the ETag, as of the last `walk` that saw it. Raises `OSError` if it is gone."""
        return self._listed_etags.get(path) or objects.info(path).etag

    def open(self, path: str) -> IO[bytes]:
        return io.BufferedReader(_Object(self.path, path), buffer_size=1 << 20)


class _Object(io.RawIOBase):
    """Reads ranges of one version of an S3 object."""

    def __init__(self, root: str, path: str) -> None:
        self._root, self._path, self._position = root, path, 0
        with self._stopping_on_outage():
            found = objects.info(path)
        self._size, self._etag = found.size, found.etag

    @contextmanager
    def _stopping_on_outage(self) -> Iterator[None]:
        """A lost connection or expired keys stop the run, and must not pass for a corrupt file."""
        try:
            try:
                yield
            except PermissionError:
                objects.accessible_path(f"s3://{self._root}")
                # The bucket has just let us in, so the refusal is for this object alone.
                raise UnreadableError("access is denied; allow s3:GetObject on it") from None
        except (OSError, CipError) as error:
            raise RunStoppedError(
                f"reading s3://{self._path} failed ({error}); run the command again"
            ) from None

    def _read(self, count: int) -> bytes:
        end = min(self._position + count, self._size)
        if end <= self._position:
            return b""
        with self._stopping_on_outage():
            wanted = f"bytes={self._position}-{end - 1}"
            data, _ = objects.read(self._path, Range=wanted, IfMatch=self._etag)
        self._position += len(data)
        return data

    def readinto(self, buffer: Any) -> int:
        data = self._read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def readall(self) -> bytes:
        """The inherited method would make a request for every 8 kB."""
        return self._read(self._size)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = (0, self._position, self._size)[whence] + offset
        if position < 0:
            raise OSError("cannot seek to before the start of the file")
        self._position = position
        return position

    def tell(self) -> int:
        return self._position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

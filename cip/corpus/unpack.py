"""Opens compressed files and zip archives as the plain files inside them."""

import bz2
import gzip
import io
import lzma
import re
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

from cip.corpus import limits
from cip.corpus.entries import UnreadableError
from cip.corpus.sources import Source
from cip.corpus.storage import is_clutter

_SUFFIX = re.compile(r"\.(gz|gzip|bz2|xz|zst|zstd|lz4)$", re.IGNORECASE)


def uncompressed_name(name: str) -> str:
    return _SUFFIX.sub("", name)


def _arrow_stream(codec: str, file: IO[bytes]) -> Any:
    import pyarrow as pa

    return pa.CompressedInputStream(pa.PythonFile(_Rewinding(lambda: file), mode="r"), codec)


# The first bytes decide, not the name: browsers unpack a download and leave it named .gz.
_CODECS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"\x28\xb5\x2f\xfd": partial(_arrow_stream, "zstd"),
    rb"\x04\x22\x4d\x18": partial(_arrow_stream, "lz4"),
}


class _Rewinding(io.RawIOBase):
    """A stream that goes back to its start by being opened again. It closes nothing."""

    def __init__(self, start: Callable[[], Any]) -> None:
        self._start = start
        self.seek(0)

    def readinto(self, buffer: Any) -> int:
        # read1 hands over what was unpacked before a fault, where read would drop it.
        data = self._stream.read1(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def seek(self, offset: int, whence: int = 0) -> int:
        if offset or whence:
            raise io.UnsupportedOperation("a compressed stream can only be rewound")
        self._stream, self._position = self._start(), 0
        return 0

    def tell(self) -> int:
        return self._position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True


@contextmanager
def unpacked(source: Source) -> Iterator[tuple[str, IO[bytes]]]:
    """The name without its compression suffix, and a stream that can at least be rewound."""
    with source.open() as file:
        head = file.read(10)
        file.seek(0)
        name = uncompressed_name(source.name)
        codec = next((codec for magic, codec in _CODECS.items() if re.match(magic, head)), None)
        if codec is None:
            yield name, file
            return

        def start() -> Any:
            file.seek(0)
            return codec(file)

        yield name, io.BufferedReader(_Rewinding(start))


@contextmanager
def random_access(file: IO[bytes]) -> Iterator[IO[bytes]]:
    """Parquet and workbooks are read from the end, so a compressed one is unpacked to disk."""
    if not isinstance(file, zipfile.ZipExtFile) and not isinstance(
        getattr(file, "raw", None), _Rewinding
    ):
        yield file
        return
    with tempfile.TemporaryFile() as copy:
        while block := file.read(1 << 20):
            copy.write(block)
            if copy.tell() > limits.UNPACKED_BYTES:
                raise UnreadableError(
                    f"it unpacks to over {limits.UNPACKED_BYTES:,} bytes; unpack it first"
                )
        copy.seek(0)
        yield copy


def is_archive(name: str) -> bool:
    return name.lower().endswith(".zip")


def archive_members(source: Source) -> Iterator[Source]:
    """Each member can be opened until the next is asked for."""
    with source.open() as file, zipfile.ZipFile(file) as archive:
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            name = member.filename.removeprefix("./")
            if not member.is_dir() and not is_clutter(name):
                yield Source(
                    f"{source.name}/{name}", partial(_open_member, archive, member), source.address
                )


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & 1:
        raise UnreadableError("the archive needs a password; unpack it first")
    return archive.open(member)

"""Turns bytes into text, in the encodings that editors and spreadsheets save."""

import codecs
import io
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from cip.corpus import limits
from cip.corpus.entries import UnreadableError

HEAD_BYTES = 65_536
_BLOCK_BYTES = 16_384
# These are the candidates, in groups by preference, with the most "chaos" that charset-normalizer
# may find in a reading. Among all code pages, it takes short Western text for some other one.
_CANDIDATES = {
    "utf_32": (0, math.inf),
    "utf_16": (0, math.inf),
    "utf_8": (0, math.inf),
    "cp1252": (2, 0.6),
    "utf_16_le": (3, 0.5),
    "utf_16_be": (3, 0.5),
}


def _encoding(data: bytes, declared: str | None = None) -> str:
    from charset_normalizer import from_bytes

    candidates = ({declared: (1, math.inf)} if declared else {}) | _CANDIDATES
    matches = from_bytes(
        data, cp_isolation=list(candidates), threshold=math.inf, preemptive_behaviour=False
    )
    readings = [reading for match in matches for reading in (match, *match.submatch)]
    for match in sorted(readings, key=lambda match: candidates[match.encoding][0]):
        # Binary data and unmarked UTF-16 can be valid UTF-8, but text is not full of NULs.
        is_text = str(match).count("\0") <= max(len(data) // 50, 2)
        if is_text and match.chaos < candidates[match.encoding][1]:
            return match.encoding
    raise UnreadableError(
        "this is binary data, or text that is not UTF-8, UTF-16 or Windows-1252; "
        "check the file's type, and save it as UTF-8"
    )


def decode(data: bytes, declared: str | None = None) -> str:
    """`declared` is a further candidate, under charset-normalizer's name for it."""
    text = data.decode(_encoding(data, declared))
    return re.sub(r"\r+\n?", _line_ends, text).lstrip("\ufeff").removesuffix("\x1a")


def _line_ends(match: re.Match[str]) -> str:
    return "\n" if match[0].endswith("\n") else "\n" * len(match[0])


def open_text(file: IO[bytes]) -> io.TextIOWrapper:
    """Returns a text view of a seekable file, in which every line ends with a plain newline."""
    return io.TextIOWrapper(io.BufferedReader(_Utf8Stream(file)), "utf-8-sig")


class _Utf8Stream(io.RawIOBase):
    """Recodes a file as UTF-8 while it is read. It can be rewound, and it closes nothing."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._block, self._position = file, io.BytesIO(), 0
        self.seek(0)

    def readinto(self, buffer: Any) -> int:
        while not (count := self._block.readinto(buffer)):
            if (block := next(self._blocks, None)) is None:
                break
            self._block = io.BytesIO(block)
        self._position += count
        return count

    def seek(self, offset: int, whence: int = 0) -> int:
        if offset or whence:
            raise io.UnsupportedOperation("a recoded stream can only be rewound")
        self._file.seek(0)
        self._blocks, self._block, self._position = _utf8_blocks(self._file), io.BytesIO(), 0
        return 0

    def tell(self) -> int:
        return self._position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True


def _utf8_blocks(file: Any) -> Iterator[bytes]:
    """ASCII says nothing of the encoding, so the first block that holds more decides it."""
    while (block := file.read1(_BLOCK_BYTES)) and block.isascii() and b"\0" not in block:
        yield block
    block = _to_whole_characters(block, file)
    decoder = codecs.getincrementaldecoder(encoding := _encoding(block))()
    try:
        while block:
            yield decoder.decode(block).encode()
            block = file.read1(_BLOCK_BYTES)
        yield decoder.decode(b"", final=True).encode()
    except UnicodeDecodeError as error:
        raise UnreadableError(
            f"the file starts as {encoding.replace('_', '-')} and goes on in another encoding "
            "or is cut off; save all of it as UTF-8"
        ) from error


def _to_whole_characters(start: bytes, file: IO[bytes]) -> bytes:
    """Reads on to a place where no encoding is in the middle of a character."""
    block = bytearray(start)
    # A cut-off archive fails again when it is read, after its whole rows.
    with suppress(EOFError):
        while 0 < len(block) < 16 * HEAD_BYTES and (len(block) % 4 or block[-1] > ord(" ")):
            if not (byte := file.read(1)):
                break
            block += byte
    return bytes(block)


def numbered_lines(text: IO[str]) -> Iterator[tuple[int, str | None]]:
    """Yields each line with its number. One that is too long to hold is given as None."""
    number = 0
    while line := text.readline(limits.LINE_CHARS):
        number += 1
        if len(line) == limits.LINE_CHARS and not line.endswith("\n"):
            while line and not line.endswith("\n"):
                line = text.readline(HEAD_BYTES)
            yield number, None
        else:
            # Joined files have marks in the middle, and DOS tools end a file with Ctrl-Z.
            yield number, line.lstrip("\ufeff").removesuffix("\x1a")


def too_long_line() -> str:
    return f"the line is over {limits.LINE_CHARS:,} characters; split the record"

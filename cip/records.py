"""What comes in: one question over one context."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeVar

from cip.origins import Origin, origin_at


def digest(*values: object) -> str:
    """A stable hash of JSON values, for ids and cache keys."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class FilePart:
    """A stretch of one stored text, as a part of a record's context."""

    document: str | None  # None for a context that the input itself holds
    file_hash: str | None  # of the file's bytes
    context_hash: str  # of its whole text, under which that is stored once
    start_char: int
    end_char: int
    prefix: str = ""  # what stands before it in the context, such as the file's name


@dataclass(frozen=True)
class Record:
    id: str
    question: str
    context: str
    # Gold columns reach only the scorer. No answers means unanswerable; None means unknown.
    answers: list[str] | None = None
    evidence: list[str] | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    origins: tuple[Origin, ...] = ()
    files: tuple[FilePart, ...] = ()  # what the context is made of; `context` may not be filled yet

    def origin_of(self, offset: int | None, url: str | None = None) -> Origin:
        """An offset with a `url` counts in a search result, which is no part of the context."""
        return Origin(0) if offset is None or url else origin_at(self.origins, offset)

    @property
    def context_chars(self) -> int:
        lengths = (len(file.prefix) + file.end_char - file.start_char for file in self.files)
        return sum(lengths) or len(self.context)

    def filled(self, text_of: Callable[[str], str]) -> "Record":
        """Return the record with its context, given a way to find a text by its hash."""
        if self.context or not self.files:
            return self
        parts = (f.prefix + text_of(f.context_hash)[f.start_char : f.end_char] for f in self.files)
        return replace(self, context="".join(parts))

    @property
    def context_hash(self) -> str:
        """A context of files is known by its parts, so its text need not be at hand."""
        if not self.files:
            return digest(self.context)
        if len(self.files) == 1 and not self.files[0].prefix:
            return self.files[0].context_hash
        return digest([(f.prefix, f.context_hash, f.start_char, f.end_char) for f in self.files])


@dataclass(frozen=True)
class GivenResponse:
    """A response that another system made, for `cip score`."""

    text: str
    target: str = "external"
    method: str = "external"
    repeat: int = 0


@dataclass(frozen=True)
class NamedFiles:
    """The files that a row names in the place of a context. No paths stand for all of `folder`."""

    folder: str  # where the paths start
    paths: tuple[str, ...]


@dataclass(frozen=True)
class Row:
    """One row of the input. With an `error` it is rejected, and `record` has what could be read."""

    place: str  # such as "cases.csv, line 7"
    record: Record
    error: str | None = None
    response: GivenResponse | None = None
    named: NamedFiles | None = None
    kept: bool = False  # It is a stored row, which stands in for what today's readers would give.


Value = TypeVar("Value")


class Cache(Protocol[Value]):
    """Where a stage leaves its results by their digest, so that none is computed twice."""

    def get(self, key: str) -> Value | None: ...
    def put(self, key: str, value: Value) -> None: ...

"""What comes in: one question over one context."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from cip.origins import Origin


def digest(*values: object) -> str:
    """A stable hash of JSON values, for ids and cache keys."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:32]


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


@dataclass(frozen=True)
class GivenResponse:
    """A response that another system made, for `cip score`."""

    text: str
    target: str = "external"
    method: str = "external"
    repeat: int = 0


@dataclass(frozen=True)
class Row:
    """One row of the input. With an `error` it is rejected, and `record` has what could be read."""

    place: str  # such as "cases.csv, line 7"
    record: Record
    error: str | None = None
    response: GivenResponse | None = None


Value = TypeVar("Value")


class Cache(Protocol[Value]):
    """Where a stage leaves its results by their digest, so that none is computed twice."""

    def get(self, key: str) -> Value | None: ...
    def put(self, key: str, value: Value) -> None: ...

"""What the stages tell the driver: how far they are, what crashed, and why the run must stop."""

import time
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from cip.errors import CipError, RunStoppedError, describe
from cip.store.paths import StorePath

_RESUMABLE = "The work so far is saved; the same command resumes it."
_MOST_FAILED_STARTS = 3
_MOST_LOST_IN_A_ROW = 10


@dataclass(frozen=True)
class Stop:
    reason: str
    exit_code: int = RunStoppedError.exit_code
    at: float = field(default_factory=time.time)

    @staticmethod
    def of(error: BaseException, output: StorePath) -> "Stop":
        if isinstance(error, CipError):
            return Stop(str(error), error.exit_code)
        if isinstance(error, KeyboardInterrupt):
            return Stop("Interrupted.")
        if isinstance(error, OSError):
            return Stop(f"Could not read or write {output}: {error}.")
        return Stop(f"A worker failed with {describe(error)}.")

    def as_error(self) -> CipError:
        if self.exit_code == RunStoppedError.exit_code:
            return RunStoppedError(f"{self.reason}\n{_RESUMABLE}")
        return CipError(self.reason)


class Status(NamedTuple):
    round: int
    stop: Stop | None


class Monitor:
    """Runs as one actor. Whatever was begun and never ended was cut short by a crash."""

    def __init__(self) -> None:
        self._done: Counter[str] = Counter()
        self._unfinished: Counter[tuple[str, str]] = Counter()
        self._lost_in_a_row: Counter[str] = Counter()
        self._started: set[str] = set()
        self._stop: Stop | None = None
        self._round = 0

    def crashes(self, stage: str, item: str) -> int:
        return self._unfinished[stage, item]

    def begin(self, stage: str, item: str) -> Stop | None:
        self._unfinished[stage, item] += 1
        return self._stop

    def end(self, stage: str, item: str, *, lost: bool = False) -> None:
        del self._unfinished[stage, item]
        self._lost_in_a_row[stage] = self._lost_in_a_row[stage] + 1 if lost else 0
        if self._lost_in_a_row[stage] >= _MOST_LOST_IN_A_ROW:
            self.stop(Stop(f"Every record crashes the {stage} workers. Give them more memory."))

    def begin_start(self, stage: str, actor: str) -> Stop | None:
        """Ray restarts an actor for ever, even one that always dies while it loads its models."""
        if self._unfinished[stage, actor] >= _MOST_FAILED_STARTS:
            self.stop(Stop(f"The {stage} workers die while starting. Give them more memory."))
        return self.begin(stage, actor)

    def end_start(self, stage: str, actor: str) -> None:
        del self._unfinished[stage, actor]
        self._started.add(stage)

    def awaits(self, stage: str) -> bool:
        return stage not in self._started and self._stop is None

    def count(self, stage: str, done: int = 1) -> None:
        self._done[stage] += done

    def stop(self, stop: Stop) -> None:
        self._stop = self._stop or stop

    def end_round(self) -> int:
        self._round += 1
        self._started.clear()
        return self._round

    def status(self) -> Status:
        return Status(self._round, self._stop)

    def progress(self) -> dict[str, int]:
        return dict(self._done)

"""What all stage actors share: stopping the run, and surviving a record that kills its worker."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import ray

from cip.config import Pipeline
from cip.errors import CipError
from cip.models.hardware import collect_garbage_rarely
from cip.pipeline.monitor import Stop
from cip.pipeline.resources import Pool
from cip.pipeline.turns import Turn
from cip.pipeline.work import Work, from_table, to_table
from cip.store.layout import RunFolder

# A record may be near a crash by chance, so it is given up only after two more on its own.
_MOST_CRASHES = 3


@dataclass(frozen=True)
class Wiring:
    pipeline: Pipeline
    run: RunFolder
    monitor: Any
    dispatcher: Any
    scratch: Path  # on the driver's disk

    def stopped(self) -> Stop | None:
        return ray.get(self.monitor.stopped.remote())

    def stop(self, error: BaseException) -> None:
        ray.get(self.monitor.stop.remote(Stop.of(error, self.run.results.path)))


class Stage:
    """Whatever goes wrong for the whole run goes to the monitor, and the stream then drains."""

    name: str
    grace_s = 0  # how long it goes on after a stop

    def __init__(self, wiring: Wiring, pool: Pool) -> None:
        collect_garbage_rarely()
        self.wiring = wiring
        self.pipeline = wiring.pipeline
        self.turn = Turn(wiring.scratch) if pool.takes_turns else None
        self._room = _Room()
        self._ready = False
        actor = ray.get_runtime_context().get_actor_id()
        if ray.get(wiring.monitor.begin_start.remote(self.name, actor)):
            return
        try:
            if not wiring.run.manifest.exists():
                raise CipError(
                    f"A worker cannot see {wiring.run.path}. "
                    "Write to s3://, or to a folder that all nodes mount."
                )
            self.start()
            self._ready = True
        except Exception as error:
            wiring.stop(error)
        wiring.monitor.end_start.remote(self.name, actor)

    def start(self) -> None:
        raise NotImplementedError

    def process(self, work: Work) -> None:
        raise NotImplementedError

    def give_up(self, work: Work, reason: str) -> None:
        """Leave `work` as `process` would, with errors in the place of results."""
        raise NotImplementedError

    def __call__(self, batch: pa.Table) -> pa.Table:
        return to_table([w for w in from_table(batch) if self._ready and self._attempt(w)])

    def _attempt(self, work: Work) -> bool:
        monitor, key = self.wiring.monitor, (self.name, work.key)
        crashes = ray.get(monitor.crashes.remote(*key))
        if crashes >= _MOST_CRASHES:
            self.give_up(work, f"the record crashed its {self.name} worker {crashes} times")
            monitor.end.remote(*key, lost=True)
            return True
        with self._room.entered(alone=crashes > 0):
            stop = ray.get(monitor.begin.remote(*key))
            try:
                if stop and time.time() >= stop.at + self.grace_s:
                    return False
                self.process(work)
            except Exception as error:
                self.wiring.stop(error)
                return False
            finally:
                monitor.end.remote(*key)
        return True


class _Room:
    """Records share an actor, but one that was there at a crash is tried again alone."""

    def __init__(self) -> None:
        self._door = threading.Lock()
        self._changed = threading.Condition()
        self._inside = 0

    @contextmanager
    def entered(self, *, alone: bool) -> Iterator[None]:
        if alone:
            with self._door:
                with self._changed:
                    self._changed.wait_for(lambda: not self._inside)
                yield
            return
        with self._door, self._changed:
            self._inside += 1
        try:
            yield
        finally:
            with self._changed:
                self._inside -= 1
                self._changed.notify_all()

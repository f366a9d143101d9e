"""Finished records become parts, written by Ray tasks: soon in a slow run, large in a fast one."""

import time
from threading import Lock
from typing import Any

import pyarrow as pa
import ray

from cip.pipeline.actors import Wiring
from cip.pipeline.work import from_table
from cip.store.parts import write_part
from cip.store.rows import answer_row, refinement_row

_PART_RECORDS = 250
_LEAST_WAIT_S, _MOST_WAIT_S = 2.0, 60.0
_WAIT_SHARE = 0.05  # of the run's age, so that a long run does not leave a million tiny files


class PartWriter:
    """The stream's thread adds blocks, and the driver's calls `flush_if_due`."""

    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        self._lock = Lock()
        self._blocks: list[Any] = []
        self._writing: Any = None
        self._started = self._flushed = time.monotonic()

    def add(self, blocks: list[Any]) -> None:
        with self._lock:
            self._blocks += blocks
            if len(self._blocks) >= _PART_RECORDS:
                self._flush()

    def flush_if_due(self) -> None:
        wait = _WAIT_SHARE * (self._flushed - self._started)
        due = time.monotonic() - self._flushed > min(max(wait, _LEAST_WAIT_S), _MOST_WAIT_S)
        if due and self._lock.acquire(blocking=False):
            try:
                if self._writing is None or ray.wait([self._writing], timeout=0)[0]:
                    self._flush()
            finally:
                self._lock.release()

    def close(self) -> None:
        with self._lock:
            self._flush()
            self._await_write()

    def _flush(self) -> None:
        """One write at a time, so that a slow store holds the stream back."""
        self._await_write()
        if self._blocks:
            self._writing = _write_parts.remote(self._wiring, *self._blocks)
            self._blocks, self._flushed = [], time.monotonic()

    def _await_write(self) -> None:
        writing, self._writing = self._writing, None
        try:
            if writing is not None:
                ray.get(writing)
        except ray.exceptions.RayError as error:
            self._wiring.stop(error)


@ray.remote(num_cpus=0)
def _write_parts(wiring: Wiring, *blocks: pa.Table) -> None:
    items = [work for block in blocks for work in from_table(block)]
    keep = wiring.pipeline.search.store
    refinements = [
        refinement_row(work.record, work.prepared.refinement, keep_results=keep)
        for work in items
        if work.prepared.refinement
    ]
    answers = [
        answer_row(work.record, answer, *scored, keep_results=keep)
        for work in items
        for answer, scored in zip(work.answers, work.scores, strict=True)
    ]
    try:
        # Refinements first: a stored answer marks its record as finished.
        write_part(wiring.run, "refinements", refinements)
        write_part(wiring.run, "answers", answers)
    except OSError as error:
        wiring.stop(error)

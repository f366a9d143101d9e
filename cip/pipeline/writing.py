"""Finished records become parts, written by Ray tasks: soon in a slow run, large in a fast one."""

import time
from threading import Lock
from typing import Any

import pyarrow as pa
import ray

from cip.errors import CipError
from cip.pipeline.actors import Wiring
from cip.pipeline.blocks import from_table
from cip.store.parts import write_part
from cip.store.rows import answer_row, refinement_row
from cip.store.texts import TextReader

_PART_RECORDS = 250
_LEAST_WAIT_S, _MOST_WAIT_S = 1.0, 60.0
_WAIT_SHARE = 0.05  # of the run's age, so that a long run does not leave a million tiny files


class PartWriter:
    """The stream's thread adds blocks, and the driver's calls `flush_if_due`."""

    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        self._lock = Lock()
        self._blocks: list[Any] = []
        self._writing: Any = None
        self._started = self._flushed = time.monotonic()

    def add(self, block: Any) -> None:
        with self._lock:
            self._blocks.append(block)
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
    keep, texts = wiring.pipeline.search.store, TextReader(type(wiring.run.path))
    refinements, answers = {}, []
    try:
        for work in (work for block in blocks for work in from_table(block)):
            record = texts.filled(work.record, work.texts)
            if work.refinement:
                refinements[record.id] = refinement_row(record, work.refinement, keep_results=keep)
            answers += [
                answer_row(record, answer, *scored, keep_results=keep)
                for answer, scored in zip(work.answers, work.scores, strict=True)
            ]
        # Refinements go first, since a stored answer marks its record as finished.
        write_part(wiring.run, "refinements", list(refinements.values()))
        write_part(wiring.run, "answers", answers)
    except (CipError, OSError) as error:
        wiring.stop(error)

"""Turn single calls from many threads into batches."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

from cip.errors import CipError

In = TypeVar("In")
Out = TypeVar("Out")

# Callers that one batch releases come back together. Without a pause, the first would run alone.
_GATHER_S = 0.02


class Batcher(Generic[In, Out]):
    """A caller that finds no batch under way runs the next one, for those who wait.

    So `run` is never entered twice at once, and there is no thread to stop.
    """

    def __init__(
        self, run: Callable[[Sequence[In]], Sequence[Out]], most: int | None = None
    ) -> None:
        self._run = run
        self._most = most
        self._changed = threading.Condition()
        self._waiting: list[tuple[In, Future[Out]]] = []
        self._busy = False

    def call(self, item: In) -> Out:
        result: Future[Out] = Future()
        with self._changed:
            self._waiting.append((item, result))
        while True:
            with self._changed:
                self._changed.wait_for(lambda: result.done() or not self._busy)
                if result.done():
                    return result.result()
                self._busy = True
            try:
                time.sleep(_GATHER_S)
                with self._changed:
                    batch = self._waiting[: self._most]
                    del self._waiting[: self._most]
                self._run_batch(batch)
            finally:
                with self._changed:
                    self._busy = False
                    self._changed.notify_all()

    def _run_batch(self, batch: list[tuple[In, Future[Out]]]) -> None:
        try:
            answered = list(zip(batch, self._run([item for item, _ in batch]), strict=True))
        except BaseException as error:
            if len(batch) > 1 and isinstance(error, Exception) and not isinstance(error, CipError):
                # One caller's bad item must not fail the others.
                for waiter in batch:
                    self._run_batch([waiter])
                return
            for _, result in batch:
                result.set_exception(error)
        else:
            for (_, result), output in answered:
                result.set_result(output)

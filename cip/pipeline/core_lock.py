"""Lets the models of a small machine use all of its cores, one after another."""

import fcntl
from pathlib import Path
from threading import Lock


class CoreLock:
    """A lock across threads and processes. Waiters sleep, since polling would slow the holder."""

    def __init__(self, folder: Path) -> None:
        self._threads = Lock()
        # The next in line holds `_next`, so the last holder cannot take the cores straight back.
        self._next, self._cores = ((folder / name).open("a") for name in ("next", "cores"))

    def __enter__(self) -> None:
        self._threads.acquire()
        fcntl.flock(self._next, fcntl.LOCK_EX)
        fcntl.flock(self._cores, fcntl.LOCK_EX)
        fcntl.flock(self._next, fcntl.LOCK_UN)

    def __exit__(self, *_: object) -> None:
        fcntl.flock(self._cores, fcntl.LOCK_UN)
        self._threads.release()

"""Progress for each stage on standard error: bars at a terminal, and plain lines in a log."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

log = logging.getLogger(__name__)
_LINE_EVERY_S = 20


@contextmanager
def progress(totals: dict[str, int | None]) -> Iterator[Callable[[dict[str, int]], None]]:
    """Yields a function that takes each stage's count. A total is None when it is not known."""
    console = Console(stderr=True)
    if console.is_terminal:
        columns = (
            TextColumn("{task.description}"),
            BarColumn(),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
        )
        with Progress(*columns, console=console, refresh_per_second=2) as bars:
            tasks = {stage: bars.add_task(stage, total=total) for stage, total in totals.items()}

            def draw(done: dict[str, int]) -> None:
                for stage, task in tasks.items():
                    bars.update(task, completed=done.get(stage, 0))

            yield draw
        return
    line, shown, due = "", "", 0.0

    def write(done: dict[str, int]) -> None:
        nonlocal line, shown, due
        line = "  ".join(
            f"{stage} {done.get(stage, 0)}" + (f"/{total}" if total else "")
            for stage, total in totals.items()
        )
        if line != shown and time.monotonic() >= due:
            log.info(line)
            shown, due = line, time.monotonic() + _LINE_EVERY_S

    yield write
    if line != shown:
        log.info(line)

"""The Ray Data pipeline: queue, extract, answer, score, parts."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

import pyarrow as pa
import ray
from ray.data import DataContext, TaskPoolStrategy

from cip.config import Pipeline
from cip.errors import CipError
from cip.pipeline.actors import Wiring
from cip.pipeline.cluster import beside_driver
from cip.pipeline.intake import Queue
from cip.pipeline.monitor import Monitor, Stop
from cip.pipeline.pools import map_in_pool
from cip.pipeline.resources import Pool
from cip.pipeline.searching import start_dispatcher
from cip.pipeline.stages import Ask, Extract, Judge
from cip.pipeline.writing import PartWriter
from cip.store.layout import RunFolder
from cip.store.parts import read_part

log = logging.getLogger(__name__)
_STAGES = {stage.name: stage for stage in (Extract, Ask, Judge)}
_READER_CPUS = 0.01
# Ray Data keeps statistics of every block until its dataset ends, so a long queue is worked in
# rounds, each with new actors. This is about 50,000 records.
_ROUND_FILES = 200


def stream(
    pipeline: Pipeline,
    run: RunFolder,
    queue: Queue,
    pools: dict[str, Pool],
    report: Callable[[dict[str, int]], None],
) -> Stop | None:
    """Work through the queue, reporting each stage's count. Returns why it stopped early, if so."""
    monitor = ray.remote(num_cpus=0, enable_task_events=False, **beside_driver())(Monitor).remote()
    dispatcher = start_dispatcher(pipeline.search, run) if "answer" in pools else None
    with TemporaryDirectory(prefix="cip-") as scratch:
        wiring = Wiring(pipeline, run, monitor, dispatcher, Path(scratch))
        writer = PartWriter(wiring)
        finished = _in_background(_rounds(wiring, queue, pools), writer)
        while not finished.done():
            try:
                writer.flush_if_due()
                report(ray.get(monitor.progress.remote()))
                finished.exception(timeout=0.5)
            except TimeoutError:
                continue
            except CipError as error:
                wiring.stop(error)
                finished.exception()
            except KeyboardInterrupt as interrupt:
                if stop := wiring.stopped():
                    return stop
                log.warning("Saving the calls under way. Press Ctrl-C again to leave at once.")
                wiring.stop(interrupt)
    if failure := finished.exception():
        wiring.stop(failure)
    if (stop := wiring.stopped()) is None:
        report(ray.get(monitor.progress.remote()))
    return stop


def _rounds(wiring: Wiring, queue: Queue, pools: dict[str, Pool]) -> Iterator[Any]:
    """Ray's bundles of finished records."""
    files = [file.name for file in queue.files]
    for start in range(0, len(files), _ROUND_FILES):
        if not wiring.stopped():
            dataset = _dataset(wiring, files[start : start + _ROUND_FILES], pools)
            yield from dataset.iter_internal_ref_bundles()


def _dataset(wiring: Wiring, files: list[str], pools: dict[str, Pool]) -> Any:
    context = DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    context.execution_no_progress_timeout_s = -1  # a rate limit can rightly hold a run for long
    # One record to a block, so that each moves on the moment it is ready.
    context.target_max_block_size = 1
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)

    dataset = ray.data.from_items(files, override_num_blocks=len(files)).map_batches(
        _read_queue,
        fn_args=[wiring],
        batch_size=None,
        num_cpus=_READER_CPUS,
        compute=TaskPoolStrategy(size=1),
        batch_format="pyarrow",
        udf_modifying_row_count=True,
    )
    for stage, pool in pools.items():
        dataset = map_in_pool(dataset, _STAGES[stage], [wiring, pool], pool, rows=1)
    return dataset


def _read_queue(batch: pa.Table, wiring: Wiring) -> Iterator[pa.Table]:
    for name in batch["item"].to_pylist():
        try:
            if not wiring.stopped():
                table = read_part(wiring.run.path / "queue" / name)
                yield from (table.take([row]) for row in range(len(table)))
        except (CipError, OSError) as error:
            wiring.stop(error)


def _in_background(bundles: Iterator[Any], writer: PartWriter) -> Future[None]:
    """In a daemon thread, so that a second Ctrl-C can leave it behind."""
    finished: Future[None] = Future()

    def drain() -> None:
        try:
            try:
                for bundle in bundles:
                    writer.add(list(bundle.block_refs))
            finally:
                writer.close()
            finished.set_result(None)
        except BaseException as error:
            finished.set_exception(error)

    Thread(target=drain, daemon=True).start()
    return finished

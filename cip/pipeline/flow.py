"""The Ray Data pipeline of a run: from the queue through the pools to the parts."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import replace
from functools import reduce
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any, NamedTuple

import pyarrow as pa
import ray
from ray.data import TaskPoolStrategy

from cip.config import Pipeline
from cip.errors import CipError
from cip.pipeline.actors import RunActor, Wiring
from cip.pipeline.backlog import Backlog
from cip.pipeline.blocks import QueueFile
from cip.pipeline.cluster import beside_driver
from cip.pipeline.monitor import Monitor, Stop
from cip.pipeline.plan import Pool
from cip.pipeline.pools import map_in_pool, streaming
from cip.pipeline.searching import start_dispatcher
from cip.pipeline.spending import start_account
from cip.pipeline.writing import PartWriter
from cip.store.layout import RunFolder
from cip.store.parts import read_part

log = logging.getLogger(__name__)
# Ray Data keeps statistics of every block until its dataset ends, so a long queue is worked in
# rounds, each with new actors. This is at most about 50,000 records.
_ROUND_FILES = 200


class Plan(NamedTuple):
    queue: Sequence[QueueFile]
    pools: Sequence[Pool]
    earlier: dict[str, Any] | None  # as for `Wiring`


def stream(
    pipeline: Pipeline, run: RunFolder, plan: Plan, report: Callable[[dict[str, int]], None]
) -> Stop | None:
    """Work through the queue, reporting each pool's count. Returns why it stopped early, if so."""
    with ExitStack() as ending:
        asks = any(pool.target for pool in plan.pools)
        monitor = _helper(Monitor).remote()
        dispatcher = start_dispatcher(pipeline.search, run) if asks else None
        account = start_account(pipeline, run) if any(pool.pays for pool in plan.pools) else None
        for helper in filter(None, (monitor, dispatcher, account)):
            ending.callback(ray.kill, helper)
        scratch = Path(ending.enter_context(TemporaryDirectory(prefix="cip-")))
        ending.enter_context(streaming())
        wiring = Wiring(pipeline, dispatcher, account, run, monitor, scratch, plan.earlier)
        writer = PartWriter(wiring)
        return _watch(wiring, writer, _in_background(_write, wiring, plan, writer), report)


def _watch(
    wiring: Wiring,
    writer: PartWriter,
    finished: Future[None],
    report: Callable[[dict[str, int]], None],
) -> Stop | None:
    while not finished.done():
        try:
            writer.flush_if_due()
            report(ray.get(wiring.monitor.progress.remote()))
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
        report(ray.get(wiring.monitor.progress.remote()))
    return stop


def _write(wiring: Wiring, plan: Plan, writer: PartWriter) -> None:
    try:
        for start in range(0, len(plan.queue), _ROUND_FILES):
            if not wiring.stopped():
                for block in _round(wiring, plan.queue[start : start + _ROUND_FILES], plan.pools):
                    writer.add(block)
                writer.close()
                wiring = replace(wiring, round=ray.get(wiring.monitor.end_round.remote()))
    finally:
        writer.close()


def _round(wiring: Wiring, queue: Sequence[QueueFile], pools: Sequence[Pool]) -> Iterator[Any]:
    """Yield references to the blocks of finished records."""
    source = _source([file.name for file in queue], _read_queue, wiring)
    targets = [pool for pool in pools if pool.target]
    if len(targets) < 2:
        yield from _blocks(_through(source, pools, wiring))
        return
    # One dataset would move at its slowest pool's pace. So each target takes the prepared records
    # from a backlog by their numbers, in a branch of its own, and the branches meet at the scorer.
    backlog = _helper(Backlog).remote([pool.target for pool in targets])
    wiring, records = replace(wiring, backlog=backlog), sum(file.records for file in queue)
    prepared = _through(source, pools[: pools.index(targets[0])], wiring)
    first, *others = (
        _through(_source([records], _numbers, wiring), [pool], wiring) for pool in targets
    )
    filling = _in_background(_fill, backlog, prepared)
    try:
        yield from _blocks(_through(first.union(*others), pools[-1:], wiring))
        ray.get(backlog.close.remote())
        filling.result()
    finally:
        ray.kill(backlog)


def _fill(backlog: Any, prepared: Any) -> None:
    try:
        for block in _blocks(prepared):
            ray.get(backlog.add.remote([block]))
    finally:
        backlog.close.remote()


def _through(dataset: Any, pools: Iterable[Pool], wiring: Wiring) -> Any:
    return reduce(lambda so_far, pool: map_in_pool(so_far, RunActor, wiring, pool), pools, dataset)


def _blocks(dataset: Any) -> Iterator[Any]:
    for bundle in dataset.iter_internal_ref_bundles():
        yield from bundle.block_refs


def _source(items: list[Any], read: Callable[..., Iterator[pa.Table]], wiring: Wiring) -> Any:
    """Return a dataset with one record to a block, so that each moves on when it is ready."""
    return ray.data.from_items(items, override_num_blocks=len(items)).map_batches(
        read,
        fn_args=[wiring],
        batch_size=None,
        num_cpus=0.01,
        compute=TaskPoolStrategy(size=1),
        batch_format="pyarrow",
        udf_modifying_row_count=True,
    )


def _read_queue(batch: pa.Table, wiring: Wiring) -> Iterator[pa.Table]:
    for name in batch["item"].to_pylist():
        try:
            if not wiring.stopped():
                table = read_part(wiring.run.queue / name)
                yield from (table.take([row]) for row in range(len(table)))
        except (CipError, OSError) as error:
            wiring.stop(error)


def _numbers(batch: pa.Table, wiring: Wiring) -> Iterator[pa.Table]:
    for number in range(batch["item"][0].as_py()):
        if number % 64 == 0 and wiring.stopped():
            wiring.backlog.close.remote()
            return
        yield pa.table({"number": [number]})


def _helper(kind: type) -> Any:
    return ray.remote(num_cpus=0, enable_task_events=False, **beside_driver())(kind)


def _in_background(work: Callable[..., None], *arguments: Any) -> Future[None]:
    """Work in a daemon thread, so that a second Ctrl-C can leave it behind."""
    finished: Future[None] = Future()

    def run() -> None:
        try:
            work(*arguments)
            finished.set_result(None)
        except BaseException as error:
            finished.set_exception(error)

    Thread(target=run, daemon=True).start()
    return finished

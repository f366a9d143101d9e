"""Runs a pool's stages over a dataset."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ray.data import ActorPoolStrategy, DataContext

from cip.pipeline.plan import Pool


def map_in_pool(dataset: Any, actor: type, shared: object, pool: Pool, rows: int = 1) -> Any:
    """Each call brings `rows` records. An actor's calls overlap, and its stages batch them."""
    strategy = ActorPoolStrategy(
        min_size=1,
        max_size=None if pool.grows else pool.actors,
        initial_size=pool.actors,
        # A pool grows only at 1.75 tasks in flight for each concurrent call.
        max_tasks_in_flight_per_actor=max(
            pool.records + pool.waiting, 2 * pool.records if pool.grows else 0
        ),
        max_concurrent_calls_per_actor=pool.records,
        enable_true_multi_threading=pool.records > 1,
    )
    threads = {"OMP_NUM_THREADS": str(pool.threads), "OPENBLAS_NUM_THREADS": "1"}
    return dataset.map_batches(
        type(pool.name.title(), (actor,), {}),  # Ray shows this name in its dashboard.
        batch_size=rows,
        batch_format="pyarrow",
        udf_modifying_row_count=True,
        fn_constructor_args=[shared, pool],
        compute=strategy,
        num_cpus=pool.cpus,
        num_gpus=pool.gpus,
        runtime_env={"env_vars": threads},
    )


@contextmanager
def streaming() -> Iterator[None]:
    """Datasets made inside are quiet and pass each block on at once. The caller's settings stay."""
    original, logger = DataContext.get_current(), logging.getLogger("ray.data")
    context, level = original.copy(), logger.level
    context.enable_progress_bars = context.print_on_execution_start = False
    context.execution_no_progress_timeout_s = -1  # A rate limit can rightly hold a run for long.
    context.target_max_block_size = 1
    context.execution_options.preserve_order = False
    logger.setLevel(logging.CRITICAL)
    try:
        with DataContext.current(context):
            yield
    finally:
        logger.setLevel(level)

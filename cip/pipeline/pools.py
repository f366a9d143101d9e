"""Run a stage over a dataset, in the actors that were planned for it."""

from typing import Any

from ray.data import ActorPoolStrategy

from cip.pipeline.resources import Pool


def map_in_pool(dataset: Any, stage: type, arguments: list[Any], pool: Pool, rows: int) -> Any:
    strategy = ActorPoolStrategy(
        min_size=1,
        max_size=None if pool.grows else pool.actors,
        initial_size=pool.actors,
        max_tasks_in_flight_per_actor=pool.records + pool.waiting,
        max_concurrent_calls_per_actor=pool.records,
        enable_true_multi_threading=pool.records > 1,
    )
    threads = {"OMP_NUM_THREADS": str(pool.threads), "OPENBLAS_NUM_THREADS": "1"}
    return dataset.map_batches(
        stage,
        batch_size=rows,
        batch_format="pyarrow",
        udf_modifying_row_count=True,
        fn_constructor_args=arguments,
        compute=strategy,
        num_cpus=pool.cpus,
        num_gpus=pool.gpus,
        runtime_env={"env_vars": threads},
    )

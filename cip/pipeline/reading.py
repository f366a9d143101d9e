"""Reads an input's shards through Ray Data, and the documents that it names in Ray tasks."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import ray

from cip.corpus.sources import Source
from cip.errors import CipError
from cip.pipeline.cluster import connected_cluster, near_files
from cip.pipeline.pools import streaming

In = TypeVar("In")
Out = TypeVar("Out")
_QUEUED_FOR_A_CPU = 8


def map_shards(
    read: Callable[[In], Iterable[Out]], shards: Sequence[In], sample: Source
) -> Iterator[Out]:
    """Yield all that `read` yields for each shard, in order. `sample` is one of the files."""

    def read_block(batch: Any) -> Iterator[dict[str, list[bytes]]]:
        try:
            for shard in map(pickle.loads, batch["item"].to_pylist()):
                yield from ({"item": [pickle.dumps(found)]} for found in read(shard))
        except (CipError, OSError) as error:
            yield {"item": [pickle.dumps(error)]}

    blocks = min(len(shards), _QUEUED_FOR_A_CPU * max(connected_cluster().cpus, 1))
    with streaming():
        ray.data.DataContext.get_current().execution_options.preserve_order = True
        items = ray.data.from_items(list(map(pickle.dumps, shards)), override_num_blocks=blocks)
        dataset = items.map_batches(
            read_block, batch_size=None, batch_format="pyarrow", **near_files(sample.address)
        )
        for bundle in dataset.iter_internal_ref_bundles():
            for block in ray.get(list(bundle.block_refs)):
                yield from map(_raised, map(pickle.loads, block["item"].to_pylist()))


def map_files(read: Callable[[Source], Out], sources: Sequence[Source]) -> Iterator[Out]:
    """Yield what `read` returns for each file, in order."""

    def attempt(source: Source) -> Out | Exception:
        try:
            return read(source)
        except (CipError, OSError) as error:
            return error

    task = ray.remote(**near_files(sources[0].address))(attempt)
    most, waiting = _QUEUED_FOR_A_CPU * max(connected_cluster().cpus, 1), deque[Any]()
    for source in sources:
        waiting.append(task.remote(source))
        if len(waiting) > most:
            yield _raised(ray.get(waiting.popleft()))
    yield from (_raised(ray.get(result)) for result in waiting)


def _raised(result: Any) -> Any:
    """An error for the user comes back as a value, which keeps Ray's traceback out of it."""
    if isinstance(result, Exception):
        raise result
    return result

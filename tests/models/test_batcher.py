import threading
from concurrent.futures import ThreadPoolExecutor

from cip.errors import RunStoppedError
from cip.models import batcher


def test_batches_never_overlap_and_a_failure_reaches_all_in_its_batch():
    alone, failed = threading.Lock(), []

    def run(items):
        assert alone.acquire(blocking=False)
        threading.Event().wait(0.005)
        alone.release()
        if 20 in items:
            failed.extend(items)
            raise RunStoppedError("stop")
        return [-item for item in items]

    calls = batcher.Batcher(run)
    with ThreadPoolExecutor(8) as pool:
        futures = [pool.submit(calls.call, n) for n in range(48)]
    for n, future in enumerate(futures):
        assert type(future.exception()) is RunStoppedError if n in failed else future.result() == -n

"""`cip serve` in a process of its own."""

from contextlib import contextmanager, suppress

import httpx2

from tests.runs import free_port, kill_family, start_cip, wait_until


@contextmanager
def serving(pipeline, *options):
    port = free_port()
    process, url = (
        start_cip("serve", pipeline, "--port", port, *options),
        f"http://127.0.0.1:{port}",
    )

    def is_up():
        assert process.poll() is None, process.communicate()[1]
        with suppress(httpx2.TransportError):
            return httpx2.get(f"{url}/health").status_code == 200

    try:
        wait_until(is_up)
        yield process, url
    finally:
        kill_family(process)

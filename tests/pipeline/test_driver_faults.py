import os
import signal
import threading
import time
from contextlib import contextmanager

import psutil
import pytest
from moto.server import ThreadedMotoServer

from tests.runs import (
    assert_each_record_once,
    cases,
    kill_family,
    query,
    right_answer,
    run_cip,
    start_cip,
    wait_until,
    workers,
    write_pipeline,
)
from tests.s3 import s3, s3_endpoint, start_server  # noqa: F401


@contextmanager
def running(*arguments):
    def as_in_a_terminal():  # a background job would inherit an ignored SIGINT
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    process = start_cip(*arguments, start_new_session=True, preexec_fn=as_in_a_terminal)
    try:
        yield process
    finally:
        kill_family(process)
        process.communicate()


@pytest.mark.cluster
def test_ctrl_c_and_then_sigkill_while_the_scorer_lags(cip, tmp_path, server):
    pipeline = write_pipeline(tmp_path, server.url, cases(160), {"concurrency": 2})
    # Slow enough that most records are still left when the first part appears.
    out, server.delay_s = tmp_path / "out", 2
    with running("run", pipeline) as first:
        wait_until(lambda: any(out.glob("runs/*/answers/*.parquet")))
        assert query(out, "SELECT count(*) > 0, min(r.status) FROM scores, runs r") == [
            (True, "running")
        ]
        assert "Another run is writing" in cip("run", pipeline).stderr
        os.killpg(first.pid, signal.SIGINT)  # as a terminal does
        _, errors = first.communicate(timeout=120)
    assert first.returncode == 3
    assert "same command resumes" in errors
    assert "Traceback" not in errors
    assert query(out, "SELECT status FROM runs") == [("stopped",)]

    server.delay_s, before = 0.1, len(server.requests)
    with running("run", pipeline) as second:
        wait_until(lambda: len(server.requests) > before)
        (scorer,) = wait_until(lambda: workers(second.pid, "Score"))
        scorer.suspend()
        lagging_from = len(server.requests)
        wait_until(lambda: len(server.requests) > lagging_from + 20)
        family = psutil.Process(second.pid).children(recursive=True)
        (caller,) = workers(second.pid, "Answer")
        second.kill()
        wait_until(lambda: not is_alive(caller), 90)
        for orphan in filter(is_alive, family):
            kill_family(orphan)

    server.delay_s = 0
    done = run_cip("run", pipeline)
    assert done.returncode == 0, done.stderr
    assert [
        line for line in done.stderr.splitlines() if not line.startswith(("Run", "answer"))
    ] == []
    assert_each_record_once(out, 160)
    assert len(server.requests) <= 160 + 2


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.cluster
def test_s3_gone_for_a_while(s3, tmp_path, server, monkeypatch):  # noqa: F811
    store, endpoint = start_server()  # a second door to the same buckets, which can be shut
    monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
    gone, reopened = (
        threading.Event(),
        ThreadedMotoServer("127.0.0.1", store.get_host_and_port()[1], False),
    )

    def reply(body):
        if len(server.requests) == 5:
            store.stop()
            store._server.server_close()
            gone.set()
        return right_answer(body)

    server.reply, out = reply, s3.url("results")
    pipeline = write_pipeline(tmp_path, server.url, cases(12), {"concurrency": 1}, output=out)
    with running("run", pipeline) as process:
        assert gone.wait(240)
        time.sleep(5)
        assert len(server.requests) < 12
        reopened.start()
        _, errors = process.communicate(timeout=240)
    try:
        assert process.returncode == 0, errors
        assert_each_record_once(out, 12)
        assert len(server.requests) == 12
    finally:
        reopened.stop()

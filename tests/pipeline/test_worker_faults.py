import os
from collections import Counter

import pytest

from tests.runs import assert_each_record_once, cases, query, right_answer, workers, write_pipeline

pytestmark = pytest.mark.usefixtures("shared_ray")


def test_a_killed_actor_repeats_only_its_calls_under_way(cip, tmp_path, server):
    def reply(body):
        if len(server.requests) == 8:
            for worker in workers(os.getpid(), "Answer") + workers(os.getpid(), "Score"):
                worker.kill()
        return right_answer(body)

    server.reply = reply
    pipeline = write_pipeline(tmp_path, server.url, cases(16), {"concurrency": 1})
    assert cip("run", pipeline).returncode == 0
    assert_each_record_once(tmp_path / "out", 16)
    assert 16 < len(server.requests) <= 16 + 2


def test_a_row_that_always_crashes_its_worker_is_an_error_and_harms_no_other(cip, tmp_path, server):
    def reply(body):
        if right_answer(body).endswith(" 3."):
            for worker in workers(os.getpid(), "Answer"):
                worker.kill()
        return right_answer(body)

    server.reply = reply
    done = cip("run", write_pipeline(tmp_path, server.url, cases(8), {"concurrency": 2}))
    assert done.returncode == 1
    rows = query(tmp_path / "out", "SELECT record_id, error FROM scores")
    assert len(rows) == 8
    assert [row for row in rows if row[1]] == [
        ("case-3", "the record crashed its answer worker 3 times")
    ]


def test_a_failing_write_stops_the_run_and_no_reply_is_paid_twice(cip, tmp_path, server):
    def reply(body):
        (run,) = (tmp_path / "out" / "runs").iterdir()
        (run / "answers").touch()  # a file where the parts' folder belongs
        return right_answer(body)

    server.reply = reply
    pipeline = write_pipeline(tmp_path, server.url, cases(6))
    stopped = cip("run", pipeline)
    assert stopped.returncode == 3
    assert "Could not read or write" in stopped.stderr
    next(tmp_path.glob("out/runs/*/answers")).unlink()
    server.reply = right_answer
    assert cip("run", pipeline).returncode == 0
    assert_each_record_once(tmp_path / "out", 6)
    assert set(Counter(request.prompt for request in server.requests).values()) == {1}

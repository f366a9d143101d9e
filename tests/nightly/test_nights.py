from tests.llm_server import Fault, LlmServer
from tests.runs import cases, query, right_answer, write_pipeline


def test_nights_in_a_row(cip, tmp_path, server, shared_ray, monkeypatch):
    pipeline, out = write_pipeline(tmp_path, server.url, cases(10)), tmp_path / "out"
    with LlmServer() as hook:
        monkeypatch.setenv("CIP_WEBHOOK_URL", f"{hook.url}/completions")
        hook.reply = lambda body: Fault(200, {})
        first = cip("nightly", pipeline)
        assert (first.returncode, hook.requests[-1].body["passed"]) == (0, True), first.stderr
        baseline = hook.requests[-1].body["run_id"]

        # The account runs dry after the scorer was changed, and then the model is worse.
        changed = ("--set", "scorer.languages=[en, de]")
        server.reply = lambda body: Fault(402)
        assert cip("nightly", pipeline, *changed).returncode == 3
        assert "no quota" in hook.requests[-1].body["text"]
        assert "<failure" in (out / "junit.xml").read_text()
        server.reply = lambda body: right_answer(body).replace("storm", "goat")
        worse = cip("nightly", pipeline, *changed)
    assert worse.returncode == 1
    assert "Failed regression: ar of t/direct: 1.00 to 0.00 over 10 records" in worse.stderr
    assert {gate["name"] for gate in hook.requests[-1].body["failures"]} == {
        "accuracy",
        "ar",
        "eid",
    }
    assert "The nightly gate failed" in (out / "report.html").read_text()
    assert (out / "junit.xml").read_text().count("<failure") == 3

    runs = query(out, "SELECT run_id, rescored_from, status FROM runs ORDER BY started_at")
    assert [run[1:] for run in runs] == [(None, "done"), (baseline, "done"), (None, "done")]
    assert query(
        out, "SELECT DISTINCT baseline_run_id FROM gates SEMI JOIN latest_run USING (run_id)"
    ) == [runs[1][:1]]
    assert baseline not in cip("prune", out, "--keep", 1, "--dry-run").stdout
    assert cip("nightly", pipeline, "--promote", "yesterday").returncode == 2
    assert runs[2][0] in cip("nightly", pipeline, "--promote", "latest").stdout
    assert baseline in cip("prune", out, "--keep", 1).stdout

import re

import pytest

from tests.judge import judge_settings, literal_judge
from tests.llm_server import LlmServer
from tests.runs import assert_each_record_once, cases, query, write_lines, write_pipeline

pytestmark = pytest.mark.usefixtures("shared_ray")
PRICED = {"price": {"input": 0, "output": 100}, "max_output_tokens": 50, "concurrency": 2}


def test_a_judge_has_limits_a_budget_and_an_estimate_and_is_paid_once(cip, tmp_path, server):
    out = tmp_path / "out"
    with LlmServer(literal_judge, delay_s=0.1) as judge:
        free = {"price": {"input": 0, "output": 0}, "max_output_tokens": 100}
        scorer = judge_settings(judge, **PRICED)
        pipeline = write_pipeline(tmp_path, server.url, cases(10), free, scorer=scorer)
        assert re.search(r"judge +\(judging\) +20 ", cip("run", pipeline, "--dry-run").stdout)

        stopped = cip("run", pipeline, "--set", "budget_usd=0.03")
        assert (stopped.returncode, "budget" in stopped.stderr) == (3, True), stopped.stderr
        paid = len(judge.requests)
        judge.queue("Nonsense.", "More nonsense.", "Nonsense again.")
        done = cip("run", pipeline, "--set=scorer.judge.concurrency=1")
        assert "The judge decided" in done.stdout, done.stderr
        done = cip("run", pipeline)
        assert done.returncode == 0, done.stderr
    assert_each_record_once(out, 10)
    assert (len(server.requests), len(judge.requests), judge.peak_concurrency) == (10, 23, 2)
    ((spent, calls),) = query(out, "SELECT sum(judge_cost_usd), sum(judge_calls) FROM scores")
    assert 0.015 < paid * spent / calls <= 0.03
    assert query(out, "SELECT DISTINCT decided_by, verdict FROM claims") == [("judge", "supported")]


def test_responses_in_another_language_pass_the_checks(cip, tmp_path):
    text = "Die Studie wurde wegen schwerer Leberschäden abgebrochen."
    rows = [{"question": "Warum?", "context": text, "response": text}]
    source, out = write_lines(tmp_path / "rows.jsonl", rows), tmp_path / "out"
    with LlmServer(literal_judge) as judge:
        scorer = judge_settings(judge, base_url=judge.url.replace("//", "//me:secret@"))
        score = ("score", source, "--pipeline", write_pipeline(tmp_path, "", [], scorer=scorer))
        assert "1 calls. Nothing was sent." in cip(*score, "--dry-run").stdout
        done = cip(*score, "--output", out)
        assert done.returncode == 0, done.stderr
        assert cip("score", out, *score[2:]).returncode == 0
    assert query(out, "SELECT status, ar, ccs FROM scores") == [("ok", 1, None)] * 2
    assert not any("secret" in file.read_text() for file in out.glob("runs/*/manifest.json"))

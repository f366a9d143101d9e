"""One real run, and everything that reads it."""

import re
from pathlib import Path

import pytest

import cip as library
from cip.evaluate.diagnostics import disturbed
from cip.records import Record
from tests.corpora import buried
from tests.llm_server import LlmServer
from tests.runs import cases, query, right_answer, write_pipeline

QUERIES = re.findall(
    r"```sql\n(.*?)```", (Path(__file__).parents[2] / "docs/tables.md").read_text(), re.S
)


def weak_on_long_prompts(body):
    long = len(body["messages"][-1]["content"]) > 5000
    return "A goat caused the flood." if long else right_answer(body)


@pytest.fixture(scope="module")
def target():
    with LlmServer(weak_on_long_prompts) as server:
        yield server


@pytest.fixture(scope="module")
def run(shared_ray, target, tmp_path_factory):
    rows = [
        case
        | {
            "context": buried(case["context"], seed=2 * n),
            "evidence": [f"A storm caused outage {n}."],
            "domain": "power",
        }
        for n, case in enumerate(cases(12))
    ]
    pipeline = write_pipeline(
        tmp_path_factory.mktemp("run"), target.url, rows, {"price": {"input": 1, "output": 1}}
    )
    return library.run(pipeline, methods=["direct", "cip-focused"])


def test_the_library_returns_the_run_with_its_report(run):
    assert run.passed
    assert run.summary().set_index("method").accuracy.to_dict() == {"cip-focused": 1, "direct": 0}
    assert "cip-focused is right more often" in Path(run.report).read_text()
    with pytest.raises(library.CipError, match="nowhere"):
        run.sql("FROM nowhere")


def test_the_comparisons_outlive_the_database(run):
    table = "SELECT causal_ar, direct_ar, ar_pairs FROM paper_table1"
    assert query(run.output, table) == [(1, 0, 12)]
    (Path(run.output) / "results.duckdb").unlink()
    assert query(run.output, table) == [(1, 0, 12)]


@pytest.mark.parametrize("number", range(10))
def test_the_documented_queries_find_rows(run, number):
    assert len(QUERIES) == 10
    assert query(run.output, QUERIES[number])


def test_the_diagnostics_call_once_for_each_record(cip, run, target):
    before = len(target.requests)
    target.queue("A goat ate the cable.")
    for more in ([], [], ["--no-calls"]):
        done = cip("diagnose", run.output, "--limit", 4, *more)
        assert done.returncode == 0, done.stderr
    assert len(target.requests) == before + 4
    assert "pond" not in target.requests[-1].prompt
    found = {
        row[0]: row[1:] for row in query(run.output, "SELECT measure, value, n FROM assumptions")
    }
    assert found["all gold evidence kept"] == (1, 12)
    assert found["same answer as from the gold evidence alone"] == (0.75, 4)
    assert found["same gold evidence, noise redrawn"] == (1, 4)


def test_disturbing_a_context_keeps_its_gold_whole():
    record = Record("r", "?", "One.\n\nGold\n\nends.\n\nTwo.\n\nThree.", evidence=["Gold\n\nends."])
    contexts = disturbed(record, ["Other.", "Two."])
    assert contexts["redrawn"] == "Other.\n\nGold\n\nends.\n\nOther.\n\nOther."
    assert contexts["moved"] != record.context
    assert sorted(contexts["moved"]) == sorted(record.context)
    assert "Gold\n\nends." in contexts["moved"]

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import cip as library
from tests.folder.filings import QUESTION, quote_the_cause, report, write_folder
from tests.runs import cases, light_settings, query, write_lines, write_pipeline
from tests.s3 import s3, s3_endpoint  # noqa: F401

pytestmark = pytest.mark.usefixtures("shared_ray", "own_indexes")
OLD, NEW = "brindle-2017.pdf", "brindle-2018.pdf"


def test_a_sheet_and_a_folder_and_then_a_changed_file(cip, tmp_path, server, monkeypatch):
    folder, out, server.reply = (
        write_folder(tmp_path / "filings"),
        tmp_path / "out",
        quote_the_cause,
    )
    named = {"a": OLD, "b": OLD, "c": NEW, "both": f"{NEW}; {OLD}", "late": "late.pdf"}
    rows = [
        {"id": key, "question": QUESTION.format(key), "file": file} for key, file in named.items()
    ]
    pipeline = write_pipeline(tmp_path, server.url, rows, methods=["direct", "cip-focused"])
    run = ("run", pipeline, "--documents", folder)
    done = cip(*run)
    assert done.returncode == 0, done.stderr
    assert "no file 'late.pdf'" in done.stderr
    for table in ("claims", "edges"):
        found = f"SELECT DISTINCT document, page FROM {table} WHERE record_id = 'c'"
        assert query(out, found) == [(NEW, 2)]
    assert query(out, "SELECT count(*) - count(document) FROM evidence") == [(0,)]
    assert f"{NEW}, page 2" in (out / "report.html").read_text()
    assert query(out, "SELECT count(*) FROM contexts") == [(2,)]
    assert sum(len(pq.read_table(part)) for part in out.glob("contexts/*")) == 2
    assert {p for (p,) in query(out, "SELECT prompt FROM prompts")} == {
        r.prompt for r in server.requests
    }

    with monkeypatch.context() as patch:
        patch.setattr("cip.running.texts._spool_file", lambda *_, **__: pytest.fail("read again"))
        assert cip(*run).returncode == 0
    (folder / OLD).touch()
    (folder / NEW).write_bytes(report(2018, "A goat"))
    (folder / "late.pdf").write_bytes(report(2017))
    assert len(server.requests) == 8
    done = cip(*run, "--methods", "direct")
    assert done.returncode == 0, done.stderr
    assert len(server.requests) == 8 + 3
    answers = "SELECT method, response, ar FROM latest_scores WHERE record_id = 'c'"
    assert query(out, answers) == [("direct", "A goat caused the outage.", 1)]
    assert query(out, "SELECT count(*), max(status) FROM records") == [(5, "ok")]

    assert cip("score", out, "--pipeline", pipeline).returncode == 0
    assert cip("prune", out, "--keep", 1, "--older-than", 0).returncode == 0
    cited = "SELECT DISTINCT document, page FROM claims WHERE record_id = 'both'"
    assert query(out, cited) == [(NEW, 2)]
    assert query(out, "SELECT count(*) FROM records WHERE context LIKE '%A goat%'") == [(2,)]


def test_responses_are_scored_against_a_whole_folder(cip, tmp_path):
    folder = write_folder(tmp_path / "filings")
    row = {"question": QUESTION.format(2018), "response": "A flood caused the outage."}
    sheet, out = write_lines(tmp_path / "answers.jsonl", [row]), tmp_path / "out"
    done = cip(
        "score", sheet, "--documents", folder, "--output", out, "--set", "scorer.verifier=graph"
    )
    assert done.returncode == 0, done.stderr
    assert query(out, "SELECT verdict, document, page FROM claims") == [("supported", NEW, 2)]


def test_shards_are_read_in_tasks_and_admitted_in_order(cip, tmp_path, server, monkeypatch):
    monkeypatch.setattr("cip.corpus.scan._SHARD_BYTES", 1)
    folder, rows = write_folder(tmp_path / "input"), cases(7)
    pq.write_table(pa.Table.from_pylist([*rows, rows[0]]), folder / "a.parquet", row_group_size=3)
    pipeline, out = write_pipeline(tmp_path, server.url, []), tmp_path / "out"
    run = ("run", pipeline, "--input", folder, "--question", QUESTION.format("all"))
    assert cip(*run, "--limit", 4).returncode == 0
    assert query(out, "SELECT count(*) FROM contexts") == [(4,)]
    assert cip(*run).returncode == 0
    found = query(out, "SELECT place, status FROM records ORDER BY position")
    table = [(f"a.parquet, row {n}", "ok" if n < 8 else "rejected") for n in range(1, 9)]
    assert found == [*table, (OLD, "ok"), (NEW, "ok")]
    assert len(server.requests) == 9


def test_a_callers_dataset_may_name_files(tmp_path, server):
    import ray

    server.reply, before = quote_the_cause, repr(ray.data.DataContext.get_current())
    rows = ray.data.from_items(
        [{"question": QUESTION.format(2018), "file": f} for f in (NEW, "x.pdf")]
    )
    documents = {"documents": str(write_folder(tmp_path / "filings"))}
    scored = library.apply(rows, light_settings(server.url), input=documents, methods="direct")
    by_file = {json.loads(row["metadata"])["file"]: row for row in scored.take_all()}
    assert by_file[NEW]["judged"][0]["page"] == 2
    assert by_file["x.pdf"]["status"] == "rejected"
    assert repr(ray.data.DataContext.get_current()) == before

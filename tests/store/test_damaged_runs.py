"""The commands that run a pipeline, on a real run that has lost a file."""

import shutil

import pytest

from cip.store.layout import Results
from tests.llm_server import LlmServer
from tests.runs import cases, query, right_answer, write_pipeline
from tests.store.damage import contents, file_of, remove, truncate

ROWS = """
SELECT record_id, context, method, response, s.status, ar
FROM latest_scores s JOIN records USING (run_id, record_id) ORDER BY ALL
"""


@pytest.fixture(scope="module")
def original(shared_ray, tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    with LlmServer(right_answer) as server:
        yield write_pipeline(folder, server.url, cases(3), methods=["direct", "cip"]), server


@pytest.fixture
def night(cip, original, results):
    """A copy of one finished night: its pipeline, its server and its run."""
    pipeline, server = original
    if not (pipeline.parent / "out").exists():
        assert cip("nightly", pipeline).returncode == 0
    shutil.copytree(pipeline.parent / "out", results.path.address)
    server.requests.clear()
    return pipeline, server, results.run(results.manifests()[0].run_id)


@pytest.mark.parametrize("harm", [remove, truncate])
def test_resuming_restores_each_kind_of_file_and_pays_nothing(cip, results, night, harm):
    pipeline, server, run = night
    before = contents(results) | {"runs": 0}
    for kind in ("contexts", "inputs", "records", "refinements", "answers", "derived", "run.json"):
        harm(file_of(run, kind))
        done = cip("run", pipeline, "--output", results.path)
        assert done.returncode == 0, (kind, done.stderr)
    results.database.remove()
    assert (contents(results) | {"runs": 0}, server.requests) == (before, [])


@pytest.mark.parametrize(
    ("kind", "harm"),
    [(kind, harm) for kind in ("contexts", "records") for harm in (remove, truncate)]
    + [("answers", truncate)],
)
def test_with_no_database_resuming_makes_the_rows_again(cip, results, night, kind, harm):
    pipeline, server, run = night
    before = query(results.path, ROWS)
    harm(file_of(run, kind))
    results.database.remove()
    done = cip("run", pipeline, "--output", results.path)
    assert done.returncode == 0, done.stderr
    assert (query(results.path, ROWS), server.requests) == (before, [])


def test_a_run_whose_manifest_is_gone_for_good_is_not_paid_for_again(cip, results, night):
    pipeline, server, run = night
    remove(run.manifest)
    results.database.remove()
    for arguments in (["run", pipeline], ["nightly", pipeline], ["score", results.path]):
        done = cip(*arguments, "--output", results.path)
        assert done.returncode == 2
        assert "run.json is missing" in done.stderr
    assert server.requests == []


def test_scoring_again_and_the_next_night_use_the_restored_run(cip, results, night, tmp_path):
    pipeline, _, run = night
    before = query(results.path, ROWS)
    for kind in ("contexts", "records", "refinements", "answers", "run.json"):
        truncate(file_of(run, kind))
    again = Results.at(str(tmp_path / "again"))
    done = cip("score", results.path, "--set", "scorer.verifier=graph", "--output", again.path)
    assert done.returncode == 0, done.stderr
    assert query(again.path, ROWS) == before
    run.path.remove()
    done = cip("nightly", pipeline, "--output", results.path)
    assert done.returncode == 0, done.stderr
    baselines = "SELECT DISTINCT baseline_run_id FROM gates SEMI JOIN latest_run USING (run_id)"
    assert query(results.path, baselines) == [(run.path.name,)]

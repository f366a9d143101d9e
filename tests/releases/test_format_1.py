"""The two promises, against folders and a program that the release of format 1 left."""

import runpy
import shutil
import tarfile
from pathlib import Path

import duckdb
import pytest

from tests.releases.server import release_server
from tests.runs import query

pytestmark = pytest.mark.usefixtures("shared_ray")
RELEASE = Path(__file__).with_name("format1")
FIGURES = [
    "scores",
    "claims",
    "evidence",
    "edges",
    "flags",
    "searches",
    "extractions",
    "records",
    "prompts",
    "checks",
    "gates",
    "comparison_rows",
    "run_summaries",
    "record_means",
]


@pytest.fixture
def target(tmp_path, monkeypatch):
    shutil.copytree(RELEASE, tmp_path, dirs_exist_ok=True)
    with tarfile.open(tmp_path / "results.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    with release_server() as server:
        yield server


@pytest.fixture
def stored(target):
    """Queries for the release's own columns, each with the rows that it stored."""
    with duckdb.connect("results/results.duckdb", read_only=True) as connection:
        runs = tuple(run for (run,) in connection.execute("SELECT run_id FROM runs").fetchall())
        queries = [
            f"SELECT COLUMNS({connection.table(name).columns}) FROM {name} WHERE run_id IN {runs}"
            for name in FIGURES
        ]
        return {sql: ordered(connection.execute(sql).fetchall()) for sql in queries}


def ordered(rows):
    return sorted(repr([round(v, 9) if isinstance(v, float) else v for v in row]) for row in rows)


def assert_unchanged(stored):
    assert sum(map(len, stored.values())) > 200
    assert {sql: ordered(query("results", sql)) for sql in stored} == stored


def test_it_opens_whole_as_it_is_and_when_built_again(cip, stored):
    assert_unchanged(stored)
    assert query("results", "SELECT count(*), count(document), count(page) FROM claims") == [
        (22, 0, 0)
    ]
    for command in ("report", "compare"):
        assert cip(command, "results").returncode == 0
    Path("results/results.duckdb").unlink()
    assert_unchanged(stored)


def test_the_same_run_pays_for_nothing_and_says_what_changed(cip, target, stored):
    assert "0 calls" in cip("run", "pipeline.yaml", "--dry-run").stdout
    done = cip("run", "pipeline.yaml")
    assert done.returncode == 0, done.stderr
    assert "An earlier cip began this run" in done.stderr
    assert "An earlier cip read" in done.stderr
    assert "--new" in done.stderr
    assert not target.requests
    assert_unchanged(stored)
    assert cip("run", "pipeline.yaml", "--set", "extractor.budget_chars=900").returncode == 2
    Path("corpus/cases.csv").write_text(
        Path("corpus/cases.csv").read_text().replace("green", "red")
    )
    assert "the input differs at cases.csv" in cip("run", "pipeline.yaml").stderr


def test_a_run_that_stopped_ends_with_the_replies_that_it_saved(cip, target):
    done = cip("run", "pipeline.yaml", "--output", "stopped")
    assert done.returncode == 0, done.stderr
    assert not target.requests
    assert query("stopped", "SELECT count(*), count(DISTINCT run_id) FROM scores") == [(15, 1)]


def test_the_gate_goes_on_with_its_baseline(cip, stored):
    done = cip("nightly", "pipeline.yaml")
    assert done.returncode == 0, done.stderr
    assert "scored again" in done.stderr
    assert "passed against 20261226-204440-8ad3" in done.stdout
    compared = (
        "SELECT DISTINCT n FROM gates SEMI JOIN latest_run USING (run_id) WHERE name = 'errors'"
    )
    assert query("results", compared) == [(5,)]
    assert_unchanged(stored)


def test_its_program_still_works(target):
    runpy.run_path("program.py")

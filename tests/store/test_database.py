import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from cip.errors import CipError, RunStoppedError
from cip.records import Record
from cip.store.loading import load
from cip.store.paths import BusyError
from tests.runs import query, wait_until
from tests.store.builders import add_run, add_score

COUNTS = "SELECT (SELECT count(*) FROM scores), (SELECT count(*) FROM latest_scores)"


def test_the_file_opens_alone_in_the_old_storage_format(results, tmp_path):
    add_run(results)
    load(results)
    copy = shutil.copy(results.database.address, tmp_path / "elsewhere.duckdb")
    # 64 is what DuckDB 1.0 and 1.1 write and read.
    assert int.from_bytes(Path(copy).read_bytes()[12:20], "little") == 64
    with duckdb.connect(copy, read_only=True) as alone:
        (first,) = alone.sql("SELECT min(prompt) FROM prompts").fetchall()
        assert first == ("Read: First text. Why?",)
        assert alone.sql("SELECT ar, ar_rows FROM summary").fetchall() == [(1, 2)]


def test_a_context_is_stored_once_and_views_keep_runs_apart(anywhere):
    for _ in range(2):
        add_run(anywhere)
        load(anywhere)
    assert query(anywhere.path, COUNTS) == [(4, 2)]
    assert query(anywhere.path, "SELECT count(*) FROM contexts") == [(2,)]


def test_a_later_row_replaces_an_earlier_one(anywhere):
    add_score(add_run(anywhere), Record("r0", "Why?", "First text."), ar=0.5)
    assert query(anywhere.path, "SELECT ar FROM scores ORDER BY record_id") == [(0.5,), (1,)]
    assert anywhere.database.exists()


def test_a_running_runs_rows_can_be_seen(anywhere):
    add_run(anywhere, finished=False)
    assert query(anywhere.path, COUNTS) == [(2, 2)]
    load(anywhere)
    add_run(anywhere, ["Third text."], finished=False)
    assert query(anywhere.path, COUNTS) == [(3, 1)]
    assert query(anywhere.path, "SELECT max(context) FROM records") == [("Third text.",)]


@pytest.mark.parametrize("read_only", [True, False])
def test_an_analyst_holding_the_file_does_not_block_a_load(results, read_only):
    add_run(results)
    load(results)
    file = Path(results.database.address)
    inode = file.stat().st_ino
    add_run(results)
    load(results)
    assert file.stat().st_ino == inode

    script = f"import duckdb,sys; c=duckdb.connect(sys.argv[1], {read_only}); print(); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-uc", script, file], **pipes) as analyst:
        analyst.stdout.readline()
        add_run(results)
        load(results)
        with duckdb.connect(file, read_only=True) as connection:
            assert connection.execute("SELECT count(*) FROM scores").fetchone() == (6,)
        analyst.communicate(b"\n")


def test_a_second_writer_is_refused_until_the_first_ends(anywhere):
    with anywhere.path.locked(), pytest.raises(BusyError), anywhere.path.locked():
        pass
    with anywhere.path.locked() as require_lock:
        require_lock()


@pytest.mark.parametrize("anywhere", ["s3"], indirect=True)
def test_a_dead_runs_lease_is_taken_over_and_a_lost_one_is_noticed(anywhere):
    lock = anywhere.path / ".lock"
    lock.write(b"a dead run")
    with anywhere.path.locked() as require_lock:

        def noticed():
            lock.write(b"another run")
            try:
                require_lock()
            except RunStoppedError:
                return True

        wait_until(noticed, 20)
    assert lock.read() == b"another run"


def test_pruning_leaves_no_trace_of_an_old_run(cip, anywhere):
    add_run(anywhere, ["A secret.", "Shared text."])
    kept = add_run(anywhere, ["Shared text."])
    load(anywhere)
    assert "No run" in cip("prune", anywhere.path, "--older-than", 1).stdout
    assert "Would remove" in cip("prune", anywhere.path, "--keep", 1, "--dry-run").stdout
    assert query(anywhere.path, COUNTS) == [(3, 1)]
    assert cip("prune", anywhere.path, "--keep", 1).returncode == 0
    assert (anywhere.path / "runs").children() == [kept.path]
    assert b"A secret." not in anywhere.database.read()
    anywhere.database.remove()
    assert query(anywhere.path, "SELECT context FROM contexts") == [("Shared text.",)]


def test_a_newer_format_is_refused(results):
    manifest = add_run(results).manifest
    manifest.write(json.dumps(json.loads(manifest.read()) | {"format": 99}).encode())
    with pytest.raises(CipError, match="newer cip"):
        load(results)


def test_a_damaged_database_names_the_cure(cip, results):
    add_run(results)
    results.database.write(b"not a database" * 1000)
    done = cip("sql", results.path, "SELECT 1")
    assert done.returncode == 2
    assert "cip repair" in done.stderr


def test_the_queries_in_the_docs_run(results):
    add_run(results)
    page = (Path(__file__).parents[2] / "docs" / "tables.md").read_text()
    statements = re.findall(r"```sql\n(.*?)```", page, re.S)
    assert any([query(results.path, statement) for statement in statements])  # noqa: C419

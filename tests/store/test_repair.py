"""Each kind of file is removed and truncated in turn, with and without the database."""

import shutil
import tarfile
from pathlib import Path

import pytest

from cip.origins import Origin
from cip.records import FilePart, Record, Row, digest
from cip.store import pruning
from cip.store.derived import put_derived
from cip.store.layout import Check, Results
from cip.store.loading import load, loaded
from cip.store.parts import part_files, read_part, write_part
from cip.store.repair import require_whole
from cip.store.rows import record_row
from cip.store.stored import SourcesGoneError, require_sources, stored_items
from tests.runs import query
from tests.store.builders import add_run, add_score
from tests.store.damage import contents, file_of, remove, truncate

KINDS = ["contexts", "records", "refinements", "answers", "derived", "run.json"]
each_harm = pytest.mark.parametrize("harm", [remove, truncate])
HIT = {"query": "q", "status": "ok", "rank": 1, "url": "u", "title": "T", "text": "Found."}


def fill(results):
    """An old run, and a newer one that has a row in every table. Returns the newer."""
    add_run(results, ["A secret."])
    run = add_run(results)
    manifest = run.read_manifest()
    manifest.config = {"store": {"contexts": True}, "search": {"store": True}}
    manifest.identity = {"scorer": {"a": 1}, "prompts": {"direct": "{question}"}}
    manifest.checks = [
        Check(name=f"{name}_match_input", passed=True, observed="2")
        for name in ("records", "scores")
    ]
    run.write_manifest(manifest)
    spans = [{"start_char": 6, "end_char": 10}, {"start_char": 0, "end_char": 5}]
    refinement = {
        "record_id": "r0",
        "exogenous": ["rain"],
        "evidence": spans,
        "edges": [spans[0] | {"source": "a", "target": "b", "type": "causal", "strength": 0.5}],
        "flags": [{"kind": "cycle", "detail": "d", "spans": [[0, 1]]}],
        "searches": [HIT | {"shown": []}],
    }
    write_part(run, "refinements", [refinement])
    part_files(run, "answers")[0].remove()
    claims = [{"position": n, "text": f"Claim {n}.", "verdict": "supported"} for n in (1, 2)]
    add_score(run, Record("r0", "Why?", "First text."), judged=claims, searches=[])
    with loaded(results) as connection:
        put_derived(connection, run, "gates", [{"kind": "check", "name": "n", "passed": True}])
    return run


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    return fill(Results.at(str(tmp_path_factory.mktemp("template"))))


@pytest.fixture
def run(template, results):
    shutil.copytree(template.results.path.address, results.path.address)
    return results.run(template.path.name)


@pytest.fixture(scope="module")
def whole(template):
    return contents(template.results, template.path.name)


@each_harm
@pytest.mark.parametrize("kind", [*KINDS, "inventory.json"])
def test_pruning_restores_a_file_from_the_database(cip, results, run, whole, kind, harm):
    harm(file_of(run, kind))
    done = cip("prune", results.path, "--keep", 1)
    assert done.returncode == 0, done.stderr
    assert ("Restored" in done.stderr) == (kind in KINDS)
    assert contents(results) == whole
    assert b"A secret." not in results.database.read()


@each_harm
@pytest.mark.parametrize("kind", KINDS)
def test_with_no_database_a_loss_is_named_until_it_is_accepted(cip, results, run, kind, harm):
    file = file_of(run, kind)
    harm(file)
    results.database.remove()
    for command, *rest in (["sql", "SELECT 1"], ["prune", "--keep", 1], ["repair"]):
        done = cip(command, results.path, *rest)
        assert done.returncode == 2
        assert run.path.name in done.stderr
        assert "--accept-loss" in done.stderr
    assert not results.database.exists()
    assert len((results.path / "runs").children()) == 2
    assert cip("repair", results.path, "--accept-loss").returncode == 0
    results.database.remove()
    assert query(results.path, "SELECT count(*) FROM scores") == [(2 if kind == "answers" else 3,)]


def test_a_folder_of_format_1_is_restored_or_its_losses_are_named(cip, tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "releases/format1/results.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    results = Results.at(str(tmp_path / "results"))
    run, before = results.run(results.manifests()[0].run_id), contents(results)
    answers = [answer for _, answer in stored_items(run)]
    for kind in ("contexts", "records", "refinements", "answers"):
        remove(file_of(run, kind))
    other = Results.at(shutil.copytree(results.path.address, f"{tmp_path} copy"))
    other.database.remove()
    said = cip("report", other.path).stderr
    assert all(f"of its {kind}" in said for kind in ("records", "answers"))

    truncate(run.manifest)
    done = cip("prune", results.path, "--keep", 100)
    assert done.returncode == 0, done.stderr
    assert contents(results) == before
    assert [(a.reply, a.prompt) for _, a in stored_items(run) if a] == [
        (a.reply, a.prompt) for a in answers if a
    ]


def test_a_record_of_files_whose_context_was_read_anew_is_restored(cip, results):
    run = add_run(results, ["An earlier reading."])
    files = tuple(FilePart(name, name, digest(name), 0, 1, "\n") for name in "ab")
    record = Record("r0", "Why?", "\na\nb", origins=(Origin(0, "a", 3),), files=files)
    write_part(run, "contexts", [{"context_hash": digest(text), "context": text} for text in "ab"])
    write_part(run, "records", [record_row(Row("here", record), 0)])
    add_score(run, record, ar=0.5)
    load(results)
    before = list(stored_items(run)), contents(results)
    for kind in ("contexts", "records", "answers"):
        remove(file_of(run, kind))
    assert cip("prune", results.path, "--keep", 1).returncode == 0
    assert (list(stored_items(run)), contents(results)) == before
    remove(file_of(run, "contexts"))
    results.database.remove()
    assert "lost 2 of its contexts" in cip("sql", results.path, "SELECT 1").stderr


@pytest.mark.parametrize("kind", ["records", "refinements", "answers"])
def test_a_query_of_a_resumed_run_never_shows_less(results, run, whole, kind):
    manifest = run.read_manifest()
    manifest.finished_at = None
    run.write_manifest(manifest)
    remove(file_of(run, kind))
    assert contents(results, run.path.name) | {"runs": 0} == whole | {"runs": 0}
    load(results)
    assert contents(results, run.path.name) | {"runs": 0} == whole | {"runs": 0}


def test_a_lost_answer_is_not_replaced_by_the_failure_before_it(cip, results):
    run, record = add_run(results, []), Record("r0", "Why?", "Text.")
    write_part(run, "records", [{"record_id": "r0", "position": 0}])
    add_score(run, record, status="error")
    add_score(run, record)
    load(results)
    remove(part_files(run, "answers")[-1])
    assert cip("prune", results.path, "--keep", 1).returncode == 0
    assert query(results.path, "SELECT status FROM scores") == [("ok",)]
    remove(part_files(run, "answers")[-1])
    results.database.remove()
    assert "lost 1 of its scored answers" in cip("sql", results.path, "SELECT 1").stderr


def test_a_run_is_restored_as_it_was_from_the_database_alone(cip, anywhere):
    run = fill(anywhere)
    before = run.read_manifest(), list(stored_items(run)), contents(anywhere)
    for name in ("runs", "contexts"):
        (anywhere.path / name).remove()
    assert cip("prune", anywhere.path, "--keep", 1).returncode == 2
    assert cip("repair", anywhere.path).returncode == 0
    anywhere.database.remove()
    assert (run.read_manifest(), list(stored_items(run)), contents(anywhere)) == before


def test_a_folder_that_has_lost_all_its_runs_gets_them_back(results, run):
    before = list(stored_items(run))
    (results.path / "runs").remove()
    require_whole(results, [run.path.name])
    assert (len(results.manifests()), list(stored_items(run))) == (2, before)


def test_a_copied_database_is_read_without_writing_beside_it(template, tmp_path):
    shutil.copy(template.results.database.address, tmp_path)
    assert query(tmp_path, "SELECT count(*) FROM scores") == [(3,)]
    assert [file.name for file in tmp_path.iterdir()] == ["results.duckdb"]


def test_damage_inside_a_part_is_found(cip, results, run, whole):
    file = file_of(run, "contexts")
    data = file.read()
    start = data.index(b"\x28\xb5\x2f\xfd", data.index(b"Second text.") - 60)
    file.write(data[:start] + bytes(8) + data[start + 8 :])
    assert read_part(file, ["context_hash"]).num_rows == 2
    assert "Restored 2 contexts" in cip("prune", results.path, "--keep", 1).stderr
    assert contents(results) == whole


@pytest.mark.parametrize("kept", [0, 0.01, 0.5])
def test_a_truncated_database_is_replaced_only_when_asked(cip, results, run, whole, kept):
    data = results.database.read()
    results.database.write(cut := data[: int(len(data) * kept)])
    done = cip("prune", results.path, "--keep", 1)
    assert (done.returncode, results.database.read()) == (2, cut)
    assert "cip repair" in done.stderr
    assert cip("repair", results.path).returncode == 0
    assert contents(results, run.path.name) == whole
    assert (results.path / "results.duckdb.damaged").read() == cut


def test_an_interrupted_prune_is_finished_and_not_undone(cip, results, run, whole, monkeypatch):
    def interrupt(*_, **__):
        raise OSError("cut short")

    with monkeypatch.context() as patch:
        patch.setattr(pruning, "load", interrupt)
        assert cip("prune", results.path, "--keep", 1).returncode == 2
    load(results)
    assert cip("prune", results.path, "--keep", 1).returncode == 0
    assert (contents(results), (results.path / "runs").children()) == (whole, [run.path])
    assert query(results.path, "SELECT count(*) FROM contexts") == [(2,)]


def test_a_newer_manifest_is_not_taken_for_a_damaged_one(cip, results, run):
    run.manifest.write(b'{"format": 99}')
    assert "newer cip" in cip("repair", results.path, "--accept-loss").stderr
    assert run.manifest.read() == b'{"format": 99}'


def test_a_run_is_not_scored_again_without_its_sources(cip, results, run):
    manifest = run.read_manifest()
    require_sources(run, manifest)
    remove(file_of(run, "contexts"))
    results.database.remove()
    assert cip("repair", results.path, "--accept-loss").returncode == 0
    with pytest.raises(SourcesGoneError):
        require_sources(run, manifest)


def test_a_restored_answer_that_used_a_search_is_not_scored_again(results, run):
    add_score(run, Record("r1", "Why?", "Second text."), searches=[HIT | {"shown": [[0, 3]]}])
    load(results, afresh=True)
    (run.path / "answers").remove()
    with pytest.raises(SourcesGoneError):
        require_sources(run, run.read_manifest())
    results.database.remove()
    assert query(results.path, "SELECT count(*) FROM searches WHERE used") == [(1,)]

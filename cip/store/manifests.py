"""Sorts a folder's runs by the state of their run.json."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from cip.store.database import Connection
from cip.store.layout import DamagedManifestError, Manifest, Results, RunFolder
from cip.store.parts import context_files, part_files

_PRUNING = "pruning.txt"


@dataclass
class Survey:
    readable: list[Manifest] = field(default_factory=list)  # The oldest comes first.
    restorable: list[RunFolder] = field(default_factory=list)  # The database has their manifests.
    lost: list[RunFolder] = field(default_factory=list)


def survey_manifests(connection: Connection, results: Results, *, alone: bool = False) -> Survey:
    """A database with no parts beside it is taken for a copy, unless `alone` asks for its runs."""
    stored = {row[0] for row in connection.execute("SELECT run_id FROM runs").fetchall()}
    names = {folder.name for folder in (results.path / "runs").children()}
    if names or alone or context_files(results):
        names |= stored
    survey = Survey()
    for name in sorted(names - being_pruned(results)):
        run = results.run(name)
        try:
            manifest = run.read_manifest()
        except DamagedManifestError:
            manifest = None
        if manifest:
            survey.readable.append(manifest)
        elif name in stored:
            survey.restorable.append(run)
        elif run.manifest.exists() or part_files(run, "records") or part_files(run, "answers"):
            survey.lost.append(run)
    survey.readable.sort(key=lambda manifest: manifest.started_at)
    return survey


def unloaded_runs(connection: Connection, manifests: Sequence[Manifest]) -> list[Manifest]:
    """Return the runs that have gone on since they were loaded, or may have."""
    ended = dict(connection.execute("SELECT run_id, finished_at FROM runs").fetchall())
    return [m for m in manifests if m.finished_at is None or m.finished_at != ended.get(m.run_id)]


def being_pruned(results: Results) -> set[str]:
    """These runs are half removed on purpose, so they are neither damaged nor to be restored."""
    try:
        return set((results.path / _PRUNING).read().decode(errors="replace").splitlines())
    except (FileNotFoundError, NotADirectoryError):
        return set()


def mark_being_pruned(results: Results, run_ids: Collection[str]) -> None:
    if run_ids:
        (results.path / _PRUNING).write("\n".join(sorted(run_ids)).encode())
    else:
        (results.path / _PRUNING).remove()

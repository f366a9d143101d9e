"""Load parts into the database. Loading a run again replaces it, so it is always safe."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from cip.store.database import Connection, writing
from cip.store.layout import Manifest, Results
from cip.store.parts import context_files
from cip.store.paths import StorePath
from cip.store.tables import RUN_TABLES, part_rows, put_manifest, run_rows


@contextmanager
def loaded(results: Results, *, afresh: bool = False) -> Iterator[Connection]:
    """Bring the database up to date, and yield its open transaction. Hold the folder's lock."""
    with writing(results, afresh=afresh) as (connection, scratch):
        for manifest in unloaded_runs(connection, results.manifests()):
            for table in RUN_TABLES:
                connection.execute(f"DELETE FROM {table} WHERE run_id = ?", [manifest.run_id])
            put_manifest(connection, manifest)
            for table, rows in run_rows(results.run(manifest.run_id), scratch):
                connection.execute(f"INSERT INTO {table} BY NAME {rows}")
        _load_contexts(connection, unloaded_contexts(connection, results), scratch)
        yield connection


def load(results: Results, *, afresh: bool = False) -> None:
    with loaded(results, afresh=afresh):
        pass


def unloaded_runs(connection: Connection, manifests: Sequence[Manifest]) -> list[Manifest]:
    """Those that have gone on since they were loaded, or may have."""
    ended = dict(connection.execute("SELECT run_id, finished_at FROM runs").fetchall())
    return [m for m in manifests if m.finished_at is None or m.finished_at != ended.get(m.run_id)]


def unloaded_contexts(connection: Connection, results: Results) -> list[StorePath]:
    known = {name for (name,) in connection.execute("SELECT name FROM context_parts").fetchall()}
    return [file for file in context_files(results) if file.name not in known]


def new_contexts(files: Sequence[StorePath], scratch: Path, table: str) -> str:
    rows = part_rows("contexts", files, scratch)
    return f"SELECT * FROM ({rows}) ANTI JOIN {table} USING (context_hash)"


def _load_contexts(connection: Connection, files: Sequence[StorePath], scratch: Path) -> None:
    if files:
        connection.execute(f"INSERT INTO contexts {new_contexts(files, scratch, 'contexts')}")
        names = [file.name for file in files]
        connection.execute("INSERT INTO context_parts SELECT unnest(?)", [names])

"""Read results: the database, and over it the parts of any run that is not loaded yet."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from cip.errors import CipError
from cip.store.database import Connection, attach_for_reading, create_tables, literal, session
from cip.store.layout import Manifest, Results
from cip.store.loading import load, new_contexts, unloaded_contexts, unloaded_runs
from cip.store.paths import BusyError
from cip.store.tables import RUN_TABLES, put_manifest, run_rows


@contextmanager
def reading(results: Results) -> Iterator[Connection]:
    manifests = results.manifests()
    if not results.database.exists():
        if not manifests:
            raise CipError(f"{results.path} holds no results. Give the --output folder of a run.")
        if all(manifest.finished_at for manifest in manifests):
            with suppress(BusyError), results.path.locked():
                load(results)
    with session() as (connection, scratch):
        if results.database.exists():
            attach_for_reading(connection, results)
        else:
            _use_empty(connection, "results")
        if (unloaded := unloaded_runs(connection, manifests)) or _is_outdated(connection):
            _overlay(connection, results, unloaded, scratch)
        yield connection


def chosen_run(connection: Connection, run_id: str | None) -> str:
    """The run with this id, or the newest."""
    runs = connection.execute("SELECT run_id FROM runs ORDER BY started_at, run_id").fetchall()
    known = [name for (name,) in runs]
    if run_id in known or (known and run_id is None):
        return run_id or known[-1]
    raise CipError(f"There is no run {run_id!r}. The newest are: {', '.join(known[-5:])}.")


def _overlay(
    connection: Connection, results: Results, unloaded: Sequence[Manifest], scratch: Path
) -> None:
    """Use a database whose tables are views that join the loaded rows with the parts."""
    added: dict[str, list[str]] = defaultdict(list)
    if files := unloaded_contexts(connection, results):
        added["contexts"].append(new_contexts(files, scratch, "results.contexts"))
    _use_empty(connection, "manifests")
    for manifest in unloaded:
        put_manifest(connection, manifest)
        for table, rows in run_rows(results.run(manifest.run_id), scratch):
            added[table].append(rows)
    stored = _stored_tables(connection)
    _use_empty(connection, "live")
    replaced = ", ".join(literal(manifest.run_id) for manifest in unloaded)
    for table in (*RUN_TABLES, "contexts"):
        others = f"WHERE run_id NOT IN ({replaced})" if table in RUN_TABLES and replaced else ""
        loaded = [f"FROM results.{table} {others}"] if table in stored else []
        queries = [f"FROM manifests.{table}", *loaded, *added[table]]
        union = " UNION ALL BY NAME ".join(f"({query})" for query in queries)
        connection.execute(f"DROP TABLE {table}; CREATE VIEW {table} AS {union}")
    connection.execute("SET search_path = 'live.main,results.main'")  # for the user's own tables


def _is_outdated(connection: Connection) -> bool:
    """A database of format 1 is read through views that add the newer columns as nulls."""
    return "record_files" not in _stored_tables(connection)


def _stored_tables(connection: Connection) -> set[str]:
    names = "SELECT table_name FROM duckdb_tables() WHERE database_name = 'results'"
    return {name for (name,) in connection.execute(names).fetchall()}


def _use_empty(connection: Connection, name: str) -> None:
    connection.execute(f"ATTACH ':memory:' AS {name}; USE {name}")
    create_tables(connection)

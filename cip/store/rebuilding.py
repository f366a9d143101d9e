"""Does the work of `cip repair`: reads every file of a folder, and mends what it can."""

from cip.errors import CipError
from cip.store.damage import stored_counts
from cip.store.database import Connection, UnusableDatabaseError, empty_database, snapshot
from cip.store.inventory import update_inventory
from cip.store.layout import Results
from cip.store.loading import loaded
from cip.store.repair import repair_runs, restore_manifests, set_aside


def repair_folder(results: Results, *, accept_loss: bool = False) -> int:
    """Return the number of runs."""
    if not results.database.exists() and not (results.path / "runs").children():
        raise CipError(f"{results.path} holds no results. Give the --output folder of a run.")
    with results.path.locked():
        is_usable = _is_usable(results)
        with snapshot(results) if is_usable else empty_database() as connection:
            manifests = restore_manifests(connection, results, accept_loss=accept_loss, alone=True)
            if not manifests and not is_usable:
                raise CipError(
                    f"{results.database} is damaged, and there is no runs/ to build it from. "
                    "Put it back from a backup."
                )
            repair_runs(connection, results, manifests, thorough=True, accept_loss=accept_loss)
        if not is_usable:
            set_aside(results.database)
        with loaded(results) as connection:
            for manifest in manifests:
                counts = stored_counts(connection, manifest.run_id)
                update_inventory(results.run(manifest.run_id), counts)
    return len(manifests)


def _is_usable(results: Results) -> bool:
    try:
        with snapshot(results) as connection:
            _read_every_block(connection)
    except UnusableDatabaseError:
        return False
    return True


def _read_every_block(connection: Connection) -> None:
    """DuckDB checks a block's checksum only when it reads the block."""
    tables = "SELECT table_name FROM duckdb_tables() WHERE schema_name = 'main'"
    for (name,) in connection.execute(tables).fetchall():
        connection.execute("SELECT max(hash(t)) FROM query_table(?) t", [f'"{name}"']).fetchall()

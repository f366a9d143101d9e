"""Open results.duckdb: to read it, or as its one writer."""

from __future__ import annotations

import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from cip.errors import CipError
from cip.models.cache import cache_dir
from cip.records import digest
from cip.resources import SCHEMAS
from cip.store.layout import Results, require_known_format
from cip.store.paths import atomically
from cip.store.s3 import S3Path

Connection = duckdb.DuckDBPyConnection
# DuckDB 2 writes files that 1.x cannot open, unless it is told the older format.
_WRITABLE = "STORAGE_VERSION 'v1.0.0'"
_READER_PATIENCE_S = 60


@contextmanager
def session() -> Iterator[tuple[Connection, Path]]:
    """A connection with no database, and a scratch folder that lasts as long."""
    with TemporaryDirectory(prefix="cip-") as scratch:
        # Extensions are never fetched: a query must not reach the network by surprise.
        config = {"autoinstall_known_extensions": False, "temp_directory": f"{scratch}/spill"}
        with closing(duckdb.connect(config=config)) as connection:  # type: ignore[arg-type]
            connection.execute("SET enable_progress_bar = false")
            yield connection, Path(scratch)


@contextmanager
def writing(results: Results, *, afresh: bool = False) -> Iterator[tuple[Connection, Path]]:
    """One transaction, in place if possible. With an open reader, a copy is swapped in."""
    database, path = results.database, Path(results.database.address)
    try:
        with session() as (connection, scratch), ExitStack() as afterwards:
            if isinstance(database, S3Path):
                path = scratch / database.name
                if not afresh and database.exists():
                    database.download(path)
                _attach(connection, path, _WRITABLE)
            elif afresh or not _attach(connection, path, _WRITABLE):
                draft = afterwards.enter_context(atomically(path))
                if not afresh:
                    shutil.copyfile(path, draft)
                _attach(connection, draft, _WRITABLE)
            connection.begin()
            if connection.execute("SHOW TABLES").fetchall():
                _require_known_format(connection, results)
            create_tables(connection)
            yield connection, scratch
            connection.commit()
            connection.execute("CHECKPOINT results; USE memory; DETACH results")
            if isinstance(database, S3Path):
                database.upload(path)
    except (duckdb.IOException, duckdb.InvalidInputException, duckdb.TransactionException) as error:
        raise _unusable(results, error) from error


def attach_for_reading(connection: Connection, results: Results) -> None:
    database = results.database
    path = _cached_copy(database) if isinstance(database, S3Path) else Path(database.address)
    deadline = time.monotonic() + _READER_PATIENCE_S
    try:
        while not _attach(connection, path, "READ_ONLY"):
            if time.monotonic() > deadline:
                raise CipError(
                    f"Another program has {database} open for writing. "
                    "Close it, or have it open the file read-only."
                )
            time.sleep(0.2)
        _require_known_format(connection, results)
    except duckdb.Error as error:
        raise _unusable(results, error) from error


def create_tables(connection: Connection) -> None:
    for name in ("results.sql", "views.sql"):
        connection.execute((SCHEMAS / name).read_text())


def rows_of(connection: Connection, query: str, parameters: object = None) -> list[dict[str, Any]]:
    cursor = connection.execute(query, parameters)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


def literal(text: str) -> str:
    """For the statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"


def _attach(connection: Connection, path: Path, options: str) -> bool:
    """False if another program holds the file."""
    try:
        connection.execute(f"ATTACH {literal(str(path))} AS results ({options}); USE results")
    except duckdb.Error as error:
        if any(sign in str(error) for sign in ("Could not set lock", "file handle conflict")):
            return False
        raise
    return True


def _cached_copy(database: S3Path) -> Path:
    """Downloaded once for each version, since people run many queries in a row."""
    folder = cache_dir() / "results" / digest(database.address)
    path = folder / f"{digest(database.version())}.duckdb"
    if not path.exists():
        for outdated in folder.glob("*.duckdb"):
            outdated.unlink(missing_ok=True)
        with atomically(path) as draft:
            database.download(draft)
    return path


def _require_known_format(connection: Connection, results: Results) -> None:
    ((newest,),) = connection.execute("SELECT coalesce(max(format), 0) FROM runs").fetchall()
    require_known_format(newest, results.database)


def _unusable(results: Results, error: duckdb.Error) -> CipError:
    return CipError(
        f"Cannot use {results.database} ({error}). Check the free space. If the file is damaged, "
        "delete it: the next command builds it again from runs/."
    )

"""`cip sql`."""

from itertools import chain
from typing import Annotated

import typer

from cip.cli.options import FolderArgument
from cip.cli.tables import Format, print_rows
from cip.errors import CipError


def sql(
    folder: FolderArgument,
    query: Annotated[str, typer.Argument(help="DuckDB SQL. The database is read-only.")],
    form: Annotated[
        Format, typer.Option("--format", help="json prints one object a line.")
    ] = Format.TABLE,
) -> None:
    """Query the results.

    Example: cip sql runs/cases "SELECT * FROM summary"
    """
    import duckdb

    from cip.store.layout import Results
    from cip.store.querying import reading

    if not query.strip():
        raise CipError('The query is empty. Try "SELECT * FROM summary".')
    with reading(Results.at(folder)) as connection:
        try:
            cursor = connection.execute(query)
            rows = chain.from_iterable(iter(lambda: cursor.fetchmany(1024), []))
            print_rows([column[0] for column in cursor.description], rows, form)
        except duckdb.Error as error:
            raise CipError(
                f'{error}\n"SHOW TABLES" lists the tables, and "DESCRIBE scores" its columns.'
            ) from error

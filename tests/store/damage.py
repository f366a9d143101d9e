"""Ways to harm a results folder, and to compare what it holds."""

from cip.store.layout import Results
from cip.store.querying import reading
from cip.store.tables import RUN_TABLES


def remove(file):
    file.remove()


def truncate(file):
    data = file.read()
    file.write(data[: len(data) // 2])


def file_of(run, kind):
    """The last file of a kind, such as `answers` or `run.json`."""
    path = (run.results.path if kind == "contexts" else run.path) / kind
    return path if "." in kind else path.children()[-1]


def contents(results, run_id=None):
    """The rows of every table, of one run or of all."""
    tables = [table for table in RUN_TABLES if table != "manifests"] + ["records", "prompts"]
    with reading(Results.at(str(results.path))) as connection:
        query = "FROM {} WHERE run_id = coalesce(?, run_id) ORDER BY ALL"
        return {t: connection.execute(query.format(t), [run_id]).fetchall() for t in tables}

"""Read a stored run back, to score it again."""

from collections.abc import Iterator

from cip.answer.answerer import Answer
from cip.errors import CipError
from cip.records import Row
from cip.store.database import session
from cip.store.layout import Manifest, RunFolder
from cip.store.parts import Kind, part_files, part_folder
from cip.store.rows import stored_answer, stored_record
from cip.store.tables import current_rows

_ROWS = """
WITH records AS ({records}), contexts AS ({contexts}), joined AS (
    SELECT record_id, string_agg(prefix || context[start_char + 1 : end_char], '' ORDER BY position)
           AS context
    FROM (SELECT record_id, unnest(files, max_depth := 2) FROM records)
    JOIN contexts USING (context_hash) GROUP BY record_id
)
SELECT r, coalesce(c.context, j.context), a FROM records r LEFT JOIN contexts c USING (context_hash)
LEFT JOIN joined j ON j.record_id = r.record_id
LEFT JOIN ({answers}) a ON a.record_id = r.record_id
ORDER BY r.position, a.target, a.method, a.repeat
"""


class SourcesGoneError(CipError):
    """A run was stored without what scoring it again would need."""


def require_sources(run: RunFolder, manifest: Manifest) -> None:
    if not part_files(run, "answers"):
        raise CipError(f"The run in {run.path} has no responses yet. Finish it first.")
    settings = manifest.config
    for name, kept in (
        ("store.contexts", settings["store"]["contexts"]),
        ("search.store", settings["search"]["store"]),
    ):
        if not kept:
            raise SourcesGoneError(
                f"The run {manifest.run_id} had {name} off, so the sources of its responses "
                "are gone and it cannot be scored again. Run it with that setting on."
            )


def stored_items(run: RunFolder) -> Iterator[tuple[Row, Answer | None]]:
    kinds: tuple[Kind, ...] = ("records", "contexts", "answers")
    with session() as (connection, scratch):
        parts = {str(kind): current_rows(run, kind, scratch) for kind in kinds}
        cursor = connection.execute(_ROWS.format_map(parts))
        while batch := cursor.fetchmany(64):
            for row, context, answer in batch:
                answered = answer and answer["record_id"] is not None
                stored = stored_answer(answer, context) if answered else None
                yield Row(row["place"], stored_record(row, context or ""), row["error"]), stored


def copy_refinements(source: RunFolder, run: RunFolder) -> None:
    for file in part_files(source, "refinements"):
        (part_folder(run, "refinements") / file.name).write(file.read())

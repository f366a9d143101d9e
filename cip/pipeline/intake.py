"""One pass over the input: store its records, and queue the work that is still missing."""

import logging
import uuid
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cip.answer.answerer import Answer, Job
from cip.pipeline.identity import changed
from cip.pipeline.work import Work, to_table
from cip.records import Row, digest
from cip.store.checks import Scope
from cip.store.layout import RunFolder
from cip.store.parts import Kind, read_columns, write_part, write_table
from cip.store.paths import StorePath
from cip.store.rows import PartRow, record_row

log = logging.getLogger(__name__)
_CHUNK_ROWS = 256
_CHUNK_CHARS = 16_000_000
_REJECTIONS_SHOWN = 5

# An input row, with its response if that was made elsewhere or earlier.
Item = tuple[Row, Answer | None]


@dataclass
class Queue:
    files: list[StorePath]
    records: int = 0
    scores: int = 0


def finished_jobs(run: RunFolder) -> dict[str, set[Job]]:
    """By record. An `error` row is not finished: the same command tries it again."""
    finished: dict[str, set[Job]] = defaultdict(set)
    shared: dict[Job, Job] = {}
    columns = ["record_id", "status", "target", "method", "repeat"]
    for record_id, status, *key in read_columns(run, "answers", columns):
        if status != "error":
            finished[record_id].add(shared.setdefault(Job(*key), Job(*key)))
    return dict(finished)


class Intake:
    """The rows that an earlier command read must come again unchanged, or it is another input."""

    def __init__(self, run: RunFolder, *, keep_contexts: bool) -> None:
        self._run = run
        self._keep_contexts = keep_contexts
        self._finished = finished_jobs(run)
        self._contexts = {row[0] for row in read_columns(run, "contexts", ["context_hash"])}
        self._earlier: dict[int, str] = dict(read_columns(run, "inputs", ["position", "digest"]))
        self._parts: dict[Kind, list[PartRow]] = {"contexts": [], "records": [], "inputs": []}
        self._work: list[Work] = []
        self._chars = 0
        self.queue = Queue([])

    def read(
        self,
        items: Iterable[Item],
        jobs: Sequence[Job] | None,
        limit: int | None,
        *,
        was_whole: bool,
    ) -> Scope:
        """`jobs` are asked of every record; with None, each item brings its own answer.

        `was_whole` says that an earlier command read the input to its end.
        """
        self.discard_queue()
        seen: set[str] = set()
        rows = scores = rejected = 0
        for row, answer in items:
            self._store(row, rows, first=row.record.id not in seen, was_whole=was_whole)
            seen.add(row.record.id)
            rows += 1
            if row.error:
                rejected += 1
                if rejected <= _REJECTIONS_SHOWN:
                    log.warning("Rejected %s: %s", row.place, row.error)
            else:
                scores += len(jobs or ()) + (answer is not None)
                self._enqueue(row, jobs or (), answer)
            if rows % _CHUNK_ROWS == 0 or self._chars > _CHUNK_CHARS:
                self._flush()
        if rows < len(self._earlier) and rows != limit:
            raise changed(self._run.results, f"the input had more rows and now has {rows:,}")
        self._flush()
        if rejected > _REJECTIONS_SHOWN:
            log.warning(
                "%d rows were rejected in all; the records table has each reason.", rejected
            )
        return Scope(rows, jobs, len(seen), scores)

    def discard_queue(self) -> None:
        (self._run.path / "queue").remove()

    def _store(self, row: Row, position: int, *, first: bool, was_whole: bool) -> None:
        stored = record_row(row, position)
        content = [
            stored[name] for name in ("record_id", "question", "context_hash", "answers", "status")
        ]
        fingerprint = digest(content, row.response and vars(row.response))
        if self._earlier.get(position, fingerprint) != fingerprint:
            raise changed(self._run.results, f"the input differs at {row.place}")
        if was_whole and position not in self._earlier:
            raise changed(self._run.results, f"the input has new rows, from {row.place}")
        if self._keep_contexts and stored["context_hash"] not in self._contexts:
            self._contexts.add(stored["context_hash"])
            self._parts["contexts"].append(stored | {"context": row.record.context})
            self._chars += len(row.record.context)
        if position in self._earlier:
            return
        self._parts["inputs"].append({"position": position, "digest": fingerprint})
        if first:
            self._parts["records"].append(stored)

    def _enqueue(self, row: Row, jobs: Sequence[Job], answer: Answer | None) -> None:
        finished = self._finished.get(row.record.id, set())
        missing = [job for job in jobs if job not in finished]
        answers = [answer] if answer and answer.job not in finished else []
        if missing or answers:
            self._work.append(Work(row.record, missing, answers=answers))
            self._chars += len(row.record.context)
            self.queue.records += 1
            self.queue.scores += len(missing) + len(answers)

    def _flush(self) -> None:
        # In this order, so that a crash never leaves a row marked as read and not stored.
        for kind, rows in self._parts.items():
            write_part(self._run, kind, rows)
            rows.clear()
        if self._work:
            self.queue.files.append(self._run.path / "queue" / f"{uuid.uuid4().hex}.parquet")
            write_table(self.queue.files[-1], to_table(self._work))
        self._work, self._chars = [], 0

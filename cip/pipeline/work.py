"""A record on its way through the stages, as the columns of a Ray Data block."""

import time
from dataclasses import dataclass, field
from typing import Any, get_type_hints

import pyarrow as pa
from pydantic import TypeAdapter

from cip.answer.answerer import Answer, Job, Prepared
from cip.errors import CipError, describe
from cip.models.interface import Reply
from cip.records import GivenResponse, Record, digest
from cip.score.scorer import Score, Scorer


@dataclass
class Work:
    record: Record
    jobs: list[Job] = field(default_factory=list)  # the answers still to be asked for
    prepared: Prepared = field(default_factory=Prepared)
    answers: list[Answer] = field(default_factory=list)
    scores: list[tuple[Score, float]] = field(default_factory=list)  # each with its seconds
    rejection: str | None = None  # only in a caller's dataset: a run leaves such rows out earlier

    @property
    def key(self) -> str:
        """Responses made elsewhere come one to a `Work`, so an id alone is not enough."""
        return digest(self.record.id, [answer.job for answer in self.answers[:1]])


def given_answer(given: GivenResponse) -> Answer:
    return Answer(Job(given.target, given.method, given.repeat), Reply(given.text))


def judge(work: Work, scorer: Scorer) -> None:
    """A fault in one response becomes that response's error."""
    for answer in work.answers:
        started = time.monotonic()
        try:
            score = scorer.score(work.record, answer.reply, answer.findings)
        except CipError:
            raise
        except Exception as error:
            score = Score("error", f"scoring failed: {describe(error)}")
        work.scores.append((score, time.monotonic() - started))


# One JSON column for each stage's result: rows with differing Arrow schemas would break a block.
_CODECS: dict[str, TypeAdapter[Any]] = {
    name: TypeAdapter(kind) for name, kind in get_type_hints(Work).items()
}
_SCHEMA = pa.schema((name, pa.large_binary()) for name in _CODECS)


def to_table(items: list[Work]) -> pa.Table:
    columns = {n: [codec.dump_json(getattr(w, n)) for w in items] for n, codec in _CODECS.items()}
    return pa.table(columns, _SCHEMA)


def from_table(table: pa.Table) -> list[Work]:
    return [
        Work(**{name: codec.validate_json(row[name]) for name, codec in _CODECS.items()})
        for row in table.to_pylist()
    ]

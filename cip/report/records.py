"""The records that the report shows in full: the worst, and a sample of the rest."""

from collections import defaultdict
from dataclasses import dataclass, field, fields
from typing import Any

from cip.evaluate.metrics import method_order
from cip.graph import Edge
from cip.store.database import Connection, rows_of

_EACH = 25  # of the worst, and of the sample
_MOST_RESPONSES = 600  # in all, so that many targets make the list shorter and not the page larger
_MOST_CLAIMS = 25
_TEXT_CHARS = 3000
_AROUND = 160

_CHOSEN = """
WITH ranked AS (
    SELECT record_id, badness, accuracy, ar,
           badness > 0 AND row_number() OVER (ORDER BY badness DESC, record_id) <= $each AS worst
    FROM run_worst_records WHERE run_id = $run
)
(FROM ranked WHERE worst ORDER BY badness DESC, record_id)
UNION ALL (FROM ranked WHERE NOT worst ORDER BY md5(record_id) LIMIT $each)
"""
_OF_THESE = "WHERE run_id = $run AND record_id IN (SELECT unnest($ids))"
_RECORDS = f"""
SELECT record_id, left(question, {_TEXT_CHARS}) AS question, answers[:5] AS answers, context
FROM records {_OF_THESE}
"""
# Of a method's repeats, the least supported stands for all.
_RESPONSES = f"""
SELECT record_id, target, method, repeat, status, error, correct, ar, input_tokens,
       left(response, {_TEXT_CHARS}) AS response
FROM scores {_OF_THESE}
QUALIFY row_number() OVER (PARTITION BY record_id, target, method ORDER BY ar, repeat) = 1
"""
_CLAIMS = f"FROM claims {_OF_THESE} AND position <= {_MOST_CLAIMS} ORDER BY position"


@dataclass
class ShownRecord:
    id: str
    worst: bool
    accuracy: float | None
    ar: float | None
    question: str = ""
    answers: list[str] | None = None
    responses: list[dict[str, Any]] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)


def shown_records(connection: Connection, run_id: str, arms: int) -> list[ShownRecord]:
    each = max(min(_EACH, _MOST_RESPONSES // 2 // max(arms, 1)), 1)
    shown = {
        row["record_id"]: ShownRecord(row["record_id"], row["worst"], row["accuracy"], row["ar"])
        for row in rows_of(connection, _CHOSEN, {"run": run_id, "each": each})
    }
    if not shown:
        return []
    these = {"run": run_id, "ids": list(shown)}
    contexts = {}
    for row in rows_of(connection, _RECORDS, these):
        record = shown[row["record_id"]]
        record.question, record.answers = row["question"], row["answers"]
        contexts[record.id] = row["context"]
    claims = defaultdict(list)
    for row in rows_of(connection, _CLAIMS, these):
        claims[_key(row)].append(row | _surroundings(row, contexts[row["record_id"]]))
    responses = rows_of(connection, _RESPONSES, these)
    for row in sorted(responses, key=lambda row: (row["target"], method_order(row["method"]))):
        shown[row["record_id"]].responses.append(row | {"claims": claims[_key(row)]})
    for row in rows_of(connection, f"FROM edges {_OF_THESE} ORDER BY start_char", these):
        shown[row["record_id"]].edges.append(Edge(*(row[f.name] for f in fields(Edge))))
    return sorted(shown.values(), key=lambda record: not record.worst)


def _key(row: dict[str, Any]) -> tuple[Any, ...]:
    return row["record_id"], row["target"], row["method"], row["repeat"]


def _surroundings(claim: dict[str, Any], context: str | None) -> dict[str, str]:
    """The rest of the source's passage, as far as a glance takes in."""
    start, end = claim["start_char"], claim["end_char"]
    if context is None or start is None or claim["source_url"]:
        return {}
    before = context[max(start - _AROUND, 0) : start].rpartition("\n\n")[2]
    after = context[end : end + _AROUND].partition("\n\n")[0]
    return {
        "before": f"…{before.partition(' ')[2]}" if len(before) == _AROUND else before,
        "after": f"{after.rpartition(' ')[0]}…" if len(after) == _AROUND else after,
    }

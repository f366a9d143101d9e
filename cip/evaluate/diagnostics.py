"""Test two of the paper's assumptions on a stored run. Every run measures the third, sufficiency.

Deconfounding: the refined input stays the same when the noise is moved or drawn again.
Identifiability: the answer from it equals the answer from the gold evidence alone.
"""

import json
import logging
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from cip.answer.answerer import Answerer, Job, Prepared
from cip.answer.replies import Replies, SavedReply
from cip.answer.targets import open_target
from cip.config import Pipeline, SearchSettings
from cip.errors import CipError
from cip.extract.results import Extraction
from cip.methods import method_of
from cip.models.budget import Budget
from cip.pipeline_file import load_pipeline
from cip.records import Record
from cip.score.accuracy import same_answer
from cip.score.claims.split import split_response
from cip.score.gold import gold_kept, gold_spans
from cip.search.searcher import Searcher
from cip.stages.chain import REFINING, Chain
from cip.stages.stage import Services
from cip.stages.work import to_refine
from cip.store.cache import FileCache
from cip.store.database import Connection, rows_of
from cip.store.derived import put_derived
from cip.store.layout import Results, RunFolder
from cip.store.loading import loaded
from cip.store.querying import chosen_run, reading
from cip.text.sentences import split_sentences
from cip.text.spans import Span

log = logging.getLogger(__name__)
_METHOD = "cip-focused"
_MEANS = "SELECT * EXCLUDE run_id FROM run_assumptions WHERE run_id = ? ORDER BY ALL"
_PAID_FOR = "SELECT * EXCLUDE run_id FROM diagnostics WHERE run_id = ? AND target IS NOT NULL"
_CASES = """
SELECT record_id, question, context, answers, evidence,
       map(list(target), list(response)) AS responses
FROM records JOIN (
    SELECT run_id, record_id, target, response FROM scores
    WHERE method = $method AND repeat = 0 AND status NOT IN ('error', 'too_long', 'filtered')
) USING (run_id, record_id)
WHERE run_id = $run AND len(evidence) > 0 AND context IS NOT NULL
GROUP BY record_id, question, context, answers, evidence ORDER BY md5(record_id) LIMIT $limit
"""


@dataclass(frozen=True)
class Case:
    record: Record
    responses: dict[str, str]  # by target


@dataclass(frozen=True)
class Diagnosis:
    record_id: str
    assumption: str
    measure: str
    value: float | None
    target: str | None = None


def diagnose_run(
    results: Results, run_id: str | None, limit: int, overrides: Sequence[str], *, calls: bool
) -> tuple[str, list[tuple[Any, ...]]]:
    """Store the diagnoses. Returns the run's id, and its rows of the `run_assumptions` view."""
    with reading(results) as connection:
        run_id = chosen_run(connection, run_id)
        cases = _read_cases(connection, run_id, limit)
        (stored,) = rows_of(connection, "SELECT config FROM runs WHERE run_id = ?", [run_id])
        earlier = [Diagnosis(**row) for row in rows_of(connection, _PAID_FOR, [run_id])]
    pipeline, run = load_pipeline(json.loads(stored["config"]), overrides), results.run(run_id)
    log.info("Diagnosing %d records of %s", len(cases), run_id)
    found = list(_identifiability(pipeline, run, cases)) if calls else earlier
    found += _deconfounding(pipeline, run, cases)
    with results.path.locked(), loaded(results) as connection:
        put_derived(connection, run, "diagnostics", list(map(asdict, found)))
        return run_id, connection.execute(_MEANS, [run_id]).fetchall()


def _read_cases(connection: Connection, run_id: str, limit: int) -> list[Case]:
    rows = rows_of(connection, _CASES, {"run": run_id, "method": _METHOD, "limit": limit})
    cases = [Case(Record(*list(row.values())[:-1]), row["responses"]) for row in rows]
    if cases := [case for case in cases if gold_spans(case.record)]:
        return cases
    raise CipError(
        f"The run {run_id} has no {_METHOD} answer to a record whose stored context holds its gold "
        "quotes. Run that method on input with an `evidence` column."
    )


def _deconfounding(
    pipeline: Pipeline, run: RunFolder, cases: Sequence[Case]
) -> Iterator[Diagnosis]:
    pipeline = pipeline.model_copy(update={"methods": [_METHOD], "search": SearchSettings()})
    saved = FileCache(run.results.extractions, Extraction)
    chain = Chain(Services(pipeline, extractions=saved), REFINING)

    def extract(record: Record) -> Extraction | None:
        refinement = chain.run(to_refine(record)).refinement
        return refinement.extraction if refinement else None

    pool = sorted({text for case in cases for text, gold in _passages(case.record) if not gold})
    for record in (case.record for case in cases):
        before = extract(record)
        for name, context in disturbed(record, pool).items():
            other = replace(record, context=context)
            if before and (after := extract(other)):
                measures = {
                    "evidence": _overlap(_sentences(record, before), _sentences(other, after)),
                    "graph": _overlap(_edges(before), _edges(after)),
                    "gold evidence": float(
                        gold_kept(record, before.evidence) == gold_kept(other, after.evidence)
                    ),
                }
                for what, value in measures.items():
                    yield Diagnosis(record.id, "deconfounding", f"same {what}, noise {name}", value)


def _identifiability(
    pipeline: Pipeline, run: RunFolder, cases: Sequence[Case]
) -> Iterator[Diagnosis]:
    """One call for each record and target. The replies are saved, so none is paid for twice."""
    budget = Budget(pipeline.budget_usd)
    replies = Replies(FileCache(run.path / "replies", SavedReply), upgraded=True)
    searcher, direct = Searcher(pipeline.search, None), method_of(pipeline, "direct")
    targets = {
        t.name: Answerer(t, open_target(t, budget), searcher, replies) for t in pipeline.targets
    }
    for case in cases:
        record = case.record
        gold = "\n\n".join(span.of(record.context) for span in sorted(gold_spans(record)))
        for target in sorted(targets.keys() & case.responses.keys()):
            job = Job(target, "direct", 0)
            reply = (
                targets[target].answer(replace(record, context=gold), job, direct, Prepared()).reply
            )
            agrees = None
            if reply.status in ("ok", "cut_off"):
                both = (
                    split_response(t, record.question) for t in (reply.text, case.responses[target])
                )
                agrees = float(same_answer(next(both), next(both), record.answers))
            measure = "same answer as from the gold evidence alone"
            yield Diagnosis(record.id, "identifiability", measure, agrees, target)


def disturbed(record: Record, pool: Sequence[str]) -> dict[str, str]:
    """The context with its passages in another order, and with other records' noise for its own."""
    rng, passages = random.Random(record.id), _passages(record)
    own = [text for text, _ in passages]
    noise = sum(not gold for _, gold in passages)
    if not noise:
        return {}
    contexts = {"moved": "\n\n".join(rng.sample(own, len(own)))}
    if foreign := [text for text in pool if text not in record.context]:
        drawn = iter(rng.sample(foreign * -(-noise // len(foreign)), noise))
        contexts["redrawn"] = "\n\n".join(text if gold else next(drawn) for text, gold in passages)
    return contexts


def _passages(record: Record) -> list[tuple[str, bool]]:
    """Each with whether it holds gold evidence. A quote is never cut in two."""
    quotes = gold_spans(record)
    breaks = [Span(*found.span()) for found in re.finditer(r"\n{2,}", record.context)]
    breaks = [gap for gap in breaks if not any(map(gap.overlap, quotes))]
    starts, ends = (
        [0, *(gap.end for gap in breaks)],
        [*(g.start for g in breaks), len(record.context)],
    )
    return [(s.of(record.context), any(map(s.overlap, quotes))) for s in map(Span, starts, ends)]


def _sentences(record: Record, extraction: Extraction) -> set[object]:
    kept = (span.of(record.context) for span in extraction.evidence)
    return {sentence.text for text in kept for sentence in split_sentences(text)}


def _edges(extraction: Extraction) -> set[object]:
    return {(edge.source, edge.relation, edge.target) for edge in extraction.graph.edges}


def _overlap(first: set[object], second: set[object]) -> float | None:
    return len(first & second) / len(first | second) if first or second else None

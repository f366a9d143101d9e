"""The stages on a caller's own dataset, with no results folder behind them."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import pyarrow as pa

from cip.answer.answerer import Answerer, jobs_of, prompt_for
from cip.answer.preparer import Preparer
from cip.answer.targets import open_target
from cip.config import Pipeline
from cip.corpus.drafts import Need
from cip.corpus.reader import read_cells
from cip.models.budget import Budget
from cip.pipeline import preflight
from cip.pipeline.cluster import connected_cluster
from cip.pipeline.pools import map_in_pool
from cip.pipeline.resources import plan_pools
from cip.pipeline.searching import searcher_for, start_dispatcher
from cip.pipeline.work import Work, from_table, given_answer, judge, to_table
from cip.records import digest
from cip.score.scorer import Scorer
from cip.store.parts import part_schema
from cip.store.rows import answer_row, refinement_row

_LIGHT = {"batch_format": "pyarrow", "batch_size": None, "num_cpus": 0.01}
_RECORD = [(name, pa.string()) for name in ("record_id", "question", "metadata")]
_INTERNAL = {
    "record_id",
    "context_hash",
    "pieces",
    "reply_status",
    "reply_error",
    "searches",
    "findings",
}
_REFINED = pa.schema(
    [
        *_RECORD,
        *((name, pa.string()) for name in ("status", "error", "prompt")),
        *(part_schema("refinements").field(name) for name in ("evidence", "edges")),
        ("queries", pa.list_(pa.string())),
    ]
)
_SCORED = pa.schema([*_RECORD, *(f for f in part_schema("answers") if f.name not in _INTERNAL)])


def add_stages(dataset: Any, pipeline: Pipeline, task: str) -> Any:
    if task == "refine":
        pipeline = pipeline.model_copy(update={"methods": ["cip-focused"]})
        preflight.check_refining(pipeline)
    elif task == "answer":
        preflight.check_answering(pipeline)
    pools = plan_pools(pipeline, connected_cluster(), answering=task != "score")
    dispatcher = None if task == "score" else start_dispatcher(pipeline.search, None)
    dataset = dataset.map_batches(_read, fn_args=[pipeline, task], **_LIGHT)
    for name, stage in (("extract", _Extract), ("answer", _Ask), ("score", _Judge)):
        if name in pools and (task != "refine" or name == "extract"):
            # With no folder for the models to take turns in, each keeps to one core.
            pool = replace(pools[name], threads=1) if pools[name].takes_turns else pools[name]
            at_once = replace(pool, records=1)
            dataset = map_in_pool(dataset, stage, [pipeline, dispatcher], at_once, 4 * pool.records)
    return dataset.map_batches(
        _refined if task == "refine" else _scored, fn_args=[pipeline], **_LIGHT
    )


def _read(batch: pa.Table, pipeline: Pipeline, task: str) -> pa.Table:
    items = []
    need: Need = "response" if task == "score" else "question"
    for draft in (
        d for cells in batch.to_pylist() for d in read_cells(cells, pipeline.input, need)
    ):
        record = draft.record
        work = Work(replace(record, id=record.id or digest(record.question, record.context)[:16]))
        if draft.error:
            work.rejection = draft.error
        elif draft.response:
            work.answers = [given_answer(draft.response)]
        else:
            work.jobs = jobs_of(pipeline)
        items.append(work)
    return to_table(items)


class _Extract:
    def __init__(self, pipeline: Pipeline, dispatcher: Any) -> None:
        self._preparer = Preparer(pipeline, searcher_for(pipeline.search, dispatcher))

    def __call__(self, batch: pa.Table) -> pa.Table:
        def prepare(work: Work) -> Work:
            methods = {job.method for job in work.jobs}
            return replace(work, prepared=self._preparer.prepare(work.record, methods))

        with ThreadPoolExecutor(max(len(batch), 1)) as threads:  # so that their searches overlap
            return to_table(list(threads.map(prepare, from_table(batch))))


class _Ask:
    def __init__(self, pipeline: Pipeline, dispatcher: Any) -> None:
        budget = Budget(pipeline.budget_usd)
        targets = {target.name: open_target(target, budget) for target in pipeline.targets}
        self._answerer = Answerer(pipeline, targets, searcher_for(pipeline.search, dispatcher))

    def __call__(self, batch: pa.Table) -> pa.Table:
        def ask(work: Work) -> Work:
            answers = [self._answerer.answer(work.record, work.prepared, job) for job in work.jobs]
            return replace(work, answers=answers)

        with ThreadPoolExecutor(max(len(batch), 1)) as threads:
            return to_table(list(threads.map(ask, from_table(batch))))


class _Judge:
    def __init__(self, pipeline: Pipeline, _: Any) -> None:
        self._scorer = Scorer(pipeline.scorer)

    def __call__(self, batch: pa.Table) -> pa.Table:
        items = from_table(batch)
        for work in items:
            judge(work, self._scorer)
        return to_table(items)


def _head(work: Work) -> dict[str, Any]:
    record, rejected = work.record, {"status": "rejected", "error": work.rejection}
    head = {"record_id": record.id, "question": record.question}
    return head | {"metadata": json.dumps(record.metadata)} | (rejected if work.rejection else {})


def _refined(batch: pa.Table, pipeline: Pipeline) -> pa.Table:
    rows = []
    for work in from_table(batch):
        row: dict[str, Any] = {"status": "error", "error": work.prepared.errors.get("cip-focused")}
        if refinement := work.prepared.refinement:
            row = refinement_row(work.record, refinement, keep_results=True) | {
                "status": "ok",
                "prompt": prompt_for(pipeline, work.record, work.prepared, "cip-focused"),
                "queries": [search.query for search in refinement.searches],
            }
        rows.append(row | _head(work))
    return pa.Table.from_pylist(rows, _REFINED)


def _scored(batch: pa.Table, pipeline: Pipeline) -> pa.Table:
    rows = []
    for work in from_table(batch):
        scored = [
            answer_row(work.record, answer, *score, keep_results=pipeline.search.store)
            for answer, score in zip(work.answers, work.scores, strict=True)
        ]
        rows += [row | _head(work) for row in scored or [{}]]
    return pa.Table.from_pylist(rows, _SCORED)

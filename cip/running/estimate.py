"""What a run would call and cost, worked out without one paid call."""

import random
from collections import Counter
from dataclasses import dataclass

from cip.answer.answerer import Job, Prepared, jobs_of, most_calls, prompt_for
from cip.config import Pipeline, TargetSettings
from cip.corpus.file_text import READERS_VERSION
from cip.folder.reader import read_input
from cip.methods import check_methods, methods_of
from cip.models.tokens import estimate_tokens
from cip.records import Record
from cip.running.identity import readers_of, run_to_resume
from cip.running.intake import Finished, finished_jobs
from cip.running.upgrade import as_first_read
from cip.stages.chain import REFINING, Chain
from cip.stages.stage import Services
from cip.stages.work import Work
from cip.store.layout import Results

_SAMPLE = 48
_SEARCH_SHARE = 0.45  # of the evidence budget that search results fill, when a record searches


@dataclass(frozen=True)
class Estimate:
    target: str
    method: str
    calls: int
    input_tokens: int
    max_output_tokens: int
    max_cost_usd: float | None  # None when the price is unknown
    least_seconds: float | None  # under the target's rate limits; None when it has none


def estimate(pipeline: Pipeline, results: Results | None) -> list[Estimate]:
    """Counts only what `results` still lacks. Prompts are built for a sample of the records."""
    check_methods(pipeline)
    rows = read_input(pipeline.input)
    finished: Finished = {}
    if results and (earlier := run_to_resume(results, "run", pipeline)):
        run = results.run(earlier.run_id)
        finished = finished_jobs(run)
        if readers_of(earlier) != READERS_VERSION:
            rows = as_first_read(rows, run)
    methods = methods_of(pipeline)
    jobs = jobs_of(pipeline)
    calls: Counter[tuple[str, str]] = Counter()
    chars: Counter[tuple[str, str]] = Counter()
    sample: list[Record] = []
    rng = random.Random(0)
    for number, record in enumerate(row.record for row in rows if not row.error):
        for job in jobs:
            if job not in finished.get((record.id, record.context_hash), ()):
                calls[job[:2]] += 1
                chars[job[:2]] += record.context_chars
        if not record.context:  # An upgraded run keeps this record as it was stored.
            continue
        if len(sample) < _SAMPLE:
            sample.append(record)
        elif (slot := rng.randrange(number + 1)) < _SAMPLE:
            sample[slot] = record
    prompts = _sample_prompts(pipeline, sample)
    sample_chars = sum(len(record.context) for record in sample)
    estimates = []
    for target in pipeline.targets:
        for method in pipeline.methods:
            key = (target.name, method)
            tokens = sum(
                estimate_tokens([{"role": "user", "content": p}], target) for p in prompts[method]
            )
            # A prompt with the whole context grows with it; one with evidence has a fixed budget.
            whole = "{context}" in methods[method].template
            scale = chars[key] / max(sample_chars, 1) if whole else calls[key] / max(len(sample), 1)
            rounds = most_calls(methods[method], pipeline.search.max_queries)
            estimates.append(
                _priced(target, method, calls[key] * rounds, round(tokens * scale * rounds))
            )
    return estimates


def _sample_prompts(pipeline: Pipeline, sample: list[Record]) -> dict[str, list[str]]:
    """The selection is the real one. Dependency rules stand in for a model that may cost money."""
    extractor = pipeline.extractor.model_copy(update={"backend": "parser"})
    chain = Chain(Services(pipeline.model_copy(update={"extractor": extractor})), REFINING)
    methods = methods_of(pipeline)
    prompts: dict[str, list[str]] = {name: [] for name in methods}
    for record in sample:
        work = chain.run(Work(record, [Job("", name, 0) for name in methods]))
        searches = pipeline.search.enabled and work.refinement and work.refinement.searches
        results = (
            record.context[: round(_SEARCH_SHARE * extractor.budget_chars)] if searches else ""
        )
        for name, method in methods.items():
            if name not in work.errors:
                prompt = prompt_for(
                    method, record, work.retrieved.get(name, Prepared(work.refinement))
                )
                prompts[name].append(prompt + results if method.needs_graph else prompt)
    return prompts


def _priced(target: TargetSettings, method: str, calls: int, input_tokens: int) -> Estimate:
    output_tokens = calls * target.max_output_tokens
    demands = [
        (max(calls - 1, 0), target.requests_per_minute),
        (
            (input_tokens + output_tokens) * max(calls - 1, 0) / max(calls, 1),
            target.tokens_per_minute,
        ),
    ]
    waits = [60 * amount / limit for amount, limit in demands if limit and not target.in_process]
    cost = target.price.of(input_tokens, output_tokens) if target.price else None
    return Estimate(
        target.name, method, calls, input_tokens, output_tokens, cost, max(waits, default=None)
    )

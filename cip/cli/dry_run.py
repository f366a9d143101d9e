"""`cip run --dry-run`."""

from dataclasses import astuple, fields

from cip.answer.answerer import most_calls
from cip.cli.tables import print_rows
from cip.config import Pipeline
from cip.methods import methods_of
from cip.running.estimate import Estimate, estimate
from cip.store.layout import Results


def print_estimate(pipeline: Pipeline, results: Results | None) -> None:
    estimates = estimate(pipeline, results)
    rows = [["null" if value is None else value for value in astuple(row)] for row in estimates]
    print_rows([field.name for field in fields(Estimate)], rows)
    total = sum(row.max_cost_usd or 0 for row in estimates)
    unpriced = sorted({row.target for row in estimates if row.max_cost_usd is None})
    print(f"\n{sum(row.calls for row in estimates):,} calls. Nothing was sent.")
    if len(unpriced) < len(pipeline.targets):
        print(f"About ${total:,.4f} if every reply used all its output tokens.")
    if unpriced:
        print(f"The cost of {', '.join(unpriced)} is unknown: give a `price` in the pipeline file.")
    if pipeline.budget_usd is not None and total > pipeline.budget_usd:
        print(f"That is above budget_usd (${pipeline.budget_usd:g}), so the run may stop early.")
    for name, method in methods_of(pipeline).items():
        if most_calls(method, pipeline.search.max_queries) > 1:
            print(f"{name} is counted as if it always made all the calls that it may.")

"""Run the default pipeline's methods on the `report` rows of longqa, and keep every score.

It takes hours, and goes on from the scores that are already in the file. Start one shard for each
core: `--shard 1/2`, `--shard 2/2`. A shard uses one thread, and its seconds are CPU seconds.
`headline_figures` turns the scores into the published tables.
"""

import csv
import fcntl
import json
import os
import random
import time
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.common import arguments, read_split
from cip.answer.answerer import Answer, Job
from cip.config import Pipeline
from cip.graph import Graph
from cip.records import Record
from cip.score.scorer import Score
from cip.stages.chain import REFINING, Chain
from cip.stages.stage import Services
from cip.stages.work import Work

SCORES = Path(__file__).with_name("headline_scores.csv")
# Both are `cip-focused`: without its graph, and drawn again, to show the noise between nights.
ABLATION, REDRAWN = "no-graph", "second-seed"
WHOLE_SPLIT = ["rag", "cip-focused"]
# In this order, so that prompts with a common opening follow each other.
EVERY_METHOD = ["direct", "cot", "cip", "rag", "cip-focused", REDRAWN, ABLATION]
_METRICS = ["claims", "ac", "ar", "causal_claims", "ccs", "eid", "correct"]
_COLUMNS = ["id", "method", "status", *_METRICS, "input_tokens", "output_tokens", "seconds"]


def plan(data: Path, paired: int) -> list[tuple[Record, list[str]]]:
    """Shuffled by a seed, so that the rows done at any moment are a random sample."""
    rows = sorted(read_split(data / "longqa.parquet", "report"), key=lambda row: row["id"])
    random.Random(0).shuffle(rows)
    chosen = [row["id"] for row in rows if row["length"] == "4-8k" and row["answers"]][:paired]
    return [
        (
            Record(row["id"], row["question"], row["context"], row["answers"]),
            EVERY_METHOD if row["id"] in chosen else WHOLE_SPLIT,
        )
        for row in sorted(rows, key=lambda row: row["id"] not in chosen)
    ]


def read_scores() -> list[dict[str, str]]:
    return list(csv.DictReader(SCORES.read_text().splitlines())) if SCORES.exists() else []


def without_graph(work: Work) -> Work:
    assert work.refinement, work.errors
    return replace(work, refinement=replace(work.refinement, graph=Graph()))


def score_row(record: Record, method: str, answer: Answer, score: Score) -> list[Any]:
    reply = answer.reply
    numbers = [getattr(score, name) for name in _METRICS]
    numbers += [reply.input_tokens, reply.output_tokens, answer.extract_seconds + reply.seconds]
    return [record.id, method, score.status, *("" if n is None else f"{n:.5g}" for n in numbers)]


def append(rows: list[list[Any]]) -> None:
    with SCORES.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        header = [] if SCORES.stat().st_size else [_COLUMNS]
        csv.writer(file, lineterminator="\n").writerows(header + rows)


def run(work: list[tuple[Record, list[str]]]) -> None:
    pipeline = Pipeline(methods=EVERY_METHOD[:-2])
    (target,) = pipeline.targets
    services = Services(pipeline)
    refining, answering = Chain(services, REFINING), Chain(services, ["answer", "score"])
    for record, methods in work:
        asked = {m: "cip-focused" if m in (ABLATION, REDRAWN) else m for m in methods}
        jobs = {m: Job(target.name, asked[m], int(m == REDRAWN)) for m in methods}
        prepared, rows = refining.run(Work(record, list(jobs.values()))), []
        for method, job in jobs.items():
            given = without_graph(prepared) if method == ABLATION else prepared
            done = answering.run(replace(given, jobs=[job], answers=[], scores=[]))
            (answer,), ((score, _),) = done.answers, done.scores
            rows.append(score_row(record, method, answer, score))
            print(json.dumps([record.id, method, answer.reply.text]), flush=True)
        append(rows)


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--paired", type=int, default=60, help="rows that get every method")
    parser.add_argument("--shard", default="1/1")
    args = parser.parse_args()
    number, shards = map(int, args.shard.split("/"))
    os.environ["OMP_NUM_THREADS"] = "1"
    done = {(row["id"], row["method"]) for row in read_scores()}
    missing = [
        (record, [method for method in methods if (record.id, method) not in done])
        for record, methods in plan(args.data, args.paired)[number - 1 :: shards]
    ]
    # The stages time themselves. On this clock, waiting for another shard does not count.
    with patch("time.monotonic", time.process_time):
        run([(record, methods) for record, methods in missing if methods])

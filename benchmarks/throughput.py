"""Steady throughput of `cip run` with the real models, against the same code in a plain loop.

The run is timed from its first extraction to its last part, so that neither side pays for
loading its models.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import arguments, timed
from cip.answer.answerer import jobs_of
from cip.config import Pipeline
from cip.folder.reader import read_input
from cip.stages.chain import Chain
from cip.stages.stage import Services
from cip.stages.work import Work
from cip.store.layout import Results
from cip.store.parts import part_files
from tests.runs import query


def plain_loop(pipeline: Pipeline) -> float:
    chain = Chain(Services(pipeline))
    chain.load()

    def work() -> None:
        for row in read_input(pipeline.input):
            chain.run(Work(row.record, jobs_of(pipeline)))

    return timed(work)[1]


def steady_seconds(folder: Path) -> float:
    results = Results.at(str(folder))
    (manifest,) = results.manifests()
    extracted = [(path.stat().st_mtime, path) for path in folder.glob("extractions/*/*.json")]
    finished, first = min(extracted)
    started = finished - json.loads(first.read_text())["seconds"]
    last = part_files(results.run(manifest.run_id), "answers")[-1]
    return Path(last.address).stat().st_mtime - started


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--records", type=int, default=20)
    parser.add_argument("--methods", default="rag,cip-focused")
    parser.add_argument("--output", type=Path, help="a new folder that keeps the run")
    args = parser.parse_args()
    source = args.data / "longqa.parquet"
    with TemporaryDirectory() as scratch:
        out = args.output or Path(scratch)
        options = [
            "--input",
            source,
            "--limit",
            args.records,
            "--methods",
            args.methods,
            "--output",
            out,
        ]
        subprocess.run([sys.executable, "-m", "cip", "run", *map(str, options)], check=True)
        piped = steady_seconds(out)
        means = ", ".join(f"round(avg({s}_seconds), 2)" for s in ("extract", "answer", "score"))
        print(
            "Seconds to extract, answer and score:",
            query(out, f"SELECT method, {means} FROM scores GROUP BY 1"),
        )
    plain = plain_loop(
        Pipeline(
            input={"path": str(source), "limit": args.records}, methods=args.methods.split(",")
        )
    )
    print(
        f"{piped:.0f} s in the pipeline, {plain:.0f} s in a loop: {plain / piped:.0%} of its "
        "throughput"
    )

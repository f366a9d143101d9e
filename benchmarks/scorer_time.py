"""CPU time for a response, beside that of another checkout. Both run on the same responses."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

from benchmarks.common import arguments, read_split

RESPONSES = 30  # from each file
# This runs inside each checkout, so it uses only what the first release had.
_TIMED = """
import json, sys, time
from cip.config import ScorerSettings
from cip.models.interface import Reply
from cip.records import Record
from cip.score.scorer import Scorer

scorer = Scorer(ScorerSettings())
scorer.score(Record("", "", "It is warm."), Reply("It is warm now."))
for rows in json.load(sys.stdin):
    started = time.process_time()
    for question, context, response in rows:
        scorer.score(Record("", question, context), Reply(response))
    print((time.process_time() - started) / len(rows))
"""


def seconds(checkout: Path, samples: list[list[list[str]]]) -> list[float]:
    done = subprocess.run(
        [sys.executable, "-c", _TIMED],
        input=json.dumps(samples),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
        cwd=checkout,
        env=os.environ | {"PYTHONPATH": str(checkout.resolve())},
    )
    return list(map(float, done.stdout.split()))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("other", type=Path, help="the checkout to compare with")
    options = parser.parse_args()
    files = ("faithfulness.parquet", "real/graded.parquet", "real/claims.parquet")
    samples = [
        [
            [row["question"], row["context"], row["response"]]
            for row in random.Random(0).sample(rows, RESPONSES)
        ]
        for rows in (read_split(options.data / file, "report") for file in files)
    ]
    ours, theirs = (seconds(checkout, samples) for checkout in (Path.cwd(), options.other))
    for file, own, other in zip(files, ours, theirs, strict=True):
        print(f"{file}: {own:.2f} s against {other:.2f} s, {own / other:.2f}×")
    print(f"all: {sum(ours) / sum(theirs):.2f}×")


if __name__ == "__main__":
    main()

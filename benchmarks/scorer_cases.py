"""The share of small cases that the scorer gets right, and the cases that it gets wrong."""

import argparse
import json
from pathlib import Path
from typing import Any

from benchmarks.common import share
from cip.config import ScorerSettings
from cip.models.interface import Reply
from cip.records import Record
from cip.score.scorer import Score, Scorer


def is_right(case: dict[str, Any], score: Score) -> bool:
    if "expect_correct" in case:
        return bool(score.correct == case["expect_correct"])
    if score.ar is None:
        return bool(score.status == case["expect"])
    return bool(case["expect"] == ("supported" if score.ar == 1 else "unsupported"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="JSON lines, one case on each")
    scorer = Scorer(ScorerSettings())
    for path in parser.parse_args().files:
        outcomes = []
        for case in map(json.loads, path.read_text().splitlines()):
            record = Record(case["id"], case["question"], case["context"], case.get("answers"))
            score = scorer.score(record, Reply(case["response"]))
            outcomes.append(is_right(case, score))
            if not outcomes[-1]:
                print(f"  {case['id']}: {score.status}", *(c.reason for c in score.judged))
        print(f"{path.name}: {share(outcomes)}")


if __name__ == "__main__":
    main()

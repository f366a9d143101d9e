"""What share of claims `cascade` sends on, and how a real judge does on a small sample.

Both use the `report` rows of real/claims.parquet that people labelled. The share needs no judge.
"""

import random
from collections import Counter, defaultdict
from pathlib import Path

import cip
from benchmarks.common import arguments, read_split, share
from cip.config import ScorerSettings
from cip.models.interface import Reply
from cip.records import Record
from cip.score.judge.referral import is_doubtful
from cip.score.scorer import Scorer

SHORT_CONTEXT = 1500  # characters; a local judge reads slowly on a CPU


def labelled(data: Path) -> dict[str, list[dict]]:
    sets = defaultdict(list)
    for row in read_split(data / "real" / "claims.parquet", "report"):
        if row["dataset"] != "factcg":
            sets[row["dataset"]].append(row)
    return sets


def sent_on(sets: dict[str, list[dict]], each: int) -> None:
    settings = ScorerSettings()
    scorer, claims, rights = Scorer(settings), [], defaultdict(list)
    for rows in sets.values():
        for row in random.Random(0).sample(rows, min(each, len(rows))):
            record = Record("", row["question"] or "", row["context"])
            score = scorer.score(record, Reply(row["response"]))
            doubts = [is_doubtful(claim, settings.sure) for claim in score.judged]
            claims += doubts
            if doubts:
                rights[any(doubts)].append(score.hallucinated == row["hallucinated"])
    print("Claims sent on:", share(claims))
    print("Local verdict right where nothing is sent on:", share(rights[False]))
    print("Local verdict right where something is:", share(rights[True]))


def judged(sets: dict[str, list[dict]], count: int, judge: dict) -> None:
    short = [row for rows in sets.values() for row in rows if len(row["context"]) <= SHORT_CONTEXT]
    engine, outcomes = cip.Engine(scorer={"verifier": "judge", "judge": judge}), Counter()
    for row in random.Random(0).sample(short, count):
        score = engine.score(row["question"] or "Is this so?", row["context"], row["response"])
        agrees = "agrees" if score.hallucinated == row["hallucinated"] else "disagrees"
        outcomes[agrees if score.status == "ok" else score.status] += 1
        said = score.error or [(claim.text, claim.verdict, claim.reason) for claim in score.claims]
        print(f"hallucinated={row['hallucinated']}: {said}", flush=True)
    print(dict(outcomes))


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--each", type=int, default=60, help="rows of each set, for the share")
    parser.add_argument("--judged", type=int, default=0, help="rows for the real judge")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-1.7B-Instruct")
    args = parser.parse_args()
    if args.judged:
        judged(labelled(args.data), args.judged, {"model": args.model, "max_output_tokens": 400})
    else:
        sent_on(labelled(args.data), args.each)

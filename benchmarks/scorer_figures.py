"""The AR of answers that people marked right, and what happens when one quoted figure changes."""

import random
import re
from collections.abc import Iterator
from statistics import mean

from benchmarks.common import arguments, read_split, share
from cip.config import ScorerSettings
from cip.models.interface import Reply
from cip.records import Record
from cip.score.scorer import Scorer

_FIGURE = re.compile(r"(?<![\w.,])\d+(?:,\d{3})*(?:\.\d+)?(?![\w-])")
_YEAR = re.compile(r"(?:19|20)\d\d")
_CHANGES = 3  # for each answer


def changed_figures(record: Record, response: str, rng: random.Random) -> Iterator[tuple[str, str]]:
    """Yield a new figure and a response with it, in the place of one that the context has."""
    stated = set(_FIGURE.findall(record.context))
    quoted = [
        match
        for match in _FIGURE.finditer(response)
        if match[0] in stated and match[0] not in record.question and len(match[0]) >= 3
        if match[0] not in ("100", "365") and not _YEAR.fullmatch(match[0])
    ]
    for match in rng.sample(quoted, min(len(quoted), _CHANGES)):
        old = match[0]
        at = rng.choice([at for at, mark in enumerate(old) if mark.isdigit()][:2])
        figures = (f"{old[:at]}{digit}{old[at + 1 :]}" for digit in rng.sample("123456789", 9))
        if new := next((f for f in figures if f not in stated and f not in response), None):
            yield new, response[: match.start()] + new + response[match.end() :]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--split", choices=["tune", "report"], default="report")
    options = parser.parse_args()
    scorer, rng = Scorer(ScorerSettings()), random.Random(0)
    right, wrong, caught = [], [], []
    for row in read_split(options.data / "real" / "graded.parquet", options.split):
        if not row["saw_context"] or row["label"] == "refusal":
            continue
        record = Record(row["id"], row["question"], row["context"])
        score = scorer.score(record, Reply(row["response"]))
        if row["label"] != "correct":
            wrong.append(score)
            continue
        right.append(score)
        for figure, response in changed_figures(record, row["response"], rng):
            # A figure that ends up in no claim is not checked, so it counts as a miss.
            claims = [c for c in scorer.score(record, Reply(response)).judged if figure in c.text]
            caught.append(any(claim.verdict != "supported" for claim in claims))
            if not caught[-1]:
                print(f"  missed {figure} in {row['id']}:", *(claim.text for claim in claims))
    for name, scores in (("right", right), ("wrong", wrong)):
        rates = [score.ar for score in scores if score.ar is not None]
        flagged = share([bool(score.hallucinated) for score in scores if score.ar is not None])
        print(
            f"{name} answers: mean AR {mean(rates):.3f} ({len(rates)} of {len(scores)} have "
            f"claims); hallucinated {flagged}"
        )
    print(f"a changed figure is not supported: {share(caught)}")


if __name__ == "__main__":
    main()

"""How `correct` and `abstained` agree with people's marks, and treat short answers."""

import random
from collections.abc import Iterator
from typing import Any

from benchmarks.common import arguments, read_split, share
from cip.config import ScorerSettings
from cip.score.accuracy import accuracy
from cip.score.claims.split import split_response
from cip.score.verifier import Verifier, adapter_folder

_RIGHT = {
    "the gold answer": "{}",
    "the gold answer, announced": "The answer is {}.",
    "the gold answer, after reasoning": "I read the passages. Two bear on this. Thus, it is {}.",
}
_REFUSAL = "Not in the sources."


def short_answers(rows: list[dict[str, Any]]) -> Iterator[tuple[str, dict[str, Any], str, bool]]:
    """Yield the kind, row, response and right mark of responses that are made by rule."""
    rng = random.Random(0)
    for row in rows:
        others = [
            other["answers"][0]
            for other in rows
            if other["dataset"] == row["dataset"]
            and other["answers"]
            and other["answers"][0] not in row["answers"]
        ]
        yield "a refusal", row, _REFUSAL, not row["answers"]
        yield "another row's answer", row, rng.choice(others), False
        for kind, template in _RIGHT.items() if row["answers"] else ():
            yield kind, row, template.format(row["answers"][0]), True


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--split", choices=["tune", "report"], default="report")
    options = parser.parse_args()
    rows = read_split(options.data / "real" / "graded.parquet", options.split)
    responses = [split_response(row["response"], row["question"]) for row in rows]

    settings = ScorerSettings()
    verifier = Verifier(settings.model, adapter_folder(settings))
    for name, entails in (("entailment", verifier.judge), ("graph", None)):
        marks: dict[bool, list[bool]] = {True: [], False: []}
        for row, response in zip(rows, responses, strict=True):
            correct = accuracy(response, row["answers"], entails)[0]
            marks[row["label"] == "correct"].append(bool(correct))
        right, others = (sum(marks[kind]) / len(marks[kind]) for kind in (True, False))
        print(
            f"correct, with the {name} verifier: balanced accuracy {(right + 1 - others) / 2:.3f}"
        )
        print(f"  right answers accepted: {share(marks[True])}; others: {share(marks[False])}")

    abstained: dict[bool, list[bool]] = {True: [], False: []}
    for row, response in zip(rows, responses, strict=True):
        abstained[row["label"] == "refusal"].append(response.abstains and not response.claims)
    print(f"abstained: refusals {share(abstained[True])}; answers {share(abstained[False])}")

    outcomes: dict[str, list[bool]] = {}
    short = read_split(options.data / "longqa.parquet", options.split)
    for kind, row, text, wanted in short_answers(short):
        correct = accuracy(split_response(text, row["question"]), row["answers"], verifier.judge)[0]
        outcomes.setdefault(kind, []).append(correct == wanted)
    for kind, found in outcomes.items():
        print(f"short answers marked rightly, {kind}: {share(found)}")


if __name__ == "__main__":
    main()

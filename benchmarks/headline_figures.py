"""The published tables, from the scores that `headline` kept."""

import numpy as np

from benchmarks.headline import ABLATION, WHOLE_SPLIT, read_scores
from cip.evaluate import statistics
from cip.evaluate.compare import compare_arms
from cip.evaluate.metrics import Arm, known
from cip.evaluate.verdict import change
from cip.metrics import METRICS

OURS = "cip-focused"
_SHOWN = ["accuracy", "ar", "unsupported", "ccs", "eid", "abstention", "input_tokens", "seconds"]


def measures(row: dict[str, str]) -> dict[str, float]:
    """As the `record_means` view has them."""

    def number(name: str) -> float:
        return float(row[name] or "nan")

    return dict.fromkeys(METRICS, np.nan) | {
        **{name: number(name) for name in ("ar", "ac", "eid", "input_tokens", "seconds")},
        "accuracy": number("correct"),
        "unsupported": number("claims") - number("ac"),
        "ccs": number("ccs") if number("causal_claims") > 0 else np.nan,
        "abstention": float(row["status"] == "abstained"),
        "errors": float(row["status"] in ("error", "too_long")),
    }


def arms_of(methods: list[str]) -> list[Arm]:
    """Over the records that have them all."""
    rows = {(row["id"], row["method"]): measures(row) for row in read_scores()}
    ids = sorted({key for key, _ in rows if all((key, method) in rows for method in methods)})
    return [
        Arm("small", method, {n: np.array([rows[key, method][n] for key in ids]) for n in METRICS})
        for method in methods
    ]


def _cell(arm: Arm, name: str) -> str:
    values, show = known(arm.values[name]), METRICS[name].show
    bounds = statistics.interval(values)
    text = show(statistics.mean(values)) + (
        " ({} to {})".format(*map(show, bounds)) if bounds else ""
    )
    return text + (f", n={len(values)}" if len(values) < len(arm.values[name]) else "")


def _print_table(head: list[str], rows: list[list[str]]) -> None:
    for cells in (head, ["---"] * len(head), *rows):
        print(f"| {' | '.join(cells)} |")
    print()


def print_figures(methods: list[str]) -> None:
    arms = arms_of(methods)
    failed = sum(arm.values["errors"].sum() for arm in arms)
    print(f"{len(arms[0].values['ar'])} records, {failed:.0f} failed responses\n")
    _print_table(
        ["", *(f"`{arm.method}`" for arm in arms)],
        [[METRICS[name].label, *(_cell(arm, name) for arm in arms)] for name in _SHOWN],
    )
    ours = [c for c in compare_arms(arms, "all") if c.method == OURS]
    _print_table(
        [f"`{OURS}` minus", *(f"`{method}`" for method in methods[:-1])],
        [
            [
                METRICS[name].label,
                *(change(c) + " *" * c.significant for c in ours if c.metric == name),
            ]
            for name in ("accuracy", "ar", "unsupported", "eid")
        ],
    )


if __name__ == "__main__":
    print_figures(["direct", "cot", "rag", "cip", ABLATION, OURS])
    print_figures(WHOLE_SPLIT)

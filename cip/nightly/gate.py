"""Judge a night's run: by thresholds, and against the baseline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from cip.config import Settings, Thresholds
from cip.evaluate import statistics
from cip.evaluate.metrics import Arm, known
from cip.metrics import METRICS

GATED = tuple(Thresholds.model_fields)


@dataclass(frozen=True)
class Gate:
    kind: Literal["check", "threshold", "regression"]
    name: str
    passed: bool | None  # None where there was nothing to judge
    detail: str
    target: str | None = None
    method: str | None = None
    value: float | None = None
    reference: float | None = None  # the threshold, or the baseline's mean
    p_adjusted: float | None = None
    n: int | None = None

    @property
    def title(self) -> str:
        return f"{self.name} of {self.target}/{self.method}" if self.target else self.name


def threshold_gates(arms: Sequence[Arm], thresholds: Settings) -> Iterator[Gate]:
    for arm in arms:
        for name, limit in thresholds.model_dump(exclude_none=True).items():
            metric, values = METRICS[name], known(arm.values[name])
            value = statistics.mean(values)
            bound = f"{'at least' if metric.higher_is_better else 'at most'} {metric.show(limit)}"
            if value is None:
                # Responses need make no causal claim. Any other metric with a limit must exist.
                passed, detail = None if name == "ccs" else False, "no record has it"
            else:
                passed = value >= limit if metric.higher_is_better else value <= limit
                detail = f"{metric.show(value)} over {len(values):,} records"
            yield Gate(
                "threshold",
                name,
                passed,
                f"{detail}; it must be {bound}",
                *(arm.target, arm.method, value, limit),
                n=len(values),
            )


def regression_gates(tonight: Sequence[Arm], baseline: Sequence[Arm], alpha: float) -> list[Gate]:
    """Both are aligned by record. `alpha` is shared among the tests in which anything changed."""
    earlier = {(arm.target, arm.method): arm for arm in baseline}
    pairs = []
    gates = []
    for arm in tonight:
        if (before := earlier.get((arm.target, arm.method))) is None:
            gates.append(
                Gate("regression", "all", None, "not in the baseline", arm.target, arm.method)
            )
            continue
        for name in GATED:
            changes = arm.values[name] - before.values[name]
            pairs.append((arm, name, known(changes), known(before.values[name] + 0 * changes)))
    if not any(len(changes) for _, _, changes, _ in pairs):
        cure = "If that is meant, make this run the baseline with --promote latest"
        detail = f"it shares no record, target and method with this run. {cure}"
        return [Gate("regression", "baseline", False, detail)]
    chances = [
        statistics.drop_p(
            changes if METRICS[name].higher_is_better else -changes, alpha / len(pairs)
        )
        for _, name, changes, _ in pairs
    ]
    tests = sum(p is not None for p in chances)
    for (arm, name, changes, before_values), p in zip(pairs, chances, strict=True):
        if not len(changes):
            detail = "no record has it in both runs"
            gates.append(Gate("regression", name, None, detail, arm.target, arm.method, n=0))
            continue
        adjusted = 1.0 if p is None else min(p * tests, 1.0)
        old, show = float(before_values.mean()), METRICS[name].show
        new = old + float(changes.mean())
        gates.append(
            Gate(
                "regression",
                name,
                adjusted > alpha,
                f"{show(old)} to {show(new)} over {len(changes):,} records, p = {adjusted:.2g}",
                *(arm.target, arm.method, new, old, adjusted, len(changes)),
            )
        )
    return gates

"""The columns of the `record_means` view: what each is called, and which way is better."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cip.store.database import Connection

Values = NDArray[np.float64]
# Baselines first, so that a comparison reads "ours against theirs".
_METHOD_RANK = {"direct": 0, "cot": 1, "reactive": 2, "rag": 3, "cip": 5, "cip-focused": 6}
_OTHER_RANK = 4


@dataclass(frozen=True)
class Metric:
    label: str
    style: str  # a format specification
    higher_is_better: bool = True

    def show(self, value: float | None) -> str:
        return "-" if value is None else format(value, self.style)

    def show_change(self, value: float) -> str:
        """A change of a share is in points."""
        return f"{100 * value:+z.1f}" if "%" in self.style else format(value, f"+z{self.style}")


METRICS = {
    "accuracy": Metric("accuracy", ".1%"),
    "ar": Metric("AR", ".2f"),
    "ac": Metric("supported claims", ".2f"),
    "unsupported": Metric("unsupported claims", ".2f", higher_is_better=False),
    "ccs": Metric("CCS", ".2f"),
    "eid": Metric("EID", ".2f"),
    "abstention": Metric("abstentions", ".1%", higher_is_better=False),
    "errors": Metric("errors", ".1%", higher_is_better=False),
    "input_tokens": Metric("prompt tokens", ",.0f", higher_is_better=False),
    "cost_usd": Metric("cost in USD", ".3g", higher_is_better=False),
    "seconds": Metric("seconds", ".2f", higher_is_better=False),
}


@dataclass(frozen=True)
class Arm:
    """One target with one method. Each metric has a value for each record, or NaN."""

    target: str
    method: str
    values: dict[str, Values]

    def only(self, records: NDArray[np.bool_]) -> "Arm":
        return Arm(self.target, self.method, {m: v[records] for m, v in self.values.items()})


def method_order(method: str) -> tuple[int, str]:
    return _METHOD_RANK.get(method, _OTHER_RANK), method


def known(values: Values) -> Values:
    return values[~np.isnan(values)]


def read_arms(connection: Connection, run_id: str, aligned_with: str | None = None) -> list[Arm]:
    """Values stand at the `position` that their record has in the run `aligned_with`.

    A record that has another question or context there is left out.
    """
    runs = {"run": run_id, "frame": aligned_with or run_id}
    columns = ", ".join(f"coalesce({name}::DOUBLE, 'NaN') AS {name}" for name in METRICS)
    ((size,),) = connection.execute(
        "SELECT coalesce(max(position) + 1, 0) FROM record_rows WHERE run_id = ?", [runs["frame"]]
    ).fetchall()
    frame = connection.execute(
        f"""
        SELECT target, method, frame.position, {columns}
        FROM (FROM record_means WHERE run_id = $run)
        JOIN (FROM record_rows WHERE run_id = $run) USING (record_id)
        JOIN (FROM record_rows WHERE run_id = $frame) frame
        USING (record_id, question, context_hash)
        """,
        runs,
    ).df()
    arms = []
    for (target, method), rows in frame.groupby(["target", "method"]):
        values = np.full((len(METRICS), size), np.nan)
        values[:, rows["position"].to_numpy()] = rows[list(METRICS)].to_numpy().T
        arms.append(Arm(str(target), str(method), dict(zip(METRICS, values, strict=True))))
    return sorted(arms, key=lambda arm: (arm.target, method_order(arm.method)))

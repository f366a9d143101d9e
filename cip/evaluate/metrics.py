"""Reads each record's metrics from a stored run, by target and method."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cip.answer.method import Definition
from cip.corpus.file_text import CONVERTED_PLACE
from cip.methods import built_in
from cip.metrics import METRICS
from cip.store.database import Connection

Values = NDArray[np.float64]


@dataclass(frozen=True)
class Arm:
    """One target with one method. Each metric has a value for each record, or NaN."""

    target: str
    method: str
    values: dict[str, Values]

    def only(self, records: NDArray[np.bool_]) -> "Arm":
        return Arm(self.target, self.method, {m: v[records] for m, v in self.values.items()})


def method_order(method: str) -> tuple[int, str]:
    return (built_in(method) or Definition).order, method


def known(values: Values) -> Values:
    return values[~np.isnan(values)]


def read_arms(
    connection: Connection, run_id: str, aligned_with: str | None = None, *, reread: bool = False
) -> list[Arm]:
    """Values stand at the `position` that their record has in the run `aligned_with`.

    A record that has another question or context there is left out. If the two runs' files were
    `reread` by other readers, a file's record is known by its place instead of its text.
    """
    runs = {"run": run_id, "frame": aligned_with or run_id}
    columns = ", ".join(f"coalesce({name}::DOUBLE, 'NaN') AS {name}" for name in METRICS)
    ((size,),) = connection.execute(
        "SELECT coalesce(max(position) + 1, 0) FROM record_rows WHERE run_id = ?", [runs["frame"]]
    ).fetchall()
    keyed = """
        SELECT *, if(
            $reread AND regexp_matches(place, $converted), place, record_id || context_hash
        ) AS key FROM record_rows
    """
    frame = connection.execute(
        f"""
        SELECT target, method, frame.position, {columns}
        FROM (FROM record_means WHERE run_id = $run)
        JOIN ({keyed} WHERE run_id = $run) USING (record_id)
        JOIN ({keyed} WHERE run_id = $frame) frame USING (key, question)
        """,
        runs | {"reread": reread, "converted": CONVERTED_PLACE},
    ).df()
    arms = []
    for (target, method), rows in frame.groupby(["target", "method"]):
        values = np.full((len(METRICS), size), np.nan)
        values[:, rows["position"].to_numpy()] = rows[list(METRICS)].to_numpy().T
        arms.append(Arm(str(target), str(method), dict(zip(METRICS, values, strict=True))))
    return sorted(arms, key=lambda arm: (arm.target, method_order(arm.method)))

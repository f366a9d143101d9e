"""Compare a run's methods within each target, and its targets under each method."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice
from typing import Literal

import numpy as np

from cip.evaluate import statistics
from cip.evaluate.metrics import Arm, known, read_arms
from cip.metrics import METRICS
from cip.store.database import Connection

ALPHA = 0.001
_MOST = 12  # compared each with each; more are compared with their first only
Subset = Literal["all", "no_query"]
_SEARCHED = """
SELECT DISTINCT position FROM searches JOIN record_rows USING (run_id, record_id)
WHERE run_id = ? AND searches.status <> 'planned'
"""


@dataclass(frozen=True, kw_only=True)
class Comparison(statistics.Outcome):
    test: Literal["paired", "welch"]
    subset: Subset
    metric: str
    target: str
    method: str
    baseline_target: str
    baseline_method: str
    n: int
    baseline_n: int
    mean: float | None
    baseline_mean: float | None
    # Of the pairs: one side was never asked, one side failed, or the metric does not apply.
    dropped_missing: int | None = None
    dropped_failed: int | None = None
    dropped_undefined: int | None = None
    p_adjusted: float | None = None
    significant: bool = False


def compare_run(connection: Connection, run_id: str, alpha: float = ALPHA) -> list[Comparison]:
    arms = read_arms(connection, run_id)
    found = compare_arms(arms, "all", alpha)
    searched = [position for (position,) in connection.execute(_SEARCHED, [run_id]).fetchall()]
    if arms and searched:
        # Only our methods get the results, so these records show what they gain without them.
        quiet = ~np.isin(np.arange(len(arms[0].values["errors"])), searched)
        found += compare_arms([arm.only(quiet) for arm in arms], "no_query", alpha)
    return found


def compare_arms(arms: Sequence[Arm], subset: Subset, alpha: float = ALPHA) -> list[Comparison]:
    """Bonferroni's correction counts the tests of one kind on one metric."""
    found = list(_comparisons(arms, subset))
    tests = Counter((c.test, c.metric) for c in found if c.p is not None)
    for index, comparison in enumerate(found):
        if comparison.p is not None:
            p = min(comparison.p * tests[comparison.test, comparison.metric], 1.0)
            found[index] = replace(comparison, p_adjusted=p, significant=p < alpha)
    return found


def _comparisons(arms: Sequence[Arm], subset: Subset) -> Iterator[Comparison]:
    measured = [name for name in METRICS if any(len(known(arm.values[name])) for arm in arms)]
    for shared in ("target", "method") if subset == "all" else ("target",):
        for name in dict.fromkeys(getattr(arm, shared) for arm in arms):
            group = [arm for arm in arms if getattr(arm, shared) == name]
            pairs = islice(combinations(group, 2), len(group) - 1 if len(group) > _MOST else None)
            for baseline, arm in pairs:
                yield from (_compare(arm, baseline, metric, subset) for metric in measured)


def _compare(arm: Arm, baseline: Arm, metric: str, subset: Subset) -> Comparison:
    ours, theirs = arm.values[metric], baseline.values[metric]
    is_paired, dropped = arm.target == baseline.target, {}
    if is_paired:
        both = ~np.isnan(ours - theirs)
        errors = np.array([arm.values["errors"], baseline.values["errors"]])
        asked = (~np.isnan(errors)).sum(0)
        failed = ~both & (asked == 2) & (errors == 1).any(0)
        dropped = {
            "dropped_missing": int((asked == 1).sum()),
            "dropped_failed": int(failed.sum()),
            "dropped_undefined": int((~both & (asked == 2) & ~failed).sum()),
        }
        ours, theirs = ours[both], theirs[both]
    else:
        ours, theirs = known(ours), known(theirs)
    return Comparison(
        **vars((statistics.paired if is_paired else statistics.welch)(ours, theirs)),
        **dropped,  # type: ignore[arg-type]
        test="paired" if is_paired else "welch",
        subset=subset,
        metric=metric,
        target=arm.target,
        method=arm.method,
        baseline_target=baseline.target,
        baseline_method=baseline.method,
        n=len(ours),
        baseline_n=len(theirs),
        mean=statistics.mean(ours),
        baseline_mean=statistics.mean(theirs),
    )

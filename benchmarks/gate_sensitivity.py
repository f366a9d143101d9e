"""The nightly gate's false alarms, and the drop in AR that it catches, on resampled real scores.

A night draws 200 records from the headline's. Each has two real responses, and a coin gives one
to the baseline and the other to tonight, so nothing has truly changed. For a drop, each of
tonight's supported claims then turns unsupported with one probability.
"""

import argparse

import numpy as np

from benchmarks.common import share
from benchmarks.headline import REDRAWN
from benchmarks.headline_figures import OURS, arms_of
from cip.config import NightlySettings
from cip.evaluate.metrics import Arm
from cip.nightly.gate import regression_gates

RECORDS = 200


def night(pair: list[Arm], spoilt: float, rng: np.random.Generator) -> bool:
    """Whether the gate fails."""
    drawn = rng.integers(len(pair[0].values["ar"]), size=RECORDS)
    coin = rng.integers(2, size=RECORDS)
    both = {name: np.array([arm.values[name] for arm in pair]) for name in pair[0].values}
    before, after = ({n: v[side, drawn] for n, v in both.items()} for side in (coin, 1 - coin))
    supported = np.nan_to_num(after["ac"]).astype(int)
    after["ar"] *= rng.binomial(supported, 1 - spoilt) / np.maximum(supported, 1)
    arms = ([Arm("small", OURS, values)] for values in (after, before))
    return any(gate.passed is False for gate in regression_gates(*arms, NightlySettings().alpha))


def measure(title: str, pair: list[Arm], nights: int) -> None:
    rng = np.random.default_rng(0)
    print(f"{title}, from {len(pair[0].values['ar'])} records")
    print(f"  False alarms: {share([night(pair, 0, rng) for _ in range(nights)])}")
    ar = np.nanmean([arm.values["ar"] for arm in pair])
    low, high = 0, 32  # hundredths of AR
    while high - low > 1:
        middle = (low + high) // 2
        caught = np.mean([night(pair, middle / 100 / ar, rng) for _ in range(nights // 10)])
        low, high = (low, middle) if caught >= 0.9 else (middle, high)
    print(f"  Caught nine times in ten: a drop of {high / 100} from {ar:.2f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nights", type=int, default=2000)
    count = parser.parse_args().nights
    measure("The same prompt with another seed", arms_of([OURS, REDRAWN]), count)
    measure("Another prompt altogether", arms_of([OURS, "rag"]), count)

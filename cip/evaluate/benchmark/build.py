"""Build a long-context benchmark from published question sets."""

import random
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cip.errors import CipError
from cip.evaluate.benchmark.items import Item
from cip.evaluate.benchmark.mix import Shares, choose, quotas
from cip.evaluate.benchmark.padding import Padder
from cip.score.density import count_tokens


@dataclass(frozen=True)
class Mix:
    size: int
    lengths: Shares
    positions: Shares
    datasets: Shares | None = None  # None takes equally from those at hand
    domains: Shares | None = None


@dataclass(frozen=True)
class Tally:
    column: str
    value: str
    wanted: int | None
    built: int


def token_range(name: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d+(?:\.\d+)?)k?-(\d+(?:\.\d+)?)k", name)
    if not found or float(found[1]) >= float(found[2]):
        raise CipError(f"--lengths has {name!r}. Give thousands of tokens, as in 4-8k=40,8-12k=60.")
    return round(1000 * float(found[1])), round(1000 * float(found[2]))


def build(items: Sequence[Item], mix: Mix, seed: int) -> list[dict[str, Any]]:
    ranges = {name: token_range(name) for name in mix.lengths}
    rng = random.Random(seed)
    datasets = mix.datasets or dict.fromkeys((item.dataset for item in items), 1.0)
    chosen = choose(items, mix.size, datasets, mix.domains, rng)
    if not chosen:
        raise CipError(
            "No question is in those --datasets and --domains. Add sources, or widen them."
        )
    lengths, positions = (
        _dealt(shares, len(chosen), rng) for shares in (mix.lengths, mix.positions)
    )
    padder, rows = Padder(items), []
    for item, length, position in zip(chosen, lengths, positions, strict=True):
        low, high = ranges[length]
        # Clear of both ends, so that a prompt around a `4-8k` context fits an 8K window.
        wanted = round(low + (high - low) * rng.uniform(0.1, 0.9))
        context = padder.pad(item, wanted, position, rng)
        tokens = count_tokens(context)
        fitting = [name for name, (low, high) in ranges.items() if low <= tokens <= high]
        rows.append(
            {
                "id": f"{item.dataset}-{item.key}",
                "question": item.question.strip(),
                "context": context,
                "answers": item.answers,
                "evidence": (item.evidence or item.passages) if item.answers else [],
                "dataset": item.dataset,
                "domain": item.domain,
                "length": length if length in fitting else next(iter(fitting), "other"),
                "position": position,
                "tokens": tokens,
            }
        )
    return rows


def tally(rows: Sequence[dict[str, Any]], mix: Mix) -> list[Tally]:
    """What was asked for, beside what the sources allowed."""
    tallies = [Tally("rows", "all", mix.size, len(rows))]
    for column in ("dataset", "domain", "length", "position"):
        shares = getattr(mix, f"{column}s")
        wanted, built = quotas(shares, mix.size) if shares else {}, Counter(r[column] for r in rows)
        for value in {**wanted, **built}:
            tallies.append(
                Tally(column, value, wanted.get(value, 0) if shares else None, built[value])
            )
    return tallies


def _dealt(shares: Shares, size: int, rng: random.Random) -> list[str]:
    return rng.sample(list(Counter(quotas(shares, size)).elements()), size)

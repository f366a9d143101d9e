"""Fit the selector's and the search planner's weights, on `tune` rows only."""

import json
import random
import re
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.common import arguments, quote_spans, read_split
from cip.config import ExtractorSettings
from cip.extract.planner import gaps
from cip.extract.retrieval import open_ranker
from cip.extract.selection import features
from cip.extract.selection.hops import Ranker, rank
from cip.extract.selection.select import select
from cip.text.document import Document
from cip.training.logistic import fit_logistic

Row = dict[str, Any]
# The planner's cut is set so that this share of multi-hop gaps in the fitting rows is noticed.
GAPS_NOTICED = 0.84
document_of = cache(Document)


def fit_selector(rows: list[Row], ranker: Ranker | None) -> dict[str, float]:
    described, labels, weights = [], [], []
    for row in rows:
        document, quotes = document_of(row["context"]), quote_spans(row)
        found = features.describe(
            document, row["question"], rank(document, row["question"], ranker)
        )
        spans = [document.sentences[index].span for index in found]
        gold = [any(s.overlap(q) > 0.3 * min(s.length, q.length) for q in quotes) for s in spans]
        described += found.values()
        labels += gold
        # Each question counts alike, however many sentences its evidence has.
        weights += [2 / max(2, sum(gold)) if is_gold else 1.0 for is_gold in gold]
    return fit_logistic(described, labels, weights, inverse_penalty=3)


def with_gaps(rows: list[Row], rng: random.Random) -> Iterator[tuple[str, str, bool, bool]]:
    """Question, context, whether a paragraph was taken out, and whether it takes several."""
    for row in rows:
        paragraphs = re.split(r"\n\n", row["context"])
        needed = [p for p in paragraphs if any(quote in p for quote in row["evidence"])]
        yield row["question"], row["context"], False, len(needed) > 1
        for lost in needed[:2] if len(needed) > 1 else needed[: rng.random() < 0.3]:
            context = "\n\n".join(p for p in paragraphs if p != lost)
            yield row["question"], context, True, len(needed) > 1


def fit_planner(rows: list[Row], gap_rows: list[Row], ranker: Ranker | None) -> dict[str, float]:
    cases = list(with_gaps(rows, random.Random(0)))
    cases += [(row["question"], row["context"], bool(row["missing"]), True) for row in gap_rows]
    described = []
    for question, context, _, _ in cases:
        document = document_of(context)
        selection = select(document, question, ranker, budget=len(context))
        described.append(gaps.describe_gap(document, question, selection.ranking, selection.chance))
    weights = fit_logistic(described, [gap for _, _, gap, _ in cases], inverse_penalty=3)
    scores = np.array(
        [sum(weights[name] * value for name, value in row.items()) for row in described]
    )
    gap, several = (np.array([case[part] for case in cases]) for part in (2, 3))
    weights["bias"] = round(-float(np.quantile(scores[gap & several], 1 - GAPS_NOTICED)), 4)
    asks = scores + weights["bias"] > 0
    print(
        f"On the fitting rows, a query is sent for {asks[~gap].mean():.0%} of whole contexts "
        f"and {asks[~gap & several].mean():.0%} of the whole multi-hop ones."
    )
    return weights


def remembering(ranker: Ranker, seen: dict[tuple[str, str], float]) -> Ranker:
    def score(pairs):
        new = [pair for pair in pairs if pair not in seen]
        seen.update(zip(new, ranker(new), strict=True))
        return np.array([seen[pair] for pair in pairs])

    return score


def fit(data: Path, ranker: Ranker) -> None:
    rows = [row for row in read_split(data / "longqa.parquet", "tune") if row["evidence"]]
    gap_rows = read_split(data / "gaps.parquet", "tune")
    # The selector first, since the planner's features come from it.
    for path, fitter in (
        (features.WEIGHTS_FILE, partial(fit_selector, rows)),
        (gaps.WEIGHTS_FILE, partial(fit_planner, rows, gap_rows)),
    ):
        fitted = {"ranker": fitter(ranker), "words": fitter(None)}
        path.write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    fit(
        arguments(__doc__).parse_args().data,
        remembering(open_ranker(ExtractorSettings().ranker), {}),
    )

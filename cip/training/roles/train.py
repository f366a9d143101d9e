"""Fit the role classifier: python -m cip.training.roles.train DATA"""

import argparse
import json
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from cip.resources import ROLE_WEIGHTS
from cip.score.claims.roles import ROLES, choose_role, features
from cip.training.roles.dataset import Example, examples, word_classes

_LEAST_COUNT = 4
_MOST_FEATURES = 25_000
_INVERSE_PENALTY = 0.5
_FOLDS = 5


def fit(rows: Sequence[Example], classes: Mapping[str, str]) -> dict[str, list[float]]:
    """Return each feature's weight for each role. A first fit chooses the features to keep."""
    found = [features(row.text, classes) for row in rows]
    labels = [ROLES.index(row.role) for row in rows]
    counts = Counter(name for names in found for name in names)
    weights = _fit(found, labels, [name for name in counts if counts[name] >= _LEAST_COUNT])
    strongest = sorted(weights, key=lambda name: (-np.ptp(weights[name]), name))
    return _fit(found, labels, ["bias", *strongest[:_MOST_FEATURES]])


def held_out_roles(rows: Sequence[Example], classes: Mapping[str, str]) -> Counter[tuple[str, str]]:
    """Count true and given roles for a fifth of the groups, after a fit on the others."""
    held = {row.group for row in rows if zlib.crc32(row.group.encode()) % _FOLDS == 0}
    weights = fit([row for row in rows if row.group not in held], classes)
    outcomes: Counter[tuple[str, str]] = Counter()
    for row in (row for row in rows if row.group in held):
        logits = np.sum([weights[n] for n in features(row.text, classes) if n in weights], axis=0)
        outcomes[row.role, choose_role(np.exp(logits - np.logaddexp.reduce(logits)).tolist())] += 1
    return outcomes


def _fit(found: list[set[str]], labels: list[int], kept: list[str]) -> dict[str, list[float]]:
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression

    vocabulary = sorted(set(kept))
    matrix = CountVectorizer(analyzer=list, vocabulary=vocabulary).transform(found)
    model = LogisticRegression(C=_INVERSE_PENALTY, max_iter=300, fit_intercept=False)
    return dict(zip(vocabulary, model.fit(matrix, labels).coef_.T.round(2).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of benchmark files")
    parser.add_argument("--output", type=Path, default=ROLE_WEIGHTS)
    parser.add_argument("--check", action="store_true", help="measure on held-out patterns only")
    options = parser.parse_args()
    rows, classes = examples(options.data), word_classes()
    print(dict(Counter(row.role for row in rows)))
    if options.check:
        for (role, given), count in sorted(held_out_roles(rows, classes).items()):
            print(f"{role} taken for {given}: {count}")
    else:
        model = {"classes": classes, "weights": fit(rows, classes)}
        options.output.write_text(json.dumps(model, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()

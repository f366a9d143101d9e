"""Fit the two logistic models of `cip.score.verifier.Calibration`."""

from collections.abc import Mapping, Sequence

from cip.score.verdicts import claim_features, claim_probability, entailments
from cip.score.verifier import Calibration, Verifier, response_features
from cip.training.logistic import fit_logistic
from cip.training.verifier.dataset import Judged, LabelledClaim

# Made claims teach what natural ones rarely show, but must not set the threshold.
_MADE_SHARE = 0.2
# Most claims of real answers are true. On held-back ones, a share of 0.6 doubts half again as many
# true claims, and catches a tenth more of the false ones.
_SUPPORTED_SHARE = 0.7


def calibrate(
    verifier: Verifier, tasks: Mapping[str, Sequence[Judged]], made: Sequence[LabelledClaim]
) -> Calibration:
    """Every task weighs the same, and its odds are set so that one half is a good cut."""
    groups = [[claim for one in task for claim in one.claims] for task in tasks.values()]
    shares = [*[1 / max(len(groups), 1)] * len(groups), _MADE_SHARE]
    features, labels, weights = [], [], []
    for claims, share in zip([*groups, list(made)], shares, strict=True):
        found = entailments([claim.inspection for claim in claims], verifier)
        features += [
            claim_features(c.inspection, e) for c, e in zip(claims, found, strict=True) if e
        ]
        own = [claim.label == "supported" for claim in claims]
        labels += own
        weights += _balanced(own, share, _SUPPORTED_SHARE)
    by_claim = Calibration(
        fit_logistic(features, labels, [w * len(labels) / 2 for w in weights]), {}
    )

    features, labels, weights = [], [], []
    for task in tasks.values():
        for one in task:
            pairs = zip(one.inspections, entailments(one.inspections, verifier), strict=True)
            features.append(response_features([claim_probability(*p, by_claim) for p in pairs]))
        own = [one.row.is_faithful for one in task]
        labels += own
        weights += _balanced(own, 1 / len(tasks), 0.5)
    by_response = fit_logistic(features, labels, [w * len(labels) for w in weights])
    return Calibration(by_claim.claim, by_response)


def _balanced(labels: Sequence[bool], total: float, true_share: float) -> list[float]:
    counts = {True: sum(labels), False: len(labels) - sum(labels)}
    return [total * (true_share if label else 1 - true_share) / counts[label] for label in labels]

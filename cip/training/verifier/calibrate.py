"""Fit the two logistic models of `cip.score.verifier.Calibration`."""

from collections.abc import Mapping, Sequence

from cip.config import ScorerSettings
from cip.score.inspection import Inspection
from cip.score.readings import ClaimReader
from cip.score.verdicts import PRIOR_ODDS, claim_features, claim_probability
from cip.score.verifier import Calibration, Entailment, Verifier, response_features
from cip.training.logistic import fit_logistic
from cip.training.verifier.dataset import Judged, LabelledClaim

# Made claims teach what natural ones rarely show, but must not set the threshold.
_MADE_SHARE = 0.2
_SUPPORTED_SHARE = PRIOR_ODDS / (1 + PRIOR_ODDS)


def calibrate(
    verifier: Verifier, tasks: Mapping[str, Sequence[Judged]], made: Sequence[LabelledClaim]
) -> Calibration:
    """Every task weighs the same, and its odds are set so that one half is a good cut."""
    reader = ClaimReader(verifier, ScorerSettings().embedder)
    groups = [[claim for one in task for claim in one.claims] for task in tasks.values()]
    shares = [*[1 / max(len(groups), 1)] * len(groups), _MADE_SHARE]
    features, labels, weights = [], [], []
    for claims, share in zip([*groups, list(made)], shares, strict=True):
        found = _entailments([claim.inspection for claim in claims], reader)
        features += [
            claim_features(c.inspection, e) for c, e in zip(claims, found, strict=True) if e
        ]
        own = [claim.label == "supported" for claim in claims]
        labels += own
        weights += _balanced(own, share, _SUPPORTED_SHARE)
    # It tells little beside the entailment, and a fit can give it the wrong sign.
    for own_features in features:
        del own_features["contradiction"]
    by_claim = Calibration(
        fit_logistic(features, labels, [w * len(labels) / 2 for w in weights]), {}
    )

    features, labels, weights = [], [], []
    for task in tasks.values():
        for one in task:
            pairs = zip(one.inspections, _entailments(one.inspections, reader), strict=True)
            features.append(response_features([claim_probability(*p, by_claim) for p in pairs]))
        own = [one.row.is_faithful for one in task]
        labels += own
        weights += _balanced(own, 1 / len(tasks), 0.5)
    by_response = fit_logistic(features, labels, [w * len(labels) for w in weights])
    return Calibration(by_claim.claim, by_response)


def _entailments(inspections: Sequence[Inspection], reader: ClaimReader) -> list[Entailment | None]:
    return [reading.entailment if reading else None for reading in reader.read(inspections)]


def _balanced(labels: Sequence[bool], total: float, true_share: float) -> list[float]:
    counts = {True: sum(labels), False: len(labels) - sum(labels)}
    return [total * (true_share if label else 1 - true_share) / counts[label] for label in labels]

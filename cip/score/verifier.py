"""The entailment model, and the calibration that turns all signals into probabilities."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cip.config import ScorerSettings
from cip.errors import CipError
from cip.models.encoders import PairClassifier
from cip.resources import VERIFIER_ADAPTER

CALIBRATION_FILE = "calibration.json"
CALIBRATION_FORMAT = 1
_SUPPORT_LABELS = ("entailment", "supported", "consistent", "entailed")
_LOGIT_LIMIT = 8.0


@dataclass(frozen=True)
class Entailment:
    logit: float  # log-odds that the premise entails the claim
    contradiction: float  # probability

    @property
    def is_opposed(self) -> bool:
        return self.contradiction > 0.5


@dataclass(frozen=True)
class Calibration:
    """Two logistic models. Without fitted ones, the entailment model's own odds stand."""

    claim: Mapping[str, float]
    response: Mapping[str, float]

    @staticmethod
    def load(adapter: Path | None) -> "Calibration":
        if adapter is None:
            return Calibration({"entailment": 1.0}, {"weakest": 1.0})
        stored = json.loads((adapter / CALIBRATION_FILE).read_text())
        return Calibration(stored["claim"], stored["response"])

    def claim_probability(self, features: Mapping[str, float]) -> float:
        return _logistic(self.claim, features)

    def support(self, probabilities: Sequence[float]) -> float:
        # The fit comes from long responses. A short one is never surer than its best claim.
        return min(_logistic(self.response, response_features(probabilities)), max(probabilities))


def response_features(probabilities: Sequence[float]) -> dict[str, float]:
    clipped = np.clip(probabilities, 1e-3, 1 - 1e-3)
    doubt = (1 - clipped) / clipped
    return {
        "weakest": -float(np.log(doubt.max())),
        "all": -float(np.log(np.sqrt(doubt).sum())),
        "count": math.log(len(probabilities)),
    }


def adapter_folder(settings: ScorerSettings) -> Path | None:
    if settings.adapter == "shipped":
        return VERIFIER_ADAPTER if settings.model == ScorerSettings().model else None
    if settings.adapter and not (Path(settings.adapter) / CALIBRATION_FILE).is_file():
        raise CipError(
            f"scorer.adapter: {settings.adapter} has no {CALIBRATION_FILE}. "
            "Name a folder made by `cip verifier train`, or set it to null."
        )
    return Path(settings.adapter) if settings.adapter else None


def model_labels(folder: Path) -> list[str]:
    config = json.loads((folder / "config.json").read_text())
    return [label.lower() for label in config.get("id2label", {0: "none"}).values()]


def support_label(labels: Sequence[str], model: str) -> int:
    for index, label in enumerate(labels):
        if label in _SUPPORT_LABELS:
            return index
    raise CipError(
        f"scorer.model: {model} has the labels {', '.join(labels)}. "
        f"Choose a model with one of: {', '.join(_SUPPORT_LABELS)}."
    )


class Verifier:
    def __init__(self, model: str, adapter: Path | None) -> None:
        self._classifier = PairClassifier(model, adapter)
        self._support = support_label(self._classifier.labels, model)

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Entailment]:
        """Each pair is a premise and a claim."""
        labels, judged = self._classifier.labels, []
        for logits in self._classifier.logits(pairs):
            others = np.logaddexp.reduce(np.delete(logits, self._support))
            logit = float(np.clip(logits[self._support] - others, -_LOGIT_LIMIT, _LOGIT_LIMIT))
            shares = dict(zip(labels, np.exp(logits - np.logaddexp.reduce(logits)), strict=True))
            judged.append(Entailment(logit, float(shares.get("contradiction", 0.0))))
        return judged


def _logistic(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    values = {"bias": 1.0, **features}
    return 1 / (1 + math.exp(-sum(weight * values[name] for name, weight in weights.items())))

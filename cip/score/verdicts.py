"""Weigh the graph, the guards and the entailment model into one verdict for a claim."""

from dataclasses import dataclass
from typing import Literal

from cip.score.inspection import Inspection
from cip.score.verifier import Calibration, Entailment

Verdict = Literal["supported", "contradicted", "unsupported"]
THRESHOLD = 0.5
_PATH_FLOOR = 0.6  # a path supports its claim, whatever the model thinks
_VETO_FACTOR = 0.1  # keeps a vetoed claim under the threshold, and its rank among the others
_GRAPH_ONLY = {True: 0.95, False: 0.05}
_REASONS = {
    "no_source": "No source sentence shares a word with it.",
    "number": "The source does not give this figure.",
    "negation": "One of the claim and the source denies what the other says.",
    "direction": "The source has cause and effect the other way round.",
    "correlation": "The source states a correlation, not a cause.",
    "answer": "The source sentences on this question do not hold the answer.",
}


@dataclass(frozen=True)
class JudgedClaim:
    text: str
    verdict: Verdict
    probability: float
    decided_by: str  # graph, entailment, no_source, or the name of a guard
    reason: str
    on_path: bool  # supported by Algorithm 1 alone
    causal: bool
    # Where the response says it, and the source sentence that bears most on it.
    response_start: int
    response_end: int
    source_url: str | None
    start_char: int | None
    end_char: int | None
    source_text: str | None


def claim_features(inspection: Inspection, entailment: Entailment) -> dict[str, float]:
    return inspection.features | {"entailment": entailment.logit}


def claim_probability(
    inspection: Inspection, entailment: Entailment | None, calibration: Calibration
) -> float:
    if entailment is None:
        probability = _GRAPH_ONLY[bool(inspection.graph.path)]
    else:
        probability = calibration.claim_probability(claim_features(inspection, entailment))
    if inspection.veto or not inspection.evidence.premise:
        return probability * _VETO_FACTOR
    return _PATH_FLOOR + (1 - _PATH_FLOOR) * probability if inspection.graph.path else probability


def _by_likeness(probability: float) -> str:
    return "The source says so." if probability >= THRESHOLD else "The source does not say so."


def judge(
    inspection: Inspection, entailment: Entailment | None, calibration: Calibration
) -> JudgedClaim:
    claim, veto, path = inspection.claim, inspection.veto, inspection.graph.path
    probability = claim_probability(inspection, entailment, calibration)
    source = next(iter(path or inspection.evidence.premise), None)
    contradicted = veto.contradicts if veto else bool(entailment and entailment.contradiction > 0.5)
    verdict: Verdict = "contradicted" if contradicted and source else "unsupported"
    decided_by: str
    if veto or not source:
        decided_by = veto.guard if veto else "no_source"
    else:
        decided_by = "graph" if path or entailment is None else "entailment"
    return JudgedClaim(
        text=claim.text,
        verdict="supported" if probability >= THRESHOLD else verdict,
        probability=round(probability, 4),
        decided_by=decided_by,
        reason=_REASONS.get(decided_by) or _by_likeness(probability),
        on_path=bool(path) and veto is None,
        causal=bool(claim.causes),
        response_start=claim.span.start,
        response_end=claim.span.end,
        source_url=source.url if source else None,
        start_char=source.span.start if source else None,
        end_char=source.span.end if source else None,
        source_text=source.text if source else None,
    )

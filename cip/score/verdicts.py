"""Weigh the exact checks, the graph and the entailment model into one verdict for a claim."""

from collections.abc import Sequence
from dataclasses import dataclass

from cip.score.inspection import Inspection
from cip.score.readings import ClaimReader, Reading
from cip.score.rulings import Verdict, quoted
from cip.score.source_sentence import SourceSentence, excerpt
from cip.score.verifier import Calibration, Entailment

THRESHOLD = 0.5
_PATH_FLOOR = 0.6  # A path supports its claim, whatever the model thinks.
_VETO_FACTOR = 0.1  # This keeps a vetoed claim under the threshold, and its rank among the others.
SETTLED = {True: 0.95, False: 0.05}
_SAME_MATTER, _NEAR_COPY = 0.5, 0.75  # shares of a claim's words
_MOST_NEW_WORDS = 5
# The calibration is fitted at these odds that a claim is true, so fit it again if they change.
# Odds of 7 to 3 doubt twice as many true held-back claims, and catch a sixth more false ones.
PRIOR_ODDS = 4


@dataclass(frozen=True)
class JudgedClaim:
    text: str
    verdict: Verdict
    probability: float
    decided_by: str  # graph, entailment, no_source, or the name of an exact check
    reason: str
    on_path: bool  # supported by Algorithm 1 alone
    causal: bool
    # These say where the response makes it, and which source sentence bears most on it.
    response_start: int
    response_end: int
    source_url: str | None
    start_char: int | None
    end_char: int | None
    source_text: str | None


def judge_all(
    inspections: Sequence[Inspection], reader: ClaimReader | None, calibration: Calibration
) -> list[JudgedClaim]:
    """Give each claim its verdict. Those that need the entailment model go through it together."""
    readings = reader.read(inspections) if reader else [None] * len(inspections)
    return [judge(*pair, calibration) for pair in zip(inspections, readings, strict=True)]


def claim_features(inspection: Inspection, entailment: Entailment) -> dict[str, float]:
    return inspection.features | {
        "entailment": entailment.logit,
        "contradiction": entailment.contradiction,
    }


def claim_probability(
    inspection: Inspection, entailment: Entailment | None, calibration: Calibration
) -> float:
    ruling = inspection.ruling
    if ruling and ruling.verdict == "supported":
        return SETTLED[True]
    if entailment is None:
        probability = SETTLED[bool(inspection.graph.path)]
    else:
        probability = calibration.claim_probability(claim_features(inspection, entailment))
        is_altered = entailment.is_opposed and inspection.features["in_best"] >= _NEAR_COPY
        if inspection.is_loosely_tied or (is_altered and entailment.logit < 0):
            # A loose or altered claim gets even odds.
            probability /= probability + PRIOR_ODDS * (1 - probability)
    if ruling or not inspection.evidence.premise:
        return probability * _VETO_FACTOR
    return _PATH_FLOOR + (1 - _PATH_FLOOR) * probability if inspection.graph.path else probability


def judge(inspection: Inspection, reading: Reading | None, calibration: Calibration) -> JudgedClaim:
    claim, ruling, path = inspection.claim, inspection.ruling, inspection.graph.path
    entailment = reading.entailment if reading else None
    probability = claim_probability(inspection, entailment, calibration)
    by_meaning = reading.sentences if reading and probability >= THRESHOLD else ()
    sentences = path or by_meaning or inspection.evidence.premise
    source = (ruling and ruling.sentence) or next(iter(sentences), None)
    verdict: Verdict
    decided_by: str
    if ruling:
        verdict, decided_by, reason = ruling.verdict, ruling.check, ruling.reason
    elif source is None:
        verdict, decided_by, reason = "unsupported", "no_source", "No source shares a word with it."
    else:
        verdict = _weighed(probability, inspection, entailment)
        decided_by = "graph" if path or entailment is None else "entailment"
        reason = _reason(inspection, verdict, sentences)
    return JudgedClaim(
        text=claim.text,
        verdict=verdict,
        probability=round(probability, 4),
        decided_by=decided_by,
        reason=reason,
        on_path=bool(path) and ruling is None,
        causal=bool(claim.causes),
        response_start=claim.span.start,
        response_end=claim.span.end,
        source_url=source.url if source else None,
        start_char=source.span.start if source else None,
        end_char=source.span.end if source else None,
        source_text=source.text if source else None,
    )


def _weighed(probability: float, inspection: Inspection, entailment: Entailment | None) -> Verdict:
    if probability >= THRESHOLD:
        return "supported"
    # The model also calls a claim contradicted by a source that is about something else.
    is_opposed = entailment is not None and entailment.is_opposed
    common = inspection.evidence.words & inspection.evidence.premise[0].scoped_terms
    is_on_matter = inspection.features["in_best"] >= _SAME_MATTER and any(map(str.isalpha, common))
    return "contradicted" if is_opposed and is_on_matter else "unsupported"


def _reason(inspection: Inspection, verdict: Verdict, sentences: Sequence[SourceSentence]) -> str:
    best = quoted(excerpt(sentences[0], inspection.evidence.words))
    if verdict == "supported":
        more = {1: "", 2: ", with one more sentence"}.get(
            len(sentences), f", with {len(sentences) - 1} more sentences"
        )
        return f"It follows from {best}{more}."
    if verdict == "contradicted":
        return f"The source says otherwise: {best}."
    if new := inspection.new_words[:_MOST_NEW_WORDS]:
        return f"The nearest source, {best}, says nothing of {', '.join(map(quoted, new))}."
    return f"The nearest source, {best}, has its words but does not say this."

"""Decides what goes to the judge, and takes its word into the score."""

from dataclasses import replace

from cip.config import ScorerSettings
from cip.score.claims.markup import without_markup, without_reasoning
from cip.score.judge.judging import Ask, JudgeError, Judging
from cip.score.judge.passages import fits
from cip.score.judge.replies import Opinion
from cip.score.language import foreign_language
from cip.score.rulings import Verdict, quoted
from cip.score.scorer import Examined
from cip.score.verdicts import SETTLED, JudgedClaim
from cip.text.sentences import split_sentences
from cip.text.spans import Span

_WEIGHED = ("entailment", "graph")
_VERDICTS: dict[str, Verdict] = {
    "supported": "supported",
    "contradicted": "contradicted",
    "unsupported": "unsupported",
}


def referred(examined: Examined, settings: ScorerSettings, ask: Ask) -> Examined:
    """Return the response as the judge sees it. It computes little, and mostly waits."""
    judging = Judging(ask, examined.case.record, settings.judge_chars)
    try:
        refer = _refer_foreign if examined.language else _refer
        examined = refer(examined, judging, settings)
    except JudgeError as error:
        examined = replace(examined, error=str(error))
    return replace(examined, judge_calls=judging.calls, judge_cost_usd=judging.cost_usd)


def is_doubtful(claim: JudgedClaim, sure: float) -> bool:
    """An exact check that merely found nothing proves nothing, however low its probability."""
    found_nothing = claim.verdict == "unsupported" and claim.decided_by not in _WEIGHED
    return found_nothing or 1 - sure < claim.probability < sure


def _refer(examined: Examined, judging: Judging, settings: ScorerSettings) -> Examined:
    everything, judged = settings.verifier == "judge", list(examined.judged)
    sent = [
        at for at, claim in enumerate(judged) if everything or is_doubtful(claim, settings.sure)
    ]
    opinions = judging.verdicts(
        [judged[at].text for at in sent],
        examined.sources,
        [examined.inspections[at].evidence for at in sent],
    )
    for at, opinion in zip(sent, opinions, strict=True):
        judged[at] = _with_opinion(judged[at], opinion)
    response, correct = examined.response, examined.correct
    # The local grade is sure of a refusal, and of a short answer that matches a gold one.
    is_sure = correct and len(judged) <= 1 if judged else response.abstains or correct
    if examined.case.record.answers and (everything or not is_sure):
        correct = judging.grade(response.answer)
    return replace(examined, judged=judged, correct=correct)


def _refer_foreign(examined: Examined, judging: Judging, settings: ScorerSettings) -> Examined:
    """The English rules cannot split this text into claims, so each sentence is judged whole."""
    record, response = examined.case.record, examined.response
    languages = {foreign_language(text, ()) for text in (response.answer, record.context)}
    if len(languages - {None}) > 1 and not fits(examined.sources, settings.judge_chars):
        reason = (
            "the response and its sources are in different languages, so the judge must see the "
            "sources whole; raise scorer.judge_chars"
        )
        return replace(examined, unjudged=reason)
    plain = without_markup(without_reasoning(examined.case.reply.text))
    claims = [_unjudged(sentence.span, plain) for sentence in split_sentences(plain)]
    opinions = list(judging.verdicts([claim.text for claim in claims], examined.sources))
    judged = [
        _with_opinion(claim, opinion)
        for claim, opinion in zip(claims, opinions, strict=True)
        if opinion.verdict in _VERDICTS
    ]
    said = [opinion.verdict for opinion in opinions if opinion.verdict != "no_claim"]
    correct, f1 = examined.correct, examined.f1
    if record.answers:
        correct = judging.grade(response.answer)
    elif record.answers is not None:
        correct = said[:1] == ["refusal"]
        f1 = float(correct)
    response = replace(response, abstains="refusal" in said)
    return replace(
        examined, response=response, judged=judged, correct=correct, f1=f1, unjudged=None
    )


def _unjudged(span: Span, response: str) -> JudgedClaim:
    text = " ".join(span.of(response).split())
    return JudgedClaim(text, "unsupported", 0, "", "", False, False, *span, None, None, None, None)


def _with_opinion(claim: JudgedClaim, opinion: Opinion) -> JudgedClaim:
    claim = replace(
        claim,
        verdict=_VERDICTS[opinion.verdict],
        probability=SETTLED[opinion.verdict == "supported"],
        decided_by="judge",
        reason=opinion.reason,
    )
    if opinion.quote is None or (source := opinion.source) is None:
        return claim
    return replace(
        claim,
        reason=f"{opinion.reason} The source says {quoted(opinion.quote)}.",
        source_url=source.url,
        start_char=source.span.start,
        end_char=source.span.end,
        source_text=source.text,
    )

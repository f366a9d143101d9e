"""The score stage: a response's claims, their verdicts, and the metrics over them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Literal

from cip.config import ScorerSettings
from cip.models.interface import Reply
from cip.records import Record
from cip.score.accuracy import accuracy
from cip.score.claims.size import size_fault
from cip.score.claims.split import SplitResponse, split_response
from cip.score.consistency import find_cycle
from cip.score.density import informative_claims, response_tokens
from cip.score.inspection import Inspection, inspect_claims
from cip.score.language import foreign_language
from cip.score.sources import Sources
from cip.score.synonyms import SynonymFinder
from cip.score.verdicts import JudgedClaim, judge_all
from cip.score.verifier import Calibration, Verifier, adapter_folder
from cip.search.results import Finding
from cip.text.parser import load_parser

_SLOTS = 5
Status = Literal[
    "ok", "abstained", "no_claims", "empty", "cut_off", "filtered", "unjudged", "too_long", "error"
]

# A record's methods and targets share their context.
_context_sources = lru_cache(maxsize=4)(Sources)


@dataclass(frozen=True)
class Score:
    """docs/metrics.md defines each field. None means that it does not apply."""

    status: Status
    error: str | None = None
    claims: int | None = None
    ar: float | None = None
    ar_graph: float | None = None
    ac: int | None = None
    ac_slot: int | None = None
    causal_claims: int | None = None
    ccs: int | None = None
    ccs_grounded: int | None = None
    cycle: list[str] | None = None
    eid: float | None = None
    eid_input: float | None = None
    support: float | None = None
    hallucinated: bool | None = None
    abstains: bool | None = None
    correct: bool | None = None
    f1: float | None = None
    judged: list[JudgedClaim] = field(default_factory=list)


@dataclass(frozen=True)
class Case:
    record: Record
    reply: Reply
    findings: Sequence[Finding] = ()  # the search results that were in the reply's prompt


@dataclass(frozen=True)
class _Inspected:
    response: SplitResponse
    inspections: list[Inspection]


class Scorer:
    def __init__(self, settings: ScorerSettings) -> None:
        self._settings = settings
        load_parser()  # now, or the first response's seconds would include it
        neural = settings.verifier == "entailment"
        adapter = adapter_folder(settings) if neural else None
        self._verifier = Verifier(settings.model, adapter) if neural else None
        self._synonyms = (
            SynonymFinder(settings.embedder, self._verifier) if self._verifier else None
        )
        self._calibration = Calibration.load(adapter)

    def score(self, record: Record, reply: Reply, findings: Sequence[Finding] = ()) -> Score:
        return self.score_all([Case(record, reply, findings)])[0]

    def score_all(self, cases: Sequence[Case]) -> list[Score]:
        """The claims of all the cases go through the entailment model together."""
        found = list(map(self._inspect, cases))
        inspections = [i for one in found if isinstance(one, _Inspected) for i in one.inspections]
        judged = iter(judge_all(inspections, self._verifier, self._calibration))
        return [
            self._conclude(case, one, list(islice(judged, len(one.inspections))))
            if isinstance(one, _Inspected)
            else one
            for case, one in zip(cases, found, strict=True)
        ]

    def _inspect(self, case: Case) -> _Inspected | Score:
        """A score at once, where there is nothing to judge."""
        record, reply, findings = case.record, case.reply, case.findings
        if reply.status in ("too_long", "error", "filtered"):
            return Score(reply.status, reply.error)
        if fault := size_fault(reply.text, record.question):
            return Score("too_long", fault)
        if not reply.text.strip():
            blank = SplitResponse("", [], abstains=False, opens_by_abstaining=False)
            correct, f1 = accuracy(blank, record.answers)
            status: Status = "cut_off" if reply.status == "cut_off" else "empty"
            return Score(status, reply.error, claims=0, ac=0, ac_slot=0, correct=correct, f1=f1)
        response = split_response(reply.text, record.question)
        if language := self._foreign(record, response):
            correct, f1 = accuracy(response, record.answers)
            reason = f"the text is in {language!r}, which is not in scorer.languages"
            return Score("unjudged", reason, correct=correct, f1=f1)

        sources = (
            Sources(record.context, findings, record.origins)
            if findings
            else _context_sources(record.context, (), record.origins)
        )
        return _Inspected(response, inspect_claims(response.claims, sources, record.question))

    def _conclude(self, case: Case, inspected: _Inspected, judged: list[JudgedClaim]) -> Score:
        record, reply = case.record, case.reply
        response, inspections = inspected.response, inspected.inspections
        entails = self._verifier.judge if self._verifier else None
        correct, f1 = accuracy(response, record.answers, entails)
        supported = [claim.verdict == "supported" for claim in judged]
        causal = [claim for claim in judged if claim.causal]
        cycle = find_cycle(response.claims, self._synonyms)
        informative = informative_claims(
            record.question,
            reply.text,
            [i for i, ok in zip(inspections, supported, strict=True) if ok],
        )
        support = self._calibration.support([c.probability for c in judged]) if judged else None
        if reply.status == "cut_off":
            status: Status = "cut_off"
        else:
            status = "ok" if judged else "abstained" if response.abstains else "no_claims"
        grounded = not cycle and all(claim.verdict == "supported" for claim in causal)
        return Score(
            status,
            claims=len(judged),
            ar=sum(supported) / len(judged) if judged else None,
            ar_graph=sum(claim.on_path for claim in judged) / len(judged) if judged else None,
            ac=sum(supported),
            ac_slot=sum(supported[:_SLOTS]),
            causal_claims=len(causal),
            ccs=int(cycle is None),
            ccs_grounded=int(grounded) if causal else None,
            cycle=cycle,
            eid=100 * informative / response_tokens(response) if judged else None,
            eid_input=1000 * informative / reply.input_tokens
            if judged and reply.input_tokens
            else None,
            support=support,
            hallucinated=None if support is None else support < 0.5,
            abstains=response.abstains,
            correct=correct,
            f1=f1,
            judged=judged,
        )

    def _foreign(self, record: Record, response: SplitResponse) -> str | None:
        known = self._settings.languages
        # One foreign passage does not make a foreign context, so its start and middle must agree.
        start, middle = (
            foreign_language(text, known)
            for text in (record.context, record.context[len(record.context) // 2 :])
        )
        return foreign_language(response.answer, known) or (start if middle else None)

"""Everything that can be learned about a response's claims without a neural model."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from cip.score.claims.split import Claim
from cip.score.figures.check import FigureCheck, check_figures
from cip.score.figures.reading import Figure
from cip.score.figures.respelling import as_percentage, as_stated
from cip.score.figures.vocabulary import direction
from cip.score.figures.workings import Workings
from cip.score.guards import find_veto
from cip.score.rulings import Ruling, Verdict
from cip.score.source_graph import GraphMatch, check_graph
from cip.score.source_sentence import SourceSentence, read_together
from cip.score.sources import Evidence, Sources, name_terms
from cip.score.superseded import superseded
from cip.text.wording import NEGATION
from cip.text.words import all_stems, terms

_FISCAL_YEAR = re.compile(r"\bFY ?['’]?(?:20)?(\d\d)\b")
_DENIAL = "It is not true that "
_ABSOLUTE = re.compile(r"\b(?:only|all|always|never|every|solely|exclusively|entirely|first)\b")


@dataclass(frozen=True)
class Inspection:
    claim: Claim
    premise: str
    hypothesis: str  # the claim as the entailment model gets it
    evidence: Evidence
    graph: GraphMatch
    ruling: Ruling | None  # what an exact check decided, if one did
    features: dict[str, float]
    new_words: list[str]  # the claim's words that its evidence and the question lack

    @property
    def is_settled(self) -> bool:
        """Whether the entailment model has nothing to add."""
        return not self.premise or bool(self.ruling and self.ruling.verdict == "supported")

    @property
    def is_loosely_tied(self) -> bool:
        """Whether it shares only numbers with its sources, or gives a cause in mostly new words."""
        shared = self.evidence.words & _vocabulary(self.evidence.premise)
        if all(term[0].isdigit() for term in shared):
            return True
        return not self.graph.cause_found and self.features["new_share"] >= 0.5


def inspect_claims(claims: Sequence[Claim], sources: Sources, question: str) -> list[Inspection]:
    workings = Workings(question, " ".join(claim.text for claim in claims))
    return [_inspect(claim, sources, workings) for claim in claims]


def _inspect(said: Claim, sources: Sources, workings: Workings) -> Inspection:
    if said.text.startswith(_DENIAL):
        # The verdict on a "False" is the reverse of what the exact checks say of the statement.
        inner = _inspect(replace(said, text=said.text.replace(_DENIAL, "")), sources, workings)
        if inner.ruling and inner.ruling.verdict != "unsupported":
            verdict: Verdict = "contradicted" if inner.is_settled else "supported"
            return replace(inner, claim=said, ruling=replace(inner.ruling, verdict=verdict))
    question = workings.question
    evidence = sources.evidence_for(_FISCAL_YEAR.sub(r"20\1", said.text))
    text = as_percentage(said.text, evidence)
    figures = check_figures(text, evidence, sources, workings)
    evidence = _with_figures(evidence, figures)
    claim = replace(said, text=_FISCAL_YEAR.sub(r"20\1", as_stated(text, figures)))
    ruling = figures.ruling
    if ruling is None or ruling.verdict == "supported":
        ruling = superseded(text, evidence, figures, sources) or ruling
    graph = GraphMatch([], reversed=False, cause_found=True)
    if ruling is None:
        graph = check_graph(claim, evidence, sources)
        ruling = find_veto(claim, evidence, graph, question)
    computed = [f"That makes {_change(text, f)}{f.text}." for f in figures.results]
    premise = " ".join([read_together(graph.path) if graph.path else evidence.text, *computed])
    # Neighbours count, since a summary often joins a sentence with the one before it.
    around = [*evidence.nearby, *(s.previous for s in evidence.nearby if s.previous)]
    known = _vocabulary(around).union(
        terms(_FISCAL_YEAR.sub(r"20\1", question)), *map(terms, computed)
    )
    new = {
        term: word
        for word in re.findall(r"\w+", claim.text)
        for term in terms(word)
        if term not in known and not term[0].isdigit()
    }
    features = _overlap(claim.text, evidence, set(new)) | {
        "path": float(bool(graph.path)),
        "veto": float(bool(ruling and ruling.verdict != "supported")),
        "bare": float(claim.answer is not None),
        "figures": float(any(f.quantity for f in [*figures.matches, *figures.results])),
    }
    return Inspection(said, premise, claim.text, evidence, graph, ruling, features, [*new.values()])


def _change(claim: str, result: Figure) -> str:
    """The derivation has checked the direction of a change, so the premise may state it."""
    return {1: "a rise of ", -1: "a fall of ", 0: ""}[direction(claim[: result.span.end])]


def _with_figures(evidence: Evidence, figures: FigureCheck) -> Evidence:
    """Put the sentences and rows that give the claim's figures into its premise."""
    missing = [sentence for sentence in figures.sentences[:3] if sentence not in evidence.premise]
    if not missing:
        return evidence
    if missing[0].cells:
        rows = [sentence for sentence in evidence.premise if sentence in figures.sentences]
        premise = [
            *rows,
            *missing,
            *(s for s in evidence.premise[:2] if not s.table and s not in rows),
        ]
    else:
        premise = [*evidence.premise[:3], *missing[:1]]
    return replace(
        evidence, premise=premise, nearby=list(dict.fromkeys([*premise, *evidence.nearby]))
    )


def _overlap(claim: str, evidence: Evidence, new: set[str]) -> dict[str, float]:
    words = set(terms(claim))
    count = max(len(words), 1)
    pairs = set(pairwise(all_stems(claim)))
    nearby = read_together(evidence.nearby, evidence.words)
    known_pairs = set(pairwise(all_stems(nearby)))
    return {
        "in_best": len(words & _vocabulary(evidence.premise[:1])) / count,
        "in_premise": len(words & _vocabulary(evidence.premise)) / count,
        "new_share": len(new) / count,
        "new_words": math.log1p(len(new)),
        "new_names": math.log1p(len(new & name_terms(claim))),
        "known_pairs": len(pairs & known_pairs) / max(len(pairs), 1),
        "length": math.log1p(len(words)),
        "new_negation": float(bool(NEGATION.search(claim)) and not NEGATION.search(evidence.text)),
        "new_absolute": float(bool({*_ABSOLUTE.findall(claim)} - {*_ABSOLUTE.findall(nearby)})),
        "other_direction": float(direction(claim) * direction(evidence.text) < 0),
    }


def _vocabulary(sentences: Iterable[SourceSentence]) -> frozenset[str]:
    return frozenset().union(*(sentence.scoped_terms for sentence in sentences))

"""Claims with known verdicts: from labelled responses, perturbed sentences and gold answers."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from cip.records import Record, digest
from cip.score.claims.frames import opening_verdict
from cip.score.claims.split import split_response
from cip.score.inspection import Inspection, inspect_claims
from cip.score.sources import Sources
from cip.text.words import names, terms
from cip.training.extractor.examples import Example
from cip.training.verifier.labels import LabelledResponse
from cip.training.verifier.perturb import KINDS, MinimalPair, perturb, reverse_cause

Label = Literal["supported", "contradicted", "not_supported"]
_CALIBRATION_TENTHS = 3
_LONGEST_SENTENCE = 240
_sources = lru_cache(maxsize=8)(Sources)


@dataclass(frozen=True)
class LabelledClaim:
    inspection: Inspection
    label: Label


@dataclass(frozen=True)
class Judged:
    """A labelled response, all of its claims, and those of them whose own label is known."""

    row: LabelledResponse
    inspections: list[Inspection]
    claims: list[LabelledClaim]


def is_for_calibration(source: str) -> bool:
    """A source serves the adapter or the calibration, never both."""
    return int(digest(source), 16) % 10 < _CALIBRATION_TENTHS


def inspect_response(question: str, context: str, response: str) -> list[Inspection]:
    claims = split_response(response, question).claims
    return inspect_claims(claims, _sources(context), question)


def from_response(row: LabelledResponse, others: Sequence[LabelledResponse]) -> Judged:
    """`others` may hold faithful responses to the same source, which clear the claims they make.

    Where only the whole response is labelled, the fault is in its one claim that is not cleared.
    """
    inspections = inspect_response(row.question, row.context, row.response)
    labels = [row.is_supported(inspection.claim) for inspection in inspections]
    if row.hallucinated and not row.spans:
        faithful = (other for other in others if other.is_faithful and other.context == row.context)
        cleared = {
            text for other in faithful for text in _claim_texts(other.response, other.question)
        }
        doubted = [inspection.claim.text not in cleared for inspection in inspections]
        labels = [True if not own else False if sum(doubted) == 1 else None for own in doubted]
    claims = [
        LabelledClaim(inspection, "supported" if supported else "not_supported")
        for inspection, supported in zip(inspections, labels, strict=True)
        if supported is not None and not inspection.is_settled
    ]
    return Judged(row, inspections, claims)


def draw_claims(
    rows: Sequence[LabelledResponse], most: int, ratio: float, rng: random.Random
) -> list[LabelledClaim]:
    """Draw up to `most` distinct claims, with room for `ratio` supported ones to each other one."""
    room = {True: round(most * ratio / (1 + ratio)), False: round(most / (1 + ratio))}
    drawn: dict[bool, dict[tuple[str, str], LabelledClaim]] = {True: {}, False: {}}
    for row in rng.sample(rows, len(rows)):
        if row.is_faithful and len(drawn[True]) >= room[True]:
            continue
        claims = from_response(row, rows).claims
        for claim in rng.sample(claims, len(claims)):
            label = claim.label == "supported"
            if len(drawn[label]) < room[label]:
                drawn[label][claim.inspection.premise, claim.inspection.hypothesis] = claim
        if all(len(drawn[label]) >= room[label] for label in room):
            break
    return [*drawn[True].values(), *drawn[False].values()]


@lru_cache(maxsize=4096)
def _claim_texts(response: str, question: str) -> list[str]:
    return [claim.text for claim in split_response(response, question).claims]


def draw_responses(rows: Sequence[LabelledResponse], most: int, rng: random.Random) -> list[Judged]:
    """Draw whole responses until they hold `most` claims."""
    drawn: list[Judged] = []
    for row in rng.sample(rows, len(rows)):
        if sum(len(judged.inspections) for judged in drawn) >= most:
            break
        drawn.append(from_response(row, rows))
    return [judged for judged in drawn if judged.inspections]


def minimal_pairs(examples: Sequence[Example], each: int, rng: random.Random) -> list[MinimalPair]:
    """Up to `each` pairs of every kind, each from another sentence."""
    natural = [e for e in examples if e.origin not in ("reworded", "e-care")]
    pool = [example for example in natural if len(example.text) <= _LONGEST_SENTENCE]
    rng.shuffle(pool)
    pairs = [
        reverse_cause(example.text, example.triples[0].source, example.triples[0].target, rng)
        for example in pool
        if example.origin == "semeval" and example.triples
    ][:each]
    used = {pair.source for pair in pairs}
    for kind in KINDS:
        wanted = len(pairs) + each
        for example, other in zip(pool, pool[::-1], strict=True):
            needed = len(pairs) < wanted and example.text not in used
            if needed and (pair := perturb(example.text, other.text, kind, rng)):
                pairs.append(pair)
                used.add(example.text)
    return pairs


def from_pair(pair: MinimalPair) -> Iterator[LabelledClaim]:
    true, false = (inspect_response("", pair.source, text) for text in (pair.true, pair.false))
    if len(true) == len(false) == 1:
        yield LabelledClaim(true[0], "supported")
        yield LabelledClaim(false[0], "not_supported" if pair.kind == "entity" else "contradicted")


def from_question(record: Record, rng: random.Random) -> Iterator[LabelledClaim]:
    """The gold answer as a bare reply, and a name from the same passages as a wrong one."""
    if not record.answers or opening_verdict(record.answers[0])[0]:
        return
    right = inspect_response(record.question, record.context, record.answers[0])
    gold = set(terms(" ".join(record.answers)))
    if len(right) != 1 or not set(terms(record.answers[0])) <= set(terms(right[0].premise)):
        return
    yield LabelledClaim(right[0], "supported")
    taken = gold.union(terms(record.question))
    near = (name for source in right[0].evidence.nearby for name in names(source.text))
    wrong = [name for name in near if not taken.intersection(terms(name))]
    for name in rng.sample(wrong, min(1, len(wrong))):
        for inspection in inspect_response(record.question, record.context, name):
            yield LabelledClaim(inspection, "not_supported")

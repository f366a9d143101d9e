"""Claims with known verdicts: from labelled responses, perturbed sentences and gold answers."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from cip.records import Record, digest
from cip.score.claims.frames import opening_verdict
from cip.score.claims.split import split_response
from cip.score.inspection import Inspection, inspect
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


def is_for_calibration(source: str) -> bool:
    """A source serves the adapter or the calibration, never both."""
    return int(digest(source), 16) % 10 < _CALIBRATION_TENTHS


def inspect_response(question: str, context: str, response: str) -> list[Inspection]:
    claims = split_response(response, question).claims
    return [inspect(claim, _sources(context), question) for claim in claims]


def from_response(row: LabelledResponse) -> list[LabelledClaim]:
    return [
        LabelledClaim(inspection, "supported" if supported else "not_supported")
        for inspection in inspect_response(row.question, row.context, row.response)
        if (supported := row.is_supported(inspection.claim)) is not None
    ]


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

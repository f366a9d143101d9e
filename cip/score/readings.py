"""Put claims to the entailment model, with the source sentences that it should read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from cip.models.encoders import Embedder
from cip.score.inspection import Inspection
from cip.score.source_sentence import SourceSentence, read_together
from cip.score.sources import may_join
from cip.score.verifier import Entailment, Verifier

_DOUBTED = 1.5  # log-odds
_MOST_SENTENCES = 4
_EMBEDDED_CHARS = 500
_RELATED = 0.3  # A sentence with a lower cosine is about something else.


@dataclass(frozen=True)
class Reading:
    entailment: Entailment
    # These are the sentences that meaning chose, where they did better than the premise.
    sentences: Sequence[SourceSentence] = ()


class ClaimReader:
    """Shared words miss a paraphrase, so a doubted claim is also read with its like in meaning."""

    def __init__(self, verifier: Verifier, embedder: str) -> None:
        self.verifier = verifier
        self._embedder_name = embedder

    @cached_property
    def embedder(self) -> Embedder:
        return Embedder(self._embedder_name)

    def read(self, inspections: Sequence[Inspection]) -> list[Reading | None]:
        """A claim that is settled already has no reading."""
        unsettled = {n: i for n, i in enumerate(inspections) if not i.is_settled}
        first = self._judge({n: (i.premise, i.hypothesis) for n, i in unsettled.items()})
        doubted = {
            n: i
            for n, i in unsettled.items()
            if first[n].logit < _DOUBTED and not i.ruling and not i.graph.path
        }
        nearest = self._nearest(doubted)
        pairs = {
            n: (premise, i.hypothesis)
            for n, i in doubted.items()
            if (premise := read_together(nearest[n], i.evidence.words)) not in ("", i.premise)
            # Where the nearest sentence says the opposite, more of them would only blur that.
            and not (first[n].is_opposed and nearest[n][0] is i.evidence.premise[0])
        }
        readings = {n: Reading(entailment) for n, entailment in first.items()}
        for n, second in self._judge(pairs).items():
            if second.logit > first[n].logit:
                readings[n] = Reading(replace(first[n], logit=second.logit), nearest[n])
        return [readings.get(n) for n in range(len(inspections))]

    def _judge(self, pairs: dict[int, tuple[str, str]]) -> dict[int, Entailment]:
        distinct = list(dict.fromkeys(pairs.values()))
        judged = dict(zip(distinct, self.verifier.judge(distinct), strict=True))
        return {n: judged[pair] for n, pair in pairs.items()}

    def _nearest(self, inspections: dict[int, Inspection]) -> dict[int, list[SourceSentence]]:
        """Choose each claim's candidates that are nearest to it in meaning, the best first."""
        texts = {
            n: {s: s.wording[:_EMBEDDED_CHARS] for s in i.evidence.candidates}
            for n, i in inspections.items()
            if len(i.evidence.candidates) > 1
        }
        claims = [inspections[n].hypothesis for n in texts]
        distinct = sorted({*claims, *(text for own in texts.values() for text in own.values())})
        vectors = dict(zip(distinct, self.embedder.embed(distinct), strict=True)) if texts else {}
        nearest: dict[int, list[SourceSentence]] = {n: [] for n in inspections}
        for n, own in texts.items():
            claim, chosen = inspections[n], nearest[n]
            cosines = {s: vectors[claim.hypothesis] @ vectors[text] for s, text in own.items()}
            for sentence in sorted(own, key=lambda s: -cosines[s])[:_MOST_SENTENCES]:
                if cosines[sentence] >= _RELATED and (
                    not chosen or may_join(sentence, chosen, claim.hypothesis, claim.evidence.words)
                ):
                    chosen.append(sentence)
        return nearest

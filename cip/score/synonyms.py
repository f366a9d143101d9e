"""Tell when two phrases name one thing: "sleeplessness" and "insomnia"."""

from collections.abc import Sequence
from itertools import combinations

from cip.score.readings import ClaimReader

_NEAR = 0.5  # cosine
_ENTAILED = 1.5  # log-odds
_MOST_PHRASES = 200
_MOST_PAIRS = 50


class SynonymFinder:
    """Embeddings propose. "rain" is near "flooding" too, so each must also entail the other."""

    def __init__(self, reader: ClaimReader) -> None:
        self._reader = reader

    def __call__(self, phrases: Sequence[str]) -> list[tuple[str, str]]:
        phrases = phrases[:_MOST_PHRASES]
        vectors = dict(
            zip(phrases, self._reader.embedder.embed([p.lower() for p in phrases]), strict=True)
        )
        cosines = {(a, b): vectors[a] @ vectors[b] for a, b in combinations(phrases, 2)}
        near = sorted((p for p in cosines if cosines[p] >= _NEAR), key=lambda pair: -cosines[pair])
        return [pair for pair in near[:_MOST_PAIRS] if self._entail_each_other(*pair)]

    def _entail_each_other(self, first: str, second: str) -> bool:
        a, b = (f"It is about {phrase.lower()}." for phrase in (first, second))
        found = self._reader.verifier.judge([(a, b), (b, a)])
        return all(entailment.logit >= _ENTAILED for entailment in found)

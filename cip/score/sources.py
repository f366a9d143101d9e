"""A response's sources, and the few sentences in them that could bear on a claim.

Words carry fixed weights here, not weights from the context's statistics, so that unrelated
text added to a context does not change which sentences a claim is checked against.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from cip.origins import Origin
from cip.search.results import Finding
from cip.text.document import Document, document_of
from cip.text.spans import Span
from cip.text.words import REFERS_BACK, names, terms

_NEARBY = 8
_PREMISE_CHARS = 620
_PREMISE_SENTENCES = 5
_NAME_WEIGHT = 1.5
# Numbers weigh little: a changed one must not lead away from the sentence with the right one.
_NUMBER_WEIGHT = 0.4


@dataclass(eq=False)
class Source:
    """One sentence of the context or, with a `url`, of a search result."""

    text: str
    span: Span
    url: str | None
    order: int
    labels: list["Source"] = field(default_factory=list)  # as `Document.labels` gives them
    previous: "Source | None" = None

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(
            terms(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", self.text)) + terms(self.text)
        )

    @property
    def company(self) -> list["Source"]:
        """What it needs beside it to be read."""
        leans = self.previous is not None and REFERS_BACK.match(self.text)
        return [*self.labels, self.previous] if leans and self.previous else self.labels

    @cached_property
    def reach(self) -> frozenset[str]:
        return self.terms.union(*(source.terms for source in self.company))


@dataclass(frozen=True)
class Evidence:
    premise: list[Source]  # the fewest sentences that cover the claim, the best one first
    nearby: list[Source]  # those, and the next most alike
    numbered: list[Source]  # others that give one of the claim's numbers on the same matter

    @cached_property
    def text(self) -> str:
        return read_together(self.premise)


def read_together(sources: Iterable[Source]) -> str:
    wanted = {part for source in sources for part in (*source.company, source)}
    ordered = sorted(wanted, key=lambda source: source.order)
    return " ".join(" ".join(source.text.split()) for source in ordered)


class Sources:
    def __init__(
        self, context: str, findings: Sequence[Finding] = (), origins: tuple[Origin, ...] = ()
    ) -> None:
        self.sentences: list[Source] = []
        self._holders: dict[str, list[Source]] = defaultdict(list)
        self._add(document_of(context, origins), None, [])
        for finding in findings:
            hit = finding.hit
            title = [self._source(hit.title, Span(0, 0), hit.url)] if hit.title else []
            self._add(Document(finding.shown()), hit.url, title)
        for source in self.sentences:
            for term in source.reach:
                self._holders[term].append(source)

    def _source(self, text: str, span: Span, url: str | None) -> Source:
        self.sentences.append(Source(text, span, url, len(self.sentences)))
        return self.sentences[-1]

    def _add(self, document: Document, url: str | None, title: list[Source]) -> None:
        sentences = document.sentences
        added = [self._source(sentence.text, sentence.span, url) for sentence in sentences]
        for index, (sentence, source) in enumerate(zip(sentences, added, strict=True)):
            source.labels = title + [added[label] for label in document.labels(index)]
            if index and sentences[index - 1].paragraph == sentence.paragraph:
                source.previous = added[index - 1]

    def most_alike(self, weights: dict[str, float], count: int) -> list[Source]:
        scores: dict[Source, float] = defaultdict(float)
        for term, weight in sorted(weights.items()):
            for source in self._holders.get(term, ()):
                scores[source] += weight if term in source.terms else 0.7 * weight
        ranked = sorted(scores, key=lambda s: (0.01 * len(s.terms) - scores[s], s.order))
        return ranked[:count]

    def evidence_for(self, claim: str) -> Evidence:
        weights = term_weights(claim)
        nearby = self.most_alike(weights, 3 * _NEARBY)
        premise = nearby[:1]
        while premise and len(premise) < _PREMISE_SENTENCES:
            covered = frozenset().union(*(source.reach for source in premise))
            rest = {term: weight for term, weight in weights.items() if term not in covered}
            gains = {
                source: sum(weight for term, weight in rest.items() if term in source.reach)
                for source in [*nearby, *self.most_alike(rest, _NEARBY)]
                if _belongs(source, premise, weights)
            }
            fitting = [
                source
                for source, gain in gains.items()
                if gain and len(read_together([*premise, source])) <= _PREMISE_CHARS
            ]
            if not fitting:
                break
            premise.append(max(fitting, key=gains.__getitem__))
        related = [source for source in nearby if _belongs(source, premise, weights)]
        matter = {term for term in weights if not term[0].isdigit()}
        numbered = [
            source
            for term in sorted(weights.keys() - matter)
            for source in [s for s in self._holders.get(term, ()) if s.reach & matter][:_NEARBY]
        ]
        return Evidence(premise, list(dict.fromkeys([*premise, *related[:_NEARBY]])), numbered)


def term_weights(claim: str) -> dict[str, float]:
    named = {term for name in names(claim[:1].lower() + claim[1:]) for term in terms(name)}
    return {
        term: _NUMBER_WEIGHT if term[0].isdigit() else _NAME_WEIGHT if term in named else 1.0
        for term in terms(claim)
    }


def _belongs(source: Source, premise: list[Source], weights: dict[str, float]) -> bool:
    """One word in common is chance, unless the sentence is otherwise tied to the premise."""
    if len(source.reach & weights.keys()) >= 2:
        return True
    return any(
        (source.url == other.url and abs(source.order - other.order) <= 2)
        or len(source.reach & other.reach - weights.keys()) >= 2
        for other in premise
    )

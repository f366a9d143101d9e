"""A response's sources, and the few sentences in them that could bear on a claim.

A word's weight depends only on the sentences that share several words with the claim, so that
unrelated text added to a context does not change which sentences the claim is checked against.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from cip.origins import Origin
from cip.score.figures.vocabulary import CORRECTS
from cip.score.source_sentence import SourceSentence, blank_struck, read_together
from cip.score.subjects import Sections
from cip.search.results import Finding
from cip.text.document import Document, document_of
from cip.text.spans import Span
from cip.text.wording import NEGATION
from cip.text.words import names, terms

_CORRECTION = re.compile(CORRECTS, re.I)
_NEARBY = 8
_CANDIDATES = 40
_PREMISE_CHARS = 620
_PREMISE_SENTENCES = 5
_MOST_TITLES = 40
_RUNNER_UP = 0.7
_COMMON = 4  # A word that more of the related sentences have tells less about which one is meant.
_SCOPE_WEIGHT = 0.7  # for a word of a heading, which says what a sentence is about
_NAME_WEIGHT = 1.5
# Numbers weigh little: a changed one must not lead away from the sentence with the right one.
_NUMBER_WEIGHT = 0.4


@dataclass(frozen=True)
class Evidence:
    words: frozenset[str]  # the claim's terms
    premise: list[SourceSentence]  # the fewest sentences that cover the claim, the best one first
    nearby: list[SourceSentence]  # those, and the next most alike
    numbered: list[SourceSentence]  # others that give one of the claim's numbers on the same matter
    candidates: list[SourceSentence]  # many more that share a word, to choose from by meaning
    sections: Sections

    @cached_property
    def text(self) -> str:
        return read_together(self.premise, self.words)


class Sources:
    def __init__(
        self, context: str, findings: Sequence[Finding] = (), origins: tuple[Origin, ...] = ()
    ) -> None:
        self.sentences: list[SourceSentence] = []
        self._holders: dict[str, list[SourceSentence]] = defaultdict(list)
        self._add(document_of(context, origins), None, [])
        for finding in findings:
            hit = finding.hit
            title = [SourceSentence(hit.title, Span(0, 0), hit.url, len(self.sentences))]
            self.sentences += title if hit.title else []
            self._add(Document(finding.shown()), hit.url, title if hit.title else [])
        for sentence in self.sentences:
            for term in sentence.scoped_terms:
                self._holders[term].append(sentence)
        self.has_tables = any(sentence.table for sentence in self.sentences)

    def _add(self, document: Document, url: str | None, title: list[SourceSentence]) -> None:
        sentences = document.sentences
        added = [
            SourceSentence(sentence.text, sentence.span, url, len(self.sentences) + index, index)
            for index, sentence in enumerate(sentences)
        ]
        self.sentences += added
        unstruck = blank_struck(document.text)
        for index, (sentence, source) in enumerate(zip(sentences, added, strict=True)):
            labels = sorted({*sentence.headings, *document.labels(index)})
            source.labels = title + [added[label] for label in labels]
            source.headings = [added[heading] for heading in sentence.headings]
            for label in source.labels:
                label.is_label = True
            if (kept := sentence.span.of(unstruck)) != sentence.text:
                source.unstruck = kept
            source.table = document.table(index)
            source.paragraph = added[0].order + sentence.paragraph
            if index and sentences[index - 1].paragraph == sentence.paragraph:
                source.previous = added[index - 1]

    def holding(self, term: str) -> Sequence[SourceSentence]:
        return self._holders.get(term, ())

    def rows_beside(self, row: SourceSentence) -> list[SourceSentence]:
        """Return all the rows of this row's table."""
        rows = row.table.rows if row.table else range(0)
        return [self.sentences[row.order - row.index + index] for index in rows]

    def on_matter(self, sentences: list[SourceSentence], words: Set[str]) -> list[SourceSentence]:
        """Leave out what shares only numbers with a claim, unless nothing shares a word with it.

        A row counts with its whole table, since a claim may have another name for the row. A
        sentence counts with the one before it, whose date or amount it may give.
        """
        matter = {word for word in words if not word[0].isdigit()}
        holders = {sentence for word in matter for sentence in self.holding(word)}
        tables = {row.table for row in holders if row.table and row.table_terms & matter}
        if not holders:
            return sentences
        return [
            s
            for s in sentences
            if (s.table in tables if s.table else s in holders or s.previous in holders)
        ]

    def most_alike(self, weights: dict[str, float], count: int) -> list[SourceSentence]:
        scores: dict[SourceSentence, float] = defaultdict(float)
        for term, weight in sorted(weights.items()):
            for sentence in self.holding(term):
                is_own = term in sentence.terms and not sentence.is_title
                scores[sentence] += weight if is_own else _SCOPE_WEIGHT * weight
        ranked = sorted(
            scores, key=lambda s: (0.005 * len(s.terms) + 0.2 * s.is_title - scores[s], s.order)
        )
        return ranked[:count]

    def _discounted(self, weights: dict[str, float]) -> dict[str, float]:
        """Lower the weight of words that many sentences on the claim's matter have."""
        shared = Counter(sentence for term in weights for sentence in self.holding(term))
        counts = {term: sum(shared[s] >= 2 for s in self.holding(term)) for term in weights}
        return {t: weights[t] * math.sqrt(_COMMON / max(counts[t], _COMMON)) for t in weights}

    def evidence_for(self, claim: str) -> Evidence:
        weights = self._discounted(term_weights(claim))
        words = frozenset(weights)
        sharing = self.most_alike(weights, _CANDIDATES)
        nearby = sharing[: 3 * _NEARBY]
        titles = (s for term in sorted(words) for s in self.holding(term) if s.is_title)
        named = [*dict.fromkeys(s for s in titles if s.terms & words)][:_MOST_TITLES]
        sections = Sections(claim, named, nearby)
        nearby = list(filter(sections.admit, nearby))
        premise = nearby[:1]
        while premise and len(premise) < _PREMISE_SENTENCES:
            covered = frozenset().union(*(sentence.scoped_terms for sentence in premise))
            rest = {term: weight for term, weight in weights.items() if term not in covered}
            gains = {
                sentence: sum(rest[term] for term in sorted(rest.keys() & sentence.scoped_terms))
                for sentence in [*nearby, *self.most_alike(rest, _NEARBY)]
                if _belongs(sentence, premise, words) and sections.admit(sentence)
            }
            fitting = (
                sentence
                for sentence in sorted(gains, key=lambda sentence: -gains[sentence])
                if gains[sentence] and may_join(sentence, premise, claim, words)
            )
            if (best := next(fitting, None)) is None:
                break
            premise.append(best)
        # A sentence that is nearly as alike as the best may be the one that says otherwise,
        # unless the best one corrects it.
        for sentence in nearby[1:4]:
            alike = [
                sum(weights[t] for t in words & s.scoped_terms) for s in (sentence, premise[0])
            ]
            is_close = len(words & sentence.terms) >= 2 and alike[0] >= _RUNNER_UP * alike[1]
            if sentence.order < premise[0].order and _CORRECTION.search(premise[0].wording):
                continue
            if is_close and sentence not in premise and len(premise) < 3 and not sentence.table:
                premise += [sentence] if may_join(sentence, premise, claim, words) else []
        related = [sentence for sentence in nearby if _belongs(sentence, premise, words)]
        matter = {term for term in weights if not term[0].isdigit()}
        numbered = [
            sentence
            for term in sorted(words - matter)
            for sentence in [s for s in self.holding(term) if s.scoped_terms & matter][:_NEARBY]
            if sections.admit(sentence)
        ]
        nearest = list(dict.fromkeys([*premise, *related[:_NEARBY]]))
        # The entailment model takes a row's figure for its neighbour's, so rows are no candidates.
        prose = (s for s in sharing if not s.table and not s.is_title)
        candidates = [s for s in prose if s.scoped_terms & matter and sections.admit(s)]
        return Evidence(words, premise, nearest, numbered, candidates, sections)


def term_weights(claim: str) -> dict[str, float]:
    named = name_terms(claim)
    return {
        term: _NUMBER_WEIGHT if term[0].isdigit() else _NAME_WEIGHT if term in named else 1.0
        for term in terms(claim)
    }


def name_terms(text: str) -> set[str]:
    """Return the terms of a text's names. Its first word may be capitalised for its place alone."""
    return {term for name in names(text[:1].lower() + text[1:]) for term in terms(name)}


def may_join(
    sentence: SourceSentence, premise: list[SourceSentence], claim: str, words: frozenset[str]
) -> bool:
    """A premise has a size limit, and must not borrow a denial from a passage on another matter."""
    best = premise[0]
    own, first = (NEGATION.search(read_together([part], words)) for part in (sentence, best))
    if bool(own) != bool(first) and NEGATION.search(claim) and sentence.paragraph != best.paragraph:
        return False
    return len(read_together([*premise, sentence], words)) <= _PREMISE_CHARS


def _belongs(
    sentence: SourceSentence, premise: list[SourceSentence], words: frozenset[str]
) -> bool:
    """One word in common is chance, unless the sentence is otherwise tied to the premise."""
    if len(sentence.scoped_terms & words) >= 2:
        return True
    return any(
        (sentence.paragraph == other.paragraph and abs(sentence.order - other.order) <= 2)
        or len(sentence.scoped_terms & other.scoped_terms - words) >= 2
        for other in premise
    )

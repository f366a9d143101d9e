"""Algorithm 3's first phase: find the exogenous nodes, and give each one query.

A query holds words of the question and at most one name from the context, never a passage.
"""

import re
from collections.abc import Iterator

from cip.extract.planner.gaps import ABSENT, DESCRIBED, MENTIONED, describe_gap, has_gap, presence
from cip.extract.planner.question import QUERY_WORDS, alternatives, keywords, question_names
from cip.extract.results import Need
from cip.extract.selection.select import Selection
from cip.text.document import Document
from cip.text.quantities import MONTHS, quantities
from cip.text.words import names, terms

MOST_NEEDS = 4
_BRIDGE_SENTENCES = 4
_LONGEST_NAME = 6  # words
_RESULT = re.compile(
    r"\b(?:hazard|ratio|lowered|reduced|raised|increased|improved|fell|rose)\b", re.I
)


def plan(selection: Selection, question: str, *, ranked: bool) -> list[Need]:
    if selection.ranking is None:
        return []
    document = selection.document
    if arms := _unreported_arms(document, question):
        return arms
    signs = describe_gap(document, question, selection.ranking, selection.chance)
    return candidate_needs(selection, question) if has_gap(signs, ranked=ranked) else []


def candidate_needs(selection: Selection, question: str) -> list[Need]:
    """What is most likely missing, given that something is."""
    document = selection.document
    levels = {name: presence(document, name) for name in question_names(question)}
    settled = set(terms(" ".join(name for name in levels if levels[name] == DESCRIBED)))

    def named(level: int) -> list[Need]:
        # A single capitalised word may be a mere adjective, so longer names go first.
        found = sorted((n for n in levels if levels[n] == level), key=lambda n: " " not in n)
        return [_need(n, keywords(question, settled.union(terms(n)))[:3]) for n in found]

    # A name that the context never mentions is surely exogenous; one that it mentions may be.
    absent, mentioned = named(ABSENT), named(MENTIONED)
    relation = " ".join(keywords(question)[:QUERY_WORDS])
    bridges = list(_bridges(selection, question))
    ordered = [
        *absent[:2],
        Need(relation, relation),
        *bridges[:1],
        *mentioned[:1],
        *bridges[1:],
        *mentioned[1:],
    ]
    distinct: dict[frozenset[str], Need] = {}
    for need in ordered:
        distinct.setdefault(frozenset(terms(need.query)), need)
    return [need for words, need in distinct.items() if words][:MOST_NEEDS]


def _bridges(selection: Selection, question: str) -> Iterator[Need]:
    """A missing second hop: a name that the evidence leads to, and that no passage describes."""
    document, asked = selection.document, set(terms(question))
    found: dict[str, tuple[float, list[str]]] = {}
    for index in selection.sentences[:_BRIDGE_SENTENCES]:
        text = document.sentences[index].text
        rest = keywords(question, set(terms(document.sentence_text(index))))[:5]
        for name in names(text[:1].lower() + text[1:]):
            words = set(terms(name))
            if (
                not asked & words
                and name not in MONTHS
                and len(words) <= _LONGEST_NAME
                and presence(document, name) != DESCRIBED
            ):
                rarity = document.index.total_weight(words) / len(words) ** 0.5
                found.setdefault(name, (selection.chance[index] * rarity**2, rest))
    for name in sorted(found, key=lambda name: -found[name][0]):
        yield _need(name, found[name][1])


def _unreported_arms(document: Document, question: str) -> list[Need]:
    """For "how did A and B compare in study S": each of A and B with no result in S on record."""
    arms = alternatives(question)
    arm_terms = set(terms(" ".join(arms)))
    studies = [name for name in question_names(question) if not arm_terms.intersection(terms(name))]
    studies = [name for name in studies if name not in MONTHS]
    if (
        not arms
        or not studies
        or all(presence(document, arm) == DESCRIBED and arm.istitle() for arm in arms)
    ):
        return []
    study = set(terms(studies[0]))
    shared = keywords(question, arm_terms)
    shared = [word for word in shared if word not in MONTHS]
    outcome = set(terms(" ".join(shared))) - study
    return [
        _need(arm, shared)
        for arm in arms
        if not any(
            _reports(document, index, set(terms(arm)), outcome)
            for number, passage in enumerate(document.passages)
            if study <= set(document.passage_terms[number])
            for index in passage.sentences
        )
    ]


def _reports(document: Document, index: int, arm: set[str], outcome: set[str]) -> bool:
    sentence = document.sentences[index]
    words = {term for part in document.with_support(index) for term in document.terms[part]}
    measured = any(q.measure in ("percent", "points") for q in quantities(sentence.text))
    result = measured or sentence.kind == "row" or _RESULT.search(sentence.text)
    return bool(arm <= words and outcome & words and result)


def _need(node: str, words: list[str]) -> Need:
    return Need(node, " ".join([*node.split(), *words][:QUERY_WORDS]))

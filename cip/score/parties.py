"""Find a claim that has the source's words with its two parties swapped."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from cip.score.rulings import quoted
from cip.score.source_sentence import SourceSentence
from cip.text.parser import parse
from cip.text.relations import subject_of
from cip.text.words import stem, terms

if TYPE_CHECKING:
    from spacy.tokens import Token

_SYMMETRIC = frozenset(terms("marry meet met play face border equal match resemble join date tie"))
_PREPOSITIONS = ("to", "from", "than", "against", "before", "after", "over", "by", "for", "of")


class _Party(NamedTuple):
    text: str
    words: frozenset[str]


class _Act(NamedTuple):
    verb: str
    role: str  # of the other party: "object", or its preposition
    actor: _Party
    other: _Party


def swapped_parties(claim: str, alike: Sequence[SourceSentence]) -> str | None:
    """Name the two parties, if the sentences give them each other's roles and never the claim's."""
    said = " ".join(terms(claim))
    if (
        any(said in " ".join(terms(sentence.wording)) for sentence in alike)
        and " by " not in claim + alike[0].wording
    ):
        return None
    stated = [act for sentence in alike[:2] for act in _acts(sentence.wording)]
    for own in _acts(claim):
        first, second = own.actor.words - own.other.words, own.other.words - own.actor.words
        same = [act for act in stated if act.verb == own.verb]
        if any(first & act.actor.words for act in same):
            continue
        if any(
            act.role == own.role and first & act.other.words and second & act.actor.words
            for act in same
        ):
            return f"{quoted(own.actor.text)} and {quoted(own.other.text)}"
    return None


def _acts(sentence: str) -> Iterator[_Act]:
    for verb in parse(sentence):
        if verb.pos_ not in ("VERB", "AUX") or stem(verb.lemma_) in _SYMMETRIC:
            continue
        subject = subject_of(verb)
        others = list(_others(verb))
        if subject is not None and subject.dep_ == "nsubjpass":
            agents = [party for role, party in others if role == "by"]
            others = [("object", subject), *(pair for pair in others if pair[0] != "by")]
            subject = agents[0] if agents else None
        for role, other in others:
            if subject is not None and (verb.lemma_ != "be" or role != "object"):
                yield _Act(verb.lemma_.lower(), role, _party(subject), _party(other))


def _others(head: Token, depth: int = 0) -> Iterator[tuple[str, Token]]:
    for child in head.children:
        if child.dep_ in ("prep", "agent", "dative") and child.lower_ in _PREPOSITIONS:
            role = "object" if child.lower_ == "to" else child.lower_
            yield from ((role, inner) for inner in child.children if inner.dep_ == "pobj")
        elif child.dep_ in ("dobj", "dative") and not depth:
            yield "object", child
        if child.dep_ in ("dobj", "acomp", "advmod", "attr") and depth < 2:
            yield from _others(child, depth + 1)


def _party(head: Token) -> _Party:
    parts = [c for c in head.lefts if c.dep_ in ("compound", "amod", "nmod", "poss")] + [head]
    parts += [child for child in head.rights if child.dep_ == "nummod"]
    words = frozenset(stem(part.text) or part.text for part in parts if part.pos_ != "PRON")
    return _Party(" ".join(part.text for part in parts), words)

"""Find what a source says of another product, place or period than the claim's."""

import re
from collections.abc import Sequence

from cip.score.figures.vocabulary import Words, direction, is_month, scope_words
from cip.score.source_sentence import SourceSentence
from cip.text.words import terms

# Each names one of a family: "S2", "Room 4", "Plan B", "the Gold plan".
_MEMBERS = [
    re.compile(r"\b(?!FY)(?P<family>[A-Z]{1,3})-?(?P<member>\d{1,4})\b"),
    re.compile(r"\b(?P<family>[A-Z][a-z]{2,15}) (?P<member>\d{1,3}\b(?![.,]\d|%)|[A-HJ-Z]\b)"),
    re.compile(r"\b[Tt]he (?P<member>[A-Z][a-z]{2,15}) (?P<family>[a-z]{3,15})(?<!ed)(?<!s)\b"),
]
_CLOSE = 0.8  # the share of a claim's words


def members(text: str) -> dict[tuple[str, str], str]:
    """Return the names that tell one of a family from another, by family and member."""
    found = (match for pattern in _MEMBERS for match in pattern.finditer(text))
    return {(m["family"].lower(), m["member"]): m[0] for m in found if _is_family(m["family"])}


def other_member(claim: str, nearby: Sequence[SourceSentence]) -> tuple[str, SourceSentence] | None:
    """Return the name and the sentence, if the sources say the claim only of a sibling."""
    for (family, member), name in members(claim).items():
        rest = set(terms(claim.replace(name, " ")))
        counts = {sentence: len(rest & sentence.scoped_terms) for sentence in nearby}
        needed = max(_CLOSE * len(rest), 1, *counts.values())
        best = [sentence for sentence, count in counts.items() if count >= needed]
        siblings = [_sibling(sentence, family, member) for sentence in best]
        if best and all(siblings):
            return siblings[0], best[0]
    return None


def _is_family(word: str) -> bool:
    """Tell "Room 5" from "In 5 days" and "March 5"."""
    return word.isupper() or any(not is_month(term) for term in scope_words(word))


def _sibling(sentence: SourceSentence, family: str, member: str) -> str:
    text = " ".join(part.wording for part in (*sentence.scope, sentence))
    if sentence.cells or re.search(rf"(?<!\d){re.escape(member)}\b", text):
        return ""
    return next((name for (own, _), name in members(text).items() if own == family), "")


class Sections:
    """The sections that are about a sibling of what a claim names, such as the other plan."""

    def __init__(
        self, claim: str, headings: Sequence[SourceSentence], nearby: Sequence[SourceSentence]
    ) -> None:
        self._named: dict[SourceSentence, Words] = {}  # what the claim names in each one's place
        if not headings or direction(claim) or " than " in claim:
            return  # A comparison draws on both sections.
        words = _subject(claim)
        for other in dict.fromkeys(heading for s in nearby for heading in s.headings):
            theirs = _subject(other.wording)
            for own in (own for own in headings if own.headings == other.headings):
                ours = _subject(own.wording)
                named, unnamed = ours - theirs, theirs - ours
                if not (named and unnamed and named <= words and words.isdisjoint(unnamed)):
                    continue
                if ours & theirs or _say_alike(own, other, set(terms(claim)) - named, nearby):
                    self._named[other] = named

    def admit(self, sentence: SourceSentence) -> bool:
        others = [heading for heading in sentence.headings if heading in self._named]
        return all(self._named[heading] & sentence.terms for heading in others)


def _subject(text: str) -> Words:
    """A number counts only as a year, or with the word before it, as in "release 2.1"."""
    numbered = re.findall(
        r"\b(?:(?:19|20)\d\d|[a-z]{1,15} \d{1,3}(?:\.\d{1,3}){0,3})\b", text.lower()
    )
    return scope_words(text).union(numbered)


def _say_alike(
    own: SourceSentence, other: SourceSentence, rest: set[str], nearby: Sequence[SourceSentence]
) -> bool:
    """Tell whether both sections have a sentence on the claim's matter."""
    ours, theirs = ([s for s in nearby if heading in s.headings] for heading in (own, other))
    shared = (rest & a.scoped_terms & b.scoped_terms for a in ours for b in theirs)
    return any(2 * len(words) >= max(len(rest), 1) for words in shared)

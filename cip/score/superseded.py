"""Find a claim that repeats a statement which the source later replaces."""

import re

from cip.score.figures.check import FigureCheck
from cip.score.figures.matching import Wording, confirms, other_period, same_kind
from cip.score.figures.reading import Figure
from cip.score.figures.stated import read_sentence
from cip.score.figures.vocabulary import CORRECTS, REPLACES, WITHDRAWS, is_month, scope_words
from cip.score.rulings import Ruling, quoted
from cip.score.source_sentence import SourceSentence
from cip.score.sources import Evidence, Sources, name_terms
from cip.score.subjects import members
from cip.text.wording import NEGATION
from cip.text.words import terms

_HISTORY = re.compile(
    r"\b(?:original|initial|previous|former|preliminar|provisional|earlier|at first|used to|old\b"
    r"|before|until)",
    re.I,
)
_PAST = re.compile(r"\b(?:was|were|had|did|(?<!be )(?<!is )(?<!are )[a-z]{3,}ed)\b")
_PRESENT = re.compile(r"\b(?:is|are|must|shall|costs?|has|have)\b")
_OLD_VALUE = re.compile(
    r"\b(?:from|not|instead of|rather than|previously|formerly|originally(?: \w+){0,3}"
    r"|replac\w+) $",
    re.I,
)
_FORMER = re.compile(
    r"\b(?:initially|originally|formerly|used to|the (?:old|former) \w+ (?:said|was|had))\b"
    r"(?:(?! (?:but|and|now)\b)[^,;\d])*$",
    re.I,
)
_OLD_NAME = re.compile(r"\b(?:replac(?:es|ed)|instead of|in place of|from)(?: [A-Z]\w*){1,4}")
_OLD_MEMBER = re.compile(r"\b(?:from|not|instead of) \w+ \w+")
# A clause on how a contract may be changed, or on what came before it, changes nothing in it.
_BOILERPLATE = re.compile(
    r"\b(?:unless|may be|may only|no amendment|only (?:be|by)|(?:entire|whole|sole) (?:\w+ ){0,2}"
    r"(?:agreement|understanding)|supersedes? (?:\w+ ){0,2}(?:all|any))\b",
    re.I,
)
_CLAUSE_NUMBER = re.compile(r"(?:(?:section|clause|article) )?(\d+(?:\.\d+)+)\b", re.I)
_FOLLOWS = re.compile(
    r"(?:update|correction|it|this|that)\b"
    r"|.{0,60}\b(?:the|this|that) (?:figure|number|date|amount)\b",
    re.I,
)
_PREDICATE = re.compile(r"\b(\w{3,30}) (?:is|are|was|were|will be) ([^,;:.()]{1,80})")
_SAME_MATTER = 0.6  # the share of a claim's words


def superseded(
    claim: str, evidence: Evidence, figures: FigureCheck, sources: Sources
) -> Ruling | None:
    words = frozenset(word for word in scope_words(claim) if not is_month(word))
    if not evidence.premise or not words or _HISTORY.search(claim):
        return None
    is_present = bool(_PRESENT.search(claim)) or not _PAST.search(claim)
    for claimed, stated in figures.matches.items():
        is_change = claimed.role or claimed.years or re.search(r"\b(?:from|not)\b", claim)
        if is_present and not is_change and all(map(_is_old_value, stated)):
            return _replaced_by(stated[0].sentence or evidence.premise[0])
    old = next(reversed(figures.sentences), evidence.premise[0])
    for later in _later_statements(old, words, evidence, sources):
        parts = [part for part in (*later.labels, later.previous, later) if part]
        wording = ": ".join(part.wording for part in parts if part.order > old.order)
        # What was once so stays true of its time, unless the source says that it never was.
        applies = is_present or re.search(CORRECTS, wording, re.I)
        if applies and REPLACES.search(wording) and _differs(claim, figures, old, later):
            return _replaced_by(later)
    return None


def _replaced_by(sentence: SourceSentence) -> Ruling:
    return Ruling(
        "contradicted",
        "superseded",
        f"The source replaces it: {quoted(sentence.wording)}.",
        sentence,
    )


def _is_old_value(figure: Figure) -> bool:
    text = figure.sentence.wording if figure.sentence and not figure.cell else ""
    if _FORMER.search(text[max(figure.span.start - 60, 0) : figure.span.start]):
        return True
    is_changed = bool(REPLACES.search(text) or re.search(r"\bnow\b", text))
    return is_changed and bool(
        _OLD_VALUE.search(text[max(figure.span.start - 40, 0) : figure.span.start])
    )


def _later_statements(
    old: SourceSentence, words: frozenset[str], evidence: Evidence, sources: Sources
) -> list[SourceSentence]:
    """Return the sentences after `old` that are about its matter, or name its clause."""
    found = [
        sentence
        for sentence in evidence.nearby
        if len(words & (sentence.scoped_terms | scope_words(sentence.wording)))
        >= _SAME_MATTER * len(words)
    ]
    found += [
        s
        for s in sources.sentences[old.order + 1 : old.order + 2]
        if _FOLLOWS.match(s.wording) or _corrected_terms(old, s)
    ]
    for part in (old, old.previous, *old.labels):
        if part and (number := _CLAUSE_NUMBER.match(part.wording)):
            cites = re.compile(
                rf"(?:section|clause|article) {re.escape(number[1])}\b(?!\.\d)", re.I
            )
            found += [s for s in sources.holding(number[1])[:20] if cites.search(s.wording)]
    return [s for s in dict.fromkeys(found) if s.order > old.order and s.url == old.url]


def _corrected_terms(old: SourceSentence, later: SourceSentence) -> set[str]:
    """Return the A of "the X is A", where a correction says "the X is B"."""
    if not re.search(CORRECTS, later.wording, re.I):
        return set()
    before, after = (
        {subject.lower(): set(terms(said)) for subject, said in _PREDICATE.findall(s.wording)}
        for s in (old, later)
    )
    subjects = (s for s in before.keys() & after.keys() if before[s].isdisjoint(after[s]))
    return {term for subject in subjects for term in before[subject]} - later.terms


def _differs(claim: str, figures: FigureCheck, old: SourceSentence, later: SourceSentence) -> bool:
    new = [figure for figure in read_sentence(later).figures if not _is_old_value(figure)]
    wording = Wording(claim, leaves_out_scale=True)
    for claimed in figures.matches:
        rivals = [f for f in new if same_kind(claimed, f) and not other_period(claimed, f)]
        if rivals:
            return not any(confirms(claimed, figure, wording) for figure in rivals)
    if re.search(WITHDRAWS, later.wording, re.I) and not re.search(r"replaced", later.wording):
        return not NEGATION.search(claim) and not re.search(WITHDRAWS, claim, re.I)
    if _corrected_terms(old, later) & set(terms(claim)):
        return True
    own, theirs = members(claim).keys(), members(_OLD_MEMBER.sub(" ", later.wording)).keys()
    if {family for family, _ in own - theirs} & {family for family, _ in theirs - own}:
        return True
    dropped = name_terms(claim) & old.terms - set(terms(_OLD_NAME.sub(" ", later.wording)))
    is_explicit = bool(REPLACES.search(later.wording)) and not figures.matches
    is_explicit = is_explicit and not _BOILERPLATE.search(later.wording)
    return is_explicit and bool(dropped and name_terms(later.wording) - old.scoped_terms)

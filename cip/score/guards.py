"""Exact checks of wording that an entailment model is bad at. Any one can veto a claim."""

import re

from cip.score.claims.frames import opening_verdict
from cip.score.claims.split import Claim
from cip.score.parties import swapped_parties
from cip.score.rulings import Ruling, quoted
from cip.score.source_graph import GraphMatch
from cip.score.source_sentence import SourceSentence
from cip.score.sources import Evidence
from cip.score.subjects import other_member
from cip.score.word_cells import other_cell
from cip.text.quantities import quantities, without_quantities
from cip.text.wording import CORRELATION, NEGATION, may_state_cause
from cip.text.words import terms

_CLOSE = 0.8  # At this share of a claim's words, a sentence is saying the same thing.
_LONGEST_NAME = 3  # terms
_DENIAL_REACH = 8  # terms
_LONG_DENIAL = 4  # terms
_IMPLICIT_NEGATION = re.compile(
    r"\b(?:den(?:y|ie[sd])|refus|reject|declin|rul\w+ out|exclud|lack|unable|unlikely|absen|avoid"
    r"|prohibit|forbid|bar(?:s|red)\b|instead|rather than|false|none|nothing|nobody|yet to|unknown"
    r"|un[a-z]+(?:ed|able)\b|non-?[a-z])",
    re.I,
)
# What follows one of these is asked, supposed or wished, and not stated.
_NOT_ASSERTED = re.compile(
    r"\b(?:whether(?! or not)|(?:ask|wonder|check|unclear|know)\w*(?: \w+)? if|rumou?r\w*|myth"
    r"|(?:falsely|wrongly|mistakenly) \w+|(?:den(?:y|ies|ied)|doubt\w*|no evidence|not true|hope\w*"
    r"|propos\w+|fear\w*|alleg\w+|speculat\w+|suspect\w*) that"
    r"|(?:plan|intend|hop|want|aim|propos)\w* to"
    r"|(?:some|critics)(?: people)? (?:say|claim|believe|think)|(?:screen|test|check)(?:ed|ing) for"
    r"|considering|suppose|imagine|hypothetical\w*|(?:^|(?<=, ))if)\b[^,;]*",
    re.I,
)
_ASKED = re.compile(r"\b(?:whether|ask|wonder|rumou?r)|\?", re.I)
_QUALIFIED = re.compile(
    r"\b(?:(?:whether|if|when|may|might|could|would|should|to|some|den(?:y|ie[sd])"
    r"|(?:plan|aim|test)(?:s|n?ed|n?ing)?)\b|ask|question|wonder|rumou?r|myth|claim|doubt|hope"
    r"|propos|fear|suppos|alleg|unclear|possib|intend|want|consider|critic|specul|suspect|screen"
    r"|check)",
    re.I,
)


def find_veto(claim: Claim, evidence: Evidence, graph: GraphMatch, question: str) -> Ruling | None:
    if not evidence.premise:
        return None
    best = evidence.premise[0]
    words = set(terms(without_quantities(claim.text)))
    alike = [
        s for s in evidence.nearby if len(words & s.scoped_terms) >= _CLOSE * max(len(words), 1)
    ]
    prose = [sentence for sentence in alike if not sentence.cells]
    if graph.reversed:
        reason = f"The source has cause and effect the other way round: {quoted(best.wording)}."
        return Ruling("contradicted", "direction", reason)
    stating = [s for s in alike if not s.table or words & s.table_terms]
    if prose and all(_only_mentions(s.wording, claim.text, words) for s in stating):
        reason = f"The source only asks or supposes it: {quoted(prose[0].wording)}."
        return Ruling("unsupported", "mention", reason, prose[0])
    if sibling := other_member(claim.text, evidence.nearby):
        name, sentence = sibling
        reason = f"The source says this of {quoted(name)}: {quoted(sentence.wording)}."
        return Ruling("unsupported", "scope", reason, sentence)
    if not graph.path and prose and all(_negation_differs(claim.text, s.wording) for s in alike):
        reason = f"The source says the opposite: {quoted(prose[0].wording)}."
        return Ruling("contradicted", "negation", reason, prose[0])
    if prose and not NEGATION.search(claim.text) and (pair := swapped_parties(claim.text, prose)):
        reason = f"The source has {pair} the other way round: {quoted(prose[0].wording)}."
        return Ruling("contradicted", "parties", reason, prose[0])
    if not graph.cause_found and _only_correlates(best):
        reason = f"The source states a correlation, not a cause: {quoted(best.wording)}."
        return Ruling("unsupported", "correlation", reason)
    is_denial = bool(NEGATION.search(claim.text) or _IMPLICIT_NEGATION.search(claim.text))
    return other_cell(claim.text, evidence, is_denial) or _answer_veto(claim, evidence, question)


def _only_mentions(source: str, claim: str, words: set[str]) -> bool:
    """Tell whether most of the claim's words stand only in a question or a supposition."""
    # What is planned may be told as what will be. What is only asked may not.
    if _QUALIFIED.search(claim) or (" will " in claim and not _ASKED.search(source)):
        return False
    if source.rstrip("\"'”").endswith("?"):
        return True
    asserted = set(terms(_NOT_ASSERTED.sub(" ", source)))
    return 2 * len(words & set(terms(source)) - asserted) > len(words)


def _answer_veto(claim: Claim, evidence: Evidence, question: str) -> Ruling | None:
    """The question supplies most words of a bare answer's claim, so the answer is checked alone."""
    answer = claim.answer or ""
    answered = set(terms(answer))
    if not answered or opening_verdict(answer)[0]:
        return None
    known = frozenset().union(*(sentence.scoped_terms for sentence in evidence.premise))
    if not quantities(answer) and 2 * len(answered & known) < len(answered):
        reason = f"The source sentences on this question do not hold {quoted(answer)}."
        return Ruling("unsupported", "answer", reason)
    asked = set(terms(question)) - answered
    holders = [s for s in evidence.nearby if answered & s.scoped_terms]
    around = [part for s in holders for part in (s, s.previous) if part]
    is_name = len(answered) <= _LONGEST_NAME
    doubted = all(_only_mentions(s.wording, claim.text, answered) for s in holders)
    apart = len(asked) > 1 and not any(asked & part.scoped_terms for part in around)
    if holders and is_name and (apart or doubted):
        reason = f"The source only mentions {quoted(answer)}: {quoted(holders[0].wording)}."
        return Ruling("unsupported", "mention", reason, holders[0])
    return None


def _only_correlates(best: SourceSentence) -> bool:
    stated = best.wording
    return bool(CORRELATION.search(stated)) and not may_state_cause(CORRELATION.sub("", stated))


def _negation_differs(claim: str, source: str) -> bool:
    """Tell whether one text denies a word that the other affirms."""
    if NEGATION.search(claim) and NEGATION.search(source):
        # "Does not provide cover" and "provides no cover" deny the same thing in other places.
        reach = _denied_terms(source, count=_DENIAL_REACH)
        if len(NEGATION.findall(source)) > 1 or reach & _denied_terms(claim, count=_DENIAL_REACH):
            return False
    for denying, affirming in ((claim, source), (source, claim)):
        if NEGATION.search(affirming) and affirming is claim:
            continue
        if _IMPLICIT_NEGATION.search(affirming) and not _IMPLICIT_NEGATION.search(denying):
            continue
        denied = _denied_terms(denying)
        affirmed = set(terms(affirming)) - _denied_terms(affirming, count=4)
        stated = terms(denying)
        # "Without being told the time or the room" does not deny that he was told to come.
        clause = _denied_terms(denying, count=_DENIAL_REACH)
        if denying is source and len(clause) >= _LONG_DENIAL and clause & affirmed <= denied:
            continue
        if any(term in affirmed and stated.count(term) == 1 for term in denied):
            return True
    return False


def _denied_terms(text: str, count: int = 1) -> set[str]:
    """Return the first content words after each negator, within its clause."""
    clauses = (re.split(r"[,;:.]", text[match.end() :])[0] for match in NEGATION.finditer(text))
    # "No metal is lighter than lithium" and "no more than five" compare, and deny nothing.
    # Nor does "it did not open until 1883".
    denials = (c for c in clauses if not re.search(r"(?:er|more|less) than\b|\buntil\b", c))
    return {term for clause in denials for term in terms(clause)[:count]}

"""Compare a reply with a gold answer that is a sentence or more."""

import re
from collections.abc import Sequence
from dataclasses import replace

from cip.score.accuracy.amounts import Amount, read_amounts, same_amount
from cip.score.accuracy.figures import new_amounts
from cip.score.accuracy.final import Assertion, final_assertions
from cip.score.accuracy.stance import Entails, is_opposed, nearest_clause
from cip.score.claims.question import Question, covers
from cip.text.sentences import split_sentences
from cip.text.wording import NEGATION
from cip.text.words import names, terms

_YEAR = re.compile(r"(?<![\d.,])(?:19|20)\d\d\b")
_CONDITION = re.compile(r"\b[Ii]f ([^,.?]{1,200}?)(?:,| then )")
_MOST_FIGURES = 2  # A reply to a gold answer with more may rightly quote others.
_MOST_OF_IT = 0.6  # the share of the gold answer's own terms
_NEARLY_ALL = 0.75
_HALF = 0.5
_SOME_OF_IT = 0.25
_PREMISE_SENTENCES = 3
_REFUTED = -2.5  # log-odds


def gives_sentence(
    gold: str, said: Sequence[Assertion], question: Question, entails: Entails | None
) -> bool:
    lead = next((sentence.text for sentence in split_sentences(gold)), gold)
    figures = figures_agree(gold, said, question)
    if figures is False or (len(said) == 1 and _swaps_parties(lead, said[0].text)):
        return False
    if NEGATION.search(lead) and _takes_the_way_out(said, question):
        return True
    wanted = frozenset(terms(_YEAR.sub("", gold))) - question.all_terms
    if not wanted:  # The question names the candidates, so only the reply's choice counts.
        wanted, said = frozenset(terms(gold)), final_assertions(said)
    words = {one: set(terms(f"{one.lead_in} {one.text}")) for one in said}
    ranked = sorted(said, key=lambda one: -covers(words[one], wanted) - one.nearness / 2)
    closest = nearest_clause(ranked[0].text, frozenset(terms(lead)))
    opposed = is_opposed(closest, nearest_clause(lead, frozenset(terms(closest))))
    if figures:
        return not opposed or len(said) > 1
    everything = set().union(*words.values())
    recall = covers(everything, wanted)
    # A short reply may give the heart of a long gold answer.
    own = frozenset(everything - question.all_terms)
    is_its_heart = len(own) >= 2 and covers(wanted, own) > _NEARLY_ALL and recall >= _SOME_OF_IT
    # In one sentence, words that stand in for missing ones may well change the meaning.
    needed = _NEARLY_ALL if len(said) == 1 and own - wanted else _MOST_OF_IT
    by_words = (recall >= needed or is_its_heart) and not _swaps_a_name(gold, said, question)
    if entails is None:
        return by_words and not opposed
    chosen = {*ranked[:_PREMISE_SENTENCES], *final_assertions(said)[:1]}
    pairs = [(" ".join(one.text for one in said if one in chosen), lead)]
    if len(said) == 1 and recall >= _HALF:  # It may say the same with a detail left out.
        pairs.append((f"{question.asking} {gold}", said[0].text))
    odds = max(found.logit for found in entails(pairs))
    is_comparable = len(said) == 1 and not is_its_heart
    return odds > 0 or (by_words and not opposed and not (is_comparable and odds < _REFUTED))


def _takes_the_way_out(said: Sequence[Assertion], question: Question) -> bool:
    """Tell whether the reply takes up an offer such as "If X does not apply, say so"."""
    offers = [offer for offer in _CONDITION.findall(question.text) if NEGATION.search(offer)]
    for wanted in (frozenset(terms(offer)) for offer in offers[-2:]):
        clauses = (nearest_clause(one.text, wanted) for one in said)
        if any(NEGATION.search(c) and covers(set(terms(c)), wanted) >= 0.5 for c in clauses):
            return True
    return False


def figures_agree(gold: str, said: Sequence[Assertion], question: Question) -> bool | None:
    """Return whether the reply has the gold figures or others instead, or None if neither."""
    wanted = [amount for amount in new_amounts(gold, question) if not amount.is_word]
    if not wanted:
        return None
    stated = [(amount, one.text) for one in said for amount in read_amounts(one.text)]
    found = [
        any(same_amount(figure, _unsigned(a, figure), text, question) for a, text in stated)
        for figure in wanted
    ]
    if found[0] or 2 * sum(found) >= len(found):
        missing = [figure for figure, is_found in zip(wanted, found, strict=True) if not is_found]
        return len(said) > 1 or not _offers_others(missing, wanted, said, question)
    is_key = len(wanted) <= _MOST_FIGURES or len(said) == 1
    return False if is_key and _offers_others(wanted, wanted, said, question) else None


def _unsigned(amount: Amount, figure: Amount) -> Amount:
    """A gold sentence may give its sign in words, so "-3%" matches "fell by 3%"."""
    return replace(amount, number=abs(amount.number)) if figure.number > 0 else amount


def _offers_others(
    missing: list[Amount], wanted: list[Amount], said: Sequence[Assertion], question: Question
) -> bool:
    """Tell whether the reply's answer has another figure of a missing one's kind."""
    measures = {figure.measure for figure in missing}
    offered = {
        one: [
            amount
            for amount in new_amounts(one.text, question)
            if amount.measure in measures
            and not amount.is_word
            and not any(same_amount(f, amount, one.text, question) for f in wanted)
        ]
        for one in said
    }
    return any(offered[one] and (len(said) == 1 or one.nearness >= 0.5) for one in said)


def _swaps_parties(gold: str, text: str) -> bool:
    """Tell whether a gold answer of the form "A verb B" comes back as "B verb A"."""
    parties = names(gold)
    if len(parties) != 2 or not all(party in text for party in parties):
        return False
    first, second = parties
    link = gold.partition(first)[2].partition(second)[0]
    return bool(terms(link)) and f"{second}{link}{first}" in text


def _swaps_a_name(gold: str, said: Sequence[Assertion], question: Question) -> bool:
    """Tell whether a one-sentence reply lacks a name of the gold answer and has one of its own."""
    if len(said) != 1:
        return False
    text = said[0].text
    lacks, adds = (
        any(set(terms(name)) - set(terms(other)) - question.all_terms for name in names(own))
        for own, other in ((gold, text), (text, gold))
    )
    return lacks and adds

"""Split a sentence into atomic claims along its dependency parse.

A split is made only where the parse is plainly right, since a garbled claim would be judged
unsupported. Every word of the sentence ends up in some claim.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from cip.score.claims.markup import tidy
from cip.text.relations import SUBJECTS, phrase

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_FINITE = ("VBZ", "VBD", "VBP", "MD")
_HELPERS = ("aux", "auxpass")
_LISTED = ("dobj", "attr", "acomp", "pobj", "nsubj", "nsubjpass")
# What holds of these jointly need not hold of each: "between A and B", "A and B merged".
_JOINT = {
    "between", "among", "combination", "mix", "mixture", "both", "together", "total", "combined",
    "merge", "marry", "meet", "differ", "share", "agree", "same", "similar", "different", "each",
    "respectively", "consist", "compare", "two", "three",
}  # fmt: skip
_MOST_ITEMS = 6


def is_clause(doc: Doc) -> bool:
    """Tell whether the text has a subject and a finite verb of its own."""
    return any(
        _has_subject(token) and _is_finite(token) and token.dep_ in ("ROOT", "ccomp")
        for token in doc
    )


def split_clauses(doc: Doc) -> list[str]:
    roots = [token for token in doc if token.dep_ == "ROOT"]
    if len(roots) != 1 or not is_clause(doc):
        return [as_sentence(doc.text)]
    remaining = set(range(len(doc)))
    asides = []
    for token in reversed(doc):  # inner asides first
        if aside := _aside(token, remaining):
            asides.append(aside)
            left, right = token.left_edge.i, token.right_edge.i
            remaining -= {i for i in (left - 1, right + 1) if i < len(doc) and doc[i].text == ","}
            remaining -= _indexes(token)
    claims = [
        _text(doc, part)
        for verb, clause in _coordinated(roots[0], remaining)
        for part in _distributed(verb, clause)
    ]
    return [as_sentence(claim) for claim in [*claims, *reversed(asides)]]


def as_sentence(text: str) -> str:
    text = tidy(text).strip(" ,;:").rstrip(" ,;:.")
    return text[:1].upper() + text[1:] + ("" if re.search(r"""(?:[.!]["'”’]|!)$""", text) else ".")


def _aside(token: Token, remaining: set[int]) -> str | None:
    """Return the claim that a relative clause or an apposition makes about its noun."""
    noun, first = token.head, token.left_edge
    if noun.pos_ not in ("NOUN", "PROPN") or first.i <= noun.i or noun.dep_ == "appos":
        return None
    if first.text == "," and first.i < token.i:
        first = first.nbor()
    set_off = first.nbor(-1).text == ","
    own = _indexes(token) & remaining
    if (
        token.dep_ == "relcl"
        and first.lower_ in ("who", "which", "that")
        and first.dep_ in SUBJECTS
    ):
        # Without commas the clause says which thing is meant, unless it only adds to "is a ...".
        # A closing "which is a good sign" may be about the whole sentence, and is left in it.
        is_about_noun = first.lower_ == "who" or noun.dep_ in SUBJECTS
        defines = noun.dep_ == "attr" and noun.head.dep_ == "ROOT" and noun.tag_ == "NN"
        if first.head == token and ((set_off and is_about_noun) or (defines and not set_off)):
            owner = next((c for c in noun.head.children if c.dep_ in SUBJECTS), noun)
            name = phrase(owner if noun.dep_ == "attr" else noun)
            return f"{name} {_text(token.doc, {i for i in own if i > first.i})}"
    elif token.dep_ == "appos" and set_off and (first.lower_ in ("a", "an", "the")):
        verb = "are" if token.tag_ == "NNS" else "is"
        return f"{phrase(noun)} {verb} {_text(token.doc, {i for i in own if i >= first.i})}"
    return None


def _coordinated(verb: Token, indexes: set[int]) -> list[tuple[Token, set[int]]]:
    """Return the clauses that "and", "but" or a semicolon join, each with its subject."""
    doc = verb.doc
    for child in verb.lefts:
        after = child.right_edge.i + 1
        if child.i in indexes and _has_subject(child) and doc[after : after + 1].text == ";":
            first = indexes & _indexes(child)
            return _coordinated(child, first) + _coordinated(verb, indexes - first - {after})
    following = next((c for c in verb.rights if c.dep_ == "conj" and c.i in indexes), None)
    if following is None or not _stands_alone(verb, following):
        return [(verb, indexes)]
    second = indexes & _indexes(following)
    first = indexes - second - {child.i for child in verb.rights if child.dep_ == "cc"}
    if not _has_subject(following):
        shared = {i for i in first if i < verb.i}
        if not _shares_helpers(verb, following):
            shared -= {c.i for c in verb.lefts if c.dep_ in (*_HELPERS, "neg", "advmod")}
        second |= shared
    return [(verb, first), *_coordinated(following, second)]


def _stands_alone(verb: Token, following: Token) -> bool:
    """Tell whether a conjoined verb surely starts a claim of its own."""
    joiners = [c.lower_ for v in (verb, following) for c in v.rights if c.dep_ == "cc"]
    if following.pos_ not in ("VERB", "AUX") or not joiners or {"or", "nor"} & set(joiners):
        return False
    if any(child.dep_ == "preconj" or child.lower_ == "only" for child in verb.children):
        return False
    if _has_subject(following):
        return _is_finite(following) and _role_before(following) in ("cc", "punct")
    if any(child.dep_ == "prep" for child in following.lefts):
        return False  # In "sales in May were 5 and in June were 6", half the subject is replaced.
    if all(child.dep_ in ("cc", "conj", "punct") for child in verb.rights):
        return False  # "designs and builds ships" shares its object
    if _shares_helpers(verb, following):
        return not any(child.dep_ == "neg" for child in verb.lefts)
    helped = any(child.dep_ in _HELPERS for child in following.lefts)
    same_tense = following.tag_ == verb.tag_ or (following.tag_, verb.tag_) == ("VBD", "VBN")
    return helped or (same_tense and _role_before(following) == "cc")


def _role_before(head: Token) -> str:
    """Return the dependency label of the word before the phrase, if there is one."""
    return head.left_edge.nbor(-1).dep_ if head.left_edge.i else ""


def _shares_helpers(verb: Token, following: Token) -> bool:
    """Tell whether two verbs share a helper, as in "was fined and ordered to pay"."""
    helpers = {child.dep_ for child in verb.lefts if child.dep_ in _HELPERS}
    if not helpers or any(child.dep_ in _HELPERS for child in following.lefts):
        return False
    if "auxpass" in helpers:
        passive = not any(child.dep_ == "dobj" for child in following.rights)
        return passive and following.tag_ in ("VBN", "VBD")
    return following.tag_ == verb.tag_


def _distributed(verb: Token, indexes: set[int]) -> list[set[int]]:
    """Split "caused nausea and rashes" into one claim for each of the things listed."""
    doc = verb.doc
    if any(doc[i].lemma_.lower() in _JOINT or doc[i].dep_ == "neg" for i in indexes):
        return [indexes]
    if any(doc[i].is_currency or doc[i].text == "%" for i in indexes):
        return [indexes]  # An amount may be the sum for all the things listed.
    for head in (doc[i] for i in sorted(indexes, reverse=True)):
        governor = head.head.head if head.dep_ == "pobj" else head.head
        listed = [head, *sorted(c for c in head.conjuncts if c.i in indexes)]
        near_verb = governor == verb or (governor.head == verb and governor.dep_ in _LISTED[:3])
        joiners = [c for item in listed for c in item.rights if c.dep_ == "cc"]
        if (
            head.dep_ in _LISTED
            and near_verb
            and 1 < len(listed) <= _MOST_ITEMS
            and [joiner.lower_ for joiner in joiners] == ["and"]
            and _is_plain_list(listed, indexes)
            and len({item.pos_ == "ADJ" for item in listed}) == 1
            and (head.dep_ not in SUBJECTS or _acts_separately(verb, listed, indexes))
            and not any(c.dep_ == "poss" and c.pos_ == "PRON" for i in listed[1:] for c in i.lefts)
        ):
            whole = {i for i in _indexes(head) if not (doc[i].text == "." and i == len(doc) - 1)}
            items = []
            for item in listed:
                others = (c for c in item.rights if c.dep_ in ("conj", "cc") or c.text == ",")
                items.append(_indexes(item).difference(*map(_indexes, others)))
            return [(indexes - whole) | (item & indexes) for item in items]
    return [indexes]


def _is_plain_list(listed: list[Token], indexes: set[int]) -> bool:
    """Tell whether no words are shared among the items, and the parse has found them all."""
    head, doc = listed[0], listed[0].doc
    if any(item.like_num or (item.dep_ == "attr" and item.tag_ == "NNS") for item in listed):
        return False
    if any(child.dep_ not in ("cc", "conj", "punct") for item in listed for child in item.rights):
        return False
    if any(child.dep_ in ("poss", "nummod") for child in head.lefts):
        return False
    outside = (doc[i] for i in indexes - _indexes(head) if i > head.head.i)
    return head.dep_ in SUBJECTS or all(
        t.is_punct or t.dep_ == "cc" or t.i < head.i for t in outside
    )


def _acts_separately(verb: Token, subjects: list[Token], indexes: set[int]) -> bool:
    """Tell whether each subject acts alone, which is not so in "A and B made up half"."""
    counted = any(
        verb.doc[i].like_num or verb.doc[i].lower_ == "half" for i in indexes if i > verb.i
    )
    extended = any(child.dep_ == "prep" for subject in subjects for child in subject.rights)
    plural_be = any(token.lemma_ == "be" for token in (verb, *verb.lefts))
    shares_words = subjects[0].n_lefts > 0 and not all(subject.n_lefts for subject in subjects)
    return not (counted or extended or plural_be or shares_words)


def _has_subject(verb: Token) -> bool:
    return any(child.dep_ in (*SUBJECTS, "expl") for child in verb.children)


def _is_finite(verb: Token) -> bool:
    return any(t.tag_ in _FINITE for t in (verb, *verb.children) if t == verb or "aux" in t.dep_)


def _indexes(token: Token) -> set[int]:
    return {inner.i for inner in token.subtree}


def _text(doc: Doc, indexes: Iterable[int]) -> str:
    kept = sorted(indexes)
    present = set(kept)
    return "".join(doc[i].text + (doc[i].whitespace_ if i + 1 in present else " ") for i in kept)

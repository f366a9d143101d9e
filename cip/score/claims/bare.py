"""Join a bare answer with its question: "Where is Acme based?" and "Delhi" make one claim."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from cip.score.claims.clauses import as_sentence
from cip.score.claims.frames import DOCUMENT
from cip.text.parser import parse
from cip.text.relations import SUBJECTS
from cip.text.sentences import split_sentences

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_ASKING = ("what", "which", "who", "whom", "whose", "where", "when", "why", "how")
_WHAT_IS_SAID = re.compile(rf"what do(?:es)? (?:it|(?:the|this) {DOCUMENT}) say\??", re.I)
_INTRODUCES = {"where": "in", "when": "in", "why": "because of", "how": "by"}
_PREPOSITIONS = (
    "in",
    "on",
    "at",
    "by",
    "because",
    "due",
    "to",
    "from",
    "during",
    "after",
    "before",
)


def join_answer(question: str, answer: str) -> str:
    if _WHAT_IS_SAID.fullmatch(question.strip()):
        return as_sentence(answer)
    doc = _parse_question(question)
    answer = re.sub(
        r"^(?:A|An|The|Because|By|In|On|At|Due)\b(?= [a-z\d])", _lower, answer.rstrip(" .!")
    )
    word = _question_word(doc)
    if word is None:
        return as_sentence(f"{doc.text}: {answer}")
    asked = _asked_phrase(word)
    start, end = asked
    if word.lower_ in _INTRODUCES and end - start == 1:
        if answer.split()[0].lower() not in _PREPOSITIONS and doc[-1].pos_ != "ADP":
            answer = f"{_INTRODUCES[word.lower_]} {answer}"
    elif doc[start:end].text.lower().startswith("how many") and len(answer.split()) == 1:
        answer = f"{answer} {doc[start + 2 : end].text}"
    inverted = _uninvert(doc, end)
    if inverted is None:  # the question already has a statement's word order
        return as_sentence(f"{doc[:start].text} {answer} {doc[end:].text}")
    before = doc[:start].text
    if start and doc[start - 1].pos_ == "ADP":  # "In which year did ..."
        before, answer = doc[: start - 1].text, f"{doc[start - 1].lower_} {answer}"
    elif word.lower_ not in ("where", "when", "why") and (rest := _after_object(doc, end)):
        return as_sentence(f"{before} {inverted.removesuffix(rest)} {answer} {rest}")
    return as_sentence(f"{before} {inverted} {answer}")


def join_verdict(question: str, verdict: str) -> str:
    """Return the claim that "yes", "no" or "maybe" makes."""
    doc = _parse_question(question)
    adverb = {"yes": "", "no": "not", "maybe": "possibly"}[verdict]
    for start in (0, *(token.i + 1 for token in doc if token.text in (",", ":"))):
        if statement := _uninvert(doc, start, adverb):
            return as_sentence(f"{doc[:start].text} {statement}")
    opening = {"yes": "", "no": "It is not true that", "maybe": "It is possible that"}[verdict]
    return as_sentence(f"{opening} {doc.text}")


def _lower(match: re.Match[str]) -> str:
    return match[0].lower()


def _after_object(doc: Doc, helper: int) -> str:
    """Return what follows the gap in "How much must Acme pay [gap] to settle"."""
    verb = doc[helper].head
    has_gap = verb.i > helper and not any(child.dep_ == "dobj" for child in verb.rights)
    return doc[verb.i + 1 :].text if has_gap and doc[-1].pos_ != "ADP" else ""


def _parse_question(question: str) -> Doc:
    sentences = [sentence.text for sentence in split_sentences(question)] or [question]
    asking = next((text for text in reversed(sentences) if text.endswith("?")), sentences[-1])
    doc = parse(" ".join(asking.split()))
    # Parsed with its question mark, which the parser needs, then returned without it.
    return doc[:-1].as_doc() if len(doc) > 1 and doc[-1].is_punct else doc


def _question_word(doc: Doc) -> Token | None:
    candidates = [token for token in doc if token.lower_ in _ASKING]
    asking = [t for t in candidates if t.i < 2 or t.head.dep_ not in ("relcl", "advcl")]
    return asking[0] if asking else candidates[-1] if candidates else None


def _asked_phrase(word: Token) -> tuple[int, int]:
    """Return the tokens that the answer replaces: "who", "which large city", "how many days"."""
    doc, end = word.doc, word.i + 1
    if word.lower_ in ("what", "which", "whose", "how"):
        modifiers = ("ADJ", "NOUN", "PROPN", "NUM", *(["ADV"] if word.lower_ == "how" else []))
        while end < len(doc) and (doc[end].pos_ in modifiers or doc[end].lower_ in ("-", "of")):
            end += 1
    return word.i, end


def _uninvert(doc: Doc, at: int, adverb: str = "") -> str | None:
    """Turn "did the trial stop" into "the trial did stop", if such an inversion starts `at`."""
    if at + 1 >= len(doc) or not (doc[at].pos_ == "AUX" or doc[at].lemma_ in ("do", "be", "have")):
        return None
    helper = doc[at]
    verb = helper.head if helper.dep_ in ("aux", "auxpass") else helper
    subject = next(
        (c for c in verb.children if c.dep_ in (*SUBJECTS, "expl", "attr") and c.i > at), None
    )
    if subject is None and helper.lemma_ != "do" and not (at == 0 or adverb):
        return None
    end = subject.right_edge.i + 1 if subject else verb.i if verb.i > at + 1 else at + 2
    middle = f"{helper.lower_} {adverb}"
    return f"{doc[at + 1 : end].text} {middle} {doc[end:].text}"

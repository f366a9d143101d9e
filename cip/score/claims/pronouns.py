"""Give a claim's pronoun subject the name that it stands for, so the claim can be read alone."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from cip.text.relations import SUBJECTS, phrase

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_POSSESSIVE = {"his": "he", "her": "she", "its": "it", "their": "they"}
# A longer phrase, or one with quotes or dashes, is often a wrong parse.
_PLAIN_NAME = re.compile(r"\w[\w.'’&-]*(?: [\w&][\w.'’&-]*){0,5}")


class Referents:
    """Remembers the subjects seen so far in a text."""

    def __init__(self) -> None:
        self._latest: dict[str, str] = {}

    def resolve(self, doc: Doc) -> str:
        """Return the sentence with its pronoun subjects replaced, and remember its subjects."""
        words = [token.text_with_ws for token in doc]
        has_subject = False
        for token in doc:
            if token.dep_ not in SUBJECTS or not _is_main(token.head):
                continue
            owner = next((c for c in token.lefts if c.lower_ in _POSSESSIVE), None)
            follows_name = has_subject and token.left_edge.nbor(-1).dep_ == "cc"
            opens_clause = token.left_edge.i == 0 or follows_name
            has_subject = has_subject or token.pos_ != "PRON" or token.i == 0
            if owner and opens_clause and (name := self._latest.get(_POSSESSIVE[owner.lower_])):
                words[owner.i] = f"{name}'s{owner.whitespace_}"
            elif token.pos_ != "PRON":
                self._remember(token)
            elif opens_clause and not _is_dummy(token) and (name := self._latest.get(token.lower_)):
                in_sentence = re.sub("^(?:The|An?) ", lambda article: article[0].lower(), name)
                words[token.i] = (in_sentence if token.i else name) + token.whitespace_
        return "".join(words)

    def follow(self, effect: str | None) -> None:
        """After "A causes B", the "this" of "This leads to C" is B."""
        self._latest.pop("this", None)
        if effect and _PLAIN_NAME.fullmatch(effect):
            self._latest["this"] = effect

    def _remember(self, subject: Token) -> None:
        name = phrase(subject)
        if not _PLAIN_NAME.fullmatch(name) or subject.left_edge.lower_ in _POSSESSIVE:
            self._latest.clear()
        elif subject.tag_ in ("NNS", "NNPS") or subject.conjuncts:
            self._latest["they"] = name
        elif subject.pos_ == "PROPN" and subject.left_edge.pos_ != "DET":
            self._latest.update(he=name, she=name, it=name)
        else:
            self._latest.setdefault("he", name)
            self._latest.setdefault("she", name)
            self._latest["it"] = name


def _is_main(verb: Token) -> bool:
    joined = verb.dep_ == "conj" or (verb.dep_ == "ccomp" and verb.i < verb.head.i)
    return verb.dep_ == "ROOT" or (joined and _is_main(verb.head))


def _is_dummy(pronoun: Token) -> bool:
    """The "it" of "it is unclear whether" refers to nothing."""
    deps = {child.dep_ for child in pronoun.head.children}
    is_impersonal = deps & {"acomp", "auxpass", "attr"} or pronoun.head.lemma_ in ("appear", "seem")
    return pronoun.lower_ == "it" and bool(deps & {"ccomp", "xcomp"} and is_impersonal)

"""Give a claim's pronoun subject the name that it stands for, so the claim can be read alone."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cip.text.relations import SUBJECTS, phrase

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_POSSESSIVE = {"his": "he", "her": "she", "its": "it", "their": "they"}
_LONGEST_NAME = 60


class Referents:
    """Remembers the subjects seen so far in a text."""

    def __init__(self) -> None:
        self._latest: dict[str, str] = {}

    def resolve(self, doc: Doc) -> str:
        """Return the sentence with its pronoun subjects replaced, and remember its subjects."""
        words = [token.text_with_ws for token in doc]
        for token in doc:
            if token.dep_ not in SUBJECTS or not _is_main(token.head):
                continue
            owner = next((c for c in token.lefts if c.lower_ in _POSSESSIVE), None)
            if owner and (name := self._latest.get(_POSSESSIVE[owner.lower_])):
                words[owner.i] = f"{name}'s{owner.whitespace_}"
            elif token.pos_ != "PRON":
                self._remember(token)
            elif not _is_dummy(token) and (name := self._latest.get(token.lower_)):
                words[token.i] = name + token.whitespace_
        return "".join(words)

    def follow(self, effect: str | None) -> None:
        """After "A causes B", the "this" of "This leads to C" is B."""
        self._latest.pop("this", None)
        if effect:
            self._latest["this"] = effect

    def _remember(self, subject: Token) -> None:
        name = phrase(subject)
        if len(name) > _LONGEST_NAME:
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
    return pronoun.lower_ == "it" and bool(
        deps & {"ccomp", "xcomp"} and deps & {"acomp", "auxpass"}
    )

"""Split a response into atomic claims."""

import re
from dataclasses import dataclass, field

from cip.score.claims.abstention import declines
from cip.score.claims.bare import join_answer, join_verdict
from cip.score.claims.clauses import as_sentence, is_clause, split_clauses
from cip.score.claims.frames import opening_verdict
from cip.score.claims.markup import without_markup, without_reasoning, without_references
from cip.score.claims.pronouns import Referents
from cip.score.claims.question import Question, chosen_option, covers, read_question
from cip.score.claims.statements import Statement, read_statements
from cip.text.anchoring import Anchored
from cip.text.parser import parse
from cip.text.relations import read_relations
from cip.text.spans import Span
from cip.text.wording import may_state_cause
from cip.text.words import terms

_LABEL = re.compile(r"[^:.]{1,40}: (?=\S+ \S+ \S+)")
_LABELLED_FIGURE = re.compile(r"[^:]{1,100}: [-($€£~]*\d")
_LONGEST_BARE = 14  # words
_RESTATED = 0.75  # the share of the question's terms


@dataclass(frozen=True)
class Claim:
    text: str
    span: Span  # of its sentence in the response
    answer: str | None = None  # the bare answer that was joined with the question

    @property
    def relations(self) -> list[Anchored]:
        return read_relations(self.text)

    @property
    def causes(self) -> list[Anchored]:
        if not may_state_cause(self.text):
            return []
        return [relation for relation in self.relations if relation.triple.type == "causal"]


@dataclass(frozen=True)
class SplitResponse:
    answer: str  # without reasoning and markup
    claims: list[Claim]
    abstains: bool  # somewhere, if only on a part of the question
    opens_by_abstaining: bool
    # What it asserts before the split, and for a refusal the explanation.
    statements: list[Statement] = field(default_factory=list)
    question: Question = field(default_factory=lambda: read_question(""))


def split_response(response: str, question: str) -> SplitResponse:
    asked = read_question(question)
    final = without_reasoning(response)
    plain = without_markup(without_references(final, question))
    statements = read_statements(plain, asked)
    refuses = [statement.kind == "refusal" for statement in statements]
    declined = declines(statements, asked)
    asserted = [statement for statement in statements if statement.kind != "refusal"]
    return SplitResponse(
        " ".join(without_markup(final).split()),
        [] if declined else _claims(asserted, asked),
        any(refuses),
        declined or any(refuses[:1]),
        asserted,
        asked,
    )


def _claims(statements: list[Statement], question: Question) -> list[Claim]:
    referents = Referents()
    claims: list[Claim] = []
    # Only the opening of a response, or a list that is all of it, answers the question barely.
    may_be_bare = bool(question.asking)
    for statement in statements:
        for text, bare in _texts(statement, question if may_be_bare else None, referents):
            if terms(text):
                claims.append(Claim(text, statement.span, bare))
                may_be_bare = may_be_bare and bare is not None
        causes = claims[-1].causes if claims else []
        referents.follow(causes[-1].triple.target if causes else None)
    return claims


def _texts(
    statement: Statement, question: Question | None, referents: Referents
) -> list[tuple[str, str | None]]:
    """Return the statement's claims, each with the bare answer that it was made from, if any."""
    if statement.kind == "cell":
        return [(statement.text, None)]
    if statement.kind == "equation":
        return [(_with_lead_in(statement.text, statement.lead_in), None)]
    verdict, text = opening_verdict(statement.text)
    if (
        verdict
        and question
        and not question.is_polar
        and not re.match(r"(?i)yes|no|maybe", statement.text)
    ):
        verdict, text = None, statement.text  # "Right" and "False" can answer other questions too.
    found: list[tuple[str, str | None]] = []
    if verdict and question and not _restates(text, question):
        said = statement.text.removesuffix(text).strip(" ,.!;:–—-")
        found.append((join_verdict(question.asking, verdict), said))
    if not re.search(r"\w", text) or (verdict and not terms(text)):
        return found
    if question and (option := chosen_option(text, question)):
        return [(join_answer(question.asking, question.options[option]), text)]
    label = _LABEL.match(text) if statement.kind == "item" else None
    if label and is_clause(parse(text[label.end() :])) and not re.search(r"\d", text):
        text = text[label.end() :]
    doc = parse(text)
    if _LABELLED_FIGURE.match(text):
        return [*found, (_with_lead_in(text, statement.lead_in), None)]
    if not is_clause(doc):
        instruction = doc[0].tag_ == "VB" and len(doc) > 3
        short = len(text.split()) <= _LONGEST_BARE
        if statement.lead_in and not instruction and short:
            return [*found, (_with_lead_in(text, statement.lead_in), None)]
        # The parser misses some verbs. Text that takes up the question is no bare answer.
        if question and not (instruction or verdict or _restates(text, question)) and short:
            return [(join_answer(question.asking, text), text)]
    resolved = referents.resolve(doc)
    clauses = split_clauses(doc if resolved == text else parse(resolved))
    return found + [(clause, None) for clause in clauses]


def _with_lead_in(text: str, lead_in: str) -> str:
    lead_in = re.sub(r"\b(?:the following|as follows)\b", "", lead_in)
    return as_sentence(f"{lead_in}: {text}" if lead_in else text)


def _restates(text: str, question: Question) -> bool:
    """Tell whether a text has enough of the question's words to be read without it."""
    return len(text.split()) > 3 and covers(set(terms(text)), question.terms) >= _RESTATED

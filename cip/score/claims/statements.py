"""Read a response as statements and refusals, and leave out what asserts nothing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from cip.score.claims.clauses import is_clause
from cip.score.claims.frames import opening_verdict, unframed
from cip.score.claims.markup import tidy, without_tex
from cip.score.claims.question import Question
from cip.score.claims.roles import Role, role_of
from cip.text.parser import parse
from cip.text.sentences import LIST_MARK, LONGEST, split_sentences
from cip.text.spans import Span
from cip.text.structure import Sentence
from cip.text.words import terms

_CONTRAST = re.compile(r"[,;] (?:but|however,?|although|though|yet) |; | [–—] ")
_CONVERSATION = re.compile(
    r"\b(?:i|me|my|we|us|our|you|your|here|this|that|these|following|below|question|answer|user)\b"
    r"|[:?]",
    re.I,
)
_CONCESSION = re.compile(r"(?:while|although|though|even though) (.{10,300}?), (?=[a-zI])", re.I)
_OWN_LINE = re.compile(r"[^:\n]{1,80}: |.*[=≈]")
_ANNOUNCED = re.compile(r"answer .{0,20}(?:is|would be):? ?$", re.I)
_EQUALS = re.compile(r"[=≈]")
_ARITHMETIC = re.compile(r"\d[%)]?(?: [a-z]{1,12})?\)? [+*/×÷] [($€£]{0,3}\d|[=≈] ?\W{0,3}\d")
# An amount, as opposed to a year, a count of steps or the 100 of a percentage.
_FIGURE = re.compile(r"[$€£] ?\(?\d[\d,.]*|(?<![\d.,])(?!100 ?%)\d+(?:[.,]\d+| ?%)")
_CONSTANT = re.compile(r"(?<![\w.,$-])(?:1|2|12|100|360|365|(?:19|20)\d\d)\b(?![.,]\d)|[A-Z]+\d+")
_LONGEST_TITLE = 8  # words


@dataclass(frozen=True)
class Statement:
    text: str
    span: Span  # of its sentence in the response
    sentence: str  # that whole sentence, with its opening words such as "Therefore,"
    kind: Literal["sentence", "item", "cell", "equation", "refusal"]
    lead_in: str = ""  # the line or heading that introduces it


def read_statements(answer: str, question: Question) -> list[Statement]:
    sentences = split_sentences(answer)
    lines = list(_lines(sentences, answer))
    calculates = bool(_ARITHMETIC.search(answer))
    statements: list[Statement] = []
    lead_in, lead_role = "", "claim"
    for index, line in enumerate(lines):
        if line.kind == "row":
            statements += _cells(line, sentences)
            continue
        marked = tidy(without_tex(line.text)).lstrip("> ")
        mark = LIST_MARK.match(marked)
        text = unframed(marked[mark.end() if mark else 0 :].lstrip("# "))
        more = index + 1 < len(lines)
        if not re.search(r"\w", text):
            continue
        if text.rstrip("\"'”").endswith(("?", "？")):
            lead_in = ""
        elif more and (text.endswith(":") or _is_title(line, text, index, question)):
            lead_in, lead_role = text.rstrip(":"), _role(text, question)
            if lead_role == "refusal":
                statements.append(Statement(lead_in, line.span, marked, "refusal"))
            elif lead_role == "claim" and _leads_in_with_an_answer(text):
                statements.append(Statement(lead_in, line.span, marked, "sentence"))
        else:
            # "We work it out as:" gives no scope, but it is all that names a bare sum.
            scope = lead_in if lead_role == "claim" or _is_bare_sum(text) else ""
            if _EQUALS.search(text) and not _is_bare_sum(text) and scope.endswith((" is", " was")):
                scope = ""  # "The ratio is:" does not name a line that has a name of its own.
            list_role = lead_role if lead_in and mark else ""
            is_announced = _ANNOUNCED.search(marked.removesuffix(text))
            for part, role in _parts(text, question):
                if role == "refusal":
                    statements.append(Statement(part, line.span, marked, "refusal"))
                elif not is_announced and _is_planned(part, role, list_role, calculates):
                    continue
                elif _EQUALS.search(part):
                    statements.append(Statement(part, line.span, marked, "equation", scope))
                elif mark or not part.endswith((".", "!", '"', "”")):
                    statements.append(Statement(part, line.span, marked, "item", scope))
                else:
                    statements.append(Statement(part, line.span, marked, "sentence"))
                    lead_in = ""
    return statements


def _lines(sentences: list[Sentence], answer: str) -> Iterator[Sentence]:
    """Yield the sentences, with each line of a calculation apart and "= ..." lines joined on."""
    held: Sentence | None = None
    for sentence in sentences:
        for piece in _split_at_line_ends(sentence):
            joined = Span(held.span.start if held else 0, piece.span.end)
            if held and piece.text[0] in "=≈" and joined.end - joined.start <= LONGEST:
                held = replace(held, span=joined, text=joined.of(answer), kind="prose")
                continue
            if held:
                yield held
            held = piece
    if held:
        yield held


def _split_at_line_ends(sentence: Sentence) -> Iterator[Sentence]:
    text, offset, start = sentence.text, sentence.span.start, 0
    for gap in re.finditer(r"(?<=\S)[^\S\n]*\n\s*", text):
        last = text[: gap.start()].rpartition("\n")[2]
        if last.endswith(":") or _EQUALS.search(last) or _OWN_LINE.match(text, gap.end()):
            span = Span(offset + start, offset + gap.start())
            yield replace(sentence, span=span, text=text[start : gap.start()])
            start = gap.end()
    if text[start:]:
        yield replace(sentence, span=Span(offset + start, sentence.span.end), text=text[start:])


def _parts(text: str, question: Question) -> list[tuple[str, Role]]:
    """Split a sentence where one side of a "but" refuses and the other may answer."""
    concession = _CONCESSION.match(text)
    sides = [concession[1], text[concession.end() :]] if concession else _CONTRAST.split(text)
    if len(sides) > 1:
        parts = [(part, _role(part, question)) for part in map(unframed, sides) if part]
        if any(role == "refusal" for _, role in parts):
            return parts
    return [(text, _role(text, question))]


def _role(text: str, question: Question) -> Role:
    role = role_of(text)
    has_figure = any(figure.rstrip(",.") not in question.text for figure in _FIGURE.findall(text))
    if role in ("aside", "method") and has_figure:
        return "claim"
    if role == "aside" and _is_about_the_matter(text, question):
        return "claim"
    # "Absolutely!" is a pleasantry, unless the question wants a yes or a no.
    return "claim" if role == "aside" and question.is_polar and opening_verdict(text)[0] else role


def _is_about_the_matter(text: str, question: Question) -> bool:
    """An aside speaks of the conversation. "Dogs are welcome" only sounds like one."""
    if _CONVERSATION.search(text) or question.terms.isdisjoint(terms(text)):
        return False
    return is_clause(parse(text))


def _is_planned(text: str, role: Role, lead_role: str, calculates: bool) -> bool:
    """Tell whether a text only prepares the answer: an aside, a formula or a list of needs."""
    if role == "aside":
        return True
    has_numbers = bool(re.search(r"\d", _CONSTANT.sub("", text)))
    is_formula = not has_numbers and (_EQUALS.search(text) or re.search(r" [/÷×*] ", text))
    is_need = lead_role == "aside" and not has_numbers and len(text.split()) <= _LONGEST_TITLE
    return calculates and bool(role == "method" or is_formula or is_need)


def _is_bare_sum(text: str) -> bool:
    return bool(_EQUALS.search(text)) and not text[0].isalpha()


def _leads_in_with_an_answer(text: str) -> bool:
    return bool(opening_verdict(text)[0] or _FIGURE.search(text))


def _is_title(line: Sentence, text: str, index: int, question: Question) -> bool:
    if _FIGURE.search(text) or _EQUALS.search(text) or re.search(r": \S", text):
        return False
    if line.text.startswith("#"):
        return True
    if line.kind != "heading" or len(text.split()) > _LONGEST_TITLE or opening_verdict(text)[0]:
        return False
    words = set(terms(text))
    if re.search(r"\d", _CONSTANT.sub("", text)) or re.search(r"\b(?:is|are|was|were)\b", text):
        return False
    # A short first line may be the answer itself. A title takes up the question's words.
    is_short = len(text.split()) <= 4
    return is_short if index else bool(words & question.terms) and (is_short or text.istitle())


def _cells(row: Sentence, sentences: list[Sentence]) -> list[Statement]:
    if row.table is None or sentences[row.table] == row:
        return []
    labels, cells = (
        [tidy(cell) for cell in re.split(r"[|\t]", line.text.strip().removeprefix("|"))]
        for line in (sentences[row.table], row)
    )
    return [
        Statement(f"The {label} of {cells[0]} is {cell}.", row.span, row.text, "cell")
        for label, cell in zip(labels[1:], cells[1:], strict=False)
        if re.search(r"\w", cell)
    ]

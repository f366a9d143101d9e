"""What a question asks: its parts, its options, and whether it wants a yes or a no."""

import re
from dataclasses import dataclass
from functools import lru_cache

from cip.text.sentences import LONGEST, split_sentences
from cip.text.words import terms

_ASKING = r"(?:what|which|who|whom|whose|where|when|why|how)"
_HELPER = (
    r"(?:is|are|was|were|do|does|did|has|have|had|can|could|will|would|should|must|may|might|shall)"
)
_TRUE_OR_FALSE = re.compile(
    r"\(?\b(?:true|yes) ?(?:or|/) ?(?:false|no)\b[:?.,)]*|\bis it (?:true|correct|the case) that\b",
    re.I,
)
_POLAR = re.compile(rf"(?:^|[,:] ){_HELPER}(?:n['’]t)?\b", re.I)
_OPEN = re.compile(rf"(?:^|[,:] )(?:\w+ )?{_ASKING}\b", re.I)
_NEXT_PART = re.compile(
    rf",? and (?:if so,? )?(?=(?:\w+ )?{_ASKING}\b|{_HELPER}\b|its\b|their\b|the\b)|; ", re.I
)
_MOST_PARTS = 8
_OPTION = re.compile(r"(?<!\S)\(?([A-Ha-h])[).:]\s+")
_CHOICE = re.compile(r"(?:option |choice )?\(?([A-H])(?:[).:,]+(?: (.*))?| [-–(](.*))?", re.I)


@dataclass(frozen=True)
class Question:
    text: str
    asking: str  # the sentence that asks, without instructions, options or "True or false:"
    parts: list[frozenset[str]]  # the terms of each thing that is asked
    all_terms: frozenset[str]  # also those of its instructions
    options: dict[str, str]  # by capital letter
    is_polar: bool  # It wants a yes or a no.

    @property
    def terms(self) -> frozenset[str]:
        return frozenset().union(*self.parts)


@lru_cache(maxsize=64)
def read_question(text: str) -> Question:
    stem, options = _options(text)
    stem, true_or_false = _TRUE_OR_FALSE.subn("", stem)
    sentences = [" ".join(s.text.split()) for s in split_sentences(stem) if terms(s.text)]
    asked = [s for s in sentences if s.endswith("?")] or sentences[-1:] or [stem.strip()[-LONGEST:]]
    parts = [frozenset(terms(part)) for s in asked for part in _NEXT_PART.split(s)]
    asking = asked[-1]
    is_polar = bool(true_or_false or (_POLAR.search(asking) and not _OPEN.search(asking)))
    parts = [part for part in dict.fromkeys(parts) if part][-_MOST_PARTS:]
    return Question(text, asking, parts, frozenset(terms(text)), options, is_polar)


def covers(words: frozenset[str] | set[str], part: frozenset[str]) -> float:
    """Return the share of a part's terms that are among the words."""
    return len(words & part) / len(part) if part else 0.0


def chosen_option(text: str, question: Question) -> str | None:
    """Return the letter of a text that is only an option: "B", "(b)" or "Option B) argon"."""
    match = _CHOICE.fullmatch(text)
    letter = match[1].upper() if match else ""
    if match and letter in question.options:
        extra = set(terms(match[2] or match[3] or "")) - set(terms(question.options[letter]))
        return None if extra else letter
    return None


def _options(text: str) -> tuple[str, dict[str, str]]:
    marks: list[re.Match[str]] = []
    for mark in _OPTION.finditer(text):
        if ord(mark[1].upper()) - ord("A") == len(marks):
            marks.append(mark)
    if len(marks) < 2:
        return text, {}
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    options = {
        mark[1].upper(): text[mark.end() : end].partition("\n")[0][:LONGEST].strip(" ,;.?")
        for mark, end in zip(marks, ends, strict=True)
    }
    return text[: marks[0].start()], {k: v.removesuffix(" or") for k, v in options.items()}

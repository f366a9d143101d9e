"""Read which option of a multiple-choice question a reply picks."""

import re
from collections.abc import Sequence

from cip.score.accuracy.commitment import is_denied, is_denied_after
from cip.score.accuracy.final import Assertion
from cip.score.accuracy.phrases import gives_phrase
from cip.score.claims.question import Question, chosen_option
from cip.text.spans import Span

# An "A" that opens a sentence is most often the article.
_LETTER = re.compile(
    r"(?<![\w'°-])(?:(?:[B-H]|(?<=.)A)(?![\w'-]|\.\w)|A(?=$|[).,:;]| (?:or|and|is|because|-) )"
    r"|[a-h](?=\)|\.?$))"
)


def gold_option(gold: str, question: Question) -> str | None:
    """Return the letter that a gold answer stands for, by itself or by its option's text."""
    if not question.options:
        letter = re.fullmatch(r"\(?([A-E])\)?\.?", gold)
        return letter[1] if letter else None
    named = (key for key, text in question.options.items() if text.lower() == gold.lower())
    return chosen_option(gold, question) or next(named, None)


def picked_option(said: Sequence[Assertion], question: Question) -> str | None:
    """Return the one option that the reply settles on. Several at once are no choice."""
    closing = [one for one in reversed(said) if one.announces or one.concludes]
    if len(said) > 1 and not closing and all(one.is_item for one in said):
        return None
    # A reply that goes through the options in turn ends with its choice.
    is_review = sum(bool(_LETTER.search(one.text)) for one in said) > 2 and "A" in said[0].text[:9]
    opening = [] if is_review and len(said[0].text.split()) > 4 else said[:1]
    for one in (*closing, *opening, *reversed(said)):
        if letter := chosen_option(one.text, question):
            return letter
        mentions = [(m[0].upper(), Span(*m.span())) for m in _LETTER.finditer(one.text)]
        letters = {
            letter
            for letter, span in mentions
            if not is_denied(one.text, span) and not is_denied_after(one.text, span)
        }
        picked = letters or {
            letter
            for letter, text in question.options.items()
            if gives_phrase(text, [one], question)
        }
        if picked:
            return picked.pop() if len(picked) == 1 else None
    return None

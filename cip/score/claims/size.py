"""Refuse a response or a question that is too long to score."""

from cip.corpus.limits import ANSWER_CHARS, QUESTION_CHARS, RECORD_CHARS
from cip.score.claims.markup import without_reasoning


def size_fault(response: str, question: str) -> str | None:
    """Return why the texts are not scored, or None if they are within the limits."""
    if len(question) > QUESTION_CHARS:
        return _over("question", len(question), QUESTION_CHARS)
    if len(response) > RECORD_CHARS:
        return _over("response", len(response), RECORD_CHARS)
    answer = without_reasoning(response).strip() if len(response) > ANSWER_CHARS else response
    return _over("response", len(answer), ANSWER_CHARS) if len(answer) > ANSWER_CHARS else None


def _over(what: str, size: int, limit: int) -> str:
    return f"the {what} has {size:,} characters, over the limit of {limit:,} for scoring; cut it"

"""Puts one response before the judge, and counts what that costs."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from cip.models.interface import Message, Reply
from cip.records import Record
from cip.score.judge.passages import Passages, by_evidence, by_letters, fits
from cip.score.judge.replies import Opinion, UnusableReplyError, read_grade, read_verdicts
from cip.score.judge.requests import Request, corrected, grade_request, verdicts_request
from cip.score.sources import Evidence, Sources

T = TypeVar("T")
# It sends the messages, and stores the reply if the function says so.
Ask = Callable[[Sequence[Message], Callable[[Reply], bool]], Reply]
CLAIMS_IN_A_CALL = 8
_CURES = {
    "cut_off": "Raise scorer.judge.max_output_tokens.",
    "too_long": "Lower scorer.judge_chars, or choose a judge with a larger window.",
}


class JudgeError(Exception):
    """The response gets no score, and the same command tries it again."""


class Judging:
    def __init__(self, ask: Ask, record: Record, most_chars: int) -> None:
        self._ask, self._record, self._most_chars = ask, record, most_chars
        self._replies: list[Reply] = []

    @property
    def calls(self) -> int:
        return len(self._replies)

    @property
    def cost_usd(self) -> float | None:
        costs = [reply.cost_usd for reply in self._replies if reply.cost_usd is not None]
        return sum(costs) if costs else None

    def verdicts(
        self, claims: Sequence[str], sources: Sources, found: Sequence[Evidence] | None = None
    ) -> Iterator[Opinion]:
        """`found` has each claim's evidence. Without it, they are sentences of another language."""
        for start in range(0, len(claims), CLAIMS_IN_A_CALL):
            some = slice(start, start + CLAIMS_IN_A_CALL)
            if fits(sources, self._most_chars):
                sentences = sources.sentences
            elif found is None:
                sentences = by_letters(sources, claims[some], self._most_chars)
            else:
                sentences = by_evidence(sources, found[some], self._most_chars)
            passages, unsorted = Passages(sentences, self._record), found is None
            request = verdicts_request(
                self._record.question, passages.shown(), claims[some], unsorted=unsorted
            )
            read = partial(read_verdicts, ids=request.ids, passages=passages, unsorted=unsorted)
            yield from self._answer(request, read)

    def grade(self, response: str) -> bool:
        """This is a call of its own, so that a gold answer cannot sway a claim's verdict."""
        request = grade_request(self._record.question, self._record.answers or (), response)
        return self._answer(request, partial(read_grade, ids=request.ids, response=response))

    def _answer(self, request: Request, read: Callable[[str], T]) -> T:
        """The second reply is stored only if it is usable, so a later command can ask anew."""
        first = self._text(request.messages, lambda reply: reply.status == "ok")
        if (fault := _fault(read, first)) is None:
            return read(first)
        second = self._text(
            corrected(request, first, fault),
            lambda reply: reply.status == "ok" and _fault(read, reply.text) is None,
        )
        if fault := _fault(read, second):
            raise JudgeError(
                f"the judge was asked twice, and its reply cannot be used, because {fault}. "
                "Run the command again, or choose a stronger scorer.judge."
            )
        return read(second)

    def _text(self, messages: Sequence[Message], keep: Callable[[Reply], bool]) -> str:
        reply = self._ask(messages, keep)
        self._replies.append(reply)
        if reply.status != "ok":
            detail = f" ({reply.error})" if reply.error else ""
            cure = _CURES.get(reply.status, "Run the command again.")
            raise JudgeError(f"the judge's reply is {reply.status}{detail}. {cure}")
        return reply.text


def _fault(read: Callable[[str], object], text: str) -> str | None:
    try:
        read(text)
    except UnusableReplyError as error:
        return str(error)
    return None

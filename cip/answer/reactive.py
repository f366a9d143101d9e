"""The latency baseline: the target asks for a search, waits for it, and goes on."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from cip.models.interface import Message, Reply
from cip.search.results import Finding, Search
from cip.search.searcher import Searcher
from cip.text.spans import Span

_REQUEST = re.compile(r"^[^\w\n]*SEARCH[^\w:]*:\W*(\w.*)$", re.M | re.I)
_QUERY_WORDS = 16  # a target must not send a passage of the user's document out either
_RESULT_CHARS = 1000
_LAST_CALL = "\n\nThere are no searches left. Give your answer now."


@dataclass(frozen=True)
class Conversation:
    reply: Reply  # the last one, with the tokens, cost and time of them all
    searches: list[Search]
    findings: list[Finding]
    search_seconds: float


def converse(
    chat: Callable[[Sequence[Message]], Reply], prompt: str, searcher: Searcher, max_queries: int
) -> Conversation:
    messages: list[Message] = [{"role": "user", "content": prompt}]
    replies = [chat(messages)]
    searches: list[Search] = []
    findings: list[Finding] = []
    waited = 0.0
    while len(searches) < max_queries and (request := _REQUEST.search(replies[-1].text)):
        started = time.monotonic()
        (search,) = searcher.start([" ".join(request[1].strip('"* ').split()[:_QUERY_WORDS])])()
        waited += time.monotonic() - started
        searches.append(search)
        found = [Finding(hit, [Span(0, min(len(hit.text), _RESULT_CHARS))]) for hit in search.hits]
        findings += found
        shown = "\n".join(f"{f.hit.title}: {f.excerpt()}" for f in found) or "Nothing came back."
        ending = _LAST_CALL if len(searches) == max_queries else ""
        messages += [
            {"role": "assistant", "content": replies[-1].text},
            {"role": "user", "content": f"Search results:\n{shown}{ending}"},
        ]
        replies.append(chat(list(messages)))
    return Conversation(_total(replies), searches, findings, waited)


def _total(replies: list[Reply]) -> Reply:
    last = replies[-1]
    if last.status == "ok" and _REQUEST.search(last.text):
        last = replace(last, text="", status="empty", error="it kept searching and never answered")
    sums = {}
    for name in ("input_tokens", "output_tokens", "cost_usd", "seconds"):
        known = [value for reply in replies if (value := getattr(reply, name)) is not None]
        sums[name] = sum(known) if known else None
    return replace(last, **sums)  # type: ignore[arg-type]

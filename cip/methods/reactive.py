"""The latency baseline: the target asks for a search, waits for it, and goes on."""

import re

from cip.answer.method import Definition, Request
from cip.answer.templates import template
from cip.models.interface import Message

_WANTS_SEARCH = re.compile(r"^[^\w\n]*SEARCH[^\w:]*:\W*(\w.*)$", re.M | re.I)
_MAY_SEARCH = (
    "If a fact is missing you may first search, one query at a time: "
    'reply with only "SEARCH: " and the query.'
)
_LAST_CALL = "\n\nThere are no searches left. Give your answer now."


def _converse(request: Request) -> str:
    messages: list[Message] = [{"role": "user", "content": request.prompt}]
    reply, left = request.chat(messages), request.searches_allowed
    while wanted := _WANTS_SEARCH.search(reply):
        if not left:
            return ""
        left -= 1
        found = request.search(wanted[1].strip('"* ')) or "Nothing came back."
        messages += [
            {"role": "assistant", "content": reply},
            {"role": "user", "content": f"Search results:\n{found}{'' if left else _LAST_CALL}"},
        ]
        reply = request.chat(messages)
    return reply


METHOD = Definition(
    template("{context}\n\n", _MAY_SEARCH), _converse, needs_search=True, order=20, colour="#9467bd"
)

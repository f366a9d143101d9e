"""Keep credentials out of logs, replies and errors, also when a server echoes them."""

import json
import logging
import re
from collections.abc import Iterable
from functools import cache
from urllib.parse import quote, quote_plus

_HIDDEN = "[hidden]"
_MASKED = re.compile(r"[\w-]*\*{4,}[\w-]*")  # Services quote both ends of a key around stars.
# Servers that need no key are given words like "EMPTY" or "ollama", which an answer may use.
_SHORTEST_REAL = 8
# These log addresses and response headers. A filter does not pass down to child loggers.
_LOGGERS = ("httpx2", "httpcore2.http11", "httpcore2.proxy", "openai._base_client")


class Redactor(logging.Filter):
    def __init__(self, secrets: Iterable[str]) -> None:
        super().__init__()
        forms = {
            form
            for secret in secrets
            for form in (secret, quote(secret, ""), quote_plus(secret), json.dumps(secret)[1:-1])
            if form
        }
        self._secrets = sorted(forms, key=len, reverse=True)

    def answer(self, text: str) -> str:
        for secret in self._secrets:
            if len(secret) >= _SHORTEST_REAL:
                text = text.replace(secret, _HIDDEN)
        return text

    def error(self, text: str) -> str:
        text = self.answer(text)
        for secret in self._secrets:
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", _HIDDEN, text)
        return _MASKED.sub(_HIDDEN, text)

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = self.error(record.getMessage()), None
        return True


@cache
def redactor_for(secrets: tuple[str, ...]) -> Redactor:
    """From now on the HTTP libraries' logs hide these secrets too."""
    redactor = Redactor(secrets)
    if secrets:
        for name in _LOGGERS:
            logging.getLogger(name).addFilter(redactor)
    return redactor

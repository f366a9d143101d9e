"""Sends one request through the OpenAI client. A failure is returned, and is not retried."""

import json
import os
import time
from collections.abc import Collection
from typing import Any

from cip.models.hosted.faults import Fault, read_fault
from cip.models.hosted.presets import Endpoint
from cip.models.hosted.responses import Response, read_response

# The call succeeded, but the engine gave up on it.
_ABORTED = ("error", "abort", "insufficient_system_resource")


class Transport:
    def __init__(self, endpoint: Endpoint, timeout_s: float) -> None:
        import openai

        self._timeout_s = timeout_s
        self._headers: dict[str, Any] = {}
        if not endpoint.is_openai:
            # The client adds these from the environment, and they are meant for OpenAI alone.
            lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
            names = [line.partition(":")[0].strip() for line in lines if ":" in line]
            names += ["OpenAI-Organization", "OpenAI-Project"]
            self._headers = dict.fromkeys(names, openai.omit)
        self._headers["Authorization"] = endpoint.authorization or openai.omit
        self._client = openai.OpenAI(
            api_key="unused",  # Otherwise the client would send OPENAI_API_KEY to any provider.
            base_url=endpoint.url,
            default_query=endpoint.query,
            timeout=openai.Timeout(timeout_s, connect=min(timeout_s, 10)),
            max_retries=0,  # Its own retries would bypass the limits and the budget.
        )

    def post(self, path: str, body: dict[str, Any], optional: Collection[str]) -> Response | Fault:
        import httpx2
        import openai

        started = time.monotonic()
        try:
            reply = self._client.post(
                path,
                cast_to=httpx2.Response,
                # Half of a surrogate pair has no encoding, and would fail the call.
                content=json.dumps(body, ensure_ascii=False).encode(errors="replace"),
                options={"headers": self._headers, "follow_redirects": False},
            )
        except openai.APIStatusError as error:
            reply = error.response
        except openai.APIConnectionError as error:
            cause = error.__cause__
            if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
                return Fault("transient", f"could not connect ({cause})")
            silent = isinstance(error, openai.APITimeoutError)
            detail = (
                f"no reply in {self._timeout_s:g} s" if silent else f"connection lost ({cause})"
            )
            return Fault("transient", detail, may_be_billed=True)
        seconds = time.monotonic() - started

        try:
            content = reply.json()
        except ValueError:
            content = reply.text
        if not reply.is_success:
            return read_fault(reply.status_code, reply.headers, content, optional)
        response = read_response(content, seconds)
        if response is None and isinstance(content, dict) and content.get("error"):
            # Gateways send their upstream's error under a 200, with the true status as its code.
            code = content["error"].get("code") if isinstance(content["error"], dict) else None
            status = code if isinstance(code, int) and 400 <= code < 600 else 502
            return read_fault(status, reply.headers, content, optional)
        if response is None:
            return Fault("transient", "the reply is not in OpenAI's format", may_be_billed=True)
        if response.finish_reason in _ABORTED:
            detail = f"the server gave up ({response.finish_reason})"
            return Fault("transient", detail, may_be_billed=True)
        return response

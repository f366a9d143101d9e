"""Makes one call within the limits, retries it while that can help, or stops the run."""

import logging
import threading
from dataclasses import replace
from functools import cached_property
from typing import Any, NoReturn

from cip.config import TargetSettings
from cip.models.budget import Budget
from cip.models.hosted.faults import Fault
from cip.models.hosted.presets import find_endpoint
from cip.models.hosted.redaction import redactor_for
from cip.models.hosted.relay import Relay
from cip.models.hosted.responses import Response
from cip.models.hosted.throttle import Throttle
from cip.models.hosted.transport import Transport
from cip.retries import Retries

log = logging.getLogger(__name__)

FIRST_WAIT_S = 1.0
_LONGEST_WAIT_S = 600.0  # A server that asks for more has an hourly or daily limit.
_OTHER_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}


class Caller:
    """Calls one server. `user` is how messages name the owner, such as "the extractor"."""

    def __init__(self, settings: TargetSettings, budget: Budget, user: str) -> None:
        self._settings, self._user = settings, user
        self._halt, self._budgeted = budget.halt, budget.limit_usd is not None
        self._endpoint = find_endpoint(settings, user)
        self._redact = redactor_for(self._endpoint.secrets)
        self._transport = Transport(self._endpoint, settings.timeout_s)
        self._throttle = Throttle(settings, budget)
        self._lock = threading.Lock()
        self._unsupported: set[str] = set()
        self._errors_in_a_row = 0

    def call(
        self,
        request: dict[str, Any],
        options: dict[str, Any],
        max_tokens: int,
        *,
        tokens: int = 0,
        worst_usd: float = 0.0,
    ) -> Response | Fault:
        """Send `request`, which has `messages` or a `prompt`, with the `options` that are taken."""
        retries = Retries(self._settings.max_retries, FIRST_WAIT_S, sleep=self._halt.sleep)
        while True:
            parameters = self._parameters(options, max_tokens, plain="prompt" in request)
            result, backoff_s = self._attempt(request, parameters, tokens, worst_usd, retries)
            if isinstance(result, Response):
                self._errors_in_a_row = 0
                return self._redacted(result)
            if result.kind == "parameter":
                continue
            if result.kind in ("too_long", "filtered"):
                return result
            if result.kind == "refused" or not retries.wait(backoff_s):
                tries = f" (after {retries.tries} tries)" if retries.tries > 1 else ""
                return self._failed(replace(result, detail=result.detail + tries))

    @cached_property
    def relay(self) -> Relay:
        """The relay sends requests that others wrote, under the same limits."""
        return Relay(self._settings, self._endpoint, self._throttle, budgeted=self._budgeted)

    def cost_usd(self, response: Response) -> float | None:
        price = self._settings.price
        if price is None or response.input_tokens is None or response.output_tokens is None:
            return None
        return price.of(response.input_tokens, response.output_tokens)

    def _parameters(self, options: dict[str, Any], limit: int, *, plain: bool) -> dict[str, Any]:
        preset = self._endpoint.preset
        length = "max_tokens" if plain else preset.length_parameter
        if length in self._unsupported:
            length = _OTHER_NAME[length]
        return {length: limit} | {
            name: value
            for name, value in options.items()
            if value is not None and name in preset.accepts and name not in self._unsupported
        }

    def _attempt(
        self,
        request: dict[str, Any],
        parameters: dict[str, Any],
        tokens: int,
        worst_usd: float,
        retries: Retries,
    ) -> tuple[Response | Fault, float]:
        path = "/completions" if "prompt" in request else "/chat/completions"
        self._throttle.acquire(tokens, worst_usd)
        # What may have been billed, but is not reported, counts at its worst.
        cost_usd, answered = worst_usd, False
        try:
            result = self._transport.post(path, request | parameters, parameters)
            if isinstance(result, Response):
                reported = self.cost_usd(result)
                cost_usd, answered = worst_usd if reported is None else reported, True
                return result, 0
            cost_usd = worst_usd if result.may_be_billed else 0
            detail = " ".join(self._redact.error(result.detail).split())[:400].rstrip(".")
            result = replace(result, detail=detail)
            # React before the slot is released, so that no other call starts in between.
            return result, self._react(result, request["model"], retries)
        finally:
            self._throttle.release(worst_usd, cost_usd, answered=answered)

    def _react(self, fault: Fault, model: str, retries: Retries) -> float:
        """Act on what a fault means for other calls, and return this one's wait."""
        if fault.kind == "key":
            variable = self._endpoint.key_env
            cure = f"Check the key in {variable}" if variable else "Name a key in api_key_env"
            self._stop("refused access", fault, cure)
        if fault.kind == "quota":
            self._stop("has no quota or credit left", fault, "Add some, or wait until it renews")
        if fault.kind == "model":
            cause = f"does not offer the model {model!r}"
            self._stop(cause, fault, "Check the model's name and base_url, which often ends in /v1")
        if fault.parameter:
            self._drop(fault.parameter, fault)
        if fault.wait_s is not None and fault.wait_s > _LONGEST_WAIT_S:
            self._stop(f"asks for a wait of {fault.wait_s / 60:.0f} minutes", fault, "Wait")
        wait_s = retries.delay_s(fault.wait_s)
        if fault.kind == "throttled" or fault.wait_s is not None:
            self._throttle.slow_down(wait_s)
        return wait_s

    def _drop(self, parameter: str, fault: Fault) -> None:
        with self._lock:
            if parameter not in self._unsupported:
                self._unsupported.add(parameter)
                log.warning(
                    "The server of %s refuses `%s`, so it is left out.", self._user, parameter
                )
        if self._unsupported.issuperset(_OTHER_NAME):
            self._stop("takes no limit on a reply's length", fault, "Choose another model")

    def _failed(self, fault: Fault) -> Fault:
        with self._lock:
            self._errors_in_a_row += 1
            streak = self._errors_in_a_row
        if streak >= self._settings.max_error_streak:
            cure = "Check the server"
            if fault.kind == "throttled":
                cure = "Lower concurrency, requests_per_minute or tokens_per_minute"
            self._stop(f"failed {streak} calls in a row", fault, cure)
        return fault

    def _stop(self, cause: str, fault: Fault, cure: str) -> NoReturn:
        self._halt.stop(
            f"The server of {self._user}, {self._endpoint.url}, {cause} ({fault.detail}). "
            f"{cure}, then run the command again."
        )

    def _redacted(self, response: Response) -> Response:
        hide = self._redact.answer
        text = hide(response.text)
        return replace(
            response,
            text=text,
            pieces=response.pieces if text == response.text else [],
            finish_reason=response.finish_reason and hide(response.finish_reason),
            served_model=response.served_model and hide(response.served_model),
        )

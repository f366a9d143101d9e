"""The extractor's `openai` backend calls any chat model, or a server that offers a cip adapter."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from cip.config import ExtractorSettings, TargetSettings
from cip.errors import RunStoppedError
from cip.models.budget import Budget
from cip.models.hosted.caller import Caller
from cip.models.hosted.faults import Fault
from cip.models.hosted.responses import Response
from cip.models.interface import Completion, require_adapter_effect

log = logging.getLogger(__name__)

_PROBE_TOKENS = 48


class HostedCompleter:
    """Implements `Completer`. `probe` is a prompt whose answer the adapter is known to change."""

    def __init__(self, settings: ExtractorSettings, probe: str) -> None:
        adapter = None if settings.adapter == "shipped" else settings.adapter
        self._plain = adapter is not None
        self._target = TargetSettings.model_validate(
            {"name": "extractor", "provider": "openai", "model": adapter or settings.model}
            | settings.model_dump(include={"base_url", "api_key_env"})
        )
        self._caller = Caller(self._target, Budget(None), "the extractor")
        if adapter:
            require_adapter_effect(
                adapter, self._probe(adapter, probe), self._probe(settings.model, probe)
            )

    def complete(self, prompts: Sequence[str], max_tokens: int) -> list[Completion]:
        def complete_one(prompt: str) -> Completion:
            return _completion(self._call(self._target.model, prompt, max_tokens))

        with ThreadPoolExecutor(self._target.concurrency) as pool:
            return list(pool.map(complete_one, prompts))

    def _probe(self, model: str, prompt: str) -> Completion:
        result = self._call(model, prompt, _PROBE_TOKENS)
        if isinstance(result, Fault):
            # A failure differs from any answer, and would pass for the adapter's effect.
            raise RunStoppedError(
                f"The extractor's server could not complete a prompt with {model!r} "
                f"({result.detail}). Check the server, then run the command again."
            )
        return _completion(result)

    def _call(self, model: str, prompt: str, max_tokens: int) -> Response | Fault:
        request: dict[str, Any] = {"model": model}
        if self._plain:
            request["prompt"] = prompt
        else:
            request["messages"] = [{"role": "user", "content": prompt}]
        options = {"temperature": 0, "logprobs": 1 if self._plain else True}
        return self._caller.call(request, options, max_tokens)


def _completion(result: Response | Fault) -> Completion:
    if isinstance(result, Fault):
        log.warning("The extractor's server failed on a sentence: %s", result.detail)
        return Completion(finish="too_long" if result.kind == "too_long" else "error")
    cut_off = result.finish_reason == "length"
    return Completion(result.text, result.pieces, "length" if cut_off else "stop")

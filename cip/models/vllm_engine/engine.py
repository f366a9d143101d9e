"""Run vLLM's async engine on an event loop of its own, and feed it from any number of threads."""

import asyncio
import logging
import os
import threading
import time
import uuid
from collections.abc import Sequence
from concurrent.futures import wait
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from cip.config import VllmSettings
from cip.errors import CipError, RunStoppedError, describe
from cip.models.hub import model_folder
from cip.models.vllm_engine.error_log import ErrorLog
from cip.models.vllm_engine.options import engine_options
from cip.models.vllm_engine.requests import Generation, Request, read_output, sampling_params

log = logging.getLogger(__name__)

_HEALTH_CHECK_S = 1.0


def require_vllm() -> None:
    """Check that vLLM is installed, without the seconds that its import takes."""
    if find_spec("vllm") is None:
        raise CipError(
            "vLLM is not installed. On Linux with an NVIDIA GPU, run `pip install '.[vllm]'` in "
            "cip's source folder. Elsewhere, use `local` in place of `vllm`."
        )


class Engine:
    """vLLM batches whatever is inside it at each step, so no call waits for another."""

    def __init__(
        self,
        model: str,
        settings: VllmSettings,
        *,
        adapter: Path | None = None,
        context_tokens: int | None = None,
    ) -> None:
        self._model = model
        self._adapter = adapter
        options = engine_options(settings, adapter)
        self._errors = ErrorLog()
        self._llm = _start(model, options, self._errors)
        window = self._llm.model_config.max_model_len
        self._window = min(window, context_tokens or window)
        self._closed = False
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="vllm", daemon=True).start()

    def generate(self, requests: Sequence[Request], *, tuned: bool = True) -> list[Generation]:
        """Return one generation for each request, in order. No request can fail another.

        If the engine has died, this call and every later one raises `RunStoppedError`.
        """
        self._require_alive()
        call = asyncio.run_coroutine_threadsafe(self._generate_all(requests, tuned), self._loop)
        try:
            # A request that arrives just as the engine dies may never be told.
            while not wait([call], _HEALTH_CHECK_S).done:
                self._require_alive()
        finally:
            call.cancel()
        generations = call.result()
        if any(generation.finish == "error" for generation in generations):
            self._require_alive()
        return generations

    def probe(self, request: Request, *, tuned: bool = True) -> Generation:
        """Run a start-up request, whose failure is the set-up's fault."""
        try:
            (generation,) = self.generate([request], tuned=tuned)
        except RunStoppedError:
            generation = Generation("error", "the engine died on its first prompts")
        if generation.error:
            cure = f" Check that {self._adapter} is a plain LoRA of it." if self._adapter else ""
            raise CipError(
                f"vLLM cannot run {self._model} ({generation.error}).{self._errors.cause()}{cure}"
            )
        return generation

    def close(self) -> None:
        """Free the GPU. Calls that are still under way raise `RunStoppedError`."""
        if self._closed:
            return
        self._closed = True
        try:
            self._llm.shutdown()
        except Exception as error:
            log.warning("vLLM did not shut down cleanly: %s", describe(error))
        asyncio.run_coroutine_threadsafe(self._stop_loop(), self._loop)

    def _require_alive(self) -> None:
        if self._closed or self._llm.errored:
            raise RunStoppedError(
                f"The vLLM engine for {self._model} died.{self._errors.cause()} If memory ran "
                "out, lower vllm.gpu_memory. Then run the same command again."
            )

    async def _generate_all(self, requests: Sequence[Request], tuned: bool) -> list[Generation]:
        return await asyncio.gather(*(self._generate_one(request, tuned) for request in requests))

    async def _generate_one(self, request: Request, tuned: bool) -> Generation:
        from vllm.inputs import tokens_input
        from vllm.lora.request import LoRARequest

        if not request.ids:
            return Generation("error", "the prompt is empty")
        if len(request.ids) + request.max_tokens > self._window:
            return Generation(
                "too_long",
                f"{len(request.ids)} input and {request.max_tokens} output tokens exceed the "
                f"window ({self._window})",
            )
        lora = LoRARequest("cip", 1, str(self._adapter)) if self._adapter and tuned else None
        started = time.perf_counter()
        try:
            prompt, params = tokens_input(request.ids), sampling_params(request)
            stream = self._llm.generate(prompt, params, uuid.uuid4().hex, lora_request=lora)
            outputs = [output async for output in stream]
        except Exception as error:
            # vLLM wraps an unexpected fault in an error that has no message.
            return Generation("error", describe(error if str(error) else error.__cause__ or error))
        return read_output(outputs[-1].outputs[0], time.perf_counter() - started)

    async def _stop_loop(self) -> None:
        if others := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(others, timeout=2 * _HEALTH_CHECK_S)
        self._loop.stop()


def _start(model: str, options: dict[str, Any], errors: ErrorLog) -> Any:
    os.environ.setdefault("VLLM_NO_USAGE_STATS", "1")
    folder = model_folder(model)
    try:
        from vllm import AsyncEngineArgs, AsyncLLMEngine
        from vllm.usage.usage_lib import UsageContext

        arguments = AsyncEngineArgs(**{"model": str(folder)} | options)
        # This context sizes batches to the GPU. The default one runs 128 prompts at most.
        return AsyncLLMEngine.from_engine_args(arguments, usage_context=UsageContext.LLM_CLASS)
    except Exception as error:
        raise CipError(
            f"vLLM could not start {model} ({describe(error)}).{errors.cause()} Check "
            "vllm.options, that there is a free NVIDIA GPU, and that vllm.gpu_memory and "
            "vllm.tensor_parallel suit it."
        ) from error

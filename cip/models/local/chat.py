"""A chat model in this process, through transformers."""

import time
from collections.abc import Sequence
from contextlib import AbstractContextManager
from threading import Lock
from typing import Any

from cip.config import TargetSettings
from cip.models.chat_format import encode_chat
from cip.models.hardware import best_device, best_dtype
from cip.models.interface import Message, Reply, ReplyStatus
from cip.models.loading import load_model, load_tokenizer


class LocalChat:
    """Calls run one at a time, so that a reply depends on its prompt and seed alone."""

    def __init__(
        self, settings: TargetSettings, turn: AbstractContextManager[Any] | None = None
    ) -> None:
        from cip.models.local.attention import uncopied_cache
        from cip.models.local.decoder import Decoder
        from cip.models.local.packing import pack_linear_layers

        self._settings = settings
        self._turn = turn or Lock()
        self._tokenizer = load_tokenizer(settings.model)
        self._model = load_model(
            "AutoModelForCausalLM", settings.model, dtype=best_dtype(best_device())
        )
        pack_linear_layers(self._model)
        self._window = settings.context_tokens or self._model.config.max_position_embeddings
        ends = self._model.generation_config.eos_token_id
        self._ends = ends if isinstance(ends, list) else [ends]
        cache = uncopied_cache(self._model, self._window)
        self._decoder = None if cache is None else Decoder(self._model, cache)

    def chat(
        self,
        messages: Sequence[Message],
        *,
        repeat: int = 0,
        sampling: TargetSettings | None = None,
    ) -> Reply:
        settings = sampling or self._settings
        prompt = encode_chat(self._tokenizer, messages)
        if len(prompt) + settings.max_output_tokens > self._window:
            reason = (
                f"{len(prompt)} prompt and {settings.max_output_tokens} output tokens "
                f"do not fit a window of {self._window}"
            )
            return Reply(status="too_long", error=reason, input_tokens=len(prompt))
        with self._turn:
            started = time.monotonic()
            spared = self._decoder.read(prompt) if self._decoder else 0.0
            written = self._generate(prompt, settings, repeat)
            # Methods are compared by their time, so none gains from coming after another.
            seconds = time.monotonic() - started + spared
        stopped = written[-1] in self._ends
        text = self._tokenizer.decode(written, skip_special_tokens=True).strip()
        status: ReplyStatus = "cut_off" if not stopped else "ok" if text else "empty"
        return Reply(
            text,
            status,
            input_tokens=len(prompt),
            output_tokens=len(written),
            cost_usd=settings.price.of(len(prompt), len(written)) if settings.price else None,
            finish_reason="stop" if stopped else "length",
            served_model=settings.model,
            seconds=seconds,
        )

    def _generate(self, prompt: list[int], settings: TargetSettings, repeat: int) -> list[int]:
        import torch

        if settings.seed is not None:
            torch.manual_seed(settings.seed + repeat)
        temperature = settings.temperature
        if temperature is None:
            temperature = self._model.generation_config.temperature or 1.0
        if self._decoder:
            return self._decoder.write(prompt, settings.max_output_tokens, temperature, self._ends)
        ids = torch.tensor([prompt], device=self._model.device)
        output = self._model.generate(
            input_ids=ids,
            attention_mask=torch.ones_like(ids),
            max_new_tokens=settings.max_output_tokens,
            do_sample=temperature != 0,
            **({"temperature": temperature} if temperature else {}),
        )
        return list(output[0, len(prompt) :].tolist())

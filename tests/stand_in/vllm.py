"""A stand-in for the parts of vLLM that cip calls, with their names, fields and faults.

Put this folder on PYTHONPATH, and every process finds it as `vllm`, Ray's workers included.

STAND_IN_VLLM_SECONDS is how long each prompt stays inside the engine.
STAND_IN_VLLM_PEAKS is a folder. Each engine keeps a file there, `lora-*` if it has an adapter and
`plain-*` if not, that holds the most prompts that were inside it at once.

A prompt with POISON in it kills the engine, and one with REFUSE fails validation.
"""

import asyncio
import os
import re
import sys
import uuid
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from types import SimpleNamespace

from tokenizers import Tokenizer

__path__ = []
for _name in ("inputs", "lora", "lora.request", "sampling_params", "usage", "usage.usage_lib"):
    sys.modules[f"vllm.{_name}"] = sys.modules[__name__]

RequestOutputKind = Enum("RequestOutputKind", ["CUMULATIVE", "DELTA", "FINAL_ONLY"])
UsageContext = Enum("UsageContext", ["ENGINE_CONTEXT", "LLM_CLASS"])


class VLLMClientError(Exception):
    pass


class EngineDeadError(Exception):
    pass


@dataclass
class StructuredOutputsParams:
    regex: str


@dataclass
class SamplingParams:
    max_tokens: int
    temperature: float
    seed: int | None
    structured_outputs: StructuredOutputsParams | None
    logprobs: int | None
    output_kind: RequestOutputKind = RequestOutputKind.FINAL_ONLY


@dataclass
class LoRARequest:
    lora_name: str
    lora_int_id: int
    lora_path: str


AsyncEngineArgs = dict


def tokens_input(prompt_token_ids):
    return {"type": "token", "prompt_token_ids": prompt_token_ids}


class AsyncLLMEngine:
    """Tests replace `reply`, `work`, `decode_token` and `finish_reason` to script an engine."""

    finish_reason = None

    def __init__(self, options):
        self.options = options
        window = options["max_model_len"]
        self.model_config = SimpleNamespace(max_model_len=window if window > 0 else 8192)
        self.errored = False
        self.inside, self.peak = set(), 0
        self._tokenizer = Tokenizer.from_file(f"{options['model']}/tokenizer.json")
        self._name = f"{'lora' if options.get('enable_lora') else 'plain'}-{uuid.uuid4().hex}"

    @classmethod
    def from_engine_args(cls, engine_args, usage_context):
        return cls(engine_args)

    def shutdown(self):
        self.errored = True

    def reply(self, prompt, params, lora):
        return " none\n" if params.structured_outputs or lora else "The text does not say."

    async def work(self, prompt):
        await asyncio.sleep(float(os.environ.get("STAND_IN_VLLM_SECONDS", "0")))

    def decode_token(self, token):
        return self._tokenizer.decode([token], skip_special_tokens=False)

    async def generate(self, prompt, sampling_params, request_id, *, lora_request=None):
        ids = prompt["prompt_token_ids"]
        text = self._tokenizer.decode(ids, skip_special_tokens=False)
        if not 0 < len(ids) < self.model_config.max_model_len or "REFUSE" in text:
            raise VLLMClientError("The prompt is invalid")
        if sampling_params.structured_outputs:
            re.compile(sampling_params.structured_outputs.regex)
        self.errored |= "POISON" in text
        self._enter(request_id)
        try:
            await self.work(text)
        finally:
            self.inside.remove(request_id)
        if self.errored:
            raise EngineDeadError("EngineCore encountered an issue")
        output = self._output(self.reply(text, sampling_params, lora_request), sampling_params)
        yield SimpleNamespace(outputs=[output])

    def _enter(self, request_id):
        assert request_id not in self.inside
        self.inside.add(request_id)
        if len(self.inside) > self.peak:
            self.peak = len(self.inside)
            if folder := os.environ.get("STAND_IN_VLLM_PEAKS"):
                Path(folder, self._name).write_text(str(self.peak))

    def _output(self, reply, params):
        end = min(self._tokenizer.get_added_tokens_decoder())
        ids = [*self._tokenizer.encode(reply).ids, end][: params.max_tokens]
        steps = [
            {i: SimpleNamespace(logprob=-0.5, decoded_token=self.decode_token(i))} for i in ids
        ]
        return SimpleNamespace(
            text=self._tokenizer.decode(ids),
            token_ids=ids,
            logprobs=None if params.logprobs is None else steps,
            finish_reason=self.finish_reason or ("stop" if ids[-1] == end else "length"),
        )

"""Greedy completion in this process: CTranslate2 in int8 on a CPU, transformers on CUDA."""

from __future__ import annotations

import json
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from threading import Lock
from typing import Any

from cip.models.cache import cached_folder
from cip.models.chat_format import encode_plain
from cip.models.hardware import best_device, best_dtype, cpu_threads
from cip.models.hub import conversion_key
from cip.models.interface import Completer, Completion, require_adapter_effect
from cip.models.loading import load_model, load_tokenizer, merge_adapter, save_for_ctranslate2

_PROBE_TOKENS = 12
_BATCH = 48
_USUAL_REPLY_TOKENS = 20


def local_completer(
    model: str, adapter: Path | None, probe: str, wanted_lines: int | None = None
) -> Completer:
    """On a CPU, where each token counts, a reply ends once it has `wanted_lines`."""
    if best_device() == "cuda":
        return TransformersCompleter(model, adapter, probe, best_dtype("cuda"))
    return QuantisedCompleter(model, adapter, probe, wanted_lines)


class TransformersCompleter:
    def __init__(
        self, model: str, adapter: Path | None, probe: str, dtype: Any = "float32"
    ) -> None:
        self._lock = Lock()  # Batches that ran side by side would only add up their memory.
        self.tokenizer = load_tokenizer(model)
        self.model = load_model("AutoModelForCausalLM", model, dtype=dtype)
        if adapter:
            (untuned,) = self.complete([probe], _PROBE_TOKENS)
            self.model = merge_adapter(self.model, adapter)
            (tuned,) = self.complete([probe], _PROBE_TOKENS)
            require_adapter_effect(str(adapter), tuned, untuned)

    def complete(self, prompts: Sequence[str], max_tokens: int) -> list[Completion]:
        batches = (prompts[at : at + _BATCH] for at in range(0, len(prompts), _BATCH))
        with self._lock:
            return [done for batch in batches for done in self._complete(batch, max_tokens)]

    def _complete(self, prompts: Sequence[str], max_tokens: int) -> list[Completion]:
        import torch

        end = self.tokenizer.eos_token_id
        rows = [encode_plain(self.tokenizer, prompt) for prompt in prompts]
        width = max(map(len, rows))
        ids = torch.tensor([[end] * (width - len(row)) + row for row in rows])
        mask = torch.tensor([[0] * (width - len(row)) + [1] * len(row) for row in rows])
        output = self.model.generate(
            input_ids=ids.to(self.model.device),
            attention_mask=mask.to(self.model.device),
            max_new_tokens=max_tokens,
            do_sample=False,
            eos_token_id=end,
            pad_token_id=end,
            output_scores=True,
            return_dict_in_generate=True,
        )
        logprobs = self.model.compute_transition_scores(
            output.sequences, output.scores, normalize_logits=True
        )
        return [
            _completion(self.tokenizer, end, list(zip(written, scores, strict=True)))
            for written, scores in zip(
                output.sequences[:, width:].tolist(), logprobs.tolist(), strict=True
            )
        ]


class QuantisedCompleter:
    """The adapter is merged and the model converted once. Later starts need no torch."""

    def __init__(
        self, model: str, adapter: Path | None, probe: str, wanted_lines: int | None
    ) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        self._wanted_lines = wanted_lines
        folder = convert(model, adapter, probe)
        self._end: int = json.loads((folder / "cip.json").read_bytes())["end"]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # Those typed in a document stay text.
        self._generator = ctranslate2.Generator(
            str(folder), compute_type="int8", intra_threads=cpu_threads()
        )

    def complete(self, prompts: Sequence[str], max_tokens: int) -> list[Completion]:
        encodings = self._tokenizer.encode_batch_fast(list(prompts), add_special_tokens=False)
        rows = [list(map(self._tokenizer.id_to_token, encoding.ids)) for encoding in encodings]
        done: dict[int, Completion] = {}
        for batch in batches_by_length([len(row) for row in rows]):
            completions = self._complete([rows[row] for row in batch], max_tokens)
            done.update(zip(batch, completions, strict=True))
        return [done[row] for row in range(len(rows))]

    def _complete(self, rows: list[list[Any]], max_tokens: int) -> list[Completion]:
        steps: list[list[tuple[int, float]]] = [[] for _ in rows]
        lines = [0] * len(rows)
        # CTranslate2's own thread frees the callback. If that also freed `self` and its generator,
        # the thread would wait for itself and abort the process.
        tokenizer, wanted_lines, end = self._tokenizer, self._wanted_lines, self._end

        def record(step: Any) -> bool:
            row = step.batch_id
            steps[row].append((step.token_id, step.log_prob))
            lines[row] += tokenizer.decode([step.token_id]).count("\n")
            if enough := lines[row] == wanted_lines:
                steps[row].append((end, 0.0))
            return enough

        self._generator.generate_batch(
            rows,
            max_length=max_tokens,
            end_token=[end],
            include_prompt_in_result=False,
            return_scores=True,
            callback=record,
        )
        return [_completion(tokenizer, end, written) for written in steps]


def batches_by_length(lengths: Sequence[int]) -> list[list[int]]:
    """Group prompts for CTranslate2, and return their positions.

    It reads a batch in one pass only as far as the shortest prompt, and then a token at a time.
    So bridging a gap in length costs as many steps as writing a reply of that length.
    """
    batches: list[list[int]] = []
    for row in sorted(range(len(lengths)), key=lengths.__getitem__):
        last = batches[-1] if batches else []
        if last and len(last) < _BATCH and lengths[row] - lengths[last[-1]] <= _USUAL_REPLY_TOKENS:
            last.append(row)
        else:
            batches.append([row])
    return batches


def convert(model: str, adapter: Path | None, probe: str) -> Path:
    """An adapter that changes nothing is refused here, so no such model reaches the cache."""

    def build(folder: Path) -> None:
        merged = TransformersCompleter(model, adapter, probe)
        save_for_ctranslate2(merged.model, folder, "int8")
        merged.tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
        (folder / "cip.json").write_text(json.dumps({"end": merged.tokenizer.eos_token_id}))

    return cached_folder(f"completer-{conversion_key(model, adapter)}", build)


def _completion(tokenizer: Any, end: int, steps: list[tuple[int, float]]) -> Completion:
    def decode(ids: list[int]) -> str:
        return tokenizer.decode(ids, skip_special_tokens=False)

    written = list(takewhile(lambda step: step[0] != end, steps))
    return Completion(
        decode([token for token, _ in written]),
        [(decode([token]), logprob) for token, logprob in written],
        "stop" if len(written) < len(steps) else "length",
    )

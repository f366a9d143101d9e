"""Generate on a CPU with as few passes over the weights as will do.

Prompts are read in steps, and the steps that the next prompt starts with are kept: `direct`,
`cot` and `cip` open with the same context, and so do a record's repeats. A step is always the
same stretch of tokens, so a reply does not depend on which prompt came before it.
"""

import inspect
import time
from collections.abc import Collection
from typing import Any

import torch

_STEP = 256
# Answers mostly quote their prompt, so the tokens that followed there are checked in one pass.
_GUESSES = 5
_MATCHED = (3, 2, 1)


class Decoder:
    def __init__(self, model: Any, cache: Any) -> None:
        self._model = model
        self._cache = cache
        # transformers renamed it within the versions that we support.
        known = inspect.signature(model.base_model.forward).parameters
        self._with_cache = {"cache" if "cache" in known else "past_key_values": cache}
        self._steps: list[tuple[list[int], float]] = []  # tokens, and the seconds that they took

    def read(self, prompt: list[int]) -> float:
        """Take in all but the last token. Return the seconds that reuse saved."""
        steps = [prompt[:-1][at : at + _STEP] for at in range(0, len(prompt) - 1, _STEP)]
        kept = 0
        while kept < min(len(steps), len(self._steps)) and steps[kept] == self._steps[kept][0]:
            kept += 1
        del self._steps[kept:]
        spared = sum(seconds for _, seconds in self._steps)
        self._rewind(sum(len(tokens) for tokens, _ in self._steps))
        for tokens in steps[kept:]:
            started = time.monotonic()
            self._states(tokens)
            self._steps.append((tokens, time.monotonic() - started))
        return spared

    def write(
        self, prompt: list[int], most: int, temperature: float, ends: Collection[int]
    ) -> list[int]:
        """Go on from the prompt that was just read. A guess stands only if it is also drawn."""
        tokens = list(prompt)
        while (left := len(prompt) + most - len(tokens)) > 0:
            guesses = _guess(tokens)[: left - 1]
            self._rewind(len(tokens) - 1)
            with torch.no_grad():
                logits = self._model.lm_head(self._states([tokens[-1], *guesses])).float()
            for row, guess in zip(logits, [*guesses, None], strict=True):
                drawn = (row / temperature).softmax(0).multinomial(1) if temperature else None
                tokens.append(int(row.argmax() if drawn is None else drawn))
                if tokens[-1] in ends:
                    return tokens[len(prompt) :]
                if tokens[-1] != guess:
                    break
        return tokens[len(prompt) :]

    def _states(self, tokens: list[int]) -> Any:
        with torch.no_grad():
            output = self._model.base_model(torch.tensor([tokens]), **self._with_cache)
        return output.last_hidden_state[0]

    def _rewind(self, length: int) -> None:
        for layer in self._cache.layers:
            if layer.get_seq_length():
                layer.keys, layer.values = layer.keys[:, :, :length], layer.values[:, :, :length]


def _guess(tokens: list[int]) -> list[int]:
    """Guess what followed the last tokens before. A longer match earns more guesses."""
    seen = [at for at in range(len(tokens) - 2, -1, -1) if tokens[at] == tokens[-1]]
    for size in _MATCHED:
        for at in seen:
            if tokens[max(at + 1 - size, 0) : at + 1] == tokens[-size:]:
                return tokens[at + 1 : at + 1 + min(_GUESSES, 2 * size - 1)]
    return []

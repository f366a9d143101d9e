"""The extractor on vLLM: its adapter, with output held to a grammar."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from cip.config import VllmSettings
from cip.errors import CipError
from cip.models.chat_format import encode_plain
from cip.models.interface import Completion, require_adapter_effect
from cip.models.loading import load_tokenizer
from cip.models.vllm_engine.engine import Engine, require_vllm
from cip.models.vllm_engine.requests import Generation, Request

log = logging.getLogger(__name__)

_PROBE_TOKENS = 32


class VllmCompleter:
    """`grammar` is a regex for the whole completion. `probe` is a prompt of the usual kind."""

    def __init__(
        self, model: str, adapter: Path | None, settings: VllmSettings, *, grammar: str, probe: str
    ) -> None:
        require_vllm()
        self._grammar = grammar
        self._tokenizer = load_tokenizer(model)
        self._engine = Engine(model, settings, adapter=adapter)
        try:
            self._prove(adapter, Request(encode_plain(self._tokenizer, probe), _PROBE_TOKENS))
        except CipError:
            self.close()
            raise

    def complete(self, prompts: Sequence[str], max_tokens: int) -> list[Completion]:
        encoded = [encode_plain(self._tokenizer, prompt) for prompt in prompts]
        requests = [
            Request(ids, max_tokens, grammar=self._grammar, logprobs=True) for ids in encoded
        ]
        generations = self._engine.generate(requests)
        if errors := [made.error for made in generations if made.finish == "error"]:
            log.warning("vLLM failed on %d of %d prompts: %s", len(errors), len(prompts), errors[0])
        return [Completion(made.text, _pieces(made), made.finish) for made in generations]

    def close(self) -> None:
        """Free the GPU."""
        self._engine.close()

    def _prove(self, adapter: Path | None, request: Request) -> None:
        if adapter:
            # These run without the grammar, which could force both models to the same reply.
            tuned, untuned = (self._engine.probe(request, tuned=on).text for on in (True, False))
            require_adapter_effect(str(adapter), Completion(tuned), Completion(untuned))
        # A grammar that vLLM cannot compile should fail here, not on every row.
        self._engine.probe(replace(request, grammar=self._grammar))


def _pieces(made: Generation) -> list[tuple[str, float]]:
    """Keep the tokens that make up the text. vLLM also lists others, such as the end token."""
    pieces, position = [], 0
    for token, logprob in made.tokens:
        if made.text.startswith(token, position):
            pieces.append((token, logprob))
            position += len(token)
    if position < len(made.text) and made.tokens:
        # Tokens decoded one by one can differ from the text. The rest gets the mean confidence.
        pieces.append((made.text[position:], fmean(logprob for _, logprob in made.tokens)))
    return pieces

"""One prompt and its result, and their translation to and from vLLM's types."""

from dataclasses import dataclass, field
from typing import Any, Literal

Finish = Literal["stop", "length", "too_long", "error"]
_FINISHES: dict[str, Finish] = {"stop": "stop", "length": "length", "repetition": "length"}


@dataclass(frozen=True)
class Request:
    ids: list[int]
    max_tokens: int
    temperature: float = 0
    seed: int | None = None
    grammar: str | None = None
    logprobs: bool = False


@dataclass(frozen=True)
class Generation:
    finish: Finish
    error: str | None = None
    text: str = ""
    finish_reason: str | None = None  # This is vLLM's own word.
    output_tokens: int = 0
    # Each token's text comes with its log-probability.
    tokens: list[tuple[str, float]] = field(default_factory=list)
    seconds: float = 0  # This includes any wait in vLLM's queue.


def sampling_params(request: Request) -> Any:
    from vllm.sampling_params import RequestOutputKind, SamplingParams, StructuredOutputsParams

    grammar = StructuredOutputsParams(regex=request.grammar) if request.grammar else None
    return SamplingParams(
        max_tokens=request.max_tokens,
        temperature=request.temperature,
        seed=request.seed,
        structured_outputs=grammar,
        logprobs=0 if request.logprobs else None,  # Zero asks for the chosen token's alone.
        output_kind=RequestOutputKind.FINAL_ONLY,
    )


def read_output(output: Any, seconds: float) -> Generation:
    reason = output.finish_reason
    if reason not in _FINISHES:
        return Generation("error", f"vLLM ended the request with {reason!r}", finish_reason=reason)
    chosen = [step[i] for i, step in zip(output.token_ids, output.logprobs or [], strict=False)]
    return Generation(
        _FINISHES[reason],
        text=output.text,
        finish_reason=reason,
        output_tokens=len(output.token_ids),
        tokens=[(token.decoded_token or "", token.logprob) for token in chosen],
        seconds=seconds,
    )

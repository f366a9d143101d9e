"""A target model on vLLM."""

from collections.abc import Sequence

from cip.config import TargetSettings
from cip.errors import CipError
from cip.models.chat_format import encode_chat
from cip.models.interface import Message, Reply, ReplyStatus
from cip.models.loading import load_tokenizer
from cip.models.vllm_engine.engine import Engine, require_vllm
from cip.models.vllm_engine.requests import Request

_VLLM_TEMPERATURE = 1.0


class VllmChat:
    """Each call joins the running engine at once, and returns when its own reply ends."""

    def __init__(self, settings: TargetSettings) -> None:
        require_vllm()
        self._settings = settings
        self._tokenizer = load_tokenizer(settings.model)
        # A missing chat template should fail before the slow start, not on every row after it.
        encode_chat(self._tokenizer, [{"role": "user", "content": "Hello"}])
        self._engine = Engine(settings.model, settings.vllm, context_tokens=settings.context_tokens)

    def chat(
        self,
        messages: Sequence[Message],
        *,
        repeat: int = 0,
        sampling: TargetSettings | None = None,
    ) -> Reply:
        settings = sampling or self._settings
        try:
            ids = encode_chat(self._tokenizer, messages)
        except (CipError, TypeError, ValueError) as error:  # Broken Unicode raises the last two.
            return Reply(status="error", error=str(error))
        temperature = _VLLM_TEMPERATURE if settings.temperature is None else settings.temperature
        seed = None if settings.seed is None else settings.seed + repeat
        request = Request(ids, settings.max_output_tokens, temperature, seed)
        (made,) = self._engine.generate([request])
        if made.finish == "too_long" or made.finish == "error":
            return Reply(status=made.finish, error=made.error, finish_reason=made.finish_reason)
        text = made.text.strip()
        status: ReplyStatus = "cut_off" if made.finish == "length" else "ok" if text else "empty"
        return Reply(
            text=text,
            status=status,
            input_tokens=len(ids),
            output_tokens=made.output_tokens,
            cost_usd=settings.price.of(len(ids), made.output_tokens) if settings.price else None,
            finish_reason=made.finish_reason,
            served_model=settings.model,
            seconds=made.seconds,
        )

    def close(self) -> None:
        """Free the GPU."""
        self._engine.close()

"""The arguments with which vLLM starts."""

import json
from pathlib import Path
from typing import Any

from cip.config import VllmSettings
from cip.errors import CipError, describe

_LORA_RANKS = (1, 8, 16, 32, 64, 128, 256, 320, 512)  # `max_lora_rank` takes no others.


def engine_options(settings: VllmSettings, adapter: Path | None) -> dict[str, Any]:
    """Return cip's choices, with the user's `options` laid over them."""
    options: dict[str, Any] = {
        "tensor_parallel_size": settings.tensor_parallel,
        "gpu_memory_utilization": settings.gpu_memory,
        "enable_prefix_caching": True,
        "disable_log_stats": True,
        "max_model_len": -1,  # This is the model's whole window, or as much as the GPU holds.
    }
    if settings.tensor_parallel > 1:
        # Inside a placement group vLLM would ask Ray for GPUs that this actor already holds.
        options["distributed_executor_backend"] = "mp"
    if adapter:
        options |= {"enable_lora": True, "max_lora_rank": _max_lora_rank(adapter)}
    return options | settings.options


def _max_lora_rank(adapter: Path) -> int:
    try:
        config = json.loads((adapter / "adapter_config.json").read_bytes())
        rank = int(max([config["r"], *(config.get("rank_pattern") or {}).values()]))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise CipError(
            f"{adapter} is not a LoRA adapter ({describe(error)}). Name a folder that PEFT saved."
        ) from error
    if rank > _LORA_RANKS[-1]:
        raise CipError(
            f"The adapter {adapter} has rank {rank}, and vLLM takes {_LORA_RANKS[-1]} at most. "
            "Use the `local` backend."
        )
    return next(allowed for allowed in _LORA_RANKS if allowed >= rank)

"""Attention for a CPU, where copying keys and values costs more than using them.

For each token transformers copies its whole cache once to grow it, and again for every query
head that shares a key head. Neither copy is made here.
"""

from typing import Any

import torch
from transformers import AttentionInterface, DynamicCache
from transformers.cache_utils import DynamicLayer
from transformers.masking_utils import AttentionMaskInterface, sdpa_mask

_NAME = "cip_folded"
# These have no window, cap or bias in their attention, which `_attend` would leave out.
_PLAIN_MODELS = ("llama",)


def uncopied_cache(model: Any, window: int) -> Any | None:
    """Switch the model to this attention and return its cache, or None if it does not suit."""
    cache = DynamicCache(config=model.config)
    if (
        model.device.type != "cpu"
        or model.config.model_type not in _PLAIN_MODELS
        or any(type(layer) is not DynamicLayer for layer in cache.layers)
    ):
        return None
    AttentionInterface.register(_NAME, _attend)
    AttentionMaskInterface.register(_NAME, _mask)
    model.set_attn_implementation(_NAME)
    cache.layers = [_InPlaceLayer(window) for _ in cache.layers]
    return cache


def _mask(config: Any, dtype: Any, **options: Any) -> Any:
    allowed = sdpa_mask(**options | {"allow_is_causal_skip": False})
    groups = config.num_attention_heads // config.num_key_value_heads
    return torch.where(allowed, 0.0, -torch.inf).to(dtype).repeat(1, 1, groups, 1)


def _attend(
    module: Any, query: Any, key: Any, value: Any, mask: Any, scaling: float, **_: Any
) -> tuple[Any, None]:
    """Heads that share their keys are folded into one longer head."""
    batch, heads, length, width = query.shape
    folded = query.reshape(batch, key.shape[1], -1, width)
    mixed = torch.nn.functional.scaled_dot_product_attention(
        folded, key, value, mask, scale=scaling
    )
    return mixed.reshape(batch, heads, length, width).transpose(1, 2).contiguous(), None


class _InPlaceLayer(DynamicLayer):  # type: ignore[misc]
    """`keys` and `values` are views of one allocation, whose unused pages take no memory."""

    def __init__(self, window: int) -> None:
        super().__init__()
        self._window = window
        self._buffer: Any = None

    def update(self, keys: Any, values: Any, *_: Any, **__: Any) -> tuple[Any, Any]:
        if self._buffer is None:
            self.lazy_initialization(keys, values)
            self._buffer = keys.new_empty((2, *keys.shape[:2], self._window, keys.shape[3]))
        start = self.get_seq_length()
        end = start + keys.shape[2]
        self._buffer[0, :, :, start:end], self._buffer[1, :, :, start:end] = keys, values
        self.keys, self.values = self._buffer[:, :, :, :end]
        return self.keys, self.values

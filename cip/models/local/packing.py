"""Lay a language model's weights out once for the CPU's matrix routines.

They are stored in 16 bits, as such models are published, and the products still take 32. Writing
a token is mostly reading the weights, so it gets much faster.
"""

from typing import Any

import torch


def pack_linear_layers(model: Any) -> None:
    """Where the CPU or this PyTorch lacks the routines, nothing changes."""
    needed = ("linear_prepack_fp16", "linear_dynamic_fp16")
    if (
        model.device.type != "cpu"
        or model.dtype != torch.float32
        or not torch.backends.cpu.get_cpu_capability().startswith("AVX")
        or torch.backends.quantized.engine not in ("x86", "fbgemm")
        or not all(hasattr(torch.ops.quantized, name) for name in needed)
    ):
        return
    for module in list(model.modules()):
        for name, child in list(module.named_children()):
            if type(child) is torch.nn.Linear:
                setattr(module, name, _PackedLinear(child))


class _PackedLinear(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, layer: Any) -> None:
        super().__init__()
        self._packed = torch.ops.quantized.linear_prepack_fp16(layer.weight.detach(), layer.bias)

    def forward(self, inputs: Any) -> Any:
        return torch.ops.quantized.linear_dynamic_fp16(inputs, self._packed)

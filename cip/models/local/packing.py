"""Lay a model's weights out once for the CPU's matrix routines.

PyTorch otherwise does so on every call, which costs more than the product when few tokens go in.
"""

from collections.abc import Callable
from typing import Any

import torch


def pack_linear_layers(model: Any, *, halve: bool = False) -> None:
    """Where the CPU or this PyTorch lacks the routines, nothing changes.

    `halve` stores the weights in 16 bits, as language models are published, and still computes
    in 32. Writing a token is mostly reading the weights, so it gets much faster.
    """
    space, needed = (
        (torch.ops.quantized, ("linear_prepack_fp16", "linear_dynamic_fp16"))
        if halve
        else (torch.ops.mkldnn, ("_reorder_linear_weight", "_linear_pointwise"))
    )
    if (
        model.device.type != "cpu"
        or model.dtype != torch.float32
        or not torch.backends.cpu.get_cpu_capability().startswith("AVX")
        or torch.backends.quantized.engine not in ("x86", "fbgemm")
        or not all(hasattr(space, name) for name in needed)
    ):
        return
    for module in list(model.modules()):
        for name, child in list(module.named_children()):
            if type(child) is torch.nn.Linear:
                setattr(module, name, _PackedLinear((_halved if halve else _reordered)(child)))


def _halved(layer: Any) -> Callable[[Any], Any]:
    packed = torch.ops.quantized.linear_prepack_fp16(layer.weight.detach(), layer.bias)
    return lambda inputs: torch.ops.quantized.linear_dynamic_fp16(inputs, packed)


def _reordered(layer: Any) -> Callable[[Any], Any]:
    weight, bias = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), None), layer.bias
    return lambda inputs: torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


class _PackedLinear(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, multiply: Callable[[Any], Any]) -> None:
        super().__init__()
        self.forward = multiply

"""What is fastest on this machine: the device, the number type and the threads."""

from __future__ import annotations

import gc
import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import torch


def best_device() -> str:
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


def best_dtype(device: str) -> torch.dtype:
    """bfloat16 only where the hardware has it: emulated, it is a hundred times slower."""
    import torch

    if device == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported() else torch.float16
    native = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    return torch.bfloat16 if native() else torch.float32


def collect_garbage_rarely() -> None:
    """For a process of our own. Importing makes millions of lasting objects, scanned in vain."""
    gc.set_threshold(50_000)


def cpu_threads() -> int:
    """The threads that one model may use. A pipeline sets this for each of its actors."""
    if chosen := os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]:
        return int(chosen)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

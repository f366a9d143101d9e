"""What is fastest on this machine: the device, the number type and the threads."""

from __future__ import annotations

import gc
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import torch

# A GPU shows as one of these: NVIDIA's driver, AMD's, a Jetson's, or any under WSL.
_GPU_DEVICES = ("/dev/nvidiactl", "/dev/kfd", "/dev/nvmap", "/dev/dxg")


def best_device() -> str:
    """torch takes seconds to import, so it is asked only where there may be a GPU."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") == "":
        return "cpu"
    if sys.platform != "win32" and not any(Path(device).exists() for device in _GPU_DEVICES):
        return "cpu"
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


def best_dtype(device: str) -> torch.dtype:
    """Choose bfloat16 only where the hardware has it, since emulating it is far slower."""
    import torch

    if device == "cuda":
        has_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if has_bfloat16 else torch.float16
    native = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    return torch.bfloat16 if native() else torch.float32


def collect_garbage_rarely() -> None:
    """Call this in a process of our own. Imports make millions of objects that never die."""
    gc.set_threshold(50_000)


def spin_briefly() -> None:
    """Call this before torch is imported. Local workers inherit it.

    A thread that spins while it waits holds the core that its partner needs. On a busy machine,
    the default of 300,000 spins makes a model several times slower.
    """
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")


def cpu_threads() -> int:
    """Return the threads that one model may use. A pipeline sets this for each actor."""
    if chosen := os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]:
        return int(chosen)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

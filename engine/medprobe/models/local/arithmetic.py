"""Where local models run, and in which number format they multiply. Each function imports torch."""

import os
from typing import Literal

from medprobe.errors import InputError

Arithmetic = Literal["bfloat16", "float32"]


def best_device() -> str:
    """CUDA or MPS when present, else the CPU."""
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def has_onednn() -> bool:
    import torch

    return bool(torch.backends.mkldnn.is_available())  # type: ignore[no-untyped-call]


def arithmetic(device: str | None = None) -> Arithmetic:
    """bfloat16 where the device has instructions for it, since imitating them is slower than float32.

    MEDPROBE_ARITHMETIC overrides the choice.
    """
    if chosen := os.environ.get("MEDPROBE_ARITHMETIC", "").strip().lower():
        if chosen not in ("bfloat16", "float32"):
            raise InputError("MEDPROBE_ARITHMETIC must be bfloat16 or float32; correct it, or unset it.")
        return "bfloat16" if chosen == "bfloat16" else "float32"
    import torch

    match device or best_device():
        case "cuda":
            native = torch.cuda.is_bf16_supported(including_emulation=False)
        case "cpu":
            features = torch.cpu.get_capabilities()
            native = has_onednn() and any(map(features.get, ("avx512_bf16", "amx_bf16")))
        case _:
            native = False
    return "bfloat16" if native else "float32"

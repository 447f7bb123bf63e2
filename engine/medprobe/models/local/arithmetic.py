"""Where local models run, and in which number format they multiply. torch is imported only on a call."""

import os
import platform
import shutil
from typing import Literal, cast, get_args

from medprobe.errors import InputError

Arithmetic = Literal["int8", "bfloat16", "float32"]


def best_device() -> str:
    """CUDA or MPS when present, else the CPU."""
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def has_onednn() -> bool:
    import torch

    return bool(torch.backends.mkldnn.is_available())  # type: ignore[no-untyped-call]


def _chosen() -> Arithmetic | None:
    chosen = os.environ.get("MEDPROBE_ARITHMETIC", "").strip().lower()
    if chosen and chosen not in get_args(Arithmetic):
        raise InputError("MEDPROBE_ARITHMETIC must be int8, bfloat16 or float32; correct it, or unset it.")
    return cast(Arithmetic, chosen) or None


def arithmetic() -> Arithmetic:
    """int8 on a processor that is quick and right at it, else `float_arithmetic`. MEDPROBE_ARITHMETIC overrides it."""
    import torch

    from medprobe.models.local.int8 import passes_self_test

    if (chosen := _chosen()) == "int8" and not passes_self_test():
        raise InputError("This processor fails the self-test of int8 arithmetic; unset MEDPROBE_ARITHMETIC.")
    if chosen:
        return chosen
    device = best_device()
    if device == "cpu" and torch.cpu.get_capabilities().get("avx2") and passes_self_test():
        return "int8"
    return float_arithmetic(device)


def expects_int8() -> bool:
    """What `arithmetic` will probably say, for pages, which must not wait for torch."""
    if chosen := os.environ.get("MEDPROBE_ARITHMETIC", "").strip().lower():
        return chosen == "int8"
    return platform.machine().lower() in ("x86_64", "amd64") and not shutil.which("nvidia-smi")


def float_arithmetic(device: str) -> Arithmetic:
    """bfloat16 where the device has instructions for it, since imitating them is slower than float32."""
    if (chosen := _chosen()) and chosen != "int8":
        return chosen
    import torch

    match device:
        case "cuda":
            native = torch.cuda.is_bf16_supported(including_emulation=False)
        case "cpu":
            features = torch.cpu.get_capabilities()
            native = has_onednn() and any(map(features.get, ("avx512_bf16", "amx_bf16")))
        case _:
            native = False
    return "bfloat16" if native else "float32"

"""Selecting the floating-point precision."""

from functools import cache

import torch

PRECISIONS = ("auto", "fp32", "bf16", "int8")


@cache
def has_fast_bf16(device: torch.device) -> bool:
    """Check for native bfloat16 multiplication. Emulation is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def autocast(precision: str, device: torch.device, *, training: bool) -> torch.autocast:
    """Return the autocast context. Under "auto" and "int8", only training uses bfloat16.

    A kernel's rounding can depend on the batch shape, and bfloat16 is coarse enough for that to
    change an entity at inference.
    """
    enabled = precision == "bf16" or (precision != "fp32" and training and has_fast_bf16(device))
    return torch.autocast(device.type, dtype=torch.bfloat16, enabled=enabled)

"""Storing weight matrices in int8, so that a whole encoder fits in the package."""

import torch
from torch import Tensor

_GROUP_SIZE = 64
_MIN_ELEMENTS = 2**14
_SCALES_SUFFIX = ":scales"


def quantize_weights(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """Replace each large matrix by int8 values and one float16 scale per group of values."""
    quantized = {}
    for key, weight in weights.items():
        if (
            weight.ndim == 2
            and weight.numel() >= _MIN_ELEMENTS
            and not weight.shape[1] % _GROUP_SIZE
        ):
            groups = weight.unflatten(1, (-1, _GROUP_SIZE))
            scales = (groups.abs().amax(2, keepdim=True) / 127).clamp(min=1e-7).half()
            quantized[key] = (groups / scales).round().clamp(-127, 127).to(torch.int8)
            quantized[key + _SCALES_SUFFIX] = scales
        else:
            quantized[key] = weight
    return quantized


def dequantize_weights(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """Invert `quantize_weights`. The products are exact in float32, so all machines agree."""
    return {
        key: weight.float().mul_(weights[key + _SCALES_SUFFIX]).flatten(1)
        if key + _SCALES_SUFFIX in weights
        else weight
        for key, weight in weights.items()
        if not key.endswith(_SCALES_SUFFIX)
    }

"""A linear layer in 8-bit integers, on oneDNN's kernels.

Activations are quantized per token, and integer sums are exact. So a token's output is bitwise
identical in any batch.
"""

from functools import cache, cached_property
from typing import Any

import torch
from torch import Tensor

# Candidate zero points. After an activation function, most values are positive.
_ZERO_POINTS = range(48, 129, 16)
# A float32 of this magnitude has no fractional bits, so its low byte is the quantized addend.
# Extracting that byte is nine times faster than torch's cast from float32 to uint8.
_ROUNDING_OFFSET = 2.0**23
# Weights are converted in blocks, because weight-sized temporaries would fragment the heap.
_BLOCK_ROWS = 64


@cache
def has_int8() -> bool:
    """Check that the CPU has AVX2, and that torch's private oneDNN operators work."""
    if not (torch.cpu.get_capabilities().get("avx2") and torch.backends.mkldnn.is_available()):
        return False
    try:
        return _multiply_constants(1) == 64 * 127
    except (AttributeError, RuntimeError, TypeError):
        return False


class Int8Matmul:
    """A linear layer's output in int8, calibrated on the inputs `sample`.

    A few outlier channels would dominate the quantization scale. So each channel is centred, and
    part of its magnitude is moved into the weights (SmoothQuant, Xiao et al. 2023).
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, sample: Tensor) -> None:
        sample, weight = sample.flatten(0, -2).float(), weight.detach()
        centre = sample.median(0).values
        sample = sample - centre
        spread = sample.abs().amax(0)
        spread = spread.clamp(min=spread.median().clamp(min=1e-6))
        blocks = weight.split(_BLOCK_ROWS)
        squares = sum(block.square().sum(0) for block in blocks) / len(weight)
        self._factor = (torch.as_tensor(squares).sqrt().clamp(min=1e-6) / spread).sqrt()
        self._offset = -centre * self._factor
        sample *= self._factor
        self._zero_point = min(
            _ZERO_POINTS, key=lambda point: _compute_scales(sample, point).square().sum().item()
        )
        self._bias = torch.cat([(block * centre).sum(1) for block in blocks])
        if bias is not None:
            self._bias += bias.detach()
        self._weights = _QuantizedWeights(weight, _get_weight_limit(), self._factor)

    def __call__(self, inputs: Tensor) -> Tensor:
        values = torch.addcmul(self._offset, inputs, self._factor)
        return self._weights.quantize_and_multiply(values, self._zero_point).add_(self._bias)


class FrozenInt8Matmul(Int8Matmul):
    """`Int8Matmul` with a backward pass, for frozen weights in training.

    The input gradient is also a product with fixed weights, and is quantized in the same way
    (Wortsman et al. 2023).
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, sample: Tensor) -> None:
        super().__init__(weight, bias, sample)
        self._weight = weight

    def __call__(self, inputs: Tensor) -> Tensor:
        return _Int8MatmulFunction.apply(inputs, super().__call__, self._backward)

    @cached_property
    def _transposed(self) -> "_QuantizedWeights":
        return _QuantizedWeights(self._weight.T, _get_weight_limit())

    def _backward(self, gradient: Tensor) -> Tensor:
        values = gradient.clone(memory_format=torch.contiguous_format)
        return self._transposed.quantize_and_multiply(values, 128)


class _Int8MatmulFunction(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, forward: Any, backward: Any) -> Tensor:
        context.backward_function = backward
        return forward(inputs)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return context.backward_function(gradient), None, None


def _compute_scales(values: Tensor, zero_point: int) -> Tensor:
    """Compute per-token uint8 scales for `zero_point`: (tokens, width) to (tokens, 1)."""
    positive_scales = values.amax(-1, keepdim=True).div_(255 - zero_point)
    return positive_scales.maximum(values.amin(-1, keepdim=True).div_(-zero_point)).clamp_(
        min=1e-12
    )


def _round_row_count(row_count: int) -> int:
    """Round up by at most an eighth. oneDNN compiles and caches a kernel for each row count."""
    step = 1 << max(row_count.bit_length() - 4, 0)
    return -(-row_count // step) * step


class _QuantizedWeights:
    """`weight / divisor`, quantized per output channel up to `limit` and packed for oneDNN."""

    def __init__(self, weight: Tensor, limit: int, divisor: Tensor | float = 1.0) -> None:
        scales, quantized = torch.empty(len(weight)), torch.empty(weight.shape, dtype=torch.int8)
        for start in range(0, len(weight), _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            block = weight[rows] / divisor
            scales[rows] = block.abs().amax(1).clamp(min=1e-12) / limit
            quantized[rows] = block.div_(scales[rows, None]).round_()
        zeros = torch.zeros(len(scales), dtype=torch.long)
        self._packed = torch.ops.onednn.qlinear_prepack(quantized, None), scales, zeros

    def quantize_and_multiply(self, values: Tensor, zero_point: int) -> Tensor:
        """Quantize `values` in place, and multiply them by the weights."""
        scales = _compute_scales(values, zero_point)
        values.mul_(scales.reciprocal()).add_(_ROUNDING_OFFSET + zero_point)
        rows = values.view(torch.int32).reshape(-1, values.shape[-1])
        row_count, width = rows.shape
        padded = torch.empty(_round_row_count(row_count), width, dtype=torch.uint8)
        padded[:row_count] = rows
        products = self.multiply(padded, zero_point)[:row_count]
        return products.view(*values.shape[:-1], -1).mul_(scales)

    def multiply(self, inputs: Tensor, zero_point: int) -> Tensor:
        return torch.ops.onednn.qlinear_pointwise.default(
            inputs, 1.0, zero_point, *self._packed, None, 1.0, 0, torch.float32, "none", [], ""
        )


@cache
def _get_weight_limit() -> int:
    """Without VNNI, pairs of products are summed in int16, which 8-bit weights overflow."""
    return 127 if _multiply_constants(127) == 64 * 127 * 127 else 63


def _multiply_constants(weight: int) -> float:
    """Compute the dot product of 64 activations of 127 and 64 weights of `weight`."""
    inputs = torch.full((4, 64), 255, dtype=torch.uint8)
    weights = _QuantizedWeights(torch.full((64, 64), float(weight)), weight)
    return weights.multiply(inputs, 128).min().item()

"""Faster linear layers on a CPU.

torch multiplies fp32 with MKL, which leaves AVX-512 unused on AMD's processors. Its other library,
oneDNN, is faster there, and also has int8. Autocast recasts frozen weights for every batch.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn

from .int8 import FrozenInt8Matmul, Int8Matmul


class Int8Layer(nn.Module):
    """A linear layer that can be quantized to int8."""

    weight: Tensor
    bias: Any
    int8: Int8Matmul | None = None

    def get_merged_weight(self) -> Tensor:
        return self.weight

    def get_bias(self) -> Tensor | None:
        return self.bias

    def __getstate__(self) -> dict[str, Any]:
        # oneDNN's layout of the weights is specific to this processor.
        return {**super().__getstate__(), "int8": None}


class OneDnnLinear(Int8Layer, nn.Linear):
    _bf16_weight: tuple[int, Tensor] | None = None

    def forward(self, input: Tensor) -> Tensor:
        if self.int8 is not None:
            return self.int8(input)
        is_autocast = input.is_cpu and torch.is_autocast_enabled("cpu")
        if is_autocast and not self.weight.requires_grad:
            if self._bf16_weight is None or self._bf16_weight[0] != self.weight._version:
                self._bf16_weight = self.weight._version, self.weight.detach().bfloat16()
            return nn.functional.linear(input, self._bf16_weight[1], self.bias)
        plain_fp32 = input.dtype == torch.float32 and not is_autocast
        if torch.is_grad_enabled() or not (input.is_cpu and plain_fp32 and _is_onednn_faster()):
            return super().forward(input)
        return nn.functional.linear(input.to_mkldnn(), self.weight, self.bias).to_dense()


def use_onednn(model: nn.Module) -> None:
    for module in model.modules():
        if type(module) is nn.Linear:
            module.__class__ = OneDnnLinear


@contextmanager
def quantize_on_forward(model: nn.Module) -> Iterator[None]:
    """Quantize each linear layer that runs in this context, calibrated on its input.

    In training mode, only frozen layers are quantized.
    """
    matmul_class = FrozenInt8Matmul if model.training else Int8Matmul

    def quantize_layer(layer: Int8Layer, inputs: tuple[Tensor, ...]) -> None:
        layer.int8 = matmul_class(layer.get_merged_weight(), layer.get_bias(), inputs[0])

    drop_int8(model)
    with ExitStack() as hooks:
        for layer in _get_int8_layers(model):
            if not (model.training and any(part.requires_grad for part in layer.parameters())):
                hooks.enter_context(layer.register_forward_pre_hook(quantize_layer))
        yield


def drop_int8(model: nn.Module) -> None:
    for layer in _get_int8_layers(model):
        layer.int8 = None


def _get_int8_layers(model: nn.Module) -> Iterator[Int8Layer]:
    return (module for module in model.modules() if isinstance(module, Int8Layer))


@cache
def _is_onednn_faster() -> bool:
    cpu = torch.cpu.get_capabilities()
    is_amd = "AMD" in cpu.get("cpu_name", "")
    return is_amd and bool(cpu.get("avx512_f")) and torch.backends.mkldnn.is_available()

"""Accumulating the gradients of several heads for one encoder forward pass."""

import torch
from torch import Tensor


class GradientAccumulator:
    """Keeps each forward pass's output with a detached copy.

    Heads backpropagate into the copy, where their gradients accumulate. `backward` propagates the
    sum through the encoder once, so the heads can run in any order.
    """

    def __init__(self) -> None:
        self._passes: list[tuple[Tensor, Tensor]] = []

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return GradientAccumulator, ()

    @property
    def has_gradient(self) -> bool:
        return any(copy.grad is not None for _, copy in self._passes)

    def record(self, output: Tensor) -> Tensor:
        copy = output.detach().requires_grad_()
        self._passes.append((output, copy))
        return copy

    def backward(self) -> None:
        while self._passes:
            output, copy = self._passes.pop()
            if copy.grad is not None and output.requires_grad:
                torch.autograd.backward(output, copy.grad)

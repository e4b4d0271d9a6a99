"""Stochastic weight averaging at the end of a training run (Izmailov et al. 2018)."""

from typing import Any

import torch
from spacy.language import Language
from torch import Tensor

from ..pipeline.base.component import check_probability
from .weights import get_trainable_weights


class WeightAverager:
    """A `before_update` callback that averages the weights over the last fraction `share` of a run.

    The mean replaces the weights before the last update, which then refreshes the fingerprint and
    the quantized copies.
    """

    def __init__(self, max_steps: int, share: float) -> None:
        if max_steps < 1:
            raise ValueError(
                f"AverageWeights.v1 requires max_steps >= 1, got {max_steps}. Set "
                "`training.max_steps`, or remove the block [training.before_update]."
            )
        self.first_step = round(max_steps * (1 - check_probability("share", share)))
        self.last_step = max_steps
        self._means: list[Tensor] = []

    @torch.no_grad()
    def __call__(self, nlp: Language, progress: dict[str, Any]) -> None:
        step = progress["step"]
        if not self.first_step <= step <= self.last_step:
            return
        weights = list(get_trainable_weights(nlp).values())
        if step == self.first_step:
            self._means = [weight.clone() for weight in weights]
        for mean, weight in zip(self._means, weights, strict=True):
            mean.lerp_(weight, 1 / (1 + step - self.first_step))
            if step == self.last_step:
                weight.copy_(mean)

"""torch's fused AdamW, with hyperparameters that may change at every step."""

from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch import nn


class StepSettings(NamedTuple):
    learn_rate: float
    betas: tuple[float, float]
    eps: float
    weight_decay: float
    max_norm: float


class GroupedAdamW:
    """AdamW with a learning rate multiplier for each module."""

    def __init__(self, groups: Iterable[tuple[nn.Module, float]]) -> None:
        settings = [
            {"params": [p for p in module.parameters() if p.requires_grad], "factor": factor}
            for module, factor in groups
        ]
        self._adamw = torch.optim.AdamW(settings, fused=True)

    def step(self, settings: StepSettings) -> None:
        groups = self._adamw.param_groups
        for group in groups:
            group["lr"] = settings.learn_rate * group["factor"]
            group["betas"] = settings.betas
            group["eps"] = settings.eps
            group["weight_decay"] = settings.weight_decay
        if settings.max_norm:
            parameters = [parameter for group in groups for parameter in group["params"]]
            nn.utils.clip_grad_norm_(parameters, settings.max_norm)
        self._adamw.step()
        self._adamw.zero_grad()

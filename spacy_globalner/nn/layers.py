"""Truncating and freezing a transformer's layers."""

from typing import Any

from torch import nn


def keep_layers(config: Any, layer_count: int) -> None:
    """Truncate a model's config to its lowest `layer_count` layers."""
    if not 0 < layer_count <= config.num_hidden_layers:
        raise ValueError(
            f"Can't keep {layer_count} layers of {config.name_or_path}: `layers` must be from 1 to "
            f"{config.num_hidden_layers}."
        )
    config.num_hidden_layers = layer_count
    if getattr(config, "layer_types", None):
        config.layer_types = config.layer_types[:layer_count]


def freeze_below(model: Any, layer_count: int) -> None:
    """Freeze the embeddings and the lowest layers, so that no gradient need pass through them."""
    depth = model.config.num_hidden_layers
    stacks = [m for m in model.modules() if isinstance(m, nn.ModuleList) and len(m) == depth]
    if not stacks or not 0 < layer_count <= depth:
        raise ValueError(
            f"Can't freeze {layer_count} layers of {model.config.name_or_path}: it has "
            f"{depth if stacks else 'no separate'} layers. Lower `frozen_layers`."
        )
    stacks[0][:layer_count].requires_grad_(False)
    getattr(model, "embeddings", model.get_input_embeddings()).requires_grad_(False)

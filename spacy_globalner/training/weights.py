"""Reading and replacing the weights of a pipeline's networks, named COMPONENT/PARAMETER."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
import srsly
import torch
from spacy.language import Language
from torch import Tensor

from ..nn.quantized_weights import dequantize_weights
from ..pipeline.base.crf_pipe import CrfPipe
from ..pipeline.base.serialization import CFG_FILE, WEIGHTS_FILE
from ..pipeline.base.torch_pipe import TorchPipe
from ..pipeline.encoder import Encoder


def get_trainable_weights(nlp: Language) -> dict[str, Tensor]:
    """Return the parameters that training changes. They are not copies."""
    return {
        f"{name}/{key}": weight
        for name, pipe in _get_trainable_pipes(nlp).items()
        for key, weight in pipe.network.named_parameters()
        if weight.requires_grad
    }


def read_weights(nlp: Language, directory: Path) -> dict[str, Tensor]:
    """Read the weights that the pipeline in `directory` has for the trainable components of `nlp`.

    Unlike `spacy.load`, this doesn't merge an adapter into its encoder, so it can train further.
    """
    weights: dict[str, Tensor] = {}
    for name, pipe in _get_trainable_pipes(nlp).items():
        if (path := directory / name / WEIGHTS_FILE).exists():
            _check_compatibility(pipe, directory / name / CFG_FILE)
            stored = dequantize_weights(safetensors.torch.load_file(path))
            weights |= {f"{name}/{key}": weight for key, weight in stored.items()}
    if not weights:
        raise ValueError(f"{directory} has no weights for any of the components {nlp.pipe_names}.")
    return weights


@torch.no_grad()
def blend_weights(nlp: Language, weights: Mapping[str, Tensor], fraction: float = 1.0) -> None:
    """Interpolate the weights of `nlp` toward `weights`, by `fraction`. Others are unchanged."""
    pipes = _get_trainable_pipes(nlp)
    current_weights = {
        f"{name}/{key}": weight
        for name, pipe in pipes.items()
        for key, weight in pipe.network.state_dict().items()
    }
    for key, weight in weights.items():
        if key not in current_weights or current_weights[key].shape != weight.shape:
            raise ValueError(
                f"The pipeline has no weight {key} of shape {tuple(weight.shape)}. Its config "
                "must have the architecture settings that the weights were trained with."
            )
        current_weights[key].lerp_(weight.to(current_weights[key]), fraction)
    for pipe in pipes.values():
        if isinstance(pipe, Encoder):
            pipe.network.invalidate_derived_weights()
            pipe.fingerprint = pipe.network.compute_fingerprint()
        else:
            pipe.cfg["encoder"] = pipe.encoder.fingerprint


def load_initial_weights(nlp: Language, *, pipeline: str | None) -> Language:
    """Start `nlp` from the weights in the directory `pipeline`. None leaves it unchanged."""
    if pipeline is not None:
        blend_weights(nlp, read_weights(nlp, Path(pipeline)))
    return nlp


def _get_trainable_pipes(nlp: Language) -> dict[str, Encoder | TorchPipe]:
    return {
        name: pipe
        for name, pipe in nlp.pipeline
        if isinstance(pipe, Encoder) or (isinstance(pipe, TorchPipe) and pipe.is_trainable)
    }


def _check_compatibility(pipe: Encoder | TorchPipe, cfg_path: Path) -> None:
    """Raise a ValueError if the rows of the stored weights are for other labels or sources."""
    if isinstance(pipe, Encoder):
        key, expected = "sources", pipe.network.sources
    elif isinstance(pipe, CrfPipe):
        key, expected = "types", pipe.label_data
    else:
        return
    cfg: Any = srsly.read_json(cfg_path)
    if cfg[key] != expected[: len(cfg[key])]:
        raise ValueError(f"{cfg_path} has the {key} {cfg[key]}, but '{pipe.name}' has {expected}.")

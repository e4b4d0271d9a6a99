"""An encoder stored as a LoRA adapter (Hu et al. 2021) over weights from the Hugging Face hub."""

from pathlib import Path
from typing import Any

import safetensors.torch
from torch import Tensor

EncoderState = tuple[dict[str, Any], dict[str, Tensor]]

# lora_alpha divided by the rank.
SCALE = 2

_DOWN, _UP = ".lora_A.default.weight", ".lora_B.default.weight"


def extract_adapter(
    description: dict[str, Any], weights: dict[str, Tensor], base: Any
) -> EncoderState:
    """Keep the weights that LoRA training changes. `base` has the hub `name` and `revision`."""
    adapter = _get_added_embeddings(weights)
    for layer in (key.removesuffix(_UP) for key in weights if key.endswith(_UP)):
        if weights[layer + _UP].any():
            adapter |= {layer + part: weights[layer + part].half() for part in (_DOWN, _UP)}
    described = {key: description[key] for key in ("config", "sources")}
    return {**described, "base": {"name": base.name, "revision": base.revision}}, adapter


def merge_adapter(description: dict[str, Any], adapter: dict[str, Tensor]) -> EncoderState:
    """Download the base weights, and add the adapter to them."""
    prefix = description["config"]["model_type"] + "."
    weights = _get_added_embeddings(adapter)
    for key, weight in safetensors.torch.load_file(
        _download_file(description, "model.safetensors")
    ).items():
        key = key.removeprefix(prefix)
        if key.startswith(("embeddings.", "encoder.")) and weight.is_floating_point():
            weights[f"transformer.{key}"] = weight
    for layer in (key.removesuffix(_UP) for key in adapter if key.endswith(_UP)):
        # Sums of float16 products are exact in float64, so every machine gets the same bits.
        delta = adapter[layer + _UP].double() @ (SCALE * adapter[layer + _DOWN].double())
        weights[f"{layer}.weight"] += delta.float()
    tokenizer = _download_file(description, "tokenizer.json").read_text("utf-8")
    return {**description, "tokenizer": tokenizer, "lora_rank": 0}, weights


def _get_added_embeddings(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    return {key: weight for key, weight in weights.items() if not key.startswith("transformer.")}


def _download_file(description: dict[str, Any], file: str) -> Path:
    """Return a hub file's path. A file cached under a commit hash needs no network request."""
    from transformers.utils import cached_file

    name, revision = description["base"]["name"], description["base"]["revision"]
    try:
        return Path(str(cached_file(name, file, revision=revision)))
    except OSError as error:
        raise OSError(
            f"The first load downloads {name} from the Hugging Face hub, which failed. Without a "
            f"network, load a copy that `nlp.to_disk` saved on another machine. ({error})"
        ) from None

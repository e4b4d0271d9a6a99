"""Training a LoRA adapter (Hu et al. 2021) in place of a model's own weights."""

from typing import Any

from peft import LoraConfig, inject_adapter_in_model
from peft.tuners import lora
from torch import Tensor

from .adapter import SCALE
from .linear import Int8Layer


class AdaptedLinear(Int8Layer, lora.Linear):
    """In int8, the adapter is merged into the weights before quantization."""

    def forward(self, x: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        return super().forward(x, *args, **kwargs) if self.int8 is None else self.int8(x)

    def get_merged_weight(self) -> Tensor:
        return self.weight + self.get_delta_weight("default")


def add_adapter(model: Any, rank: int) -> Any:
    config = LoraConfig(r=rank, lora_alpha=SCALE * rank, target_modules="all-linear")
    model = inject_adapter_in_model(config, model)
    for module in model.modules():
        if type(module) is lora.Linear:
            module.__class__ = AdaptedLinear
            # peft would cast bfloat16 to fp32, and autocast would cast it back.
            module.cast_input_dtype_enabled = False
    return model

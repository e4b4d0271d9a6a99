"""A tagging head: a linear layer under a CRF."""

import torch
from torch import Tensor, nn

from .biluo import OUTSIDE, count_tags
from .crf import BiluoCRF


class TaggingHead(nn.Module):
    def __init__(self, hidden_width: int, label_count: int) -> None:
        super().__init__()
        self.linear = nn.Linear(hidden_width, count_tags(label_count))
        self.crf = BiluoCRF(label_count)
        # Most words are no entity. This prior avoids large early gradients in the encoder.
        nn.init.normal_(self.linear.weight, std=0.02)
        nn.init.constant_(self.linear.bias, -6.0)
        nn.init.zeros_(self.linear.bias[OUTSIDE])

    def forward(self, hidden_states: Tensor, dropout: float = 0.0) -> Tensor:
        """Compute emissions: (words, hidden_width) to (words, tags)."""
        return self.linear(nn.functional.dropout(hidden_states, dropout))

    @torch.no_grad()
    def copy_weights_from(self, other: "TaggingHead") -> None:
        """Copy the weights that both heads have. The labels of `other` must be a prefix of ours."""
        parameters = dict(self.named_parameters())
        for name, weight in other.named_parameters():
            if (parameter := parameters.get(name)) is not None:
                parameter[tuple(map(slice, weight.shape))] = weight.to(parameter.device)

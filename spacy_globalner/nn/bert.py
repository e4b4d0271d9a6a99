"""BERT and RoBERTa on concatenated sequences, with no padding.

Only attention depends on sequence boundaries. Every other operation runs once for the whole batch,
and no sequence's result depends on another's. Loading a saved pipeline imports none of
transformers' modelling code, which would take 120 MB and two seconds.

The parameters have the names and the order of transformers' models: saved weights and their
fingerprints depend on both.
"""

from collections.abc import Sequence
from typing import Any

import numpy
import torch
from torch import Tensor, nn

from .batching import copy_to_device
from .exits import ExitTracker
from .linear import Int8Layer
from .self_attention import BlockAttention, SequenceAttention

_MODEL_TYPES = ("bert", "camembert", "roberta", "xlm-roberta")


def is_supported(config: Any) -> bool:
    """Check whether `UnpaddedBert` computes the same function as the model of `config`."""
    return (
        config.model_type in _MODEL_TYPES and not config.is_decoder and config.hidden_act == "gelu"
    )


class UnpaddedBert(nn.Module):
    """The model of the transformers `config`. Load its weights with `assign=True` before use."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        self.config = config
        with torch.device("meta"):
            self.embeddings = _Embeddings(config)
            layers = nn.ModuleList(_Layer(config) for _ in range(config.num_hidden_layers))
        self.encoder: Any = nn.ModuleDict({"layer": layers})

    def get_input_embeddings(self) -> nn.Embedding:
        return self.embeddings.word_embeddings

    def forward(
        self,
        embeddings: Tensor,
        lengths: list[int],
        output_indices: Tensor,
        depth: int | None,
        exits: ExitTracker | None = None,
    ) -> Tensor:
        """Run `depth` layers, or all: (pieces, width) to (len(output_indices), width).

        A piece that `exits` deactivates is only projected to keys and values from then on.
        """
        hidden = self.embeddings(embeddings, lengths)
        attend = (
            SequenceAttention(lengths) if hidden.is_cpu else BlockAttention(lengths, hidden.device)
        )
        layers = list(self.encoder.layer)[:depth]
        for number, layer in enumerate(layers, 1):
            if exits is not None and exits.is_active is not None:
                rows = exits.is_active.nonzero()[:, 0]
                context = attend(layer.attention.self, hidden, rows)
                hidden = hidden.index_copy(0, rows, layer(context, hidden.index_select(0, rows)))
            elif number < len(layers):
                hidden = layer(attend(layer.attention.self, hidden), hidden)
            else:
                context = attend(layer.attention.self, hidden)
                return layer(context[output_indices], hidden[output_indices])
            if exits is not None:
                exits.observe_layer(number, hidden)
        return hidden[output_indices]


class _Embeddings(nn.Module):
    def __init__(self, config: Any) -> None:
        super().__init__()

        def make_table(row_count: int) -> nn.Embedding:
            return nn.Embedding.from_pretrained(torch.empty(row_count, config.hidden_size), False)

        is_bert = config.model_type == "bert"
        self._first_position = 0 if is_bert else config.pad_token_id + 1
        self.word_embeddings = make_table(config.vocab_size)
        if is_bert:
            self.position_embeddings = make_table(config.max_position_embeddings)
        self.token_type_embeddings = make_table(config.type_vocab_size)
        self.LayerNorm = nn.LayerNorm(config.hidden_size, config.layer_norm_eps)
        if not is_bert:
            self.position_embeddings = make_table(config.max_position_embeddings)
        self.dropout = nn.Dropout(config.hidden_dropout_prob)

    def forward(self, embeddings: Tensor, lengths: list[int]) -> Tensor:
        ends = numpy.cumsum(lengths)
        positions = numpy.arange(ends[-1]) - (ends - lengths).repeat(lengths) + self._first_position
        position_ids = copy_to_device(torch.from_numpy(positions), embeddings.device)
        hidden = embeddings + self.token_type_embeddings.weight[0]
        return self.dropout(self.LayerNorm(hidden + self.position_embeddings(position_ids)))


class _Projections(Int8Layer):
    """Computes queries, keys and values. In int8, that takes one matrix product."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        width = config.hidden_size
        self.head_count = config.num_attention_heads
        self.scaling = (width // self.head_count) ** -0.5
        self.query, self.key, self.value = (nn.Linear(width, width) for _ in range(3))
        self.dropout = nn.Dropout(config.attention_probs_dropout_prob)

    def get_merged_weight(self) -> Tensor:
        return torch.cat([part.get_merged_weight() for part in self._get_parts()])

    def get_bias(self) -> Tensor:
        return torch.cat([part.bias for part in self._get_parts()])

    def forward(self, hidden: Tensor) -> Sequence[Tensor]:
        if self.int8 is not None:
            return self.int8(hidden).chunk(3, 1)
        return [part(hidden) for part in self._get_parts()]

    def _get_parts(self) -> list[Any]:
        return [self.query, self.key, self.value]


class _ResidualOutput(nn.Module):
    def __init__(self, input_width: int, config: Any) -> None:
        super().__init__()
        self.dense = nn.Linear(input_width, config.hidden_size)
        self.LayerNorm = nn.LayerNorm(config.hidden_size, config.layer_norm_eps)
        self.dropout = nn.Dropout(config.hidden_dropout_prob)

    def forward(self, inputs: Tensor, residual: Tensor) -> Tensor:
        return self.LayerNorm(self.dropout(self.dense(inputs)) + residual)


class _Layer(nn.Module):
    def __init__(self, config: Any) -> None:
        super().__init__()
        width, inner_width = config.hidden_size, config.intermediate_size
        self.attention = nn.ModuleDict(
            {"self": _Projections(config), "output": _ResidualOutput(width, config)}
        )
        self.intermediate = nn.ModuleDict({"dense": nn.Linear(width, inner_width)})
        self.output = _ResidualOutput(inner_width, config)

    def forward(self, context: Tensor, hidden: Tensor) -> Tensor:
        """Run everything after self-attention, whose output is `context`."""
        hidden = self.attention["output"](context, hidden)
        return self.output(nn.functional.gelu(self.intermediate["dense"](hidden)), hidden)

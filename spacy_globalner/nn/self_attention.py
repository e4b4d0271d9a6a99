"""Self-attention within each of several concatenated sequences."""

from typing import Any

import numpy
import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from .batching import copy_to_device, group_unpadded, pad_rows

_BLOCK_MULTIPLE = 64


class SequenceAttention:
    """Self-attention for a CPU: one sequence at a time, so kernel shapes ignore the batch.

    On short sequences, `scaled_dot_product_attention` takes twice as long.
    """

    def __init__(self, lengths: list[int]) -> None:
        self._lengths = lengths

    def __call__(self, attention: Any, hidden: Tensor, rows: Tensor | None = None) -> Tensor:
        """Return the context of the ascending `rows` of `hidden`, or of all."""
        shape = len(hidden), attention.head_count, -1
        queries, keys, values = (part.view(shape) for part in attention(hidden))
        query_counts = self._lengths
        if rows is not None:
            queries = queries.index_select(0, rows)
            bounds = numpy.searchsorted(rows.numpy(), numpy.cumsum(self._lengths))
            query_counts = numpy.diff(bounds, prepend=0).tolist()
        queries, keys, values = (part.transpose(0, 1) for part in (queries, keys, values))
        queries, keys = queries * attention.scaling, keys.mT
        contexts = []
        for query, key, value in zip(
            queries.split(query_counts, 1),
            keys.split(self._lengths, 2),
            values.split(self._lengths, 1),
            strict=True,
        ):
            weights = query.bmm(key).softmax(2)
            if attention.training:
                weights = attention.dropout(weights)
            contexts.append(weights.bmm(value))
        return torch.cat(contexts, 1).transpose(0, 1).flatten(1)


class BlockAttention:
    """Self-attention for a GPU: one kernel call on equal blocks with block-diagonal masks."""

    def __init__(self, lengths: list[int], device: torch.device) -> None:
        block_size = -(-max(lengths) // _BLOCK_MULTIPLE) * _BLOCK_MULTIPLE
        blocks = [
            [index for index in block for _ in range(lengths[index])]
            for block in group_unpadded(lengths, max_pieces=block_size)
        ]
        sequence_ids = pad_rows(blocks, -1, torch.device("cpu"), block_size)
        is_piece = sequence_ids.flatten() >= 0
        self._to_blocks = copy_to_device(is_piece.cumsum(0) - 1, device)
        self._from_blocks = copy_to_device(is_piece.nonzero()[:, 0], device)
        sequence_ids = copy_to_device(sequence_ids, device)
        self._mask = (sequence_ids[:, :, None] == sequence_ids[:, None])[:, None]

    def __call__(self, attention: Any, hidden: Tensor, rows: Tensor | None = None) -> Tensor:
        """Return the context of the `rows` of `hidden`, or of all."""
        shape = len(self._mask), self._mask.shape[2], attention.head_count, -1
        query, key, value = (
            part.index_select(0, self._to_blocks).view(shape).transpose(1, 2)
            for part in attention(hidden)
        )
        dropout = attention.dropout.p if attention.training else 0.0
        # The cuDNN backend builds a new execution plan for each batch shape.
        with sdpa_kernel([SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]):
            context = nn.functional.scaled_dot_product_attention(
                query, key, value, self._mask, dropout, scale=attention.scaling
            )
        indices = self._from_blocks if rows is None else self._from_blocks[rows]
        return context.transpose(1, 2).flatten(2).flatten(0, 1).index_select(0, indices)

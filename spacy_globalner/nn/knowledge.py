"""The network that turns each word's knowledge base matches into offsets to its states."""

from collections.abc import Sequence

import numpy
import torch
from torch import Tensor, nn

from .batching import copy_to_device

# A word's features are one float32 row: two matches, each with TYPE_PIECE_COUNT piece ids and then
# their weights, followed by VALUE_COUNT numbers. Piece ids are exact in float32.
MATCH_COUNT = 2
TYPE_PIECE_COUNT = 6
VALUE_COUNT = 32
FEATURE_WIDTH = MATCH_COUNT * 2 * TYPE_PIECE_COUNT + VALUE_COUNT

_INNER_WIDTH = 128
_TYPE_NORM = 4.0
# These keep an optimizer step small beside the embeddings and the hidden states.
_INPUT_SCALE, _OUTPUT_SCALE = 0.03, 0.25


class KnowledgeProjection(nn.Module):
    """An MLP on each match's mean type embedding and on the other features.

    Its output starts at zero. It has no biases, so a word without features gets no offset.
    """

    def __init__(self, embedding_width: int, hidden_width: int) -> None:
        super().__init__()
        self._widths = [embedding_width, hidden_width]
        input_width = MATCH_COUNT * embedding_width + VALUE_COUNT
        self.inner = nn.Parameter(0.1 * torch.randn(input_width, _INNER_WIDTH))
        self.outer = nn.Parameter(torch.zeros(_INNER_WIDTH, sum(self._widths)))

    def forward(
        self, features: Sequence[numpy.ndarray], piece_embeddings: nn.Module
    ) -> tuple[Tensor, Tensor]:
        """Map each sequence's (words, FEATURE_WIDTH) to input and output offsets for all words."""
        rows = copy_to_device(torch.from_numpy(numpy.concatenate(features)), self.inner.device)
        matches = rows[:, :-VALUE_COUNT].reshape(-1, 2, TYPE_PIECE_COUNT)
        types = nn.functional.embedding_bag(
            matches[:, 0].long(),
            piece_embeddings.weight,  # type: ignore[arg-type]
            per_sample_weights=matches[:, 1].contiguous(),
            mode="sum",
        )
        types = _TYPE_NORM * nn.functional.normalize(types)
        inputs = torch.cat([types.reshape(len(rows), -1), rows[:, -VALUE_COUNT:]], 1)
        # The last bits of a product depend on its shape, and int8 layers would amplify them.
        is_per_sequence = inputs.is_cpu and not self.training
        parts = inputs.split(list(map(len, features))) if is_per_sequence else [inputs]
        offsets = torch.cat([(part @ self.inner).relu() @ self.outer for part in parts]).float()
        input_offsets, output_offsets = offsets.split(self._widths, 1)
        return _INPUT_SCALE * input_offsets, _OUTPUT_SCALE * output_offsets

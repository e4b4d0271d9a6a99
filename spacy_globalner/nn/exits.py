"""Per-word early exits (Li et al. 2021, "Accelerating BERT inference for sequence labeling").

After every second layer, a linear probe estimates whether each word is outside all entities. A word
that confidently is keeps its state from then on, and other words still attend to it.
"""

import math

import torch
from torch import Tensor, nn

LAYERS_PER_PROBE = 2
# The logit for a word that exited before a probe. It adds no gradient.
_EXITED_LOGIT = 20.0


class ExitProbes(nn.Module):
    """The probes, and for each an affine map that adapts an exited word's state to the heads."""

    def __init__(self, layer_count: int, hidden_width: int) -> None:
        super().__init__()
        probe_count = (layer_count - 1) // LAYERS_PER_PROBE
        if not probe_count:
            raise ValueError(
                f"`train_exits` needs more than {LAYERS_PER_PROBE} layers, got {layer_count}."
            )
        self.weight = nn.Parameter(torch.zeros(probe_count, hidden_width))
        self.bias = nn.Parameter(torch.zeros(probe_count))
        self.log_gain = nn.Parameter(torch.zeros(probe_count, hidden_width))
        self.shift = nn.Parameter(torch.zeros(probe_count, hidden_width))


class ExitTracker:
    """Tracks which pieces of one batch have exited.

    probes: The network's probes.
    first_pieces: For each piece, the index of its word's first piece, whose state decides.
    may_exit: For each piece, whether it may exit.
    threshold: The probability of being outside all entities above which a word exits.
    """

    def __init__(
        self, probes: ExitProbes, first_pieces: Tensor, may_exit: Tensor, threshold: float
    ) -> None:
        self._probes, self._first_pieces, self._may_exit = probes, first_pieces, may_exit
        self._min_logit = math.log(threshold / (1 - threshold))
        self._logits: list[Tensor] = []
        # 1 + the probe at which each piece exited, or 0.
        self._exit_ids = torch.zeros_like(first_pieces)
        self.is_active: Tensor | None = None

    def observe_layer(self, depth: int, hidden: Tensor) -> None:
        """Update `is_active` from the states after `depth` layers, if a probe follows them."""
        index = depth // LAYERS_PER_PROBE - 1
        if depth % LAYERS_PER_PROBE or index >= len(self._probes.bias):
            return
        # Unlike a matrix product, this sum doesn't depend on the number of rows.
        logits = (hidden.float() * self._probes.weight[index]).sum(1) + self._probes.bias[index]
        has_exited = self._exit_ids > 0
        self._logits.append(logits.masked_fill(has_exited, _EXITED_LOGIT))
        exits_now = (logits > self._min_logit)[self._first_pieces] & self._may_exit & ~has_exited
        self._exit_ids = self._exit_ids.masked_fill(exits_now, index + 1)
        self.is_active = self._exit_ids == 0

    def adapt_outputs(self, states: Tensor, indices: Tensor) -> Tensor:
        """Apply the affine maps to the exited ones among the `states` of the pieces `indices`."""
        exit_ids = self._exit_ids[indices]
        gains, shifts = (
            nn.functional.pad(table, (0, 0, 1, 0))
            for table in (self._probes.log_gain, self._probes.shift)
        )
        lookup = nn.functional.embedding
        return states * lookup(exit_ids, gains.exp()) + lookup(exit_ids, shifts)

    def get_logits(self, indices: Tensor) -> Tensor:
        """Return the probes' logits for the pieces `indices`: (indices, probes)."""
        return torch.stack(self._logits, 1)[indices]

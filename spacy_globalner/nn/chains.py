"""The forward-backward and Viterbi recursions on concatenated, unpadded sequences.

`scores` is (words, tags) with start and end scores included, and `transitions` is (tags, tags).
Both are on the CPU.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy
import torch
from torch import Tensor

# Potentials have this lower bound in log space, so that no normalizer is zero in float64.
_MIN_LOG_POTENTIAL = -200.0


class PackedSequences:
    """Indices that order words by time step, longest sequence first within each step.

    The sequences that are active at a step are then a prefix of those at the previous step.
    """

    def __init__(self, lengths: Sequence[int]) -> None:
        sizes = numpy.asarray(lengths)
        ends = sizes.cumsum()
        sequence_ids = numpy.repeat(numpy.arange(len(sizes)), sizes)
        steps = numpy.arange(ends[-1]) - (ends - sizes)[sequence_ids]
        order = numpy.lexsort((sequence_ids, -sizes[sequence_ids], steps))
        reversed_order = (ends[sequence_ids] - 1 - steps)[order]
        inverses = numpy.empty((2, len(order)), order.dtype)
        inverses[0, order] = inverses[1, reversed_order] = numpy.arange(len(order))
        self.sequence_count = len(sizes)
        self.step_sizes: list[int] = numpy.bincount(steps).tolist()
        # Left to right and right to left: (2, words).
        self.orders = torch.from_numpy(numpy.stack([order, reversed_order]))
        self.inverse_orders = torch.from_numpy(inverses)
        self.sequence_ids = torch.from_numpy(sequence_ids)
        self.first_words = torch.from_numpy(ends - sizes)
        self.last_words = torch.from_numpy(ends - 1)


class ForwardBackward(NamedTuple):
    """Float64 results. `alpha` and `beta` (words, tags) include the word's own potential."""

    log_partition: Tensor
    marginals: Tensor
    alpha: Tensor
    beta: Tensor


def run_forward_backward(
    packed: PackedSequences, scores: Tensor, transitions: Tensor
) -> ForwardBackward:
    """Run both recursions at once, in probability space with rescaling at each step.

    One matrix product per step replaces the (tags, tags) exponentials of a log-space recursion.
    """
    peaks = scores.amax(1, keepdim=True)
    transition_potentials = _exponentiate(transitions)
    directions = torch.stack([transition_potentials, transition_potentials.T])
    potentials = _exponentiate(scores - peaks)
    states = potentials.index_select(0, packed.orders.flatten()).unflatten(0, packed.orders.shape)
    normalizers = []
    previous = None
    for state in states.split(packed.step_sizes, 1):
        if previous is not None:
            state *= previous[:, : state.shape[1]].bmm(directions)
        normalizers.append(state.sum(2, keepdim=True))
        previous = state.div_(normalizers[-1])
    alpha, beta = (states[i].index_select(0, packed.inverse_orders[i]) for i in (0, 1))
    order = packed.orders[0]
    terms = (torch.cat(normalizers, 1)[0].log() + peaks[order])[:, 0]
    log_partition = terms.new_zeros(packed.sequence_count)
    log_partition.index_add_(0, packed.sequence_ids[order], terms)
    # Both recursions include the word's own potential, so it is divided out once.
    joint = torch.div(alpha, potentials, out=potentials).mul_(beta)
    return ForwardBackward(log_partition, joint.div_(joint.sum(1, keepdim=True)), alpha, beta)


class LogPartition(torch.autograd.Function):
    """log Z of each sequence. Its gradients are the tag and transition marginals."""

    @staticmethod
    def forward(
        context: Any, packed: PackedSequences, scores: Tensor, transitions: Tensor
    ) -> Tensor:
        context.packed = packed
        context.result = run_forward_backward(packed, scores, transitions)
        context.potentials = _exponentiate(transitions)
        return context.result.log_partition.clone()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, Tensor, Tensor]:
        packed, potentials = context.packed, context.potentials
        _, marginals, alpha, beta = context.result
        weights = gradient[packed.sequence_ids, None]
        previous = alpha.roll(1, 0)
        normalizers = (previous @ potentials * beta).sum(1, keepdim=True)
        pair_weights = (weights / normalizers).index_fill_(0, packed.first_words, 0)
        pair_marginals = previous.T @ (beta * pair_weights) * potentials
        return None, (marginals * weights).float(), pair_marginals.float()


def run_viterbi(packed: PackedSequences, scores: Tensor, transitions: Tensor) -> Tensor:
    """Return the highest-scoring tag sequence of each sequence: (words)."""
    order = packed.orders[0]
    states: list[Tensor] = []
    for state in scores[order].split(packed.step_sizes):
        if states:
            state = state + (states[-1][: len(state), :, None] + transitions).amax(1)
        # States are kept near zero, so that long sequences lose no precision.
        states.append(state - state.amax(1, keepdim=True))
    tags = [states[-1].argmax(1)]
    for state in reversed(states[:-1]):
        state[: len(tags[-1])] += transitions.T[tags[-1]]
        tags.append(state.argmax(1))
    return torch.empty_like(order).index_copy_(0, order, torch.cat(tags[::-1]))


def _exponentiate(scores: Tensor) -> Tensor:
    return scores.clamp(min=_MIN_LOG_POTENTIAL).double().exp_()

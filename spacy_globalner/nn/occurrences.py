"""Selecting a bounded number of occurrences for each word, so that attention is linear."""

from typing import NamedTuple

import torch
from torch import Tensor

ANCHORS = 4


class Pairs(NamedTuple):
    """`keys` is (words, slots): the position of an occurrence, in the slots that are `filled`."""

    keys: Tensor
    filled: Tensor


def choose_occurrences(groups: Tensor, preferred: Tensor, nearest: int) -> Pairs:
    """Select for each word the `nearest` words of its group, itself included, and the anchors.

    The anchors are the group's first `preferred` words, followed by its first other words. So a
    full name at the start of a document is visible from any later position.
    """
    counts = groups.bincount()
    size, base = counts[groups, None], (counts.cumsum(0) - counts)[groups, None]
    in_order = groups.argsort(stable=True)
    sorted_index = in_order.argsort()

    steps = torch.arange(nearest, device=groups.device)
    first = (sorted_index[:, None] - nearest // 2).minimum(base + size - nearest).maximum(base)
    near = in_order[(first + steps).minimum(base + size - 1)]

    ranks = torch.arange(ANCHORS, device=groups.device)
    anchors = (2 * groups + ~preferred).argsort(stable=True)[base + ranks.minimum(size - 1)]
    is_distant = (sorted_index[anchors] < first) | (sorted_index[anchors] >= first + nearest)
    return Pairs(
        torch.cat([near, anchors], 1), torch.cat([steps < size, is_distant & (ranks < size)], 1)
    )

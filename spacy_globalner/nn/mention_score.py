"""MentionScore (GlobalNER, Eq. 1 to 3): BERTScore's recall, weighted toward the mentions.

    R = sum_i a(i) * max_j cos(x_i, r_j) / sum_i a(i)

`x` are the vectors of the sentence's pieces, and `r` those of a reference's.
"""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

import numpy
import torch
from torch import Tensor
from torch.nn.functional import normalize

Weighting = Literal["equal", "hard", "soft"]

_EPSILON = 1e-3


class ScoringGroup(NamedTuple):
    """The rows of one sentence and its references in a matrix of piece vectors.

    start: The sentence's first row.
    in_mention: For each piece of the sentence, whether it is in a mention.
    reference_offsets: The first row of each reference, and the end of the last. They follow the
        sentence.
    """

    start: int
    in_mention: Sequence[bool]
    reference_offsets: Sequence[int]


def compute_importance(
    similarity: numpy.ndarray, in_mention: numpy.ndarray, weighting: Weighting
) -> numpy.ndarray:
    """Compute a(i) in [0, 1] from the sentence's cosine `similarity`: (pieces, pieces) to (pieces).

    Hard weights are 1 in a mention and 0 elsewhere. Soft weights are -log(1 - s + epsilon), scaled,
    where s is the piece's maximum similarity to a piece of a mention. Without a mention the
    weights are equal, which gives BERTScore.
    """
    if weighting == "equal" or not in_mention.any():
        return numpy.ones(len(in_mention))
    if weighting == "hard":
        return in_mention.astype(float)
    distance = 1.0 - numpy.minimum(similarity[in_mention].max(0), 1.0, dtype=float)
    return numpy.maximum(numpy.log(distance + _EPSILON) / math.log(_EPSILON), 0.0)


def compute_mention_scores(
    vectors: Tensor, groups: Sequence[ScoringGroup], weighting: Weighting
) -> list[list[float]]:
    """Compute R for each reference of each group. `vectors` is (pieces, width).

    Groups aren't padded to one shape, so a score doesn't depend on the other groups.
    """
    unit = normalize(vectors, dim=1)
    products = [
        (unit[start : offsets[-1]] @ unit[start : start + len(in_mention)].T).flatten()
        for start, in_mention, offsets in groups
    ]
    values = torch.cat(products).cpu().numpy()
    scores = []
    for (start, in_mention, offsets), end in zip(
        groups, accumulate(product.numel() for product in products), strict=True
    ):
        length = len(in_mention)
        similarity = values[end - (offsets[-1] - start) * length : end].reshape(-1, length)
        weights = compute_importance(similarity[:length], numpy.array(in_mention), weighting)
        maxima = numpy.maximum.reduceat(similarity, [offset - start for offset in offsets[:-1]])
        scores.append(((maxima * weights).sum(1) / weights.sum()).tolist())
    return scores

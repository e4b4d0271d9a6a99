"""Calibration of confidences: reliability bins, expected calibration error, and a fitted map."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy

_KNOT_DECIMALS = 6


class CalibrationBin(NamedTuple):
    """The predictions with `lower <= confidence < upper`. The last bin includes 1."""

    lower: float
    upper: float
    prediction_count: int
    mean_confidence: float
    precision: float


def compute_calibration_bins(
    confidences: Sequence[float], is_correct: Sequence[bool], *, bin_count: int = 10
) -> list[CalibrationBin]:
    """Group predictions into equal-width confidence bins, and return the non-empty bins.

    confidences: Each prediction's confidence, from 0 to 1.
    is_correct: Whether each prediction matches the gold annotation.
    bin_count: The number of bins between 0 and 1.
    """
    scores, outcomes = _make_arrays(confidences, is_correct)
    indices = numpy.minimum((scores * bin_count).astype(int), bin_count - 1)
    return [
        CalibrationBin(
            lower=index / bin_count,
            upper=(index + 1) / bin_count,
            prediction_count=int((indices == index).sum()),
            mean_confidence=float(scores[indices == index].mean()),
            precision=float(outcomes[indices == index].mean()),
        )
        for index in numpy.unique(indices).tolist()
    ]


def compute_calibration_error(
    confidences: Sequence[float], is_correct: Sequence[bool], *, bin_count: int = 10
) -> float:
    """Compute the expected calibration error: the bins' weighted mean |confidence - precision|.

    The parameters are those of `compute_calibration_bins`.
    """
    bins = compute_calibration_bins(confidences, is_correct, bin_count=bin_count)
    total_gap = sum(b.prediction_count * abs(b.mean_confidence - b.precision) for b in bins)
    return total_gap / len(confidences)


def fit_calibration_map(
    confidences: Sequence[float], is_correct: Sequence[bool], *, max_knots: int = 10
) -> list[list[float]]:
    """Fit a monotone piecewise-linear map from raw to calibrated confidence.

    Each constant block of the isotonic regression becomes one knot at its centroid. The adjacent
    blocks whose merge adds the least squared error are merged until `max_knots` remain.

    confidences: Each prediction's raw confidence, from 0 to 1.
    is_correct: Whether each prediction matches the gold annotation.
    max_knots: The maximum number of knots, including both endpoints. At least 3.
    RETURNS: [raw, calibrated] knots from [0, 0] to [1, 1], strictly increasing in both
        coordinates, for `numpy.interp`.
    """
    # Importing scikit-learn takes a second, and only fitting needs it.
    from sklearn.isotonic import IsotonicRegression

    if max_knots < 3:
        raise ValueError(f"`max_knots` must be at least 3, got {max_knots}.")
    scores, outcomes = _make_arrays(confidences, is_correct)
    fitted = IsotonicRegression().fit_transform(scores, outcomes)
    block_indices = numpy.unique(fitted, return_inverse=True)[1]
    # One column for each block. The rows are its count, confidence sum and correct count.
    blocks = numpy.stack([numpy.bincount(block_indices, w) for w in (None, scores, outcomes)])
    while blocks.shape[1] > max_knots - 2:
        counts, precisions = blocks[0], blocks[2] / blocks[0]
        costs = numpy.diff(precisions) ** 2 / (1 / counts[:-1] + 1 / counts[1:])
        index = int(costs.argmin())
        blocks[:, index] += blocks[:, index + 1]
        blocks = numpy.delete(blocks, index + 1, axis=1)

    knots = [[0.0, 0.0]]
    margin = 10.0**-_KNOT_DECIMALS
    for count, confidence_sum, correct_count in blocks.T.tolist():
        raw = round(min(max(confidence_sum / count, margin), 1 - margin), _KNOT_DECIMALS)
        # The Jeffreys prior keeps an all-correct or all-wrong block strictly between 0 and 1.
        calibrated = round((correct_count + 0.5) / (count + 1), _KNOT_DECIMALS)
        if knots[-1][0] < raw and knots[-1][1] < calibrated < 1:
            knots.append([raw, calibrated])
    return [*knots, [1.0, 1.0]]


def _make_arrays(
    confidences: Sequence[float], is_correct: Sequence[bool]
) -> tuple[numpy.ndarray, numpy.ndarray]:
    scores, outcomes = numpy.asarray(confidences, float), numpy.asarray(is_correct, float)
    if not len(scores) or len(scores) != len(outcomes):
        raise ValueError(
            "`confidences` and `is_correct` must have the same non-zero length, "
            f"got {len(scores)} and {len(outcomes)}."
        )
    # A float32 probability can exceed 1 by a rounding error.
    if (invalid := scores[~((scores >= 0) & (scores <= 1.001))]).size:
        raise ValueError(f"`confidences` must be between 0 and 1, got {invalid[0]}.")
    return scores.clip(max=1), outcomes

"""Decoding of CRF emissions to entities with calibrated confidences."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy
import torch
from torch import Tensor

from ...nn.biluo import decode_spans
from ...nn.crf import BiluoCRF
from ...nn.posterior import Posterior
from ..shared.encoding import ScoredSpan
from .crf_pipe import split_emissions

MAX_ENTITY_WORDS = 64
# With a raw threshold of 0, every span would be a candidate.
_MIN_RAW_THRESHOLD = 1e-6

Knots = Sequence[Sequence[float]]


class Calibration:
    """A monotone piecewise-linear map from raw to calibrated confidence.

    knots: [raw, calibrated] pairs. Beyond them, the map extends to (0, 0) and (1, 1).
    """

    def __init__(self, knots: Knots) -> None:
        if any(len(knot) != 2 for knot in knots):
            raise ValueError(f"`calibration` must be a list of [raw, calibrated], got {knots}.")
        points = [(raw, calibrated) for raw, calibrated in knots]
        if not points or points[0][0] != 0:
            points.insert(0, (0.0, 0.0))
        if points[-1][0] != 1:
            points.append((1.0, 1.0))
        self._raw, self._calibrated = numpy.array(points, dtype=float).T
        increases = numpy.diff(self._calibrated, prepend=0.0, append=1.0)
        if not ((numpy.diff(self._raw) > 0).all() and (increases >= 0).all()):
            raise ValueError(
                "`calibration` needs values from 0 to 1, with increasing raw values and "
                f"non-decreasing calibrated values, got {knots}."
            )

    def apply(self, confidences: Sequence[float]) -> list[float]:
        return numpy.interp(confidences, self._raw, self._calibrated).tolist()

    def invert(self, confidence: float) -> float:
        """Return the lowest raw value that reaches `confidence`, or 1 if none does."""
        index = int(self._calibrated.searchsorted(confidence))
        segment = slice(max(index - 1, 0), index + 1)
        raw = numpy.interp(confidence, self._calibrated[segment], self._raw[segment])
        return max(float(raw), _MIN_RAW_THRESHOLD)


class DecodingSettings(NamedTuple):
    """The settings of these names on an NER component."""

    min_confidence: float | None
    temperature: float
    calibration: Calibration | None


def decode_entities(
    crf: BiluoCRF,
    emissions: Tensor,
    sentence_lengths: Sequence[int],
    labels: Sequence[str],
    settings: DecodingSettings,
) -> list[ScoredSpan]:
    """Decode non-overlapping entities in text order. Their bounds are rows of `emissions`."""
    entities = []
    for offset, chunk, lengths in split_emissions(emissions, sentence_lengths):
        posterior = crf.compute_posterior(chunk, lengths, settings.temperature)
        spans = decode_posterior(crf, posterior, chunk, lengths, labels, settings)
        entities += shift_spans(spans, offset)
    return entities


def decode_posterior(
    crf: BiluoCRF,
    posterior: Posterior,
    emissions: Tensor,
    sentence_lengths: Sequence[int],
    labels: Sequence[str],
    settings: DecodingSettings,
) -> list[ScoredSpan]:
    """Decode one chunk of `emissions`, given its `posterior` at `settings.temperature`."""
    min_confidence, _, calibration = settings
    if min_confidence is None:
        spans = list(decode_spans(crf.viterbi_decode(emissions, sentence_lengths).tolist()))
    else:
        threshold = calibration.invert(min_confidence) if calibration else min_confidence
        spans = posterior.decode_best_spans(threshold, MAX_ENTITY_WORDS)
    if not spans:
        return []
    starts, ends, label_ids = torch.as_tensor(numpy.array(spans)).T
    probabilities = posterior.compute_span_probabilities(starts, ends).gather(1, label_ids[:, None])
    confidences = probabilities[:, 0].tolist()
    if calibration:
        confidences = calibration.apply(confidences)
    return [
        ScoredSpan(start, end, labels[label_id], confidence)
        for (start, end, label_id), confidence in zip(spans, confidences, strict=True)
        if not calibration or confidence >= (min_confidence or 0.0)
    ]


def shift_spans(spans: Iterable[ScoredSpan], offset: int) -> list[ScoredSpan]:
    return [ScoredSpan(start + offset, end + offset, label, p) for start, end, label, p in spans]

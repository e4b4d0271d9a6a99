"""A paired randomization test for the difference between two systems' F1."""

import numpy


def count_entities(doc, gold):
    """Return a sentence's (true positives, predicted entities + gold entities)."""
    predicted, expected = (
        {(e.start_char, e.end_char, e.label_) for e in d.ents} for d in (doc, gold)
    )
    return len(predicted & expected), len(predicted) + len(expected)


def compute_f1(totals):
    """Compute F1 in percent from summed `count_entities` pairs on the last axis."""
    return 200 * totals[..., 0] / totals[..., 1]


def compute_p_value(first, second, rounds=10_000):
    """Compute a two-sided p-value by swapping per-sentence counts at random (Yeh 2000)."""
    first, second = numpy.array(first), numpy.array(second)
    swaps = numpy.random.default_rng(0).integers(2, size=(rounds, len(first)))
    offsets = swaps @ (second - first)
    differences = compute_f1(first.sum(0) + offsets) - compute_f1(second.sum(0) - offsets)
    observed = compute_f1(first.sum(0)) - compute_f1(second.sum(0))
    return float((1 + (abs(differences) >= abs(observed) - 1e-9).sum()) / (1 + rounds))

import pytest

from benchmarks.entities import score_b_cubed


def test_b_cubed_averages_over_mentions():
    scores = score_b_cubed("aaab", "xxyy")
    expected = {"precision": 100 * (2 / 3 + 2 / 3 + 1 / 3 + 1) / 4, "recall": 75.0, "f1": 1200 / 17}
    assert scores == pytest.approx(expected)

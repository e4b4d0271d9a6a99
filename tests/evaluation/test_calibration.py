import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_globalner.evaluation.calibration import (
    compute_calibration_bins,
    compute_calibration_error,
    fit_calibration_map,
)


def test_bins_and_error_match_a_worked_example():
    confidences, is_correct = [0.5, 0.5, 0.9, 1.0], [True, False, True, False]
    assert compute_calibration_bins(confidences, is_correct) == [
        (0.5, 0.6, 2, 0.5, 0.5),
        (0.9, 1.0, 2, 0.95, 0.5),
    ]
    assert compute_calibration_error(confidences, is_correct) == pytest.approx(0.225)


def test_fitted_map_calibrates_held_out_predictions():
    rng = numpy.random.default_rng(0)
    confidences = 1 - 0.6 * rng.random(8000) ** 3
    is_correct = rng.random(8000) < 0.9 * confidences**3
    knots = fit_calibration_map(confidences[:4000], is_correct[:4000])
    calibrated = numpy.interp(confidences[4000:], *zip(*knots, strict=True))
    assert compute_calibration_error(confidences[4000:], is_correct[4000:]) > 0.15
    assert compute_calibration_error(calibrated, is_correct[4000:]) < 0.03


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.floats(0, 1), st.booleans()), min_size=1), st.integers(3, 6))
def test_knots_increase_strictly_from_0_to_1(predictions, max_knots):
    knots = fit_calibration_map(*zip(*predictions, strict=True), max_knots=max_knots)
    assert (knots[0], knots[-1]) == ([0, 0], [1, 1])
    assert len(knots) <= max_knots
    assert (numpy.diff(knots, axis=0) > 0).all()


@pytest.mark.parametrize(
    ("confidences", "is_correct", "message"),
    [([], [], "non-zero length"), ([0.5], [], "got 1 and 0"), ([90], [True], "got 90")],
)
def test_invalid_input_raises_an_error(confidences, is_correct, message):
    with pytest.raises(ValueError, match=message):
        compute_calibration_error(confidences, is_correct)

import pytest
from scipy.stats import binomtest

from benchmarks.significance import compute_p_value


@pytest.mark.parametrize(("wins", "losses"), [(0, 0), (6, 6), (9, 3), (2, 14)])
def test_equals_sign_test_with_one_entity_per_sentence(wins, losses):
    correct, incorrect = (1, 2), (0, 2)
    first = [correct] * wins + [incorrect] * losses + [correct] * 20
    second = [incorrect] * wins + [correct] * losses + [correct] * 20
    expected = binomtest(wins, wins + losses).pvalue if wins + losses else 1.0
    assert compute_p_value(first, second) == pytest.approx(expected, abs=0.01)

import math

import numpy as np
import pytest
from scipy import stats

from fitscope.solvers.linear.inference.distributions import critical_value, two_sided_p


@pytest.mark.parametrize("freedom", [1, 1.5, 2, 7, 196, 1e4, 999_999, 1.1e6, 1e12, math.inf])
def test_tails_and_critical_values_are_scipys(freedom):
    t = np.append(np.geomspace(1e-6, 37, 60), [1.7, 1.74, 1.96, -3])
    expected = 2 * stats.t.sf(np.abs(t), freedom)
    np.testing.assert_allclose([two_sided_p(each, freedom) for each in t], expected, rtol=1e-7)
    assert critical_value(0.05, freedom) == pytest.approx(stats.t.isf(0.025, freedom), rel=1e-8)


def test_the_extremes():
    assert two_sided_p(1e100, 2) == pytest.approx(1e-200, rel=1e-10, abs=0)
    assert [two_sided_p(t, 5) for t in (0.0, 1e-200, 1e200, math.inf)] == [1, 1, 0, 0]
    assert math.isnan(two_sided_p(math.nan, 5))

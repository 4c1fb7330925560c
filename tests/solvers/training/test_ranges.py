from decimal import Decimal

import numpy as np
import pytest

from fitscope.solvers import fit, train
from fitscope.solvers.studies import coefficient_path

pytestmark = pytest.mark.filterwarnings("error")

X = np.arange(1.0, 9)
Y = 2 * X + 1


@pytest.mark.parametrize("model", ["linear", "svm", "knn", "tree", "wave"])
@pytest.mark.parametrize("factor", [1e300, -1e200])
def test_a_target_whose_squares_overflow_is_refused(model, factor):
    with pytest.raises(ValueError, match=r"the range ±3\.54e\+152"):
        fit(X, Y * factor, task="regression", model=model)


@pytest.mark.parametrize("name", ["linear", "knn"])
def test_the_largest_target_has_a_finite_fit(name):
    model = fit(X, Y * 2e151 * (-1) ** X, task="regression", model=name)
    assert np.isfinite([model.objective, *model.predict(X)]).all()


@pytest.mark.parametrize(
    "call",
    [
        lambda: fit(X * 1e-320, Y, task="regression", features="minmax"),
        lambda: fit(X * 1e-320, X % 4 > 0, task="classification", features="standard"),
        lambda: fit(X * 1e-200, Y * 1e140, task="regression", features="standard"),
        lambda: fit(X * 1e-160, X**2, task="regression", features={"degree": 2, "scale": "minmax"}),
        lambda: list(train(X * 1e-320, Y, task="regression", features="minmax", optimizer="sgd")),
        lambda: coefficient_path(X * 1e-320, Y, [0.1], task="regression", features="minmax"),
    ],
)
def test_a_coefficient_that_overflows_in_the_datas_units_is_refused(call):
    with pytest.raises(ValueError, match=r"varies by only .* range of floating point"):
        call()


def test_tiny_features_are_fitted_where_every_figure_is_finite():
    model = fit(X * 1e-300, Y, task="regression", features="minmax")
    assert model.coefficients == pytest.approx([2e300])
    tree = fit(X * 1e-320, Y, task="regression", features="minmax", model="tree")
    assert tree.predict(X * 1e-320).tolist() == Y.tolist()


@pytest.mark.parametrize(
    "call",
    [
        lambda huge: fit(huge, [1, 2], task="regression"),
        lambda huge: fit([1, 2], huge, task="regression"),
        lambda huge: fit([1, 2], [1, 2], task="regression", sample_weight=huge),
        lambda huge: fit([1, 2], [1, 2], task="regression", validation=(huge, [1, 2])),
        lambda huge: fit([1, 2], [1, 2], task="regression").predict(huge),
    ],
)
@pytest.mark.parametrize(
    "huge", [10**400, -(10**5000), Decimal("1e400")], ids=["int", "long", "decimal"]
)
def test_a_number_beyond_floating_point_is_refused(call, huge):
    with pytest.raises(ValueError, match=r"range of floating point, ±1\.8e308"):
        call([1, huge])

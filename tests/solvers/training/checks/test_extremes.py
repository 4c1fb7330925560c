import numpy as np
import pytest
from pytest import approx

from fitscope.solvers import fit


def rows():
    random = np.random.default_rng(0)
    X = random.normal(size=(300, 2))
    return X, X @ [2, -1] + random.normal(size=300)


def warning_of(X, y):
    return "".join(text for text in fit(X, y, task="regression").warnings if " holds " in text)


@pytest.mark.parametrize(("code", "text"), [(1e20, "1e20"), (-9.97e36, "-9.97e36")])
def test_a_code_for_missing_is_named_in_a_feature_or_the_target(code, text):
    X, y = rows()
    assert f"y holds {text}," in warning_of(X, np.append(y[1:], code))
    X[7, 1], X[20:200, 1] = code, np.nan
    assert f"x2 holds {text}," in warning_of(X, y)


def test_skewed_sparse_and_distant_columns_are_ordinary():
    X, y = rows()
    columns = [np.exp(4 * X[:, 0]), (X[:, 1] > 2) * 1e12, X[:, 1] + 1.7e9, np.arange(300.0) ** 8]
    assert not warning_of(np.column_stack(columns), y)


@pytest.mark.parametrize("loss", ["huber", "absolute"])
@pytest.mark.parametrize("outlier", [1e12, 1e20])
def test_a_robust_fit_is_the_same_however_far_its_outlier_is(loss, outlier):
    X, y = rows()
    near, far = (
        fit(X, np.append(y[:-1], last), task="regression", model={"name": "linear", "loss": loss})
        for last in (1e3, outlier)
    )
    assert far.status == "converged"
    assert far.coefficients == approx(near.coefficients, abs=1e-3)

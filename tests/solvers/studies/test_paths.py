import numpy as np
from pytest import approx
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge, lasso_path
from support.studies import studied

from fitscope.solvers import fit
from fitscope.solvers.studies import coefficient_path

X, y = load_diabetes(return_X_y=True)
ALPHAS = np.geomspace(3, 0.003, 25)


def test_the_lasso_path_is_scikit_learns():
    models = coefficient_path(X, y, ALPHAS, task="regression", stop={"tolerance": 1e-12})
    expected = lasso_path(X, y - y.mean(), alphas=ALPHAS, tol=1e-13, max_iter=10**6)[1].T
    found = np.array([model.coefficients for model in models])
    assert found == approx(expected, abs=1e-3)
    assert ((found == 0) == (expected == 0)).all()


def test_the_ridge_path_is_scikit_learns():
    models = coefficient_path(X, y, ALPHAS, task="regression", regularizer="ridge")
    for alpha, model in zip(ALPHAS, models, strict=True):
        assert model.coefficients == approx(Ridge(alpha).fit(X, y).coef_)


def test_warm_starts_save_steps():
    warm = coefficient_path(X, y, ALPHAS, task="regression")
    cold = [fit(X, y, task="regression", regularizer={"name": "lasso", "alpha": a}) for a in ALPHAS]
    assert sum(model.steps for model in warm) < sum(model.steps for model in cold)


def test_rows_hold_coefficients_in_the_datas_own_units():
    grid = {"regularizer.alpha": [1e-9]}
    line = {"data.name": "line", "data.validation": 0, "regularizer.name": "ridge"}
    (row,) = studied("path", line | {"study.grid": grid}).rows
    assert row["coefficient.x"] == approx(2.7701, abs=1e-4)

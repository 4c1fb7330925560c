"""Sample weights, class weights and decision scores, against scikit-learn."""

import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight
from support.linear import penalty, real, theta

from fitscope.solvers import fit


def weights_for(y):
    return np.random.default_rng(0).lognormal(size=len(y))


@pytest.mark.parametrize(
    ("peer", "ratio"), [(Ridge(alpha=3), 0), (Lasso(alpha=3, tol=1e-10, max_iter=10**5), 1)]
)
def test_weighted_regression(peer, ratio):
    X, y, task = real("diabetes")
    peer.fit(X, y, sample_weight=weights_for(y))
    model = fit(X, y, task=task, regularizer=penalty(3, ratio), sample_weight=weights_for(y))
    assert theta(model) == approx(np.append(peer.intercept_, peer.coef_), abs=1e-5)


@pytest.mark.parametrize("data", ["breast_cancer", "wine"])
@pytest.mark.parametrize("weighted", [False, True])
def test_balanced_logistic_regression_and_its_decision_function(data, weighted):
    X, y, task = real(data)
    weights = weights_for(y) if weighted else None
    peer = LogisticRegression(C=0.5, class_weight="balanced", tol=1e-10, max_iter=10_000)
    peer.fit(X, y, sample_weight=weights)
    model = {"name": "logistic", "class_weight": "balanced"}
    model = fit(X, y, task=task, model=model, regularizer=penalty(1), sample_weight=weights)
    assert model.decision_function(X) == approx(peer.decision_function(X), abs=1e-3)


def test_a_balanced_linear_svm():
    X, y, task = real("breast_cancer")
    peer = SVC(kernel="linear", C=0.1, tol=1e-8)
    peer.fit(X, y, sample_weight=compute_sample_weight("balanced", y))
    model = {"name": "linear-svm", "class_weight": "balanced"}
    model = fit(X, y, task=task, model=model, regularizer=penalty(5))
    assert model.decision_function(X) == approx(peer.decision_function(X), abs=1e-3)


def test_models_with_no_scores_or_importances_say_so():
    model = fit([1, 2, 3], [1, 2, 4], task="regression")
    assert model.importances is None
    with pytest.raises(ValueError, match="has no decision function"):
        model.decision_function([1])

"""FGSM and PGD against the Adversarial Robustness Toolbox's, on the same logistic model."""

from importlib import import_module

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from support.attacks import adversarial, attacker_of, trained

pytestmark = pytest.mark.filterwarnings("ignore:PyTorch not found")


@pytest.fixture(autouse=True)
def _own_home(monkeypatch, tmp_path):
    """The toolbox writes its settings there when it is imported."""
    with monkeypatch.context() as patch:
        patch.setenv("HOME", str(tmp_path))
        import_module("art")


def _both(data, method, norm, epsilon):
    """Each one's adversarial inputs, and which rows each of them fools."""
    from art.attacks.evasion import FastGradientMethod, ProjectedGradientDescent
    from art.estimators.classification import SklearnClassifier

    prepared, model, rows = trained(
        {"data.name": data, "regularizer.name": "ridge", "regularizer.alpha": 5}
    )
    peer = LogisticRegression()
    peer.coef_, peer.intercept_ = model.own_weights.coefficients, model.own_weights.intercepts
    peer.classes_ = np.arange(rows.n_classes)
    wrapped = SklearnClassifier(peer, clip_values=(0, 1) if data == "digits" else None)
    if method == "fgsm":
        attack = FastGradientMethod(wrapped, norm, epsilon, epsilon, batch_size=len(rows))
    else:
        attack = ProjectedGradientDescent(
            wrapped, norm, epsilon, epsilon / 8, max_iter=40, batch_size=len(rows), verbose=False
        )
    theirs = attack.generate(rows.X, np.eye(rows.n_classes)[rows.y.astype(int)])
    attacker = attacker_of(prepared, model, method=method, norm=norm)
    ours, distances = adversarial(attacker, rows, np.array([epsilon]))
    return ours, theirs, distances, peer.predict(ours) != rows.y, peer.predict(theirs) != rows.y


@pytest.mark.parametrize(
    ("data", "norm", "epsilon"), [("digits", np.inf, 0.15), ("moons", 2, 0.4), ("moons", 1, 0.4)]
)
def test_fgsm_makes_the_same_inputs(data, norm, epsilon):
    ours, theirs, distances, fooled, they_fooled = _both(data, "fgsm", norm, epsilon)
    moved = fooled & (distances > 0)
    assert (fooled == they_fooled).all() and moved.sum() >= 10
    assert ours[moved] == pytest.approx(theirs[moved], abs=1e-6)


@pytest.mark.parametrize(
    ("data", "norm", "epsilon"),
    [("digits", np.inf, 0.15), ("digits", 2, 0.7), ("wine", np.inf, 0.2), ("moons", 2, 0.4)],
)
def test_pgd_fools_every_row_that_the_toolbox_does(data, norm, epsilon):
    *_, fooled, they_fooled = _both(data, "pgd", norm, epsilon)
    assert fooled[they_fooled].all() and 0.1 < they_fooled.mean() < 0.95

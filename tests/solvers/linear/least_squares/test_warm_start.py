"""What one fit of a regularization path passes to the next."""

import numpy as np

from fitscope.solvers.studies import coefficient_path


def test_extrapolating_the_path_saves_steps_and_changes_no_result(monkeypatch):
    random = np.random.default_rng(0)
    X = random.normal(size=(500, 400))
    y = X @ random.normal(size=400)
    alphas = np.geomspace(0.02, 0.01, 12)
    extrapolated = coefficient_path(X, y, alphas, task="regression")
    monkeypatch.setattr("fitscope.solvers.linear.least_squares.warm_start.MAX_EXTRAPOLATION", 0)
    plain = coefficient_path(X, y, alphas, task="regression")
    assert sum(model.steps for model in extrapolated) < sum(model.steps for model in plain)
    objectives = [[model.objective for model in models] for models in (extrapolated, plain)]
    np.testing.assert_allclose(*objectives, rtol=1e-6)

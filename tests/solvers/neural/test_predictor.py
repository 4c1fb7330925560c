import numpy as np
import pytest

from fitscope.solvers import fit
from fitscope.solvers.neural import predictor


@pytest.mark.parametrize("n_classes", [0, 2, 5])
def test_values_found_in_blocks_are_those_of_the_plain_forward_pass(n_classes, monkeypatch):
    X = np.random.default_rng(0).normal(size=(101, 3))
    y = X[:, 0].argsort().argsort() * n_classes // len(X) if n_classes else X[:, 0]
    task = "classification" if n_classes else "regression"
    model = fit(X, y, task=task, model={"name": "mlp", "hidden": [6]}, stop={"max_steps": 5})
    hidden, last = model.predictor.layers()
    scores = np.maximum(X @ hidden.weights + hidden.biases, 0) @ last.weights + last.biases
    expected = {0: scores[:, 0], 2: 1 * (scores[:, 0] > 0)}.get(n_classes, scores.argmax(axis=1))
    monkeypatch.setattr(predictor, "BLOCK_CELLS", 1)
    np.testing.assert_allclose(model.predict(X), expected, atol=1e-12)
    np.testing.assert_array_equal(model.predict(X), model.predict_encoded(X).values)

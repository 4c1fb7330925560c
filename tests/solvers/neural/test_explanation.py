"""The row that Explain works through, against a calculation by hand."""

import numpy as np
import pytest
from support.networks import objective_for, rows


def test_one_row_goes_forward_and_backward_with_its_numbers():
    X, y = np.array([[1.0, 2.0], [0.0, 1.0]]), np.array([1, 0])
    objective = objective_for(X, y, 2, {"hidden": [2]})
    theta = np.array([0, 0, 0.5, -1, 0.25, 0.25, -1, 2, 3])
    forward, backward = (section.lines for section in objective.explain_row(theta, 0))
    assert forward == (
        "x1 = 1, x2 = 2;  y = 1 (b)",
        "h1.1: z = 0 + 0.5·1 + 0.25·2 = 1,  a = relu(z) = 1",
        "h1.2: z = 0 − 1·1 + 0.25·2 = −0.5,  a = relu(z) = 0",
        "out: z = −1 + 2·1 + 3·0 = 1",
        "p = sigmoid(z) = 0.731,  loss = −log p = 0.313",
    )
    assert backward[0] == "out: δ = p − y = 0.731 − 1 = −0.269"
    assert backward[2:4] == (
        "h1.1: δ = (2·(−0.269)) × 1 = −0.538",
        "h1.2: δ = (3·(−0.269)) × 0 = 0",
    )
    assert backward[-1] == "x1→h1.1: ∂loss/∂w = 1·(−0.538) = −0.538"


@pytest.mark.parametrize("n_classes", [0, 2, 5])
@pytest.mark.parametrize("hidden", [[], [300], [3] * 60])
def test_any_network_is_explained_briefly_with_its_true_gradient(n_classes, hidden):
    objective = objective_for(*rows(n_classes), n_classes, {"hidden": hidden, "activation": "tanh"})
    theta = objective.scaled_start(np.random.default_rng(0), "auto", 1)
    lines = [line for section in objective.explain_row(theta, 4) for line in section.lines]
    name, *_, shown = lines[-1].replace(": ", " = ").replace("−", "-").split(" = ")
    gradient = objective.gradient(theta, np.array([4]))[objective.names().index(name)]
    assert len(lines) <= 30 and float(shown) == pytest.approx(gradient, rel=0.01)

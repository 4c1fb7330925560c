"""A fused epoch is only a faster way to run the plain loop."""

import numpy as np
import pytest
from pytest import approx
from support.linear import GRADIENT_METHODS, penalty

from fitscope.solvers import fit
from fitscope.solvers.linear.objective import LinearObjective
from fitscope.solvers.wave.objective import WaveObjective

MODELS = [
    ({"name": "linear"}, 0),
    ({"name": "linear", "intercept": False}, 0),
    ({"name": "linear", "loss": "huber", "delta": 0.5}, 0),
    ({"name": "linear", "loss": "absolute"}, 0),
    ({"name": "wave"}, 0),
    ({"name": "logistic"}, 2),
    ({"name": "logistic"}, 3),
    ({"name": "linear-svm"}, 2),
    ({"name": "linear-svm"}, 3),
]


@pytest.mark.parametrize("rule", [*GRADIENT_METHODS, "nesterov"])
@pytest.mark.parametrize(("model", "n_classes"), MODELS)
@pytest.mark.parametrize(
    ("schedule", "regularizer", "weighted"),
    [
        ("constant", penalty(), False),
        ("inverse", penalty(2), False),
        ("exponential", penalty(0.05, 0.5), True),
    ],
)
def test_it_equals_the_plain_loop(
    rule, model, n_classes, schedule, regularizer, weighted, monkeypatch
):
    random, is_wave = np.random.default_rng(0), model["name"] == "wave"
    X = random.normal(size=(23, 1 if is_wave else 3))
    y = np.arange(23) % n_classes if n_classes else X[:, 0] + random.normal(size=23)
    optimizer = {"name": rule, "learning_rate": 0.03, "schedule": schedule, "decay_steps": 9}
    optimizer |= {"name": "momentum", "nesterov": True} if rule == "nesterov" else {}
    optimizer |= {} if rule in ("sgd", "batch-gd") else {"batch_size": 5}
    keys = {
        "task": "classification" if n_classes else "regression",
        "model": model,
        "optimizer": optimizer,
        "regularizer": None if is_wave else regularizer,
        "stop": {"max_steps": 4, "tolerance": 0},
        "sample_weight": random.uniform(0.2, 3, 23) if weighted else None,
    }
    objective, offered = WaveObjective if is_wave else LinearObjective, []
    fused_epoch = objective.fused_epoch

    def spy(*arguments):
        offered.append(fused_epoch(*arguments))
        return offered[-1]

    monkeypatch.setattr(objective, "fused_epoch", spy)
    fused = fit(X, y, **keys).predictor.arrays()
    monkeypatch.setattr(objective, "fused_epoch", lambda *_: None)
    plain = fit(X, y, **keys).predictor.arrays()
    assert offered[0] is not None
    for name in plain:
        assert fused[name] == approx(plain[name], abs=1e-11)

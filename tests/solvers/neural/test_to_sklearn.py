"""A network is exported as a script that fits about the same function."""

import numpy as np
import pytest
from support.scripts import executed

from fitscope.presets.experiment import Experiment
from fitscope.presets.export.script import script_for
from fitscope.presets.preparation import prepare

CASES = [
    {"data.name": "circles", "model.hidden": [], "model.inputs": ["x1^2", "x2^2", "sin(3*x1)"]},
    {"data.name": "engel", "regularizer.name": "ridge", "optimizer.name": "momentum"},
    {"data.name": "penguins", "model.class_weight": "balanced", "model.inputs": ["x1", "x2*x3"]},
    {"data.name": "xor", "optimizer.name": "lbfgs", "model.activation": "tanh"},
    {"data.name": "iris", "model.dropout": 0.1, "model.activation": "leaky-relu"},
]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("keys", CASES)
def test_the_script_fits_the_same_network(keys):
    base = Experiment({"model": {"name": "mlp", "hidden": [8]}, "stop": {"max_steps": 40}})
    prepared = prepare(base.with_values(keys))
    script, train = script_for(prepared), prepared.train
    ours = prepared.start(history=False).finish().predict_encoded(train.X).values
    names = executed(script)
    theirs = names["model"].predict(names["X"][names["train"]])
    if train.n_classes:
        assert np.mean(ours == theirs) > 0.9
    else:
        assert np.mean((ours - theirs) ** 2) < 0.05 * train.y.var()
    assert ("dropout" in script) == ("model.dropout" in keys)

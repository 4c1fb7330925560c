"""Problems are diagnosed with a remedy, and input past a limit is refused."""

import numpy as np
import pytest
from sklearn.preprocessing import scale
from support.svm import fit_svm, start_svm
from support.trees import sample

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.svm.config import KERNELS


def test_unscaled_rows_that_converge_slowly_end_and_say_so():
    x, y = [1e4, 2e4, 3e4, 4e4], [0, 1, 0, 1]
    run = fit_svm(x, y, kernel="linear")
    assert run.status == "max-steps"
    assert "Not converged" in run.ending.message
    assert run.stepper.diagnose().remedy == {"features.scale": "standard"}
    run = start_svm(x, y, kernel="linear")
    run.advance(seconds=0.01)
    run.interrupt()
    assert run.status == "interrupted"


@pytest.mark.parametrize(
    ("n_classes", "factor", "keys", "key"),
    [
        (2, 1, {"gamma": 1e4}, "model.gamma"),
        (0, 1, {"epsilon": 1e3}, "model.epsilon"),
        (0, 1e4, {}, "model.C"),
    ],
)
def test_a_problem_is_diagnosed_and_its_remedy_fixes_it(n_classes, factor, keys, key):
    X, y = sample(n_classes, 100)
    remedy = fit_svm(X, y * factor, n_classes, **keys).stepper.diagnose().remedy
    fixed = keys | {key.removeprefix("model."): remedy[key]}
    assert fit_svm(X, y * factor, n_classes, **fixed).stepper.diagnose() is None


@pytest.mark.parametrize("kernel", KERNELS)
def test_values_that_overflow_are_refused(kernel):
    with pytest.raises(InputError, match=r"features\.scale"):
        start_svm([1e200, -1e200, 3e200], [0, 1, 0], kernel=kernel)


@pytest.mark.parametrize(
    ("n_samples", "n_features", "n_classes", "limit"),
    [(200_001, 1, 2, "200,000 rows"), (202, 1, 101, "100 classes"), (20_000, 60, 100, "cells")],
)
def test_input_past_a_limit_is_refused(n_samples, n_features, n_classes, limit):
    with pytest.raises(InputError, match=limit):
        start_svm(np.zeros((n_samples, n_features)), np.arange(n_samples) % n_classes, n_classes)


@pytest.mark.parametrize("n_classes", [0, 2])
def test_weights_that_add_up_to_one_are_named_and_the_remedy_undoes_them(n_classes):
    X, y = sample(n_classes, 100)
    y, weights = y if n_classes else scale(y), np.full(100, 0.01)
    diagnosis = fit_svm(X, y, n_classes, weights=weights).stepper.diagnose()
    assert "weights average 0.01" in diagnosis.message
    fixed = fit_svm(X, y, n_classes, weights=weights, C=diagnosis.remedy["model.C"])
    assert fixed.stepper.diagnose() is None
    assert fixed.stepper.objective() == pytest.approx(fit_svm(X, y, n_classes).stepper.objective())

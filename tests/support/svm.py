"""Helpers for the tests of the kernel SVM."""

import numpy as np
import pytest
from sklearn.metrics.pairwise import pairwise_kernels
from support.trees import peer, task_of

from fitscope.solvers.core.resolution import resolve
from fitscope.solvers.preprocessing.input_arrays import as_data
from fitscope.solvers.training.loop import Run
from fitscope.solvers.training.problem import make_problem


def start_svm(X, y, n_classes=2, stop=None, weights=None, **keys):
    data, _ = as_data(X, y, task_of(n_classes), weights)
    settings = resolve({"model": {"name": "svm", **keys}, "stop": stop}, data.task, data.n_classes)
    return Run(settings, make_problem(settings, data))


def fit_svm(*arguments, **keys):
    run = start_svm(*arguments, **keys)
    run.finish()
    return run


def shown(stepper):
    arrays = stepper.snapshot().arrays().values()
    return stepper.objective(), stepper.explain(), [array.tobytes() for array in arrays]


def mostly_zeros(n_samples, n_features, density):
    random, shape = np.random.default_rng(0), (n_samples, n_features)
    return random.normal(size=shape) * (random.random(shape) < density)


def kernel_matrix(run, X):
    model = run.snapshot().predictor
    keys = {"gamma": model.kernel.gamma, "coef0": model.config.coef0, "degree": model.config.degree}
    return pairwise_kernels(X, metric=model.config.kernel, filter_params=True, **keys)


def dual(K, y, beta, epsilon=0.0):
    return beta @ K @ beta / 2 - y @ beta + epsilon * np.abs(beta).sum()


def scatter(rows, values, length):
    beta = np.zeros(length)
    beta[rows] = values.ravel()
    return beta


def libsvm_objective(run, X, y):
    """The dual at libsvm's own multipliers, for one machine."""
    theirs = peer(run).set_params(tol=1e-7, gamma=run.snapshot().predictor.kernel.gamma).fit(X, y)
    beta = scatter(theirs.support_, theirs.dual_coef_, len(y))
    if run.problem.n_classes:
        return dual(kernel_matrix(run, X), np.where(y == y.max(), 1, -1), beta)
    return dual(kernel_matrix(run, X), y, beta, theirs.epsilon)


def assert_optimal(run, within):
    """Check the KKT conditions from the multipliers alone, with scikit-learn's kernel."""
    model, problem = run.snapshot().predictor, run.problem
    y = 2 * problem.y - 1 if problem.n_classes else problem.y
    epsilon = 0 if problem.n_classes else model.config.epsilon
    box = model.config.C * (1.0 if problem.sample_weight is None else problem.sample_weight)
    beta, K = scatter(model.rows, model.multipliers, len(y)), kernel_matrix(run, problem.design)
    lower = np.where((y > 0) & bool(problem.n_classes), 0, -box)
    upper = np.where((y < 0) & bool(problem.n_classes), 0, box)
    assert run.status == "converged"
    assert ((lower <= beta) & (beta <= upper)).all()
    assert beta.sum() == pytest.approx(0, abs=1e-9 * np.max(box))
    error = y - K @ beta - model.intercepts[0]
    assert (error - np.where(beta < 0, -1, 1) * epsilon)[beta < upper].max() <= within
    assert (error - np.where(beta > 0, 1, -1) * epsilon)[beta > lower].min() >= -within
    assert run.stepper.objective() == pytest.approx(dual(K, y, beta, epsilon), 1e-8, 1e-9)

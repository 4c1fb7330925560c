"""Data and helpers for the tests of trees and ensembles."""

import numpy as np
from sklearn.datasets import make_classification, make_friedman1

from fitscope.solvers.core.array_reader import ArrayReader
from fitscope.solvers.core.resolution import resolve
from fitscope.solvers.preprocessing.input_arrays import as_data
from fitscope.solvers.training.loop import Run
from fitscope.solvers.training.problem import make_problem


def sample(n_classes, rows=300, seed=0):
    """Rows without ties, in values that scikit-learn's float32 keeps. 0 classes is regression."""
    if n_classes:
        X, y = make_classification(
            rows,
            6,
            n_informative=4,
            n_redundant=0,
            n_classes=n_classes,
            flip_y=0.05,
            random_state=seed,
        )
    else:
        X, y = make_friedman1(rows, 6, noise=1, random_state=seed)
    return X.astype(np.float32).astype(np.float64), y


def mixed(n_classes, rows=300, seed=0):
    """A number and two category columns, all of which matter."""
    random = np.random.default_rng(seed)
    x, colour, size = random.normal(size=rows), *random.integers(0, [[7], [3]], (2, rows))
    y = x + np.sin(2.0 * colour) + size / 2 + random.normal(0, 0.3, rows)
    X = np.array([x, [f"c{c}" for c in colour], [f"s{s}" for s in size]], dtype=object).T
    return X, np.digitize(
        y, np.quantile(y, np.arange(1, n_classes) / n_classes)
    ) if n_classes else y


def task_of(n_classes):
    return "classification" if n_classes else "regression"


def start(X, y, task, weights=None, seed=0, model=None, **keys):
    """`weights` weight the loss alone. `model` holds keys that share a name with an argument."""
    data, _ = as_data(X, y, task)
    settings = resolve({"model": keys | (model or {})}, task, data.n_classes, seed)
    return Run(settings, make_problem(settings, data).reweighted(weights))


def restored(run, **damage):
    arrays = {**run.snapshot().predictor.arrays(), **damage}
    reader = ArrayReader(arrays, run.problem.terms, run.problem.n_classes)
    return run.settings.model_spec.restore(reader, run.settings)


def peer(run):
    """The scikit-learn estimator that the model declares to be its equivalent."""
    equivalent, names = run.settings.model_spec.equivalent(run.problem, run.settings), {}
    exec("\n".join(equivalent.imports), names)
    return eval(equivalent.call, names)


def explanation(run):
    lines = [line for section in run.stepper.explain() for line in section.lines]
    assert max(map(len, lines)) < 72
    return "\n".join(lines)


def untidy(n_classes, rows=1200, seed=0):
    """Columns of every kind that the search treats apart: continuous, tied, sparse and constant."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 12))
    X[:, 2:8] = (X[:, 2:8] * [1, 1, 2, 2, 8, 8]).round()
    X[:, 7:11] *= random.random((rows, 4)) < [0.4, 0.4, 0.1, 0.01]
    X[:, 11] = 3
    y = np.sin(X @ random.normal(0, 0.3, 12)) + random.normal(0, 0.2, rows)
    cuts = np.quantile(y, np.arange(1, n_classes) / max(n_classes, 1))
    return X.astype(np.float32).astype(np.float64), np.digitize(y, cuts) if n_classes else y

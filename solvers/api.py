"""The Python API: `fit` and `train`."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from .common.data import TASKS, Task
from .common.errors import unknown
from .common.parameters import Parameter
from .core.resolution import resolve
from .evaluation.splitting import split_rows
from .preprocessing.input_arrays import as_data, as_held_out
from .runtime.blas import single_threaded_blas
from .training.checks.findings import DataChecks
from .training.loop import Run
from .training.model import Model
from .training.problem import make_problem, with_own_design

Choice = str | Mapping[str, Any] | None
"""A bare name, or the keys of a preset's section."""
Validation = tuple[ArrayLike, ArrayLike] | tuple[ArrayLike, ArrayLike, ArrayLike]

SEED = Parameter("seed", "int", 42, "Fixes every random draw.", low=0, high=2**32 - 1)


def fit(
    X: ArrayLike,
    y: ArrayLike,
    *,
    task: Task,
    model: Choice = None,
    regularizer: Choice = None,
    optimizer: Choice = None,
    features: Choice = None,
    stop: Choice = None,
    validation: Validation | None = None,
    seed: int = 0,
    sample_weight: ArrayLike | None = None,
) -> Model:
    """Train a model on every row given, scaling nothing unless asked.

    Args:
        X: Rows by columns: an array, nested lists or a data frame. A flat list is one column. A
            column of text or of a categorical type is categories, dates are days and durations
            are minutes. NaN, None and masked cells are missing.
        y: A number or a class label for each row.
        task: "regression" or "classification".
        model: A model's name, or a dictionary of its keys, such as {"name": "knn", "k": 3}.
            The default is "linear" or "logistic".
        regularizer: The same for the penalty, such as {"name": "ridge", "alpha": 1}.
        optimizer: The same for the optimizer. The default is the most exact one that applies.
        features: "standard", "minmax" or "shared", or a dictionary with "degree" and "scale".
        stop: A dictionary with "max_steps", "tolerance", "patience" or "seconds".
        validation: (X, y) or (X, y, sample_weight), the rows that early stopping watches.
        seed: Fixes every random draw.
        sample_weight: A number from 0 up for each row. A weight of 2 counts as the row twice.

    Returns:
        The final model. A run that diverges or does not converge raises nothing, so read its
        `status`.

    Raises:
        ValueError: The input is bad. The message gives the cause and the remedy.

    Example:
        >>> model = fit([[0], [1], [2]], [1, 3, 5], task="regression")
        >>> model.status, round(model.intercept, 6), model.coefficients.round(6)
        ('converged', 1.0, array([2.]))
    """
    sections = _sections(model, regularizer, optimizer, features, stop)
    with single_threaded_blas:  # set once here, which is quicker than in each part
        run, messages = _start(X, y, task, sections, validation, seed, sample_weight)
        return _with_warnings(run.finish(), messages)


def train(
    X: ArrayLike,
    y: ArrayLike,
    *,
    task: Task,
    model: Choice = None,
    regularizer: Choice = None,
    optimizer: Choice = None,
    features: Choice = None,
    stop: Choice = None,
    validation: Validation | None = None,
    seed: int = 0,
    sample_weight: ArrayLike | None = None,
) -> Iterator[Model]:
    """Train as `fit` does, and yield the model after each step.

    Args:
        X, y, task, model, regularizer, optimizer, features, stop, validation, seed,
        sample_weight: As for `fit`.

    Returns:
        An iterator of frozen models. The last one is what `fit` returns.

    Raises:
        ValueError: The input is bad. The message gives the cause and the remedy.

    Example:
        >>> run = train([0, 1], [1, 3], task="regression", optimizer="sgd", stop={"max_steps": 2})
        >>> [(model.steps, model.status) for model in run]
        [(1, 'running'), (2, 'max-steps')]
    """
    sections = _sections(model, regularizer, optimizer, features, stop)
    return _snapshots(*_start(X, y, task, sections, validation, seed, sample_weight))


def fit_holding_out(
    X: ArrayLike,
    y: ArrayLike,
    task: Task,
    sections: Mapping[str, Choice],
    validation_fraction: float,
    seed: int,
    sample_weight: ArrayLike | None,
) -> Model:
    """As `fit`, but early stopping, if it is on, watches a random fraction of the rows."""
    with single_threaded_blas:
        run, messages = _start(X, y, task, sections, None, seed, sample_weight, validation_fraction)
        return _with_warnings(run.finish(), messages)


def _sections(*choices: Choice) -> dict[str, Choice]:
    names = ("model", "regularizer", "optimizer", "features", "stop")
    return dict(zip(names, choices, strict=True))


def _start(
    X: ArrayLike,
    y: ArrayLike,
    task: Task,
    sections: Mapping[str, Choice],
    validation: Validation | None,
    seed: int,
    sample_weight: ArrayLike | None,
    validation_fraction: float = 0.0,
) -> tuple[Run, list[str]]:
    """The run at step 0, and the warnings about its input, which are also issued."""
    if task not in TASKS:
        raise unknown("task", task, TASKS)
    messages: list[str] = []
    warn = messages.append
    data, labels = as_data(X, y, task, sample_weight, warn)
    held_out = None if validation is None else as_held_out(validation, data, labels, warn)
    for message in messages:
        warnings.warn(message, stacklevel=3)
    settings = resolve(sections, task, data.n_classes, SEED.read(seed))
    if validation_fraction and settings.stopping.patience and settings.steps.iterative:
        kept, watched, _ = split_rows(data, validation_fraction, 0, settings.seed)
        data, held_out = data.take(kept), data.take(watched)
    problem = make_problem(settings, data)
    checks = DataChecks(settings, problem.preprocessor, data, [held_out] if held_out else [])
    problem = with_own_design(problem, data.X, checks.release_arrays())
    return Run(settings, problem, held_out, labels=labels, checks=checks), messages


def _with_warnings(model: Model, messages: list[str]) -> Model:
    if not messages:
        return model
    return replace(model, solver_warnings=(*messages, *model.solver_warnings))


def _snapshots(run: Run, messages: list[str]) -> Iterator[Model]:
    while True:
        run.advance(1)
        yield _with_warnings(run.snapshot(), messages)
        if run.ending:
            return

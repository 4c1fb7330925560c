"""Regularization paths: the coefficients along a range of penalties, with warm starts."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any
from warnings import warn

import numpy as np
from numpy.typing import ArrayLike

from ..api import SEED, Choice
from ..common.data import TASKS, Data, Floats, Task
from ..common.errors import InputError, unknown
from ..common.formatting import count
from ..core.capabilities import HasLayers, Linear
from ..core.contract import Problem
from ..core.resolution import resolve
from ..core.settings import Settings
from ..evaluation.metrics import metric_name
from ..preprocessing.input_arrays import as_data
from ..runtime.pausing import Work, finish
from ..training.checks.findings import DataChecks
from ..training.loop import Run
from ..training.model import Model
from .execution import report_progress
from .grid import Grid, format_values, grid_points
from .result import Results, Row, StudyResult, distinct_warnings, progress_message
from .scores import DIVERGED, best_row, format_score
from .trial import (
    Trial,
    evaluate,
    finite_or_none,
    preprocess,
    raise_if_all_refused,
    refused_trial,
    split_for_stopping,
)
from .trial_setup import Build


class _WarmStartFitter:
    """Fits the same rows many times, preprocessing once and starting each fit from the last."""

    def __init__(self, settings: Settings, train: Data) -> None:
        self._train, self._validation = split_for_stopping(settings, train)
        self._problem: Problem | None = None

    def fit(self, settings: Settings) -> Work[Model]:
        problem = self._problem
        # Categories are encoded differently at α = 0, and without an intercept.
        if problem is None or not problem.preprocessor.encodes_as(settings.encoding):
            problem = yield from preprocess(settings, self._train)
        run = Run(settings, problem, self._validation)
        model = yield from run.work()
        self._problem = run.warm_started(problem)
        return model


def coefficient_path(
    X: ArrayLike,
    y: ArrayLike,
    alphas: Iterable[float],
    *,
    task: Task,
    model: Choice = None,
    regularizer: Choice = "lasso",
    optimizer: Choice = None,
    features: Choice = None,
    stop: Choice = None,
    seed: int = 0,
    sample_weight: ArrayLike | None = None,
) -> list[Model]:
    """Fit a model at each strength of a penalty, starting each fit from the one before.

    Args:
        X, y, task, model, optimizer, features, stop, seed, sample_weight: As for `fit`. Early
            stopping holds out a fifth of the rows.
        alphas: The values of `regularizer.alpha`. Decreasing order is the fastest.
        regularizer: A penalty's name, or a dictionary of its other keys.

    Returns:
        The model at each α, in the order given.

    Raises:
        ValueError: The input is bad. The message gives the cause and the remedy.

    Example:
        >>> models = coefficient_path([-1, 0, 1], [-3, 0, 3], [3, 1, 0.1], task="regression")
        >>> [round(float(model.coefficients[0]), 2) for model in models]
        [0.0, 1.5, 2.85]
    """
    if task not in TASKS:
        raise unknown("task", task, TASKS)
    data, labels = as_data(X, y, task, sample_weight, partial(warn, stacklevel=4))
    seed = SEED.read(seed)
    sections = {"model": model, "optimizer": optimizer, "features": features, "stop": stop}
    penalty = regularizer if isinstance(regularizer, Mapping) else {"name": regularizer}
    each = [
        resolve({**sections, "regularizer": {**penalty, "alpha": a}}, task, data.n_classes, seed)
        for a in alphas
    ]
    if not each:
        return []
    fitter = _WarmStartFitter(each[0], data)
    models = [finish(fitter.fit(settings)) for settings in each]
    most_penalised = max(models, key=lambda fitted: fitted.settings.regularizer.get("alpha", 0))
    checks = DataChecks(most_penalised.settings, most_penalised.preprocessor, data)
    checks.release_arrays()
    return [replace(fitted, labels=labels, checks=checks) for fitted in models]


def path(build: Build, grid: Grid, metric: str) -> Results:
    """Follow a path along the grid's last key, for each combination of the other keys.

    That key must not change the rows or the terms. Each fit needs the one before, so a path takes
    no executor.
    """
    candidates, along = grid_points(grid), list(grid)[-1]
    rows: list[Row] = []
    trials: list[Trial] = []
    coefficients: list[dict[str, float]] = []

    def work() -> Work[None]:
        for index, values in enumerate(candidates):
            if index % len(grid[along]) == 0:
                fitter = None
            try:
                setup = build(values)
                fitter = fitter or _WarmStartFitter(setup.settings, setup.train)
                model = yield from fitter.fit(setup.settings)
            except InputError as error:
                trial, scaled, unscaled = refused_trial(error), dict[str, float](), Row()
            else:
                held_out = {"validation": setup.validation}
                trial = yield from evaluate(model, setup.train, held_out, metric)
                scaled, unscaled = _coefficients(model)
            nonzero = sum(map(bool, scaled.values())) if scaled else None
            trials.append(trial)
            coefficients.append(scaled)
            rows.append(
                values | {"nonzero": nonzero, **trial.scores, "status": trial.status} | unscaled
            )
        raise_if_all_refused(trials)

    def report() -> StudyResult:
        done, total, best = len(rows), len(candidates), best_row(rows, metric)
        winner = candidates[best] if done == total and best is not None else None
        message = progress_message(done, total) if done < total else _conclusion(rows, coefficients)
        if winner and best is not None:
            message += (
                f" The validation {metric_name(metric)} is best at {format_values(winner)}: "
                f"{format_score(rows[best][f'validation.{metric}'])}, "
                f"with {rows[best]['nonzero']} in use."
            )
        warnings = distinct_warnings(text for trial in trials for text in trial.warnings)
        return StudyResult(
            "path",
            list(rows),
            done,
            total,
            message,
            metric,
            warnings,
            grid,
            winner,
            best,
            scaled_coefficients=tuple(coefficients),
        )

    return report_progress(work(), report)


def _coefficients(model: Model) -> tuple[dict[str, float], dict[str, Any]]:
    """Return the coefficients by name: on the scaled terms, and in the data's own units."""
    if isinstance(model.predictor, HasLayers):
        lengths = {} if model.status == "diverged" else _input_lengths(model, model.predictor)
        return lengths, {f"coefficient.{n}": finite_or_none(v) for n, v in lengths.items()}
    scaled = model.predictor.weights() if isinstance(model.predictor, Linear) else None
    if scaled is None or model.own_weights is None:
        raise InputError(
            f"This {model.settings.model_spec.name} model has no coefficients to follow. "
            "Run a validation-curve over the same values instead."
        )
    if model.status == "diverged":
        return {}, {}
    names = model.terms
    if len(scaled.coefficients) > 1:
        classes = model.classes[model.trained_classes]
        names = [f"{label}: {term}" for label in classes for term in names]

    def by_name(coefficients: Floats) -> dict[str, float]:
        return dict(zip(names, np.ravel(coefficients).tolist(), strict=True))

    unscaled = by_name(model.own_weights.coefficients)
    return by_name(scaled.coefficients), {
        f"coefficient.{n}": finite_or_none(v) for n, v in unscaled.items()
    }


def _input_lengths(model: Model, network: HasLayers) -> dict[str, float]:
    """In place of a coefficient, the length of each input's weights into a network."""
    lengths = np.linalg.norm(network.layers()[0].weights, axis=1).tolist()
    columns = model.preprocessor.terms, model.target
    return {network.unit_name(0, j, *columns): length for j, length in enumerate(lengths)}


def _conclusion(rows: list[Row], coefficients: list[dict[str, float]]) -> str:
    used = [row["nonzero"] for row in rows if row["nonzero"] is not None]
    if not used:
        return DIVERGED
    total = count(max(map(len, coefficients)), "coefficient")
    if min(used) == max(used):
        return f"Of {total}, {used[0]:,} stay in use all along: none is switched off."
    return f"Of {total}, from {min(used):,} to {max(used):,} are in use; the rest are zero."

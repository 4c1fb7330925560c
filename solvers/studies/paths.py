"""Coefficients along a range of penalties, each fit starting from the one before."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..api import Choice
from ..common.data import Data, Floats, Task
from ..common.errors import InputError
from ..common.formatting import count
from ..core.capabilities import Linear
from ..core.resolution import resolve
from ..core.settings import Settings
from ..evaluation.metrics import metric_name
from ..preprocessing.input_arrays import as_data
from ..runtime.pausing import Work
from ..training.loop import Run
from ..training.model import Model
from ..training.problem import make_problem
from .execution import finish, reports
from .result import Results, Row, StudyResult, first_warnings, unfinished
from .setup import Build, Grid, describe, points
from .trial import (
    Trial,
    best_row,
    finished,
    finite,
    judged,
    raise_if_all_refused,
    refused,
    split_for_stopping,
    told,
)


class _WarmStarts:
    """Fits of the same rows and terms, which are prepared once."""

    def __init__(self, settings: Settings, train: Data) -> None:
        train, self._watched = split_for_stopping(settings, train)
        self._problem = make_problem(settings, train)

    def fit(self, settings: Settings) -> Work[Model]:
        model = yield from finished(Run(settings, self._problem, self._watched))
        warm = None if model.status == "diverged" else model.predictor
        self._problem = replace(self._problem, warm=warm)
        return model


def coefficient_path(
    X: ArrayLike,
    y: ArrayLike,
    alphas: Iterable[float],
    *,
    task: Task,
    regularizer: Choice = "lasso",
    **sections: Choice,
) -> list[Model]:
    """The model at each α, as `fit` with these sections gives it. Largest first is quickest."""
    data, labels = as_data(X, y, task)
    penalty = regularizer if isinstance(regularizer, Mapping) else {"name": regularizer}
    each = [
        resolve({**sections, "regularizer": {**penalty, "alpha": alpha}}, task, data.n_classes)
        for alpha in alphas
    ]
    if not each:
        return []
    starts = _WarmStarts(each[0], data)
    return [replace(finish(partial(starts.fit, settings)), labels=labels) for settings in each]


def path(build: Build, grid: Grid, metric: str) -> Results:
    """A path along the grid's last key, for each combination of the others.

    That key must leave the rows and terms as they are. Each fit waits for the one before, so
    there is nothing to hand to an executor.
    """
    candidates, along = points(grid), list(grid)[-1]
    rows: list[Row] = []
    trials: list[Trial] = []
    weights: list[dict[str, float]] = []

    def work() -> Work[None]:
        for index, values in enumerate(candidates):
            if index % len(grid[along]) == 0:
                starts = None
            try:
                setup = build(values)
                starts = starts or _WarmStarts(setup.settings, setup.train)
                model = yield from starts.fit(setup.settings)
            except InputError as error:
                trial, scaled, own = refused(error), dict[str, float](), Row()
            else:
                sets = {"train": setup.train, "validation": setup.validation}
                trial = yield from judged(model, sets)
                scaled, own = _coefficients(model)
            nonzero = sum(map(bool, scaled.values())) if scaled else None
            trials.append(trial)
            weights.append(scaled)
            rows.append(values | {"nonzero": nonzero, **trial.scores, "status": trial.status} | own)
        raise_if_all_refused(trials)

    def report() -> StudyResult:
        done, total, best = len(rows), len(candidates), best_row(rows, metric)
        winner = candidates[best] if done == total and best is not None else None
        message = unfinished(done, total) if done < total else _told(rows, weights)
        if winner and best is not None:
            message += (
                f" The validation {metric_name(metric)} is best at {describe(winner)}: "
                f"{told(rows[best][f'validation.{metric}'])}, with {rows[best]['nonzero']} in use."
            )
        warnings = first_warnings(text for trial in trials for text in trial.warnings)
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
            scaled_coefficients=tuple(weights),
        )

    return reports(work(), report)


def _coefficients(model: Model) -> tuple[dict[str, float], dict[str, Any]]:
    """By name: on the scaled terms, and in the data's own units."""
    scaled = model.predictor.weights() if isinstance(model.predictor, Linear) else None
    if scaled is None or model.own_weights is None:
        raise InputError(
            f"This {model.settings.model['name']} model has no coefficients to follow. "
            "Run a validation-curve over the same values instead."
        )
    if model.status == "diverged":
        return {}, {}
    names = model.terms
    if len(scaled.coefficients) > 1:
        classes = model.classes[model.trained_classes]
        names = [f"{label}: {term}" for label in classes for term in names]

    def named(coefficients: Floats) -> dict[str, float]:
        return dict(zip(names, np.ravel(coefficients).tolist(), strict=True))

    own = named(model.own_weights.coefficients)
    return named(scaled.coefficients), {f"coefficient.{n}": finite(v) for n, v in own.items()}


def _told(rows: list[Row], weights: list[dict[str, float]]) -> str:
    used = [row["nonzero"] for row in rows if row["nonzero"] is not None]
    if not used:
        return "Training diverged. Lower the learning rate, or scale the features."
    coefficients = count(max(map(len, weights)), "coefficient")
    if min(used) == max(used):
        return f"Of {coefficients}, {used[0]:,} stay in use all along: none is switched off."
    return f"Of {coefficients}, from {min(used):,} to {max(used):,} are in use; the rest are zero."

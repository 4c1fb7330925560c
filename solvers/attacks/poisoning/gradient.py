"""Poisoned rows that climb the gradient of the loss on other rows, through the training itself.

The fit θ solves ∇J(θ, x) = 0, so moving a poisoned row x moves it by dθ = −H⁻¹·∂∇J/∂x·dx, where
H is the Hessian of J (Biggio, Nelson and Laskov, 2012; Jagielski et al., 2018).
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...common.data import Data, Floats, Ints
from ...common.errors import InputError
from ...common.norms import steepest
from ...core.contract import Problem
from ...core.settings import Settings
from ...evaluation.losses import softmax
from ...linear.design import Design
from ...linear.objective import LinearObjective
from ...linear.predictor import LinearPredictor
from ...preprocessing.gradients import column_gradient
from ...runtime.pausing import Work, in_background
from ...studies.trial import preprocess
from ...training.loop import Run
from ...training.model import Model
from ..features import FeatureSummary

FIRST_STEP = 0.03  # of each feature's range
MIN_STEP = 1e-3


class PoisonedFit(NamedTuple):
    rows: Data
    model: Model
    loss: float
    """On the rows that the attacker aims at."""
    gradient: Floats
    """Of that loss, by each poisoned row's features and then by its target."""


def linear_objective(problem: Problem, settings: Settings) -> LinearObjective:
    """The objective, if it has the smooth optimum that the implicit gradient needs."""
    make, is_smooth = settings.model_spec.objective, settings.loss_properties.smooth
    objective = make(problem, settings) if make and is_smooth else None
    if not isinstance(objective, LinearObjective) or settings.penalty.lasso:
        raise InputError(
            "Poisoning by gradient needs linear or logistic regression with a smooth loss, and "
            "ridge or no penalty. Choose one of those, or set attack.method to targeted-flip."
        )
    return objective


def poisoned_fit(
    settings: Settings, rows: Data, poisoned: Ints, aimed_at: Data
) -> Work[PoisonedFit]:
    """Fit the rows, and find the loss on `aimed_at` with its gradient by the poisoned rows."""
    run = Run(settings, (yield from preprocess(settings, rows)))
    model = yield from run.work()
    call = partial(_implicit_gradient, model, run.problem, poisoned, aimed_at)
    operations = run.problem.design.size * run.problem.design.shape[1] * max(1, rows.n_classes)
    return PoisonedFit(rows, model, *(yield from in_background(call, operations)))


@np.errstate(all="ignore")
def _implicit_gradient(
    model: Model, problem: Problem, poisoned: Ints, aimed_at: Data
) -> tuple[float, Floats]:
    objective = linear_objective(problem, model.settings)
    assert isinstance(model.predictor, LinearPredictor)
    design, loss, weights = objective.design, objective.loss, model.predictor.weights()
    theta = design.pack(weights.intercepts, weights.coefficients)

    aimed = _design_of(model, problem, aimed_at, design.has_intercept)
    scores = aimed.apply(theta)
    value = aimed.mean(loss.values(scores, aimed.targets))
    by_theta = aimed.apply_transpose(loss.derivative(scores, aimed.targets))
    v = objective.hessian(theta).newton_step(by_theta).direction  # −H⁻¹·∂loss/∂θ

    # A row adds ℓ′(s)·u to vᵀ∇J, where s = θᵀx and u = vᵀx. This is its derivative by x.
    terms, targets, V = design.X[poisoned], design.targets[:, poisoned], design.unpack(v)[1]
    s, u = design.apply(theta, terms), design.apply(v, terms)
    if loss.couples_outputs:
        p = softmax(s)
        curvature_u = p * (u - (p * u).sum(axis=0))
    else:
        curvature_u = loss.second_derivative(s, targets) * u
    row_weight = design.weights()[poisoned, None] / design.n_samples
    by_term = row_weight * (
        curvature_u.T @ weights.coefficients + loss.derivative(s, targets).T @ V
    )
    if model.settings.feature_config.scale == "standard":
        # The row also moves each term's deviation, and the penalty is on weight × deviation.
        counts = np.ones(len(design.X)) if problem.frequency is None else problem.frequency
        centred = terms - np.average(design.X, axis=0, weights=counts)
        by_variance = 2 * objective.ridge * (V * weights.coefficients).sum(axis=0)
        by_term += by_variance * 2 * centred * counts[poisoned, None] / counts.sum()
    by_column = column_gradient(problem.preprocessor, problem.base[poisoned], by_term)
    by_target = np.zeros_like(row_weight) if problem.n_classes else -row_weight * curvature_u.T
    if problem.target.fit_log:  # d log(y) / dy = 1 / y
        by_target /= np.exp(problem.y[poisoned, None])
    return value, np.hstack([by_column, by_target])


def _design_of(model: Model, problem: Problem, rows: Data, has_intercept: bool) -> Design:
    """Other rows as the fit sees them, without those of a class that it lacks."""
    y = rows.target.to_fitted(rows.y)
    if rows.n_classes:
        rows = rows.take(np.flatnonzero(np.isin(y, model.trained_classes)))
        y = np.searchsorted(model.trained_classes, rows.y).astype(np.float64)
    terms = problem.preprocessor.design(rows.X)
    return Design(
        replace(problem, design=terms, y=y, row_weights=rows.sample_weight), has_intercept
    )


def optimise(
    settings: Settings,
    start: Data,
    poisoned: Ints,
    clean: Data,
    features: FeatureSummary,
    n_steps: int,
    on_step: Callable[[PoisonedFit], None],
) -> Work[Data]:
    """Move the poisoned rows by projected gradient ascent on the loss of the clean rows.

    They stay within the range of each feature and of a numeric target, and keep their categories.
    """
    low, high = np.append(features.low, clean.y.min()), np.append(features.high, clean.y.max())
    span = np.append(features.is_numeric, not clean.n_classes) * (high - low)
    on_step(fit := (yield from poisoned_fit(settings, start, poisoned, clean)))
    step_size = FIRST_STEP
    for _ in range(n_steps):
        points = np.column_stack([fit.rows.X[poisoned], fit.rows.y[poisoned]])
        can_move = np.where(fit.gradient > 0, points < high, points > low)
        direction = np.nan_to_num(fit.gradient * span) * can_move
        step = span * steepest(direction, step_size * math.sqrt(np.count_nonzero(span)), 2)
        if step_size < MIN_STEP or not step.any():
            break
        X, y = fit.rows.X.copy(), fit.rows.y.copy()
        moved = np.where(step != 0, np.clip(points + step, low, high), points)
        X[poisoned], y[poisoned] = moved[:, :-1], moved[:, -1]
        tried = yield from poisoned_fit(settings, replace(start, X=X, y=y), poisoned, clean)
        if tried.loss > fit.loss:
            on_step(fit := tried)
        else:
            step_size /= 2
    return fit.rows

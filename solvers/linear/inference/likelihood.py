"""The curvature of each likelihood at a fit, and the test that the fit is at its maximum."""

import math
from typing import NamedTuple, cast

import numpy as np

from ...common.data import Floats, spaced_rows
from ...common.formatting import count, name_list, number
from ...core.contract import Problem
from ...evaluation.losses import sigmoid
from ...training.checks.findings import is_about_separation
from ...training.model import Model
from ..design import raw_scaling
from ..gram import EPSILON
from ..predictor import LinearPredictor
from ..separation import MIN_GROWTH, growing_terms
from .covariance import Covariance, invert_information
from .terms import CentredTerms
from .validity import NoInferenceError

MAX_NEWTON_STEP = 0.01
"""In standard errors. No coefficient, nor any combination of them, is further from the optimum."""
EXACT_FIT, SOLVER_ERROR = 4, 100  # times the rounding error of a residual
SAMPLE_ROWS = 200
MAX_SCORE_STEP = 0.5
"""Under separation, a Newton step from any point moves some row's score by 1 or more."""
SHORT = "the fit is short of the optimum"
UNBOUNDED = "The coefficients have no finite optimum"


class Curvature(NamedTuple):
    covariance: Covariance
    degrees_of_freedom: float = math.inf
    residual_sd: float = math.nan


def least_squares(model: Model, problem: Problem, terms: CentredTerms) -> Curvature:
    """σ²(XᵀWX)⁻¹, where σ² is the residual sum of squares over its degrees of freedom."""
    predictor, weights = cast(LinearPredictor, model.predictor), _weights(problem)
    residuals = problem.y - predictor.scores(problem.design)[0]
    unit = float(np.abs(residuals).max()) or 1.0  # so that no square overflows or underflows
    residuals /= unit
    covariance, gradient = invert_information(terms, problem.design, weights, weights * residuals)
    if (freedom := problem.total_weight - covariance.rank) < 1 - 1e-9:
        raise _no_freedom(problem, covariance.rank)

    step = float(np.linalg.norm(gradient @ covariance.root))  # how far it would move the fit
    least = math.sqrt(max(weights @ residuals**2 - step**2, 0))  # the residuals' norm after that
    rounding = _rounding(predictor, problem) / unit * math.sqrt(problem.total_weight)
    deviation = least / math.sqrt(freedom) if least > EXACT_FIT * rounding else 0.0
    if not step <= max(MAX_NEWTON_STEP * deviation, SOLVER_ERROR * rounding):
        raise _short_of_optimum(model, step / deviation if deviation else math.inf)
    return Curvature(covariance, freedom, deviation * unit)


def logistic(model: Model, problem: Problem, terms: CentredTerms) -> Curvature:
    """(XᵀWX)⁻¹, where W holds each row's p(1 − p)."""
    signs, weights = 2 * problem.y - 1, _weights(problem)
    margins = signs * cast(LinearPredictor, model.predictor).scores(problem.design)[0]
    if (margins > 0).all():
        raise NoInferenceError(
            "the classes are separable", f"{UNBOUNDED} under such complete separation."
        )
    wrong = weights * sigmoid(-margins)
    covariance, gradient = invert_information(
        terms, problem.design, wrong * sigmoid(margins), wrong * signs
    )
    if problem.total_weight - covariance.rank < 1 - 1e-9:
        raise _no_freedom(problem, covariance.rank)
    along = gradient @ covariance.root
    is_near = (distance := float(np.linalg.norm(along))) <= MAX_NEWTON_STEP
    if not (is_near or any(map(is_about_separation, (model.message, *model.solver_warnings)))):
        raise _short_of_optimum(model, distance)
    direction = _separating_direction(problem, terms, covariance, covariance.root @ along, margins)
    if direction is not None:
        growth = (terms.to_raw @ direction)[1:] * raw_scaling(problem)[1]
        names = [problem.terms[term].name for term in growing_terms(problem, growth[None])]
        raise NoInferenceError(
            "some rows are separable",
            f"{UNBOUNDED} under this quasi-complete separation, by {name_list(names, 3)}. "
            "Leave out such columns, or merge their rare categories.",
        )
    if not is_near:
        raise _short_of_optimum(model, distance)
    return Curvature(covariance)


def _separating_direction(
    problem: Problem, terms: CentredTerms, covariance: Covariance, step: Floats, margins: Floats
) -> Floats | None:
    """A change of the weights that costs no likelihood and still moves some scores, if any.

    It is Newton's step, unless those rows are already too certain to count in XᵀWX.
    """
    for rows, columns in terms.in_blocks(problem.design):
        limits = np.maximum(MAX_SCORE_STEP, MIN_GROWTH * np.abs(margins[rows]))
        if (np.abs(columns @ step) > limits).any():
            return step
        certain = columns[margins[rows] > -math.log(EPSILON) / 2]
        sizes = np.abs(certain).max(axis=1)[:, None] * np.abs(covariance.null).max(axis=0)
        if (moves := (np.abs(certain @ covariance.null) > 1e-6 * sizes).any(axis=0)).any():
            return covariance.null[:, moves.argmax()]
    return None


def _weights(problem: Problem) -> Floats:
    return np.ones(len(problem.y)) if problem.sample_weight is None else problem.sample_weight


def _rounding(predictor: LinearPredictor, problem: Problem) -> float:
    """About the rounding error of a residual: ε times the size of what is summed to make it."""
    rows = spaced_rows(len(problem.y), SAMPLE_ROWS)
    design, (shift, scale) = problem.design[rows], raw_scaling(problem)
    if predictor.centred:
        terms, weights = predictor.centred.powers.expand(design), predictor.centred.weights
    else:
        terms, weights = np.abs(design) + np.abs(shift / scale), predictor.weights()
    sizes = np.abs(terms) @ np.abs(weights.coefficients[0]) + np.abs(problem.y[rows])
    return EPSILON * float(sizes.mean() + abs(weights.intercepts[0]))


def _no_freedom(problem: Problem, rank: int) -> NoInferenceError:
    fitted = count(rank, "coefficient")
    detail = f"{fitted} need more than {count(len(problem.y), 'row')}; add rows, or use fewer terms"
    if problem.sample_weight is not None:
        total = number(problem.total_weight)
        detail = f"Weights count as rows, and add up to only {total} for {fitted}"
    return NoInferenceError("no residual degrees of freedom", f"{detail}.")


def _short_of_optimum(model: Model, distance: float) -> NoInferenceError:
    size = number(distance, 2) if distance < 1e6 else "over a million"
    remedy = "choose the optimizer auto, or train further"
    if model.settings.stopping.patience and model.settings.steps.iterative:
        remedy = "turn off early stopping, with stop.patience = 0"
    return NoInferenceError(
        SHORT,
        f"It is {size} standard errors away, and {MAX_NEWTON_STEP} is allowed; {remedy}.",
    )

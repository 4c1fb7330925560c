"""The exact attack on a linear classifier.

Without bounds, a row whose score leads a rival's by m is m/‖w‖_q from their boundary. Here w is the
difference of their weights, in the data's own units, and q is the dual of the attack's norm.
"""

import math

import numpy as np

from ...common.data import Floats
from ...common.norms import lengths
from ...core.capabilities import Linear, Weights
from ...preprocessing.gradients import column_gradient
from ...runtime.pausing import checkpoint
from ...training.model import Model
from .threat_model import Inputs, Perturbations

OVERSHOOT = 1e-9  # of the terms of a score; a point on the boundary itself may keep its class


def class_weights(model: Model) -> Weights | None:
    """One row for each trained class, such that the highest score wins, if the model is linear."""
    predictor = model.predictor
    weights = predictor.weights() if isinstance(predictor, Linear) else None
    if weights is None or model.preprocessor.degree > 1:
        return None
    if len(weights.intercepts) > 1:
        return weights
    threshold = model.settings.threshold if len(model.target.categories) == 2 else 0.5
    with np.errstate(divide="ignore"):
        log_odds = np.log(threshold) - np.log1p(-threshold)
    coefficients = np.vstack([np.zeros_like(weights.coefficients), weights.coefficients])
    return Weights(np.append(0, weights.intercepts - log_odds), coefficients)


def is_linear(model: Model, X: Floats) -> bool:
    """Whether the model has weights that give its classes, which a plugin's need not."""
    if (weights := class_weights(model)) is None:
        return False
    design = model.preprocessor.design(X)
    scores = design @ weights.coefficients.T + weights.intercepts
    predicted = np.searchsorted(model.trained_classes, model.predict_design(design).values)
    chosen = np.take_along_axis(scores, predicted[:, None], 1)[:, 0]
    return bool(np.isclose(chosen, scores.max(axis=1)).all())


@np.errstate(all="ignore")
def nearest_boundary(model: Model, inputs: Inputs) -> Perturbations:
    """The nearest point of any rival class, for rows that the model gives the class `inputs.y`."""
    weights, preprocessor, threat = class_weights(model), model.preprocessor, inputs.threat
    assert weights is not None
    design = preprocessor.design(inputs.X)
    scores = design @ weights.coefficients.T + weights.intercepts
    sizes = (np.abs(design) @ np.abs(weights.coefficients).T + np.abs(weights.intercepts)).max(1)
    # At degree 1 the gradient is the same everywhere, so any rows can stand for the base.
    slopes = threat.unit * column_gradient(preprocessor, weights.coefficients, weights.coefficients)

    rounding = (
        4 * np.spacing(np.abs(np.nan_to_num(inputs.X))) / np.where(threat.unit, threat.unit, 1)
    )
    own, found = np.searchsorted(model.trained_classes, inputs.y), Perturbations.none(inputs)
    for rival in range(len(slopes)):
        checkpoint()
        rows = np.flatnonzero(own != rival)
        lead, w = scores[rows, own[rows]] - scores[rows, rival], slopes[rival] - slopes[own[rows]]
        room = inputs.take(rows).room(w)
        distances = lengths(smallest_step(w, lead, room, threat.norm), threat.norm)
        overshoot = OVERSHOOT * (sizes[rows] + 1) + np.vecdot(np.abs(w), rounding[rows])
        crossing = smallest_step(w, lead + overshoot, room, threat.norm)
        can_cross = np.isfinite(crossing).all(axis=1)
        found.keep(rows, crossing, np.where(can_cross, distances, np.inf))
    return found


def smallest_step(w: Floats, gain: Floats, room: Floats, norm: float) -> Floats:
    """The δ of least norm with wᵀδ = gain and |δ| ≤ room. It is not finite if there is none."""
    slopes = np.where(room > 0, np.abs(w), 0)
    most = slopes * np.where(slopes > 0, room, 0)  # what each feature can add to wᵀδ
    if norm == 1:  # the steepest feature goes as far as it can, then the next
        order = np.argsort(-slopes, axis=1, kind="stable")
        totals = np.cumsum(np.take_along_axis(most, order, 1), axis=1)
        before = np.empty_like(most)
        np.put_along_axis(before, order, np.c_[np.zeros(len(w)), totals[:, :-1]], 1)
        sizes = np.where(slopes > 0, np.clip((gain[:, None] - before) / slopes, 0, room), 0)
    else:  # |δ| = min(t·rate, room), and t grows each time that more features meet their bounds
        rates = np.sign(slopes) if norm == math.inf else slopes / slopes.max(axis=1)[:, None]
        is_free = slopes > 0
        while True:
            t = (gain - most.sum(axis=1, where=~is_free)) / (slopes * rates).sum(1, where=is_free)
            stays_free = is_free & ~(t[:, None] * rates > room)
            if (stays_free == is_free).all():
                break
            is_free = stays_free
        sizes = np.where(is_free, t[:, None] * rates, np.where(slopes > 0, room, 0))
    return np.where((most.sum(axis=1) >= gain)[:, None], np.sign(w) * sizes, np.inf)

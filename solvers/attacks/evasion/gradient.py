"""Attacks that follow the gradient of a row's loss by its features.

FGSM takes one step of length ε (Goodfellow, Shlens and Szegedy, 2015). PGD takes many short ones,
and projects back on the ball after each (Madry et al., 2018).
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...common.data import Floats, Ints
from ...common.norms import steepest
from ...core.capabilities import Differentiable
from ...evaluation.losses import softmax
from ...preprocessing.gradients import column_gradient
from ...runtime.pausing import checkpoint
from ...training.model import Model
from ..confidence import own_and_others
from .threat_model import Inputs

PATH_LENGTH = 2.5  # in units of ε, so that the steps can cross the ball from any start
MAX_RIVALS = 3


def is_differentiable(model: Model) -> bool:
    return isinstance(model.predictor, Differentiable)


def is_fooled(model: Model, inputs: Inputs, deltas: Floats) -> NDArray[np.bool_]:
    fooled: NDArray[np.bool_] = model.predict_encoded(inputs.perturbed(deltas)).values != inputs.y
    return fooled


@np.errstate(all="ignore")
def loss_gradient(
    model: Model, inputs: Inputs, deltas: Floats, rival: Ints | None = None
) -> Floats:
    """The direction in which δ raises the cross-entropy fastest, or else this rival's lead.

    The cross-entropy's gradient is divided by 1 − p, which would round to 0 for a sure row.
    """
    preprocessor, predictor = model.preprocessor, model.predictor
    assert isinstance(predictor, Differentiable)
    base = preprocessor.base(inputs.perturbed(deltas))
    scores, by_design = predictor.differentiate(preprocessor.rescale(preprocessor.expand(base)))
    own = _positions(model, inputs.y)
    if scores.shape[1] == 1:
        by_score = 1 - 2 * own[:, None]
    else:
        classes = np.arange(scores.shape[1])
        if rival is None:
            by_score = softmax(own_and_others(scores, own)[1].T).T
        else:
            by_score = 1.0 * (rival[:, None] == classes)
        by_score -= own[:, None] == classes
    gradient = column_gradient(preprocessor, base, by_design(by_score)) * inputs.threat.unit
    return np.nan_to_num(gradient, copy=False)


def step(
    model: Model,
    inputs: Inputs,
    deltas: Floats,
    radius: Floats,
    n_steps: int,
    rival: Ints | None = None,
) -> Floats:
    """One of PGD's steps: δ ← project(δ + the steepest step). With `n_steps` = 1 it is FGSM."""
    gradient = loss_gradient(model, inputs, deltas, rival)
    length, room = radius * min(1, PATH_LENGTH / n_steps), inputs.room(gradient, deltas)
    return inputs.allowed(deltas + steepest(gradient, length, inputs.threat.norm, room), radius)


def path(model: Model, inputs: Inputs, radius: Floats, n_steps: int) -> Iterator[Floats]:
    """δ after each step from the rows themselves, whether or not their class has changed."""
    deltas = np.zeros_like(inputs.X)
    for _ in range(n_steps):
        checkpoint()
        yield (deltas := step(model, inputs, deltas, radius, n_steps))


def pgd(
    model: Model, inputs: Inputs, radius: Floats, n_steps: int, starts: list[Floats]
) -> tuple[Floats, NDArray[np.bool_]]:
    """Attack each row within its radius. Return the δ, and whether each changes the class.

    A row that survives is attacked again, toward each of its nearest rivals and from each start.
    """
    zero = np.zeros_like(inputs.X)
    attempts = [(zero, None), *((zero, rival) for rival in _nearest_rivals(model, inputs))]
    attempts += [(inputs.allowed(start, radius), None) for start in starts]
    found, fooled = zero.copy(), np.zeros(len(zero), np.bool_)
    for start, rivals in attempts:
        rows = np.flatnonzero(~fooled)
        deltas, active = start[rows], inputs.take(rows)
        for _ in range(n_steps):
            if not len(rows):
                break
            checkpoint()
            rival = None if rivals is None else rivals[rows]
            before, deltas = deltas, step(model, active, deltas, radius[rows], n_steps, rival)
            succeeds = is_fooled(model, active, deltas)
            found[rows[succeeds]], fooled[rows[succeeds]] = deltas[succeeds], True
            goes_on = np.flatnonzero(~succeeds & (deltas != before).any(axis=1))
            if len(goes_on) < len(rows):
                rows, deltas, active = rows[goes_on], deltas[goes_on], active.take(goes_on)
    return found, fooled


@np.errstate(all="ignore")
def _nearest_rivals(model: Model, inputs: Inputs) -> list[Ints]:
    """For over two classes: each row's runner-up, then its third class, and so on."""
    if (n_classes := len(model.trained_classes)) <= 2:
        return []
    assert isinstance(model.predictor, Differentiable)
    scores, _ = model.predictor.differentiate(model.preprocessor.design(inputs.X))
    ranked = np.argsort(-own_and_others(scores, _positions(model, inputs.y))[1], axis=1)
    return list(ranked.T[: min(MAX_RIVALS, n_classes - 1)])


def _positions(model: Model, y: Floats) -> Floats:
    """Number the classes as the predictor does."""
    trained = model.trained_classes
    return np.minimum(np.searchsorted(trained, y), len(trained) - 1).astype(np.float64)

"""Attacks that follow the gradient of a row's loss by its features.

FGSM takes one step of length ε (Goodfellow, Shlens and Szegedy, 2015). PGD takes many short ones,
and projects back on the ball after each (Madry et al., 2018).
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from ...common.data import Floats, Ints
from ...common.norms import PATH_LENGTH, dual, lengths, steepest
from ...core.capabilities import Differentiable
from ...evaluation.losses import softmax
from ...preprocessing.gradients import column_gradient
from ...preprocessing.imputation import is_surely_finite
from ...runtime.pausing import checkpoint
from ...training.model import Model
from ..confidence import own_and_others
from .threat_model import Inputs

MAX_CANDIDATES, MAX_RIVALS = 30, 2
SETTLED = 1e-3  # of a step's length

Flags = NDArray[np.bool_]


def is_differentiable(model: Model) -> bool:
    return isinstance(model.predictor, Differentiable)


def is_fooled(model: Model, inputs: Inputs, deltas: Floats) -> Flags:
    fooled: Flags = model.predict_encoded(inputs.perturbed(deltas)).values != inputs.y
    return fooled


@np.errstate(all="ignore")
def scores_and_gradient(
    model: Model, inputs: Inputs, deltas: Floats
) -> tuple[Floats, Callable[[Floats], Floats]]:
    """The scores at x + δ, and the function from a gradient by them to the gradient by δ."""
    preprocessor, predictor = model.preprocessor, model.predictor
    assert isinstance(predictor, Differentiable)
    base = preprocessor.base(inputs.perturbed(deltas))
    scores, by_design = predictor.differentiate(preprocessor.rescale(preprocessor.expand(base)))

    def by_delta(by_score: Floats) -> Floats:
        gradient = column_gradient(preprocessor, base, by_design(by_score)) * inputs.threat.unit
        return gradient if is_surely_finite(gradient) else np.nan_to_num(gradient)

    return scores, by_delta


def loss_gradient(
    model: Model, inputs: Inputs, deltas: Floats, rival: Ints | None = None
) -> Floats:
    """The direction in which δ raises the cross-entropy fastest, or else this rival's lead.

    The cross-entropy's gradient is divided by 1 − p, which would round to 0 for a sure row.
    """
    scores, by_delta = scores_and_gradient(model, inputs, deltas)
    own, classes = _positions(model, inputs.y), np.arange(scores.shape[1])
    if len(classes) == 1:
        return by_delta(1 - 2 * own[:, None])
    if rival is None:
        others = softmax(own_and_others(scores, own)[1].T).T
    else:
        others = 1.0 * (rival[:, None] == classes)
    return by_delta(others - (own[:, None] == classes))


def step(
    inputs: Inputs, deltas: Floats, gradient: Floats, length: Floats, radius: Floats
) -> Floats:
    """δ ← project(δ + the steepest step of this length)."""
    room = inputs.room(gradient, deltas)
    return inputs.allowed(deltas + steepest(gradient, length, inputs.threat.norm, room), radius)


def path(model: Model, inputs: Inputs, radius: Floats, n_steps: int) -> Iterator[Floats]:
    """δ after each of so many equal steps, whether or not the class has changed. One is FGSM."""
    deltas, length = np.zeros_like(inputs.X), radius * min(1, PATH_LENGTH / n_steps)
    for _ in range(n_steps):
        checkpoint()
        yield (deltas := step(inputs, deltas, loss_gradient(model, inputs, deltas), length, radius))


def pgd(
    model: Model, inputs: Inputs, radius: Floats, n_steps: int, starts: list[Floats]
) -> tuple[Floats, Flags]:
    """Attack each row within its radius. Return the δ, and whether each changes the class.

    With over two classes it aims at the nearest rival first. If there are starts, a row that
    survives is attacked again: at the next rival, by the cross-entropy, and from each start.
    """
    found, fooled = np.zeros_like(inputs.X), np.zeros(len(radius), np.bool_)

    def attempt(start: Floats | None, rivals: Ints | None = None) -> None:
        if len(rows := np.flatnonzero(~fooled)):
            some, rival = inputs.take(rows), None if rivals is None else rivals[rows]
            first = (
                np.zeros_like(some.X) if start is None else some.allowed(start[rows], radius[rows])
            )
            found[rows], fooled[rows] = _ascend(model, some, first, radius[rows], n_steps, rival)

    aims = [*_nearest_rivals(model, inputs, radius), None]
    for rivals in aims if starts else aims[:1]:
        attempt(None, rivals)
    for start in starts:
        attempt(start)
    return found, fooled


def _ascend(
    model: Model, inputs: Inputs, deltas: Floats, radius: Floats, n_steps: int, rival: Ints | None
) -> tuple[Floats, Flags]:
    """Climb until a row's class changes or its δ settles.

    The first step goes to the worst point of the ball for a linear model, as FGSM does. If the
    gradient is the same there, that is a maximum. Later steps shorten (Croce and Hein, 2020).
    """
    found, fooled, rows = deltas.copy(), np.zeros(len(deltas), np.bool_), np.arange(len(deltas))
    gradient = loss_gradient(model, inputs, deltas, rival)
    for index in range(n_steps):
        checkpoint()
        length, before = 2 * radius * (1 - index / n_steps) ** 2, deltas
        if is_first := index == 0 and not deltas.any():
            deltas = steepest(gradient, radius, inputs.threat.norm, inputs.room(gradient))
        else:
            deltas = step(inputs, deltas, gradient, length, radius)
        found[rows], fooled[rows] = deltas, is_fooled(model, inputs, deltas)
        earlier, gradient = gradient, loss_gradient(model, inputs, deltas, rival)
        if is_first:
            may_rise = (gradient != earlier).any(axis=1)
        else:
            may_rise = lengths(deltas - before, inputs.threat.norm) > SETTLED * length
        if not len(going := np.flatnonzero(may_rise & ~fooled[rows])):
            break
        rows, radius, deltas, gradient = rows[going], radius[going], deltas[going], gradient[going]
        inputs, rival = inputs.take(going), None if rival is None else rival[going]
    return found, fooled


def _nearest_rivals(model: Model, inputs: Inputs, radius: Floats) -> list[Ints]:
    """For over two classes: the rival that each row is nearest to losing to, then the next.

    Each is judged by its lead after the steepest step, if the scores were linear.
    """
    if (n_classes := len(model.trained_classes)) == 2:
        return []
    scores, by_delta = scores_and_gradient(model, inputs, np.zeros_like(inputs.X))
    own, rows, one_hot = _positions(model, inputs.y), np.arange(len(scores)), np.eye(n_classes)
    own_score, others = own_and_others(scores, own)
    candidates = np.argsort(-others, axis=1)[:, : min(MAX_CANDIDATES, n_classes - 1)]
    leads, norm = np.empty(candidates.shape), inputs.threat.norm
    for index, rival in enumerate(candidates.T):
        gradient = by_delta(one_hot[rival] - one_hot[own.astype(np.int64)])
        now = others[rows, rival] - own_score
        leads[:, index] = now + radius * lengths(gradient, dual(norm))
        near = np.flatnonzero(leads[:, index] > 0)  # for these, it matters what the bounds allow
        slopes = gradient[near]
        best = steepest(slopes, radius[near], norm, inputs.take(near).room(slopes))
        leads[near, index] = now[near] + np.vecdot(slopes, best)
    return list(np.take_along_axis(candidates, np.argsort(-leads, axis=1), 1).T[:MAX_RIVALS])


def _positions(model: Model, y: Floats) -> Floats:
    """Number the classes as the predictor does."""
    trained = model.trained_classes
    return np.minimum(np.searchsorted(trained, y), len(trained) - 1).astype(np.float64)

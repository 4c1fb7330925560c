"""The compiled loops of gradient descent on a linear model."""

import math
from typing import NamedTuple

import numpy as np

from ..common.data import Floats, Ints
from ..optimizers.descent.fused import FusedConfig, apply_update, look_ahead, rate_at
from ..optimizers.descent.state import DescentState
from ..runtime.compiled import FAST, kernel
from ..runtime.compiled.prefetch import prefetch_entry, prefetch_row

SQUARED, HUBER, ABSOLUTE, LOGISTIC, SOFTMAX, HINGE = range(6)
PREFETCH_DISTANCE = 16  # rows


class Rows(NamedTuple):
    X: Floats
    y: Floats
    sample_weight: Floats
    """Empty if there are none."""
    loss: int
    delta: float


@kernel(allocates=False)
def run_batches(
    rows: Rows,
    config: FusedConfig,
    point: Floats,
    scores: Floats,
    state: DescentState,
    order: Ints,
    first: int,
    stop: int,
) -> None:
    """Make the updates from `first` up to `stop`. `point` and `scores` are scratch arrays."""
    start = first % config.n_batches * config.batch_size
    for t in range(first, stop):
        end = start + config.batch_size if start + config.batch_size < len(order) else len(order)
        look_ahead(config, state, point)
        batch_gradient(rows, order, start, end, point, scores, state.gradient)
        apply_update(config, state, point, t, end - start)
        start = end


@kernel(inner=True)
def derivative(loss: int, delta: float, score: float, target: float) -> float:
    """The derivative of one row's loss with respect to its score. A class target is 0 or 1."""
    if loss == SQUARED:
        return 2 * (score - target)
    if loss == LOGISTIC:
        return 1 / (1 + math.exp(-score)) - target
    if loss == HINGE:
        sign = 2 * target - 1
        return -sign if sign * score < 1 else 0.0
    error = score - target
    if loss == HUBER:
        return 2 * (math.copysign(delta, error) if abs(error) > delta else error)
    return math.copysign(1.0, error) if error != 0 else 0.0


@kernel(fastmath=FAST, inner=True)
def batch_gradient(
    rows: Rows, order: Ints, start: int, end: int, theta: Floats, scores: Floats, gradient: Floats
) -> None:
    """The gradient of the mean loss over the rows order[start:end]."""
    X, y, n_outputs, n_features = rows.X, rows.y, len(scores), rows.X.shape[1]
    width = len(theta) // n_outputs
    intercepts = np.uint64(width - n_features)  # 1 or 0; unsigned, so that the loops vectorise
    for j in range(len(theta)):
        gradient[j] = 0.0

    for position in range(start, end):
        i = order[position]
        if position + PREFETCH_DISTANCE < len(order):
            prefetch_row(X, order[position + PREFETCH_DISTANCE])
        weight = (rows.sample_weight[i] if len(rows.sample_weight) else 1.0) / (end - start)

        highest = -math.inf
        for k in range(n_outputs):
            offset = np.uint64(k * width) + intercepts
            score = theta[k * width] if intercepts else 0.0
            for j in range(n_features):
                score += theta[offset + np.uint64(j)] * X[i, j]
            scores[k] = score
            if score > highest:
                highest = score
        total = 0.0
        if rows.loss == SOFTMAX:
            for k in range(n_outputs):
                scores[k] = math.exp(scores[k] - highest)
                total += scores[k]

        for k in range(n_outputs):
            target = y[i] if n_outputs == 1 else 1.0 * (y[i] == k)
            if rows.loss == SOFTMAX:
                slope = weight * (scores[k] / total - target)
            else:
                slope = weight * derivative(rows.loss, rows.delta, scores[k], target)
            offset = np.uint64(k * width) + intercepts
            if intercepts:
                gradient[k * width] += slope
            for j in range(n_features):
                gradient[offset + np.uint64(j)] += slope * X[i, j]


@kernel(fastmath=FAST, allocates=False)
def run_single_rows(
    loss: int,
    delta: float,
    l2: float,
    schedule: int,
    rate: float,
    decay_steps: float,
    theta: Floats,
    before: Floats,
    gradient: Floats,
    X: Floats,
    y: Floats,
    order: Ints,
    first: int,
) -> None:
    """Plain SGD for one output. One pass over θ updates it for a row and scores the next row.

    The first pass only scores and the last only updates, but by the same code as the others, so
    that no result depends on where a call begins or ends.
    """
    intercepts, last = len(theta) - X.shape[1], len(order) - 1
    weights = theta[intercepts:]
    intercept, i, slope, current_rate = theta[0] * intercepts, np.uint64(order[0]), 0.0, 0.0
    for position in range(len(order) + 1):
        if position + PREFETCH_DISTANCE <= last:
            prefetch_row(X, order[position + PREFETCH_DISTANCE])
            prefetch_entry(y, order[position + PREFETCH_DISTANCE])
        elif position > last:  # the Explain view shows the last update
            before[0], gradient[0] = intercept, slope
            for j in range(X.shape[1]):
                before[intercepts + j] = weights[j]
                gradient[intercepts + j] = slope * X[i, j] + 2 * l2 * weights[j]
        following = np.uint64(order[position if position <= last else last])
        step, kept, score = current_rate * slope, 1 - 2 * current_rate * l2, 0.0
        for j in range(X.shape[1]):
            weights[j] = weight = kept * weights[j] - step * X[i, j]
            score += weight * X[following, j]
        intercept -= intercepts * step
        i, current_rate = following, rate_at(schedule, rate, decay_steps, first + position)
        slope = derivative(loss, delta, score + intercept, y[i])
    if intercepts:
        theta[0] = intercept

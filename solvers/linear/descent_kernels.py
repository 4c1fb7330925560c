"""One descent engine: loss × update rule × schedule × proximal penalty."""

import math

import numpy as np

from ..common.data import Floats, Ints
from ..runtime.compiled import FAST, kernel
from ..runtime.compiled.prefetch import prefetch_entry, prefetch_row
from ..runtime.compiled.random import State, below

SQUARED, LOGISTIC, SOFTMAX, HINGE, WAVE = range(5)
PLAIN, MOMENTUM, NESTEROV, ADAGRAD, RMSPROP, ADAM = range(6)
CONSTANT, INVERSE, EXPONENTIAL = range(3)

# The rows of the state, each as long as θ.
THETA, EPOCH_START, BEFORE, GRADIENT, VELOCITY, SQUARES, UNSHRUNK, OWED, AHEAD, SLOPES = range(10)
STATE_ROWS = 10

LOOK_AHEAD = 16
GUARD = 1e-8  # the ε that keeps the adaptive rules from dividing by zero


@kernel(allocates=False)
def rate_at(schedule: int, rate: float, decay_steps: float, updates: int) -> float:
    if schedule == INVERSE:
        return rate / (1 + updates / decay_steps)
    if schedule == EXPONENTIAL:
        return rate * math.exp(-math.log(10.0) * updates / decay_steps)
    return rate


@kernel(inner=True)
def slope_of(loss: int, score: float, target: float) -> float:
    """The derivative of one row's loss by its score. A class target is 0 or 1."""
    if loss == LOGISTIC:
        return 1 / (1 + math.exp(-score)) - target
    if loss == HINGE:
        sign = 2 * target - 1
        return -sign if sign * score < 1 else 0.0
    return 2 * (score - target)


@kernel(fastmath=FAST, inner=True)
def batch_gradient(
    loss: int,
    X: Floats,
    y: Floats,
    row_weights: Floats,
    order: Ints,
    start: int,
    stop: int,
    theta: Floats,
    gradient: Floats,
    slopes: Floats,
    outputs: int,
) -> None:
    """The gradient of the mean loss over the rows order[start:stop]."""
    terms = X.shape[1]
    width = len(theta) // outputs
    first = np.uint64(width - terms)  # 1 if there is an intercept; unsigned, so loops vectorise
    for j in range(len(theta)):
        gradient[j] = 0.0

    for position in range(start, stop):
        i = order[position]
        if position + LOOK_AHEAD < len(order):
            prefetch_row(X, order[position + LOOK_AHEAD])
        share = (row_weights[i] if len(row_weights) else 1.0) / (stop - start)
        if loss == WAVE:
            sine = math.sin(theta[1] * X[i, 0])
            slope = share * 2 * (theta[0] * sine - y[i])
            gradient[0] += slope * sine
            gradient[1] += slope * theta[0] * X[i, 0] * math.cos(theta[1] * X[i, 0])
            continue

        highest = -math.inf
        for k in range(outputs):
            offset = np.uint64(k * width) + first
            score = theta[k * width] if first else 0.0
            for j in range(terms):
                score += theta[offset + np.uint64(j)] * X[i, j]
            slopes[k] = score
            if score > highest:
                highest = score
        total = 0.0
        if loss == SOFTMAX:
            for k in range(outputs):
                slopes[k] = math.exp(slopes[k] - highest)
                total += slopes[k]

        for k in range(outputs):
            target = y[i] if outputs == 1 else 1.0 * (y[i] == k)
            if loss == SOFTMAX:
                slope = share * (slopes[k] / total - target)
            else:
                slope = share * slope_of(loss, slopes[k], target)
            offset = np.uint64(k * width) + first
            if first:
                gradient[k * width] += slope
            for j in range(terms):
                gradient[offset + np.uint64(j)] += slope * X[i, j]


@kernel(inner=True)
def update(
    rule: int,
    rate: float,
    beta: float,
    rho: float,
    updates: int,
    l1: float,
    penalised: Floats,
    state: Floats,
) -> None:
    """Move θ against the gradient, then shrink it towards zero by what it owes the lasso.

    The shrinking applies to the sum of an epoch's moves. For one batch that is the usual proximal
    step; for many, the batches' noise cancels in the sum, so useless weights stay exactly zero.
    """
    mean_bias = square_bias = 1.0
    if rule == ADAM:  # both averages start at zero, and are scaled up to make good for it
        mean_bias, square_bias = 1 - beta ** (updates + 1.0), 1 - rho ** (updates + 1.0)
    for j in range(state.shape[1]):
        gradient, own_rate = state[GRADIENT, j], rate
        if rule >= ADAGRAD:
            kept, added = (1.0, 1.0) if rule == ADAGRAD else (rho, 1 - rho)
            state[SQUARES, j] = kept * state[SQUARES, j] + added * gradient * gradient
            own_rate /= math.sqrt(state[SQUARES, j] / square_bias) + GUARD
        if rule == ADAM:
            state[VELOCITY, j] = beta * state[VELOCITY, j] + (1 - beta) * gradient
            gradient = state[VELOCITY, j] / mean_bias
        coasts = MOMENTUM <= rule <= NESTEROV
        move = (beta * state[VELOCITY, j] if coasts else 0.0) - own_rate * gradient

        before = state[THETA, j]
        after = before + move
        if l1 > 0:
            state[UNSHRUNK, j] += move
            state[OWED, j] += own_rate * l1 * penalised[j]
            left = abs(state[UNSHRUNK, j]) - state[OWED, j]
            after = 0.0 if left <= 0 else math.copysign(left, state[UNSHRUNK, j])
        state[BEFORE, j], state[THETA, j] = before, after
        if coasts:
            state[VELOCITY, j] = after - before


@kernel(allocates=False)
def run_batches(
    loss: int,
    X: Floats,
    y: Floats,
    row_weights: Floats,
    order: Ints,
    begin: int,
    batch: int,
    outputs: int,
    l1: float,
    l2: float,
    penalised: Floats,
    rule: int,
    beta: float,
    rho: float,
    schedule: int,
    rate: float,
    decay_steps: float,
    updates: int,
    state: Floats,
) -> tuple[float, float]:
    """Finish an epoch from order[begin] on. Returns how far θ moved in it, and its length."""
    theta, ahead, gradient, slopes = state[THETA], state[AHEAD], state[GRADIENT], state[SLOPES]
    for j in range(len(theta)):
        state[UNSHRUNK, j], state[OWED, j] = theta[j], 0.0

    for start in range(begin, len(order), batch):
        for j in range(len(theta)):
            ahead[j] = theta[j] + (beta * state[VELOCITY, j] if rule == NESTEROV else 0.0)
        stop = start + batch if start + batch < len(order) else len(order)
        batch_gradient(
            loss, X, y, row_weights, order, start, stop, ahead, gradient, slopes, outputs
        )
        for j in range(len(theta)):
            gradient[j] += 2 * l2 * penalised[j] * ahead[j]
        # A short last batch takes a shorter step, so that every row counts the same.
        now = rate_at(schedule, rate, decay_steps, updates) * ((stop - start) / batch)
        update(rule, now, beta, rho, updates, l1, penalised, state)
        updates += 1

    moved = length = 0.0
    for j in range(len(theta)):
        change = theta[j] - state[EPOCH_START, j]
        moved += change * change
        length += theta[j] * theta[j]
    return math.sqrt(moved), math.sqrt(length)


@kernel(fastmath=FAST, allocates=False)
def run_single_rows(
    loss: int,
    l2: float,
    schedule: int,
    rate: float,
    decay_steps: float,
    theta: Floats,
    X: Floats,
    y: Floats,
    order: Ints,
    updates: int,
) -> None:
    """Plain SGD for one output, up to the last row. One pass updates θ and scores the next row."""
    stop = len(order) - 1
    first = len(theta) - X.shape[1]
    weights = theta[first:]
    intercept = theta[0] if first else 0.0
    score = 0.0
    for j in range(X.shape[1]):
        score += weights[j] * X[order[0], j]
    for position in range(stop):
        i, following = np.uint64(order[position]), np.uint64(order[position + 1])
        if position + LOOK_AHEAD < stop:
            prefetch_row(X, order[position + LOOK_AHEAD])
            prefetch_entry(y, order[position + LOOK_AHEAD])
        now = rate_at(schedule, rate, decay_steps, updates + position)
        step = now * slope_of(loss, score + intercept, y[i])
        kept, score = 1 - 2 * now * l2, 0.0
        for j in range(X.shape[1]):
            weights[j] = weight = kept * weights[j] - step * X[i, j]
            score += weight * X[following, j]
        intercept -= first * step
    if first:
        theta[0] = intercept


@kernel(allocates=False)
def draw_with_replacement(random: State, order: Ints) -> None:
    for position in range(len(order)):
        order[position] = below(random, len(order))

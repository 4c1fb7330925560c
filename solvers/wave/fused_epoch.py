"""Gradient descent on the wave as one compiled loop: the fast path of `run_updates`."""

import math
from functools import partial

import numpy as np

from ..common.data import Floats, Ints, kernel_ready
from ..optimizers.descent.epoch import DescentConfig, RunUpdates
from ..optimizers.descent.fused import FusedConfig, apply_update, fused_config, look_ahead
from ..optimizers.descent.state import DescentState
from ..runtime.compiled import kernel


def fused_epoch(x: Floats, y: Floats, weights: Floats, config: DescentConfig) -> RunUpdates | None:
    fused = fused_config(config, np.zeros(2), np.zeros(2))
    rows = kernel_ready(x), kernel_ready(y), weights
    return partial(run_batches, *rows, fused, np.empty(2)) if fused else None


@kernel(allocates=False)
def run_batches(
    x: Floats,
    y: Floats,
    weights: Floats,
    config: FusedConfig,
    point: Floats,
    state: DescentState,
    order: Ints,
    first: int,
    stop: int,
) -> None:
    for t in range(first, stop):
        start = t % config.n_batches * config.batch_size
        rows = order[start : start + config.batch_size]
        look_ahead(config, state, point)
        amplitude, frequency = point[0], point[1]
        state.gradient[0] = state.gradient[1] = 0.0
        for i in rows:
            sine = math.sin(frequency * x[i])
            slope = weights[i] / len(rows) * 2 * (amplitude * sine - y[i])
            state.gradient[0] += slope * sine
            state.gradient[1] += slope * amplitude * x[i] * math.cos(frequency * x[i])
        apply_update(config, state, point, t, len(rows))

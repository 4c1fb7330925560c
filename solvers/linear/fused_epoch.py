"""Gradient descent on a linear model as one compiled loop: the fast path of `run_updates`."""

from functools import partial

import numpy as np

from ..common.data import Floats, Ints, kernel_ready
from ..evaluation import losses
from ..optimizers.descent.epoch import DescentConfig, RunUpdates
from ..optimizers.descent.fused import fused_config
from ..optimizers.descent.state import DescentState
from . import descent_kernels as kernels
from .design import Design
from .sgd_prefetch import should_prefetch, train_with_prefetch

LOSS_CODES = {
    losses.Squared: kernels.SQUARED,
    losses.Huber: kernels.HUBER,
    losses.Absolute: kernels.ABSOLUTE,
    losses.Logistic: kernels.LOGISTIC,
    losses.Softmax: kernels.SOFTMAX,
    losses.Hinge: kernels.HINGE,
}


def fused_epoch(
    design: Design, loss: losses.Loss, config: DescentConfig, l1: Floats, l2: Floats
) -> RunUpdates | None:
    """Return the compiled loop, or None if the loss, the rule or the schedule has no kernel."""
    fused = fused_config(config, l1, l2)
    if fused is None or type(loss) not in LOSS_CODES:
        return None
    code, delta = LOSS_CODES[type(loss)], getattr(loss, "delta", 0.0)
    X, y, weights = design.X, kernel_ready(design.y), design.sample_weight
    is_plain_sgd = config.rule.is_plain and config.batch_size == 1 and not config.by_update
    if not is_plain_sgd or design.n_outputs > 1 or fused.has_l1 or weights is not None:
        rows = kernels.Rows(X, y, np.zeros(0) if weights is None else weights, code, delta)
        scratch = np.empty(len(l1)), np.empty(design.n_outputs)
        return partial(kernels.run_batches, rows, fused, *scratch)

    schedule = fused.schedule, fused.rate, fused.decay_steps
    single_rows = partial(kernels.run_single_rows, code, delta, float(l2[-1]), *schedule)
    prefetches = should_prefetch(X)

    def run_sgd(state: DescentState, order: Ints, first: int, stop: int) -> None:
        start, arrays = first % len(order), (state.theta, state.before, state.gradient)
        rows = order[start : start + stop - first]
        if prefetches:
            train_with_prefetch(partial(single_rows, *arrays), X, y, rows, first)
        else:
            single_rows(*arrays, X, y, rows, first)

    return run_sgd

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
from .sgd_prefetch import Train, should_prefetch, train_with_prefetch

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
    """None for a loss, a rule or a schedule that only the plain loop has."""
    fused = fused_config(config, l1, l2)
    if fused is None or type(loss) not in LOSS_CODES:
        return None
    code, delta = LOSS_CODES[type(loss)], getattr(loss, "delta", 0.0)
    X, y, weights = design.X, kernel_ready(design.y), design.sample_weight
    rows = kernels.Rows(X, y, np.zeros(0) if weights is None else weights, code, delta)
    batches = partial(
        kernels.run_batches, rows, fused, np.empty(len(l1)), np.empty(design.n_outputs)
    )

    is_plain_sgd = config.rule.is_plain and config.batch_size == 1 and not config.by_update
    if not is_plain_sgd or design.n_outputs > 1 or fused.has_l1 or weights is not None:
        return batches
    schedule = fused.schedule, fused.rate, fused.decay_steps
    single_rows = partial(kernels.run_single_rows, code, delta, l2[-1], *schedule)

    def run_sgd(state: DescentState, order: Ints, first: int, stop: int) -> None:
        """An epoch's last update goes through `batches`, which records it for the Explain view."""
        train: Train = partial(single_rows, state.theta)
        position = first % len(order)
        visited = order[position : position + stop - first + 1]
        if should_prefetch(X):
            train_with_prefetch(train, X, y, visited, first)
        else:
            train(X, y, visited, first)
        if stop % len(order) == 0:
            batches(state, order, stop - 1, stop)

    return run_sgd

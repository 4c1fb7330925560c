"""Mini-batch descent on a network as one compiled loop: the fast path of `run_updates`.

It works in single precision, which is twice as fast. Its rounding is far below a batch's noise.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats, Ints
from ..optimizers.descent.epoch import DescentConfig, RunUpdates
from ..optimizers.descent.fused import (
    NESTEROV,
    FusedConfig,
    apply_update,
    fused_config,
    look_ahead,
)
from ..optimizers.descent.state import DescentState
from ..runtime.compiled import kernel
from .backpropagation import batch_gradient
from .structs import Network, Rows, Workspace

NEGLIGIBLE = 1e-30


def fused_epoch(
    net: Network, data: Rows, loss_factor: float, config: DescentConfig, l1: Floats, l2: Floats
) -> RunUpdates | None:
    fused = fused_config(config, l1.astype(np.float32), l2.astype(np.float32))
    if fused is None:
        return None
    work = Workspace.empty(net, config.batch_size, np.float32)
    arrays: NDArray[Any] = np.zeros((1 + len(DescentState._fields), len(l1)), np.float32)
    point, single = arrays[0], DescentState(*arrays[1:])
    n_used = len(single) if fused.has_l1 else DescentState._fields.index("unshrunk")

    def run_updates(state: DescentState, order: Ints, first: int, stop: int) -> None:
        # A long epoch comes in slices, between which nothing else reads or writes the state.
        pairs = list(zip(state[:n_used], single, strict=False))
        if config.by_update or first % config.n_batches == 0:
            for double, copy in pairs:
                to_single(double, copy)
        run_batches(net, data, loss_factor, fused, work, point, single, order, first, stop)
        if config.by_update or stop % config.n_batches == 0:
            for double, copy in pairs:
                double[:] = copy

    return run_updates


@kernel(allocates=False)
def to_single(double: Floats, single: Floats) -> None:
    """A dead unit's averages decay into subnormal numbers, on which some processors crawl."""
    for j in range(len(double)):
        single[j] = 0.0 if abs(double[j]) < NEGLIGIBLE else double[j]


@kernel(allocates=False)
def run_batches(
    net: Network,
    data: Rows,
    loss_factor: float,
    config: FusedConfig,
    work: Workspace,
    point: Floats,
    state: DescentState,
    order: Ints,
    first: int,
    stop: int,
) -> None:
    if config.rule != NESTEROV:
        point = state.theta
    for t in range(first, stop):
        start = t % config.n_batches * config.batch_size
        rows = order[start : start + config.batch_size]
        if config.rule == NESTEROV:
            look_ahead(config, state, point)
        batch_gradient(net, point, data, rows, loss_factor / len(rows), t, work, state.gradient)
        apply_update(config, state, point, t, len(rows))

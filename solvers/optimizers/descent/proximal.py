"""The proximal step of the L1 penalty, which sets useless weights to exactly zero."""

import numpy as np

from ...common.data import Floats
from .state import DescentState


def soft_threshold(z: Floats, amount: Floats) -> Floats:
    """Move each entry towards zero by its amount, and stop at zero."""
    return z - np.clip(z, -amount, amount)


def begin_epoch(state: DescentState) -> None:
    state.unshrunk[:], state.cumulative_l1[:] = state.theta, 0.0


def proximal_step(state: DescentState, change: Floats, shrinkage: Floats) -> Floats:
    """The new θ: the sum of this epoch's changes, thresholded by the sum of their shrinkage.

    For one batch this is the usual proximal step. For many, the batches' noise cancels in the
    sum, so it does not revive a weight that should be zero.
    """
    state.unshrunk[:] += change
    state.cumulative_l1[:] += shrinkage
    return soft_threshold(state.unshrunk, state.cumulative_l1)

"""The state that gradient descent keeps from one update to the next."""

from typing import NamedTuple, Self

import numpy as np

from ...common.data import Floats


class DescentState(NamedTuple):
    """Each array is as long as θ, and is changed in place."""

    theta: Floats
    before: Floats
    """θ before the last update."""
    gradient: Floats
    """The gradient behind the last update."""
    mean: Floats
    """v: Adam's moving average of the gradients."""
    squares: Floats
    """s: the sum, or the moving average, of the squared gradients."""
    unshrunk: Floats
    """Where this epoch would have taken θ with no L1 penalty."""
    cumulative_l1: Floats
    """How far the L1 penalty may have shrunk each weight in this epoch."""

    @classmethod
    def at(cls, theta: Floats) -> Self:
        zeros = np.zeros((4, len(theta)))
        return cls(theta.copy(), theta.copy(), zeros[0], zeros[1], zeros[2], theta.copy(), zeros[3])

    def copy(self) -> Self:
        return type(self)(*(array.copy() for array in self))

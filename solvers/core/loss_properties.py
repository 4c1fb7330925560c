"""What optimizers need to know about a loss, so that none has to know its name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LossProperties:
    smooth: bool = True
    """Its gradient is continuous. Newton's method and line searches need that."""
    quadratic: bool = False
    """Its curvature is the same everywhere, so the stable learning rate is known exactly."""
    bounded_gradient: bool = False
    """No row's gradient grows without limit, so a run can recover from a long step."""
    flattens: bool = False
    """Its curvature vanishes as the fit improves, as that of cross-entropy does."""
    linear_tails: bool = False
    """Its gradient keeps its size until close to the optimum, so the learning rate must decay."""
    rate_multipliers: tuple[float, float] = (0.5, 0.5)
    """Where a decaying learning rate starts, in units of 1/L: for single rows and for batches."""

"""What optimizers need to know about a loss, so that none has to know its name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LossProperties:
    """The properties of a model's loss. The defaults assume only that it is smooth.

    Args:
        smooth: Its gradient is continuous. Newton's method and line searches need that.
        quadratic: Its curvature is the same everywhere, so the stable learning rate is known.
        bounded_gradient: The gradient stays bounded, so a run can recover from a long step.
        flattens: Its curvature vanishes as the fit improves, as that of cross-entropy does.
        linear_tails: Its gradient keeps its size until near the optimum, so the rate must decay.
        rate_multipliers: Where a decaying rate starts, in units of 1/L: for single rows, and for
            batches.
        singular: Many θ give the same fit, as in a network. The Hessian can then neither guide a
            step nor test for a minimum, and equal weights stay equal, so the start is random.
        random: Each update sees another loss, as under dropout.
        estimated: Its value comes from an attack that may miss the worst case, so no test can show
            that it is at a minimum.

    Example:
        >>> LossProperties(smooth=False).needs_decay
        True
    """

    smooth: bool = True
    quadratic: bool = False
    bounded_gradient: bool = False
    flattens: bool = False
    linear_tails: bool = False
    rate_multipliers: tuple[float, float] = (0.5, 0.5)
    singular: bool = False
    random: bool = False
    estimated: bool = False

    @property
    def needs_decay(self) -> bool:
        return self.linear_tails or not self.smooth

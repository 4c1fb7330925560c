"""The curves of a run, recorded at fixed step numbers so that its speed never changes them."""

from dataclasses import dataclass, field

from ..common.data import Floats
from .checkpoints import Checkpoint


@dataclass
class History:
    loss_name: str
    detail: int = 7
    """Every step up to 2^detail is kept, then half as many each time the count doubles."""
    sampled: bool = False
    """The losses were measured on a fixed sample of the rows."""
    steps: list[int] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    objective: list[float] = field(default_factory=list)
    train: list[float] = field(default_factory=list)
    validation: list[float] = field(default_factory=list)
    """Empty if no rows are held out."""
    positions: list[Floats] = field(default_factory=list)
    """θ at each step; empty unless an optimizer moves few enough weights to keep."""
    checkpoints: list[Checkpoint] = field(default_factory=list, compare=False)
    """For a network of any size, θ at the first step, the last and some between."""
    is_complete: bool = field(default=False, compare=False)
    """The run has ended by itself, so there will be no more steps."""

    def next_step(self, step: int) -> int:
        """The first step after this one that is recorded."""
        stride = 1 << max(0, step.bit_length() - self.detail)
        return (step // stride + 1) * stride

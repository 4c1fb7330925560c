"""The kernel that gives each value its bin."""

from ..compiled import kernel
from ..data import Floats
from .layout import Codes


@kernel(allocates=False)
def assign_bins(values: Floats, tops: Floats, codes: Codes) -> None:
    """The first bin whose top is not below each value. `tops` is padded to a power of two.

    All values take each step of the binary search together, which vectorises.
    """
    step = len(tops) // 2
    while step:
        for i in range(len(values)):
            codes[i] += step * (tops[codes[i] + step - 1] < values[i])
        step //= 2

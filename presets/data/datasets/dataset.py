"""The declaration of a built-in data set."""

from collections.abc import Callable
from dataclasses import dataclass

from fitscope.solvers.common.data import Floats, Task
from fitscope.solvers.common.parameters import Parameter, Section

from ..table import Table

Truth = Callable[[Section, Floats], Floats]


@dataclass(frozen=True)
class Dataset:
    name: str
    help: str
    task: Task
    table: Callable[[Section, int], Table]
    """Makes its table from the values of its parameters and a seed."""
    parameters: tuple[Parameter, ...] = ()
    """A generator's own keys. Real data has none."""
    truth: Truth | None = None
    """The target without its noise, for generated regression data."""
    limits: tuple[float, float] | None = None
    """For a blank one, the range of each column, within which points are painted."""
    image: str = ""
    """Its `data.image`, if the columns before the last are pixels."""

    @property
    def generated(self) -> bool:
        return bool(self.parameters) and not self.limits

"""A quadratic plus an L1 penalty: what each round of coordinate descent minimises."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from ...common.data import Floats


@dataclass(eq=False)
class L1Quadratic:
    """The Hessian is factor·matrix + ridge·I, so that a shared matrix is never copied."""

    matrix: Floats
    factor: float
    ridge: float
    l1: Floats
    weights: Floats
    gradient: Floats
    """The gradient of the quadratic at `weights`."""


class HasQuadraticForm(ABC):
    """A quadratic objective that provides its matrix, so that no round has to read the rows."""

    @abstractmethod
    def prefers_quadratic_form(self, theta: Floats) -> bool:
        """Whether making the whole matrix will pay, for a run that starts at θ."""

    @abstractmethod
    def quadratic_form(self) -> L1Quadratic:
        """The objective as a function of the weights alone, with all of them at zero."""

    @abstractmethod
    def weights_of(self, theta: Floats) -> Floats:
        """The entries of θ that the form has."""

    @abstractmethod
    def read_quadratic_form(self, form: L1Quadratic) -> tuple[Floats, float, Floats]:
        """Return θ, the value and the gradient at the form's current weights."""

    @abstractmethod
    def warm_state(self, theta: Floats) -> object:
        """What a later fit of the same rows can reuse."""

"""The base class of the exact optimizers, which work in a well-conditioned basis."""

from abc import abstractmethod

from .base import ObjectiveT, Optimizer
from .optimality import is_negligible


class ExactOptimizer(Optimizer[ObjectiveT]):
    """An optimizer that moves to the objective's well-conditioned basis before its first step.

    Gradient descent is not one, since its purpose is to show the path in the design's own basis.
    """

    def prepare(self) -> None:
        if self._changes_basis() and (conditioned := self.risk.reparametrised()) is not self.risk:
            self.risk, self.theta = conditioned, conditioned.from_declared(self.theta)
        super().prepare()

    def _changes_basis(self) -> bool:
        return True

    def cost(self) -> float:
        if self.is_prepared or not self._changes_basis():
            return self._cost()
        return self._cost() + self.risk.reparametrisation_cost()

    @abstractmethod
    def _cost(self) -> float:
        """`cost`, apart from the change of basis."""

    def _is_negligible(self, decrease: float) -> bool:
        scale = self.risk.loss_scale_at(self.theta)
        return is_negligible(decrease, self.objective(), scale, self.stop.tolerance)

    def _end_at_standstill(self, expected_decrease: float, reason: str) -> None:
        """End a run that can go no further: as converged only if nothing is left to gain."""
        if self._is_negligible(expected_decrease):
            self._converge(reason)
        else:
            self._stall()

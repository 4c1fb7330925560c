"""Newton steps by conjugate gradients, each prepared by what the earlier ones took."""

import math
from typing import NamedTuple

from ..common.data import Floats
from .conjugate_gradients import TOLERANCE, Preconditioner
from .hessian import USUAL_PRODUCTS, Hessian, NewtonStep

MIN_FORCING_TERM, MAX_FORCING_TERM = 0.1, 0.5


class TruncatedNewton(NamedTuple):
    """A preconditioner may cost as much as the hardest step so far, and then serves for as long.

    So easy problems get a cheap one, hard problems a good one, and neither spends over half of
    its work on them.
    """

    max_products: int = USUAL_PRODUCTS
    """The most products with the Hessian that a step has taken."""
    precondition: Preconditioner | None = None
    n_uses: int = 0
    """The products that the preconditioner has served."""

    def step(
        self, hessian: Hessian, gradient: Floats, value: float, tolerance: float
    ) -> tuple[NewtonStep, "TruncatedNewton"]:
        """The step, and the state for the next one. `tolerance` is the run's."""

        def forcing_term(decrease: float) -> float:
            """Far from the minimum a rough step will do, but not for one that may end the run."""
            if decrease <= tolerance * abs(value) or not value:
                return TOLERANCE
            if decrease > abs(value):  # no loss can fall so far, so the quadratic model has failed
                return math.inf
            return min(
                MAX_FORCING_TERM, max(MIN_FORCING_TERM, float(abs(decrease / value) ** 0.25))
            )

        max_products, precondition, n_uses = self
        if precondition is None or n_uses >= max_products:
            precondition, n_uses = hessian.preconditioner(max_products), 0
        step = hessian.truncated_step(gradient, precondition, forcing_term)
        max_products, n_uses = max(max_products, step.n_products), n_uses + step.n_products
        return step, TruncatedNewton(max_products, precondition, n_uses)

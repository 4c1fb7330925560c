"""The objective of the optimizers: mean loss plus penalty, as a function of a flat vector θ."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..common.data import Floats, Ints
from ..core.capabilities import ExplanationSection, Objective
from ..core.contract import Diagnosis, Predictor, Problem
from ..core.settings import Settings
from .conjugate_gradients import Preconditioner
from .hessian import Hessian, NumericalHessian


class EmpiricalRisk(ABC):
    """A model defines the four abstract methods. The others have defaults that it may override."""

    formula = "mean loss + penalty"
    gradient_formula = ""
    takes_rows = True
    """`gradient` can be restricted to a batch."""
    knows_curvature = False
    """`lipschitz` gives a bound. Otherwise gradient descent measures the curvature."""
    is_reparametrised = False
    """θ is in another basis than the one that the model declared."""
    unit = 1.0
    """The factor by which the target's unit multiplies the gradient, if θ does not carry it."""
    approximation_warning = (
        "This fit is approximate: gradient steps circle the corners of the loss."
    )

    def __init__(self, problem: Problem, settings: Settings, l1: Floats, l2: Floats) -> None:
        """`l1` and `l2` have an entry for each of θ's: the penalty is Σ l1·|θ| + l2·θ²."""
        self.problem, self.settings = problem, settings
        self.properties = settings.loss_properties
        self.n_samples, self.size = len(problem.y), len(l1)
        self.l1, self.l2 = l1, l2
        self.has_l1, self.has_l2 = bool(np.count_nonzero(l1)), bool(np.count_nonzero(l2))

    @abstractmethod
    def names(self) -> Sequence[str]:
        """The name of each entry of θ."""

    @abstractmethod
    def value(self, theta: Floats) -> float: ...

    @abstractmethod
    def gradient(self, theta: Floats, rows: Ints | None = None) -> Floats:
        """The gradient of all but the L1 penalty, with the loss averaged over these rows."""

    @abstractmethod
    def predictor(self, theta: Floats) -> Predictor: ...

    def gradient_for_update(self, theta: Floats, rows: Ints | None, t: int) -> Floats:
        """The gradient that update number t follows. It may have noise, such as dropout's."""
        return self.gradient(theta, rows)

    def clipped_sum(self, theta: Floats, rows: Ints, clip: float, t: int) -> tuple[Floats, Floats]:
        """The sum of the rows' loss gradients, each cut to the length `clip`; and their lengths."""
        total, norms = np.zeros(self.size), np.empty(len(rows))
        for i in range(len(rows)):
            gradient = self.gradient_for_update(theta, rows[i : i + 1], t) - 2 * self.l2 * theta
            norms[i] = np.linalg.norm(gradient)
            if np.isfinite(norms[i]):  # a row that overflows must not show in the sum either
                total += gradient * (clip / max(norms[i], clip))
        return total, norms

    @cached_property
    def relative_weight(self) -> Floats:
        """Each row's weight in the loss. They average 1."""
        weights = self.problem.relative_weight
        return np.ones(self.n_samples) if weights is None else weights

    def penalties(self) -> tuple[Floats, Floats]:
        return self.l1.copy(), self.l2.copy()

    def penalty(self, theta: Floats) -> float:
        if not (self.has_l1 or self.has_l2):
            return 0.0
        return float(self.l1 @ np.abs(theta) + self.l2 @ (theta * theta))

    # Where to start -------------------------------------------------------------------------------

    def starting_point(self) -> Floats:
        return np.zeros(self.size)

    def offset(self) -> Floats | None:
        """The part of θ that only matches the target's offset, and says nothing of its size."""
        return None

    def random_start(self, random: np.random.Generator) -> Floats:
        return random.standard_normal(self.size)

    def scaled_start(self, random: np.random.Generator, method: str, scale: float) -> Floats:
        """A random start by `optimizer.init`, for which a model counts as a single layer."""
        n_inputs = max(1, self.problem.design.shape[1])
        n_outputs = max(1, self.size // (n_inputs + 1))
        variance = {"he": 2 / n_inputs, "glorot": 2 / (n_inputs + n_outputs)}.get(method, 1.0)
        return scale * float(np.sqrt(variance)) * self.random_start(random)

    def target_scaling(self) -> tuple[Floats, float, float]:
        """The θ that predicts the target's mean, and the units that it gives θ and the gradient."""
        return np.zeros(self.size), 1.0, self.unit

    def warm_start(self) -> Floats | None:
        """θ from the problem's earlier fit, if it has one that suits."""
        return None

    # Curvature ------------------------------------------------------------------------------------

    def lipschitz(self, batch_size: int) -> float | None:
        """A bound L on the curvature of a batch's loss: a learning rate of 1/L is safe."""
        return None

    def weight_scale(self) -> float | None:
        """Roughly how large an entry of θ will be; on a singular objective, a good step."""
        return None

    def hessian(self, theta: Floats, stride: int = 1) -> Hessian:
        """The Hessian at θ. It may be estimated from a sample of the rows, by `stride`."""
        return NumericalHessian(self.gradient, theta, max(abs(self.value(theta)), self.null_loss()))

    def hessian_stride(self) -> int:
        """The largest stride that still estimates the Hessian well."""
        return 1

    def products_per_solve(self, stride: int) -> float:
        """How many products with the Hessian cost as much as solving with its matrix does."""
        return 0.0

    def has_strong_ridge(self) -> bool:
        """Whether the ridge gives every direction enough curvature that no estimate misses one."""
        return False

    def preconditioner(self) -> Preconditioner:
        return lambda gradient: gradient

    # A better basis -------------------------------------------------------------------------------

    def reparametrised(self) -> Self:
        """The same objective in a basis in which it is well conditioned; often itself."""
        return self

    def to_declared(self, theta: Floats) -> Floats:
        """A copy of θ, in the declared basis."""
        return theta.copy()

    def from_declared(self, theta: Floats) -> Floats:
        return theta

    def reparametrisation_cost(self) -> float:
        return 0.0

    def lost_precision(self) -> Diagnosis | None:
        """Why the Hessian cannot show how far the minimum is, if rounding has made it singular."""
        return None

    # Optimality -----------------------------------------------------------------------------------

    def duality_gap(self, theta: Floats, value: float, gradient: Floats) -> float | None:
        """A bound on how far the value is above the minimum."""
        return None

    def null_loss(self) -> float:
        """The loss with no features, against which a duality gap is judged."""
        return abs(self.value(self.starting_point()))

    def loss_scale(self) -> float:
        """How much of the objective the features could explain, whatever the target's offset."""
        return self.null_loss() or 1.0

    def loss_scale_at(self, theta: Floats) -> float:
        """`loss_scale`, for judging whether θ is near the minimum."""
        return self.loss_scale()

    def optimum(self) -> Floats | None:
        return None

    def minimum(self) -> float | None:
        """The least value, if an exact optimizer can find it."""
        return None

    def exact_settings(self) -> Mapping[str, Any]:
        """The settings to change for an exact optimizer to take this objective."""
        return {"optimizer.name": "auto"}

    def canonical(self, theta: Floats) -> Floats:
        """The one θ to report among those that give the same model."""
        return theta

    def separates(self, theta: Floats) -> bool:
        """Whether every multiple of θ does better still, so that there is no minimum."""
        return False

    def quasi_separation(self, theta: Floats, newton_step: Floats | None) -> str | None:
        """A warning if some weights have no finite optimum.

        `newton_step` is the last step, if Newton's method has converged to θ.
        """
        return None

    def degeneracy(self, theta: Floats) -> Diagnosis | None:
        """The diagnosis, if the objective itself has led a finished run to a useless θ."""
        return None

    def local_minimum(self, theta: Floats) -> Diagnosis | None:
        """The diagnosis, if a run that ended at θ has missed a lower minimum."""
        return None

    def fault(self, theta: Floats) -> Diagnosis | None:
        """What keeps a singular objective from falling at θ, such as dead units."""
        return None

    def uneven_scaling(self) -> str | None:
        """A clause on how unscaled terms make the objective ill-conditioned, if they do."""
        return None

    # Shortcuts and display ------------------------------------------------------------------------

    def pass_cost(self) -> float:
        """Roughly the operations in one value or gradient."""
        return self.problem.design.size + 20.0 * self.n_samples

    def hessian_cost(self) -> float:
        return 2 * self.size * self.pass_cost()

    def approximate_value(self, theta: Floats) -> float:
        """The value, or on many rows a quick estimate of it."""
        return self.value(theta)

    def value_at_zero(self) -> float:
        return self.value(np.zeros(self.size))

    def notes(self) -> Sequence[str]:
        """Further lines for the Explain view."""
        return ()

    def breakdown(self, theta: Floats) -> str:
        """The value as a sum, if it has other parts than the loss and a penalty."""
        return ""

    def explain_row(self, theta: Floats, row: int) -> Sequence[ExplanationSection]:
        """How one training row's loss and gradient are worked out."""
        return ()

    def as_declared(self) -> Objective:
        """The object that the model's declaration made."""
        return self


def single_row_fraction(n_samples: int, batch_size: int) -> float:
    """A batch's curvature lies this far from that of all rows towards that of single rows.

    It comes from the variance of sampling without replacement (Gower and others, 2019).
    """
    return max(n_samples - batch_size, 0) / (batch_size * (n_samples - 1))

"""The objective of a linear model: the mean of a loss of the scores θᵀx, plus a penalty."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..common.data import Floats, Ints
from ..core.capabilities import Linear, Objective
from ..core.contract import Diagnosis, Problem
from ..core.settings import Settings
from ..evaluation.losses import Loss, softmax
from ..optimizers.base import Optimizer
from ..optimizers.conditioning import sample_of, target_offset, uneven_scales
from ..optimizers.config import StartConfig
from ..optimizers.conjugate_gradients import Preconditioner
from ..optimizers.descent.epoch import DescentConfig, HasFusedEpoch, RunUpdates
from ..optimizers.hessian import Hessian
from ..optimizers.objective import EmpiricalRisk
from ..optimizers.optimum import is_quick_to_solve, solve_exactly
from ..optimizers.row_gradients import RowwiseRisk
from ..preprocessing.scaling import learn_scaling
from ..runtime.clock import compiling
from . import curvature, separation
from .basis.basis import Basis
from .basis.choice import MAX_WHITENED_TERMS, choose_basis, lost_precision, ridge_suffices
from .config import LinearConfig
from .design import Design
from .duality_gap import duality_gap
from .hessian import LinearHessian, sampling_stride
from .mean_loss import MeanLoss
from .predictor import LinearPredictor
from .surface import sampled_losses


class LinearObjective(RowwiseRisk, HasFusedEpoch):
    knows_curvature = True

    def __init__(
        self, problem: Problem, settings: Settings, loss: Loss, predictor: type[LinearPredictor]
    ) -> None:
        self.design = design = Design(problem, LinearConfig.read(settings.model).intercept)
        self.loss, self._predictor = loss, predictor
        self.formula, self.gradient_formula = loss.formula, loss.gradient_formula
        self.lasso, self.ridge = settings.penalty.strengths(problem.total_weight)
        """The l1 and l2 of every weight. The intercepts have none."""
        penalised = np.ones(design.n_outputs * design.width)
        penalised[:: design.width] = not design.has_intercept
        super().__init__(problem, settings, self.lasso * penalised, self.ridge * penalised)
        self._mean_loss = MeanLoss(design, loss)
        self.basis: Basis | None = None
        self._original: Self | None = None

    def names(self) -> Sequence[str]:
        terms = [term.name for term in self.problem.terms]
        if self.basis and self.basis.has_components:
            terms = [f"component {j + 1}" for j in range(self.design.n_features)]
        names = ["intercept"] * self.design.has_intercept + terms
        if self.design.n_outputs == 1:
            return names
        return [f"{label}: {name}" for label in self.problem.target.categories for name in names]

    def predictor(self, theta: Floats) -> LinearPredictor:
        intercepts, weights = self.design.unpack(theta)
        if self.basis is None:
            return self._predictor(intercepts.copy(), weights.copy())
        own = self.basis.design_weights(intercepts, weights)
        centred = self.basis.polynomial(intercepts, weights)
        return self._predictor(own.intercepts, own.coefficients, centred=centred)

    @np.errstate(all="ignore")
    def value(self, theta: Floats) -> float:
        return self._mean_loss.at(theta).loss + self.penalty(theta)

    @np.errstate(all="ignore")
    def gradient(self, theta: Floats, rows: Ints | None = None) -> Floats:
        return self._mean_loss.gradient(theta, rows) + 2 * self.l2 * theta

    def starting_point(self) -> Floats:
        """Zero weights. The intercept starts at a target that lies far from zero."""
        design = self.design
        if not self._target_offset:
            return np.zeros(self.size)
        return design.pack(np.full(1, self._target_offset), np.zeros((1, design.n_features)))

    @cached_property
    def _target_offset(self) -> float:
        return target_offset(self.problem) if self.design.has_intercept else 0.0

    def offset(self) -> Floats | None:
        if self._target_offset and StartConfig.read(self.settings.optimizer).init == "auto":
            return self.starting_point()
        return None

    def warm_start(self) -> Floats | None:
        warm, design = self.problem.warm, self.design
        if isinstance(warm, LinearPredictor) and warm.centred:
            return None  # its raw weights have cancelled
        weights = warm.weights() if warm is not None and isinstance(warm, Linear) else None
        if weights and weights.coefficients.shape == (design.n_outputs, design.n_features):
            return design.pack(weights.intercepts, weights.coefficients)
        return None

    def target_scaling(self) -> tuple[Floats, float, float]:
        design = self.design
        mean, deviation = learn_scaling(design.y[:, None], "standard", design.sample_weight)
        unit = float(deviation[0] if design.has_intercept else np.hypot(mean, deviation)[0])
        slope = self.loss.derivative(np.full((1, 1), unit / 2), np.zeros((1, 1)))
        return design.pack(mean, np.zeros((1, design.n_features))), unit, float(slope[0, 0])

    # Row by row -----------------------------------------------------------------------------------

    def row_losses(self, theta: Floats, design: Floats, rows: Ints) -> Floats:
        return self.loss.values(self.design.apply(theta, design), self.design.targets[:, rows])

    def ascent(self, theta: Floats, design: Floats, rows: Ints) -> Floats:
        by_score = self.loss.ascent(self.design.apply(theta, design), self.design.targets[:, rows])
        return by_score.T @ self.design.unpack(theta)[1]

    def preconditioner_with(self, added_variances: Floats) -> Preconditioner:
        return self._curvature.preconditioner(added_variances)

    def _by_score(self, theta: Floats, design: Floats, rows: Ints) -> Floats:
        return self.loss.derivative(self.design.apply(theta, design), self.design.targets[:, rows])

    def gradient_sum(
        self, theta: Floats, design: Floats, rows: Ints, factors: Floats, t: int
    ) -> Floats:
        by_score = self._by_score(theta, design, rows) * factors
        return self.design.pack(by_score.sum(axis=1), by_score @ design)

    def gradient_norms(self, theta: Floats, design: Floats, rows: Ints, t: int) -> Floats:
        """A row's gradient is an outer product, whose length is the product of two lengths."""
        of_terms = np.sqrt(np.vecdot(design, design) + self.design.has_intercept)
        return np.asarray(np.linalg.norm(self._by_score(theta, design, rows), axis=0) * of_terms)

    # Curvature ------------------------------------------------------------------------------------

    def lipschitz(self, batch_size: int) -> float:
        return self._curvature.lipschitz(batch_size)

    def weight_scale(self) -> float:
        return self._curvature.weight_scale()

    def preconditioner(self) -> Preconditioner:
        return self._curvature.preconditioner()

    @cached_property
    def _curvature(self) -> curvature.LinearCurvature:
        offset, y = self.offset(), self.design.y
        errors = None if self.problem.n_classes else y if offset is None else y - offset[0]
        return curvature.LinearCurvature(self.design, self.loss, self.ridge, errors)

    def hessian(self, theta: Floats, stride: int = 1) -> Hessian:
        scores, loss = self._mean_loss.at(theta).scores[:, ::stride], self.loss
        if loss.couples_outputs:
            return LinearHessian(self.design, softmax(scores), 2 * self.l2, stride)
        second = loss.second_derivative(scores, self.design.targets[:, ::stride])
        return LinearHessian(self.design, second, 2 * self.l2, stride)

    def hessian_stride(self) -> int:
        return sampling_stride(self.design) if self.properties.flattens else 1

    def has_strong_ridge(self) -> bool:
        return ridge_suffices(self.design, self.ridge)

    # A better basis -------------------------------------------------------------------------------

    def reparametrised(self) -> Self:
        return self._in_better_basis or self

    @cached_property
    def _in_better_basis(self) -> Self | None:
        if self._original or not (basis := self._choose_basis()):
            return None
        y = self.problem.y - basis.target_offset
        other = self._of(replace(self.problem, design=basis.X, y=y, warm=None, warm_state=None))
        # A copy, since a reference cycle would keep both design matrices long after the fit.
        other.basis, other.is_reparametrised, other._original = basis, True, copy(self)
        return other

    @property
    def _declared(self) -> Self:
        return self._original or self

    def _choose_basis(self) -> Basis | None:
        return choose_basis(self.problem, self.design, self.lasso, self.ridge)

    def _of(self, problem: Problem) -> Self:
        return type(self)(problem, self.settings, self.loss, self._predictor)

    def as_declared(self) -> Objective:
        return self._declared

    def to_declared(self, theta: Floats) -> Floats:
        fit = self.predictor(theta)
        return self.design.pack(fit.intercepts, fit.coefficients)

    def from_declared(self, theta: Floats) -> Floats:
        if self.basis is None:
            return theta
        return self.basis.coordinates(theta, self._declared.design, self.design, self.ridge)

    def reparametrisation_cost(self) -> float:
        n_terms = self.design.n_features if self.design.n_features <= MAX_WHITENED_TERMS else 0
        return 4 * self.pass_cost() + (self.n_samples + 10 * n_terms) * n_terms**2

    def lost_precision(self) -> Diagnosis | None:
        if self.basis and self.basis.powers:
            return None
        return lost_precision(self._declared.problem, self._declared.design, self.lasso, self.ridge)

    # Optimality -----------------------------------------------------------------------------------

    def duality_gap(self, theta: Floats, value: float, gradient: Floats) -> float:
        penalty = self.lasso, self.ridge, self.penalty(theta)
        return duality_gap(self.design, self.properties, *penalty, theta, value, gradient)

    def null_loss(self) -> float:
        if self.problem.n_classes:
            return float(np.log(self.problem.n_classes))
        targets = self.design.targets
        return self.design.mean(
            self.loss.values(np.full_like(targets, np.median(targets)), targets)
        )

    def loss_scale(self) -> float:
        return self._loss_scale

    @cached_property
    def _loss_scale(self) -> float:
        scale = self.null_loss() or self._declared.value_at_zero() or 1.0
        if self.properties.linear_tails and not self.problem.n_classes:
            # An outlier hardly moves a robust fit, so its loss must not set the tolerance.
            y = sample_of(self.design.y)[None, :]
            typical = float(np.median(self.loss.values(np.full_like(y, np.median(y)), y)))
            return min(scale, 1e3 * typical or scale)
        return scale

    def optimum(self) -> Floats | None:
        solver = self._solver if self._auto_is_exact and is_quick_to_solve(self) else None
        with np.errstate(all="ignore"):
            return None if not solver or solver.risk.separates(solver.theta) else solver.position()

    def minimum(self) -> float | None:
        return self._solver.objective() if self._solver else None

    @cached_property
    def _solver(self) -> Optimizer[EmpiricalRisk] | None:
        return solve_exactly(self._declared)

    def exact_settings(self) -> Mapping[str, Any]:
        ridge = {} if self._auto_is_exact else {"regularizer.name": "ridge"}
        return {**super().exact_settings(), **ridge}

    @property
    def _auto_is_exact(self) -> bool:
        is_hinge = self.problem.n_classes and not self.properties.smooth
        return not is_hinge or (self.has_l2 and not self.has_l1)

    def canonical(self, theta: Floats) -> Floats:
        """Centre θ across classes, which changes no softmax. Lasso weights are left alone."""
        if not self.loss.couples_outputs:
            return theta
        intercepts, weights = self.design.unpack(theta)
        weights = weights if self.has_l1 else weights - weights.mean(axis=0)
        return self.design.pack(intercepts - intercepts.mean(), weights)

    def separates(self, theta: Floats) -> bool:
        return self._may_separate and separation.is_complete(
            self.design, self._mean_loss.at(theta).scores
        )

    def quasi_separation(self, theta: Floats, newton_step: Floats | None) -> str | None:
        if not self._may_separate:
            return None
        if newton_step is None:
            solver = self._solver if is_quick_to_solve(self) else None
            if solver is None or (step := solver.last_step()) is None:
                return None
            return solver.risk.quasi_separation(solver.theta, step)
        if not separation.is_quasi_complete(self.design, theta, newton_step):
            return None
        growth = self.predictor(newton_step).coefficients
        return separation.warning(self._declared.problem, growth)

    @property
    def _may_separate(self) -> bool:
        """Only unpenalised cross-entropy falls without end."""
        return self.properties.flattens and not (self.has_l1 or self.has_l2)

    def uneven_scaling(self) -> str | None:
        problem = self._declared.problem
        return uneven_scales(problem, self.settings, has_intercept=self.design.has_intercept)

    # Shortcuts and display ------------------------------------------------------------------------

    def fused_epoch(self, config: DescentConfig) -> RunUpdates | None:
        with compiling:
            from .fused_epoch import fused_epoch  # the exact methods never pay for importing Numba
        return fused_epoch(self.design, self.loss, config, self.l1, self.l2)

    def pass_cost(self) -> float:
        return self.design.n_outputs * super().pass_cost()

    def hessian_cost(self) -> float:
        return self.pass_cost() * self.size / 10  # BLAS does about ten operations at a time

    def approximate_value(self, theta: Floats) -> float:
        loss = self._mean_loss.estimate(theta)
        return self.value(theta) if loss is None else loss + self.penalty(theta)

    @np.errstate(all="ignore")
    def value_at_zero(self) -> float:
        targets = self.design.targets
        return self.design.mean(self.loss.values(np.zeros(targets.shape), targets))

    @np.errstate(all="ignore")
    def values(self, thetas: Floats) -> Floats:
        values: Floats = np.abs(thetas) @ self.l1 + thetas**2 @ self.l2 + self._losses(thetas)
        return values

    def _losses(self, thetas: Floats) -> Floats:
        return sampled_losses(self.design, self.loss, thetas)

    def notes(self) -> Sequence[str]:
        notes = [self.loss.note] if self.loss.note else []
        if self.design.n_outputs > 1 and not self.loss.couples_outputs:
            notes.append("Each class has its own θ against the rest; J adds them up.")
        if self.basis:
            notes.append(f"{self.basis.purpose}; the fit is the same.")
        return notes

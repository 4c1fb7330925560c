"""The objective of a linear model: the mean of a loss of the scores θᵀx, plus a penalty."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..common.data import Floats, Ints
from ..core.capabilities import Linear
from ..core.contract import Problem
from ..core.settings import Settings
from ..evaluation.losses import Loss
from ..optimizers.conditioning import uneven_scales
from ..optimizers.descent.epoch import DescentConfig, HasFusedEpoch, RunUpdates
from ..optimizers.objective import EmpiricalRisk, Preconditioner
from ..optimizers.optimum import find_optimum
from ..runtime.clock import compiling
from . import curvature
from .blocks import each_block
from .config import LinearConfig
from .design import Design
from .duality_gap import duality_gap
from .hessian import LinearHessian, sampling_stride
from .predictor import LinearPredictor
from .surface import sampled_losses

MAX_CACHED_CELLS = 500_000
ESTIMATE_ROWS = 200


class _Evaluation(NamedTuple):
    """The results of one pass over the rows at a given θ."""

    key: bytes
    scores: Floats
    loss: float
    gradient: Floats | None


class LinearObjective(EmpiricalRisk, HasFusedEpoch):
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
        self._last: _Evaluation | None = None

    def names(self) -> Sequence[str]:
        names = ["intercept"] * self.design.has_intercept + [t.name for t in self.problem.terms]
        if self.design.n_outputs == 1:
            return names
        return [f"{label}: {name}" for label in self.problem.target.categories for name in names]

    def predictor(self, theta: Floats) -> LinearPredictor:
        intercepts, weights = self.design.unpack(theta)
        return self._predictor(intercepts.copy(), weights.copy())

    @np.errstate(all="ignore")
    def value(self, theta: Floats) -> float:
        return self._evaluate(theta).loss + self.penalty(theta)

    @np.errstate(all="ignore")
    def gradient(self, theta: Floats, rows: Ints | None = None) -> Floats:
        if rows is not None:
            return self._totals(theta, rows)[2] / len(rows) + 2 * self.l2 * theta
        design, (_, scores, _, gradient) = self.design, self._evaluate(theta)
        if gradient is None:
            gradient = design.apply_transpose(self.loss.derivative(scores, design.targets))
        return gradient + 2 * self.l2 * theta

    def _totals(self, theta: Floats, rows: Ints | slice) -> tuple[Floats, float, Floats]:
        """These rows' scores, and the weighted sums of their losses and gradients."""
        design = self.design
        X, targets = design.X[rows], design.targets[:, rows]
        scores = design.apply(theta, X)
        losses, derivatives = (
            self.loss.values(scores, targets),
            self.loss.derivative(scores, targets),
        )
        if (weights := design.sample_weight) is not None:
            losses, derivatives = losses * weights[rows], derivatives * weights[rows]
        return scores, losses.sum(), design.pack(derivatives.sum(axis=1), derivatives @ X)

    def _evaluate(self, theta: Floats) -> _Evaluation:
        """Evaluate at θ, and cache the result for the value, the gradient and the Hessian."""
        design, key, last = self.design, theta.tobytes(), self._last
        if last is not None and last.key == key:
            return last
        if design.X.size > MAX_CACHED_CELLS:
            last = self._evaluate_in_blocks(theta)
        else:
            scores = design.apply(theta)
            last = _Evaluation(
                key, scores, design.mean(self.loss.values(scores, design.targets)), None
            )
        self._last = last
        return last

    def _evaluate_in_blocks(self, theta: Floats) -> _Evaluation:
        """Evaluate the loss and the gradient in one pass, as reading the rows is the main cost."""
        scores = np.empty(self.design.targets.shape)

        def totals(rows: slice) -> Floats:
            scores[:, rows], loss, gradient = self._totals(theta, rows)
            return np.append(loss, gradient)

        means = np.sum(each_block(totals, *self.design.X.shape), axis=0) / self.n_samples
        return _Evaluation(theta.tobytes(), scores, float(means[0]), means[1:])

    def warm_start(self) -> Floats | None:
        warm, design = self.problem.warm, self.design
        weights = warm.weights() if warm is not None and isinstance(warm, Linear) else None
        if weights and weights.coefficients.shape == (design.n_outputs, design.n_features):
            return design.pack(weights.intercepts, weights.coefficients)
        return None

    # Curvature ------------------------------------------------------------------------------------

    def lipschitz(self, batch_size: int) -> float:
        return self._curvature.lipschitz(batch_size)

    def weight_scale(self) -> float:
        return self._curvature.weight_scale()

    def preconditioner(self) -> Preconditioner:
        return self._curvature.preconditioner()

    @cached_property
    def _curvature(self) -> curvature.LinearCurvature:
        return curvature.LinearCurvature(self.design, self.loss, self.ridge, self.problem.n_classes)

    def hessian(self, theta: Floats, stride: int = 1) -> LinearHessian:
        scores = self._evaluate(theta).scores
        return LinearHessian(self.design, self.loss, scores, 2 * self.l2, stride)

    def hessian_stride(self) -> int:
        return sampling_stride(self.design) if self.properties.flattens else 1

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

    def optimum(self) -> Floats | None:
        return None if self._optimum is None else self._optimum.copy()

    @cached_property
    def _optimum(self) -> Floats | None:
        return find_optimum(self)

    def canonical(self, theta: Floats) -> Floats:
        """Centre θ across classes, which changes no softmax. Lasso weights are left alone."""
        if not self.loss.couples_outputs:
            return theta
        intercepts, weights = self.design.unpack(theta)
        weights = weights if self.has_l1 else weights - weights.mean(axis=0)
        return self.design.pack(intercepts - intercepts.mean(), weights)

    def separates(self, theta: Floats) -> bool:
        """Whether θ separates the classes, so that unpenalised cross-entropy has no minimum."""
        if not self.properties.flattens or self.has_l1 or self.has_l2:
            return False
        design, scores = self.design, self._evaluate(theta).scores
        if design.n_outputs == 1:
            correct = scores[0] * (2 * design.y - 1) > 0
        else:
            rival = np.where(design.targets == 1, -np.inf, scores).max(axis=0)
            correct = (scores * design.targets).sum(axis=0) > rival
        return not design.weighted(1.0 - correct).any()

    def uneven_scaling(self) -> str | None:
        return uneven_scales(self.problem, self.settings, has_intercept=self.design.has_intercept)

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
        if self.design.X.size <= MAX_CACHED_CELLS:
            return self.value(theta)
        rows = np.arange(0, self.n_samples, 1 + self.n_samples // ESTIMATE_ROWS)
        return self._totals(theta, rows)[1] / len(rows) + self.penalty(theta)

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
        return notes

"""A network's mean loss plus penalty, as a function of all its weights and biases."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..common.data import Floats, Ints, kernel_ready
from ..common.errors import InputError
from ..core.capabilities import ExplanationSection
from ..core.contract import Diagnosis, Problem
from ..core.settings import Settings
from ..evaluation.losses import Logistic, Softmax, Squared
from ..optimizers.adversarial.objective import AdversarialRisk
from ..optimizers.descent.epoch import DescentConfig, HasFusedEpoch, RunUpdates
from ..optimizers.objective import EmpiricalRisk
from ..optimizers.row_gradients import RowwiseRisk
from ..optimizers.streaming.chunks import stand_in
from ..runtime.pausing import checkpoint
from ..runtime.threads import in_parallel
from .activations import ACTIVATIONS
from .architecture import MAX_WEIGHTS, Architecture, WeightNames
from .backpropagation import batch_gradient
from .config import NetworkConfig
from .diagnostics import find_fault
from .explanation import network_notes, row_sections
from .fused_epoch import fused_epoch
from .initialisation import random_weights
from .inputs import design_gradient, input_values
from .predictor import NetworkPredictor, block_rows
from .structs import Network, Rows, Workspace
from .target import TargetScale, constant_loss, row_losses

MAX_PARTS = 8  # of a gradient, which are found in parallel and added in order
SMALL_NETWORK, SMALL_FIRST_LAYER = 200, 128  # weights
FEW_INPUTS = 8
MAX_FUSED_CELLS = 20_000_000
SINGLE_PRECISION_UNITS = (1e-4, 1e7)  # of the target, within which squared gradients are in range
MAX_SINGLE_PRECISION_INPUT = 1e7
FLOPS_PER_OPERATION = 16  # BLAS does this many in the time of one plain operation


def make_objective(problem: Problem, settings: Settings) -> EmpiricalRisk:
    clean = NetworkObjective(problem, settings)
    return AdversarialRisk(clean) if settings.is_adversarial else clean


class NetworkObjective(RowwiseRisk, HasFusedEpoch):
    def __init__(self, problem: Problem, settings: Settings) -> None:
        config = NetworkConfig.read(settings.model)
        self.architecture = shape = Architecture.of(config, problem.terms, problem.n_classes)
        _refuse_too_many_starts(shape, settings.optimizer.get("starts", 1))
        may_scale = not settings.optimizer_spec.private or problem.preprocessor.scale is not None
        self.target = target = TargetScale.of(stand_in(problem)) if may_scale else TargetScale()
        self.unit = target.unit**2
        loss = {0: Squared, 2: Logistic}.get(problem.n_classes, Softmax)
        self.formula = loss.formula.replace("θᵀx", "ŷ")

        # The penalty is on the real weights, which in the last layer are θ times the target's unit.
        penalised = np.zeros(shape.size)
        for weights, _ in shape.split(penalised):
            weights[:] = 1.0
        weights[:] = target.unit
        l1, l2 = settings.penalty.strengths(problem.total_weight)
        super().__init__(problem, settings, l1 * penalised, l2 * penalised**2)

        X = input_values(shape.inputs, problem.design)
        y = (problem.y - target.offset) / target.unit
        self._rows = Rows(kernel_ready(X), y, self.relative_weight)
        self._net = Network.of(shape, config.dropout if shape.hidden else 0.0, settings.seed)
        self._last_value: tuple[Floats, float] | None = None

    def names(self) -> Sequence[str]:
        return WeightNames(self.architecture, self.problem.terms, self.problem.target)

    def predictor(self, theta: Floats) -> NetworkPredictor:
        return NetworkPredictor(self.architecture, theta, self.target.offset, self.target.unit)

    @np.errstate(all="ignore")
    def value(self, theta: Floats) -> float:
        # The optimizer, the loop and the views each ask for it at the same θ.
        if (last := self._last_value) and np.array_equal(last[0], theta):
            return last[1]
        scores = self.predictor(theta).scores(self.problem.design)
        value = self._mean_loss(scores) + self.penalty(theta)
        self._last_value = theta.copy(), value
        return value

    def _mean_loss(self, scores: Floats) -> float:
        losses = row_losses(scores, self.problem.y, self.problem.n_classes)
        return float(losses @ self._rows.weights) / self.n_samples

    def gradient(self, theta: Floats, rows: Ints | None = None) -> Floats:
        return self.gradient_for_update(theta, rows, -1)

    @np.errstate(all="ignore")
    def gradient_for_update(self, theta: Floats, rows: Ints | None, t: int) -> Floats:
        theta, block = kernel_ready(theta), block_rows(self.architecture)
        chosen = np.arange(self.n_samples) if rows is None else np.array(rows, np.int64)
        blocks, factor = range(0, len(chosen), block), self.unit / len(chosen)

        def over_blocks(starts: range) -> Floats:
            work = Workspace.empty(self._net, min(block, len(chosen)), np.float64)
            total, part = np.zeros(self.size), np.empty(self.size)
            for start in starts:
                checkpoint()
                batch = chosen[start : start + block]
                batch_gradient(self._net, theta, self._rows, batch, factor, t, work, part)
                total += part
            return total

        if len(blocks) == 1:
            gradient = over_blocks(blocks)
        else:
            parts = [blocks[first::MAX_PARTS] for first in range(min(MAX_PARTS, len(blocks)))]
            gradient = np.asarray(sum(in_parallel(over_blocks, parts)))
        return gradient + 2 * self.l2 * theta if self.has_l2 else gradient

    def fused_epoch(self, config: DescentConfig) -> RunUpdates | None:
        low, high = SINGLE_PRECISION_UNITS
        is_in_range = low <= self.target.unit <= high
        is_in_range &= self._input_squares[1] < MAX_SINGLE_PRECISION_INPUT**2
        is_small = config.batch_size * sum(self.architecture.widths) <= MAX_FUSED_CELLS
        if config.n_batches == 1 or not (is_in_range and is_small):
            return None
        return fused_epoch(self._net, self._rows, self.unit, config, self.l1, self.l2)

    # Row by row -----------------------------------------------------------------------------------

    def row_losses(self, theta: Floats, design: Floats, rows: Ints) -> Floats:
        scores = self.predictor(theta).scores(design)
        return row_losses(scores, self.problem.y[rows], self.problem.n_classes)

    def ascent(self, theta: Floats, design: Floats, rows: Ints) -> Floats:
        work = self._backpropagate(theta, design, rows, np.ones(len(rows)), -1)[1]
        weights = self.architecture.split(theta)[0][0]
        by_input = self._of_layer(work.deltas, 1, len(rows)) @ weights.T
        return design_gradient(self.architecture.inputs, design, by_input)

    def gradient_sum(
        self, theta: Floats, design: Floats, rows: Ints, factors: Floats, t: int
    ) -> Floats:
        return self._backpropagate(theta, design, rows, factors, t)[0]

    def gradient_norms(self, theta: Floats, design: Floats, rows: Ints, t: int) -> Floats:
        """In each layer, a row's gradient is the outer product of [1, a] and δ."""
        n_rows = len(rows)
        work, squares = self._backpropagate(theta, design, rows, np.ones(n_rows), t)[1], 0.0
        for layer in range(1, len(self.architecture.widths)):
            a = self._of_layer(work.outputs, layer - 1, n_rows)
            delta = self._of_layer(work.deltas, layer, n_rows)
            squares += (1 + np.vecdot(a, a)) * np.vecdot(delta, delta)
        return np.asarray(np.sqrt(squares))

    def _backpropagate(
        self, theta: Floats, design: Floats, rows: Ints, factors: Floats, t: int
    ) -> tuple[Floats, Workspace]:
        """The gradient of Σ factor·loss, and the outputs and the δ of every layer behind it."""
        X = kernel_ready(input_values(self.architecture.inputs, design))
        batch, order = Rows(X, self._rows.y[rows], factors), np.arange(len(rows))
        work, gradient = Workspace.empty(self._net, len(rows), np.float64), np.empty(self.size)
        batch_gradient(self._net, kernel_ready(theta), batch, order, self.unit, t, work, gradient)
        return gradient, work

    def _of_layer(self, cells: Floats, layer: int, n_rows: int) -> Floats:
        first_units = self._net.first_units
        return cells[n_rows * first_units[layer] : n_rows * first_units[layer + 1]].reshape(
            n_rows, -1
        )

    # Where to start, and how fast to go -----------------------------------------------------------

    def scaled_start(self, random: np.random.Generator, method: str, scale: float) -> Floats:
        return scale * random_weights(self.architecture, random, method) + self.offset()

    def offset(self) -> Floats:
        """The output's bias starts at the target's mean."""
        theta = np.zeros(self.size)
        self.architecture.split(theta)[-1][1][:] = self.target.remaining_mean
        return theta

    def weight_scale(self) -> float:
        """A good step for one weight, which is Adam's automatic rate.

        A large first layer takes smaller steps, since their effects add up. In a regression it
        would also soon fit the noise.
        """
        if self.size <= SMALL_NETWORK and self.architecture.widths[0] <= FEW_INPUTS:
            return 0.03
        if not self.architecture.hidden:
            return 0.01
        fraction = min(1.0, SMALL_FIRST_LAYER / math.prod(self.architecture.widths[:2]))
        if self.problem.n_classes:
            return max(0.002, 0.01 * fraction)
        return max(0.0004, 0.01 * fraction**2)

    def lipschitz(self, batch_size: int) -> float:
        """A typical curvature, and no bound: the automatic rate is halved if it proves too high."""
        typical, largest = self._input_squares
        fan_in = self.architecture.widths[-2]  # the output's curvature grows with its inputs
        of_loss = max(2.0, fan_in / 16) if self.problem.n_classes else (4 + fan_in) * self.unit
        if ACTIVATIONS[self.architecture.activation].bounds and self.architecture.hidden:
            of_loss /= 3  # their outputs are smaller, and a long step cannot kill them
        return of_loss * (max(1.0, typical) + (8 + 2 * largest) / batch_size)

    @cached_property
    @np.errstate(all="ignore")
    def _input_squares(self) -> tuple[float, float]:
        """The mean square of the inputs: over all rows, and in the row where it is largest."""
        squares = np.vecdot(self._rows.X, self._rows.X) / self.architecture.widths[0]
        return float(squares.mean()), float(squares.max())

    @cached_property
    def _constant_loss(self) -> float:
        return constant_loss(self.problem)

    def null_loss(self) -> float:
        return self._constant_loss

    def value_at_zero(self) -> float:
        scores = np.full((self.n_samples, self.architecture.widths[-1]), self.target.offset)
        return self._mean_loss(scores)

    def pass_cost(self) -> float:
        units = sum(self.architecture.widths)
        return self.n_samples * (6 * self.size / FLOPS_PER_OPERATION + 4 * units + 50)

    # Diagnosis and display ------------------------------------------------------------------------

    def fault(self, theta: Floats) -> Diagnosis | None:
        return find_fault(self.predictor(theta), self.problem, self.settings, self.null_loss())

    def notes(self) -> Sequence[str]:
        return network_notes(self.architecture, self._net.dropout, self.target)

    def explain_row(self, theta: Floats, row: int) -> Sequence[ExplanationSection]:
        return row_sections(self.predictor(theta), self.problem, row)


def _refuse_too_many_starts(shape: Architecture, n_starts: int) -> None:
    if n_starts * shape.size > MAX_WEIGHTS:
        raise InputError(
            f"{n_starts:,} starts of {shape.size:,} weights make {n_starts * shape.size:,}, and "
            f"the limit is {MAX_WEIGHTS:,}. Lower optimizer.starts, or make the network smaller."
        )

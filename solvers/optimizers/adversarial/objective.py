"""The min-max objective of Madry et al. (2018): the mean of each row's worst loss within ε.

By Danskin's theorem its gradient is the ordinary gradient, taken at the worst points.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ...common.data import Floats, Ints, spaced_rows
from ...common.formatting import count, number
from ...core.capabilities import Differentiable, ExplanationSection
from ...core.contract import Diagnosis, Predictor
from ..conditioning import sample_of
from ..conjugate_gradients import Preconditioner
from ..objective import EmpiricalRisk
from ..row_gradients import RowwiseRisk
from .adversary import Adversary
from .config import AdversaryConfig

BLOCK_CELLS = 30_000  # of the rows that are attacked together, which then stay in the cache
SURFACE_ROWS = 200
CONSTANT = 0.05  # the deviation of the scores, in log-odds or as a fraction of the target's


class AdversarialRisk(EmpiricalRisk):
    """`clean` is the model's usual objective, which still decides the start and the rates."""

    knows_curvature = True
    approximation_warning = ""

    def __init__(self, clean: RowwiseRisk) -> None:
        super().__init__(clean.problem, clean.settings, clean.l1, clean.l2)
        self.clean, self.unit, self.formula = clean, clean.unit, clean.formula
        self.adversary = Adversary(clean.problem, AdversaryConfig.read(clean.settings.regularizer))
        self._every_row = np.arange(self.n_samples)
        self._last: tuple[bytes, float, Floats] | None = None

    def worst_design(self, theta: Floats, rows: Ints) -> Floats:
        return self.adversary.attack(rows, lambda design: self.clean.ascent(theta, design, rows))

    def _blocks(self, theta: Floats, rows: Ints) -> Iterator[tuple[Floats, Ints, Floats]]:
        """The worst design of each block of the rows, with its rows and their share of the mean."""
        length = max(64, BLOCK_CELLS // self.problem.design.shape[1])
        for first in range(0, len(rows), length):
            block = rows[first : first + length]
            yield self.worst_design(theta, block), block, self.relative_weight[block] / len(rows)

    @np.errstate(all="ignore")
    def _evaluate(self, theta: Floats) -> tuple[float, Floats]:
        """The value and the gradient over every row, which share one attack."""
        if (last := self._last) is None or last[0] != theta.tobytes():
            value, gradient = 0.0, np.zeros(self.size)
            for design, rows, factors in self._blocks(theta, self._every_row):
                value += float(factors @ self.clean.row_losses(theta, design, rows))
                gradient += self.clean.gradient_sum(theta, design, rows, factors, -1)
            last = self._last = theta.tobytes(), value, gradient
        return last[1], last[2].copy()

    def value(self, theta: Floats) -> float:
        return self._evaluate(theta)[0]

    def gradient(self, theta: Floats, rows: Ints | None = None) -> Floats:
        if rows is None:
            return self._evaluate(theta)[1]
        return self.gradient_for_update(theta, rows, -1)

    @np.errstate(all="ignore")
    def gradient_for_update(self, theta: Floats, rows: Ints | None, t: int) -> Floats:
        """The attack meets the whole network, and only the gradient has dropout."""
        if rows is None and not self.properties.random:
            return self.gradient(theta)
        blocks = self._blocks(theta, self._every_row if rows is None else rows)
        return np.asarray(sum(self.clean.gradient_sum(theta, *block, t) for block in blocks))

    def clipped_sum(self, theta: Floats, rows: Ints, clip: float, t: int) -> tuple[Floats, Floats]:
        return self.clean.clipped_sum(theta, rows, clip, t, self.worst_design(theta, rows))

    @np.errstate(all="ignore")
    def values(self, thetas: Floats) -> Floats:
        """The value at each θ for the Surface view, on a fixed sample if there are many rows."""
        rows = spaced_rows(self.n_samples, SURFACE_ROWS)
        losses = [self.clean.row_losses(at, self.worst_design(at, rows), rows) for at in thetas]
        return np.asarray(np.average(losses, axis=1, weights=self.relative_weight[rows]))

    def pass_cost(self) -> float:
        return (1 + self.adversary.config.steps) * 3 * self.clean.pass_cost()

    def degeneracy(self, theta: Floats) -> Diagnosis | None:
        """Against an attacker who can undo whatever a feature says, a constant is best."""
        predictor, problem, config = self.predictor(theta), self.problem, self.adversary.config
        if not (self.adversary.term_reach.any() and isinstance(predictor, Differentiable)):
            return None
        scores = predictor.differentiate(sample_of(problem.design))[0]
        if not scores.std(axis=0).max() < CONSTANT * (1 if problem.n_classes else problem.y.std()):
            return None
        if (
            self.properties.estimated
            and self.settings.stopping.max_steps < self.settings.steps.limit
        ):
            return None  # it may only have had too little time
        return Diagnosis(
            f"The model is nearly constant: no feature helps against ε = {number(config.epsilon)}.",
            {"regularizer.epsilon": config.epsilon / 4},
        )

    def notes(self) -> Sequence[str]:
        return (*self._notes_on_attack(), *self.clean.notes())

    def _notes_on_attack(self) -> list[str]:
        config = self.adversary.config
        return [
            f"Each x is first moved to where its loss is highest, within {config.describe()}.",
            f"{count(config.steps, 'step')} of projected gradient ascent (PGD) look for that "
            "point, so the true worst case may be higher.",
        ]

    def breakdown(self, theta: Floats) -> str:
        clean = self.clean.value(theta)
        return (
            f"{number(clean, 6)} clean loss + {number(self.value(theta) - clean, 6)} by the attack"
        )

    # What the attack does not change --------------------------------------------------------------

    def names(self) -> Sequence[str]:
        return self.clean.names()

    def predictor(self, theta: Floats) -> Predictor:
        return self.clean.predictor(theta)

    def starting_point(self) -> Floats:
        return self.clean.starting_point()

    def offset(self) -> Floats | None:
        return self.clean.offset()

    def scaled_start(self, random: np.random.Generator, method: str, scale: float) -> Floats:
        return self.clean.scaled_start(random, method, scale)

    def target_scaling(self) -> tuple[Floats, float, float]:
        return self.clean.target_scaling()

    def lipschitz(self, batch_size: int) -> float | None:
        return self.clean.lipschitz(batch_size)

    def weight_scale(self) -> float | None:
        return self.clean.weight_scale()

    def preconditioner(self) -> Preconditioner:
        """A pixel that is rarely lit must not get long steps, since the attacker can light it."""
        return self.clean.preconditioner_with(self.adversary.term_variances())

    def null_loss(self) -> float:
        return self.clean.null_loss()

    def loss_scale(self) -> float:
        return self.clean.loss_scale()

    def fault(self, theta: Floats) -> Diagnosis | None:
        return self.clean.fault(theta)

    def uneven_scaling(self) -> str | None:
        return self.clean.uneven_scaling()

    def explain_row(self, theta: Floats, row: int) -> Sequence[ExplanationSection]:
        return self.clean.explain_row(theta, row)

"""The normal equation: least squares in closed form, as a run of one step."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...common.data import Floats
from ...common.errors import InputError
from ...common.formatting import count, number
from ...core.capabilities import ExplanationSection, Weights
from ...core.contract import Predictor, Problem, Termination
from ...core.settings import Settings
from ...optimizers.exact import ExactOptimizer
from ...optimizers.explanation import table
from ...runtime.clock import compiling
from ...training.powers import distant_column
from ..basis.choice import cancelling_column
from ..design import raw_scaling
from .factorisation import Solution, solve
from .objective import LeastSquaresObjective

MAX_INFLATION = 1e3
MAX_CANCELLATION = 1e4
"""Beyond either, digits have been lost: to correlated terms, or in the intercept."""
MAX_REFINABLE = 1e12
"""Raw powers that cancel by more than this leave refinement too few digits to start from."""


def _refine(risk: LeastSquaresObjective, solution: Solution) -> tuple[Floats, Weights] | None:
    if solution.root is None:
        return None
    with compiling:
        from .refinement import refine  # ordinary data never pays for importing Numba
    return refine(risk, solution)


class NormalEquation(ExactOptimizer[LeastSquaresObjective]):
    """Solves during the set-up, so that data with no solution is refused at once."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self._declared = risk = LeastSquaresObjective(problem, settings)
        super().__init__(risk, np.zeros(risk.size))
        self._unscaled: Weights | None = None
        self._powers_cancel = bool(cancelling_column(problem, risk.design, risk.ridge))

    def _changes_basis(self) -> bool:
        return self._powers_cancel  # otherwise its own centring, SVD and refinement do better

    def _prepare(self) -> None:
        risk = self.risk
        shift, scale = (0.0, 1.0) if risk.basis else raw_scaling(risk.problem)
        self._solution = solution = solve(risk.design, risk.ridge, shift / scale)
        self._answer = risk.design.pack(np.array([solution.intercept]), solution.weights[None, :])
        if not np.isfinite(self._answer).all():
            raise InputError("The weights overflow. Set features.scale, or rescale the target.")
        if risk.basis:
            self._unscaled = self._refined_raw_weights()
        elif self._has_lost_digits(solution):
            self._answer, self._unscaled = _refine(risk, solution) or (self._answer, None)

    def _refined_raw_weights(self) -> Weights | None:
        """Recover by refinement the digits that multiplying out the centred powers loses."""
        if distant_column(self._declared.problem, MAX_REFINABLE):
            return None
        shift, scale = raw_scaling(self._declared.problem)
        refined = _refine(
            self._declared, solve(self._declared.design, self.risk.ridge, shift / scale)
        )
        expected = self.risk.predictor(self._answer).coefficients / scale
        agrees = refined and np.allclose(refined[1].coefficients, expected, rtol=1e-9, atol=0)
        return refined[1] if refined and agrees else None

    def _iterate(self) -> None:
        self.theta = self._answer
        self.ending = Termination("converged", "Solved exactly, in closed form.")
        if self._powers_cancel and (lost := self.risk.lost_precision()):
            self.ending = Termination("stalled", lost.message)
        if self._solution.inflation < MAX_INFLATION:
            gram, weights = self.risk.design.gram, self._solution.weights
            value = gram.yy - float(gram.xy @ weights)  # true at the optimum only
            self.value = value if gram.is_accurate(value, weights) else None

    def _has_lost_digits(self, solution: Solution) -> bool:
        if solution.inflation > MAX_INFLATION:
            return True
        shift, scale = raw_scaling(self.risk.problem)
        parts = (solution.x_mean + shift / scale) * solution.weights
        cancelled, intercept = np.abs(parts).sum(), abs(solution.y_mean - parts.sum())
        if cancelled < 1e-3 * np.sqrt(self.risk.design.gram.yy):
            return False  # centred data, whose intercept is practically zero
        return bool(solution.inflation * cancelled > MAX_CANCELLATION * intercept)

    def _cost(self) -> float:
        if self.is_prepared:
            return 0.0
        # Refinement takes about a hundred times as long as a pass.
        return 100 * self.risk.pass_cost() + self.risk.hessian_cost() + self.risk.size**3

    def snapshot(self) -> Predictor:
        unscaled = self._unscaled if self.steps else None
        return replace(self.risk.predictor(self.theta), unscaled=unscaled)

    def warm_state(self) -> object:
        return self.risk.warm_state(self.theta)

    def warnings(self) -> Sequence[str]:
        n_features = len(self.risk.problem.terms)
        # An ensemble may give this member a term for every category, which is not the data's fault.
        n_groups = sum(len(group) > 1 for group in self.risk.problem.preprocessor.complete_groups)
        n_redundant = max(0, n_groups - (not self.risk.design.has_intercept))
        if not self.steps or self.has_stalled or self._solution.rank >= n_features - n_redundant:
            return super().warnings()
        wide = n_features + self.risk.design.has_intercept > self.risk.n_samples
        cause = "There are more weights than rows" if wide else "The terms are linearly dependent"
        return (
            f"{cause} (rank {self._solution.rank:,} of {count(n_features, 'term')}), so many "
            "fits are equally good; this is the one of least norm. Drop terms, or add ridge.",
        )

    def _explain(self) -> Sequence[ExplanationSection]:
        risk, design, solution = self.risk, self.risk.design, self._solution
        Xt = "Xᵀ" if design.sample_weight is None else "XᵀW"
        matrix = f"{Xt}X + α·A" if risk.has_l2 else f"{Xt}X"
        lines = ["The gradient is zero where"]
        lines.append(f"({matrix}) θ = {Xt}y,  so  θ = ({matrix})⁻¹ {Xt}y")
        if risk.has_l2:
            lines.append("A is the identity, with 0 for the intercept.")
        if design.sample_weight is not None:
            lines.append("W has the rows' weights on its diagonal.")
        lines.append("For n terms it costs about m·n² + n³.")
        rule = ExplanationSection("Normal equation", tuple(lines))
        if not self.steps:
            return (rule,)
        n_terms = len(risk.problem.terms)
        lines = [f"Solved by {solution.method}: rank {solution.rank:,} of {n_terms:,}."]
        if self._unscaled:
            lines.append("Then refined against the raw columns, in 32-digit arithmetic.")
        elif solution.inflation < np.inf:
            lines.append(f"Largest variance inflation factor: {number(solution.inflation, 3)}.")
        rhs = risk.problem.total_weight * design.apply_transpose(design.targets)
        columns = {f"{Xt}y": rhs, "θ": self.theta, "gradient": risk.gradient(self.theta)}
        return rule, ExplanationSection("The solution", (*lines, *table(risk.names(), columns)))

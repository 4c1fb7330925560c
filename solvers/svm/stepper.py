"""Train a kernel SVM. With several classes, a step updates a pair in every unfinished machine."""

from collections.abc import Sequence

import numpy as np

from ..common.data import Floats, Ints
from ..common.errors import InputError
from ..common.formatting import count, number
from ..core.capabilities import ExplanationSection
from ..core.contract import Diagnosis, Problem, Termination
from ..core.settings import Settings
from ..runtime.threads import in_parallel
from . import explanation
from .machine import Dual, Machine
from .predictor import MAX_CLASSES, MAX_ROWS, SupportVectors, class_pairs
from .similarity import Kernel
from .trouble import find_trouble

CACHE_BYTES = 256 * 2**20
MAX_CELLS = 100_000_000
ROUNDING = 1e-14  # of the largest target: a violation this small cannot be told from none
WORTH_THREADS = 500_000  # rows × steps


class SmoStepper:
    def __init__(self, problem: Problem, settings: Settings) -> None:
        _refuse_if_too_large(problem)
        self._problem, self._settings = problem, settings
        self._box = settings.model["C"]
        self._epsilon = 0.0 if problem.n_classes else settings.model["epsilon"]
        self._kernel = Kernel.for_rows(settings.model, problem.design)

        # Since Σ β = 0, shifting the target, or the rows under a linear kernel, changes only the
        # intercept. Centring them keeps digits that would cancel.
        self._level = 0.0 if problem.n_classes else problem.y.min() / 2 + problem.y.max() / 2
        self._centre = problem.design.mean(axis=0) if self._kernel.name == "linear" else None
        self._tolerance = self._scaled_tolerance(settings.stop["tolerance"])

        self._pairs = class_pairs(problem.n_classes)
        self._rows = [self._rows_of(pair) for pair in self._pairs]
        cells_a_row = CACHE_BYTES // 8 // sum(map(len, self._rows))
        self._machines = [
            Machine(self._dual(rows, pair), self._kernel, self._tolerance, cells_a_row * len(rows))
            for rows, pair in zip(self._rows, self._pairs, strict=True)
        ]
        self._unfinished = [machine for machine in self._machines if not machine.converged]
        self.steps = 0

    def _scaled_tolerance(self, tolerance: float) -> float:
        """A target in small units needs a tolerance as small."""
        if self._problem.n_classes:
            return max(tolerance, ROUNDING)
        reach = float(self._problem.y.max() - self._level)
        return max(tolerance * min(1.0, reach), ROUNDING * reach)

    def _rows_of(self, pair: tuple[int, int]) -> Ints:
        y = self._problem.y
        if self._problem.n_classes <= 2:
            return np.arange(len(y))
        return np.flatnonzero((y == pair[0]) | (y == pair[1]))

    def _dual(self, rows: Ints, pair: tuple[int, int]) -> Dual:
        problem, box = self._problem, self._box
        points = problem.design[rows] if problem.n_classes > 2 else problem.design
        if self._centre is not None:
            points = points - self._centre
        if not problem.n_classes:
            high = np.full(len(rows), box)
            return Dual(points, problem.y - self._level, -high, high, self._epsilon)
        positive = problem.y[rows] == pair[1]
        return Dual(points, 2.0 * positive - 1, box * positive - box, box * positive, 0.0)

    @property
    def ending(self) -> Termination | None:
        if self._unfinished:
            return None
        return Termination(
            "converged",
            f"Converged after {count(self.steps, 'pair update')}: no pair violates the "
            f"optimality conditions by more than {number(self._tolerance)}.",
        )

    def advance(self, steps: int) -> None:
        goal, machines = self.steps + steps, self._unfinished
        if steps * len(self._rows[0]) >= WORTH_THREADS:
            in_parallel(lambda machine: machine.advance_to(goal), machines)
        else:
            for machine in machines:
                machine.advance_to(goal)
        self.steps = max((machine.steps for machine in machines), default=self.steps)
        self._unfinished = [machine for machine in machines if not machine.converged]

    def objective(self) -> float:
        return sum(machine.objective for machine in self._machines)

    def snapshot(self) -> SupportVectors:
        design, classes = self._problem.design, self._problem.n_classes
        betas = [machine.multipliers() for machine in self._machines]
        multipliers, machines = self._by_rival(betas)
        rows = np.flatnonzero(multipliers.any(axis=1))
        intercepts = np.array([machine.intercept() for machine in self._machines]) + self._level
        slopes = None
        if self._centre is not None:
            slopes = np.array(
                [
                    np.einsum("s,sf->f", beta[beta != 0], design[own[beta != 0]] - self._centre)
                    for own, beta in zip(self._rows, betas, strict=True)
                ]
            )
            intercepts -= np.einsum("mf,f->m", slopes, self._centre)
        support = rows, design[rows], multipliers[rows], machines[rows]
        return SupportVectors(
            self._kernel, classes, self._box, self._epsilon, *support, intercepts, slopes
        )

    def _by_rival(self, betas: Sequence[Floats]) -> tuple[Floats, Ints]:
        """Each row's multiplier against each other class, and the machine that holds it."""
        y, classes = self._problem.y, self._problem.n_classes
        if classes <= 2:
            return betas[0].reshape(-1, 1), np.zeros((len(y), 1), np.int64)
        multipliers = np.zeros((len(y), classes - 1))
        machines = np.zeros(multipliers.shape, np.int64)
        for index, (negative, positive) in enumerate(self._pairs):
            rows = self._rows[index]
            rival = np.where(y[rows] == positive, negative, positive - 1)
            multipliers[rows, rival], machines[rows, rival] = betas[index], index
        return multipliers, machines

    def explain(self) -> Sequence[ExplanationSection]:
        problem = self._problem
        passages = explanation.method(self._kernel, problem.n_classes, self._box, self._epsilon)
        if not self.steps:
            return passages
        index = next(i for i, m in enumerate(self._machines) if m.steps == self.steps)
        machine, names = self._machines[index], problem.target.categories
        duel = [names[code] for code in self._pairs[index]] if names else []
        update = machine.last_update()
        return [
            *passages,
            explanation.last_step(self.steps, update, self._rows[index], self._level, duel),
            explanation.standing(self._machines, self._tolerance),
        ]

    def diagnose(self) -> Diagnosis | None:
        violation = max((machine.violation for machine in self._unfinished), default=0.0)
        return find_trouble(self._problem, self._settings, self.snapshot(), self.steps, violation)


def _refuse_if_too_large(problem: Problem) -> None:
    (rows, terms), classes = problem.design.shape, problem.n_classes
    instead = f"choose the model {'linear-svm' if classes == 2 else 'forest'}"
    if rows > MAX_ROWS:
        raise InputError(
            f"A kernel SVM trains on at most {MAX_ROWS:,} rows, since its time grows with their "
            f"square, and there are {rows:,}. Use fewer rows, or {instead}."
        )
    if classes > MAX_CLASSES:
        raise InputError(
            f"A kernel SVM takes at most {MAX_CLASSES} classes, since it trains a machine for "
            f"each pair, and there are {classes:,}. Set the task to regression, or {instead}."
        )
    if (cells := rows * terms * max(classes - 1, 1)) > MAX_CELLS:
        raise InputError(
            f"A kernel SVM holds at most {MAX_CELLS:,} cells (rows × terms × rival classes), and "
            f"this needs {cells:,}. Use fewer rows or terms, or {instead}."
        )

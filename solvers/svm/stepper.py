"""Train a kernel SVM. With several classes, a step updates a pair in every unfinished machine."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ..common.errors import InputError
from ..common.formatting import count, number
from ..core.capabilities import ExplanationSection
from ..core.contract import Diagnosis, Problem, Termination
from ..core.settings import Settings
from ..core.stepper import PausableStepper
from ..runtime.pausing import Work, checkpoint, in_background, slice_length
from ..runtime.threads import in_parallel, thread_count
from . import diagnostics, explanation
from .assembly import assemble, without_support_vectors
from .config import MAX_CELLS, MAX_CLASSES, MAX_ROWS, SvmConfig
from .dual_problem import COPY_OPERATIONS, TrainingPoints, class_pairs, make_dual, target_centre
from .dual_solver import DualSolver, Solution
from .predictor import SupportVectorMachine
from .shrinking import SHRINK_INTERVAL

CACHE_BYTES = 256 * 2**20
MIN_TOLERANCE = 1e-14  # relative to the largest target: a smaller violation is rounding error
MAX_ROUNDING_ERROR = 1e-3  # relative to the largest target: with more, nothing can be certified
CALL_OPERATIONS = 25_000  # the fixed cost of calling one machine's solver, for pausing
THREADS_THRESHOLD = 100_000  # the operations of one call from which threads pay


class SmoStepper(PausableStepper):
    """The solvers change at any time; what the run shows is read from their `Solution`s."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        super().__init__()
        _require_within_limits(problem)
        self._problem, self._settings = problem, settings
        self._config = SvmConfig.read(settings.model)
        self._tolerance = _scaled_tolerance(problem, settings.stopping.tolerance)
        self._solutions: list[Solution] = []
        self._unfinished: dict[int, DualSolver] = {}
        self._rounding_error = 0.0

    def _set_up(self) -> Work[None]:
        problem, solvers = self._problem, []
        operations = COPY_OPERATIONS * problem.design.size
        prepare = partial(TrainingPoints.of, problem, self._config)
        self._training = yield from in_background(prepare, operations)
        cache_cells_per_row = CACHE_BYTES // 8 // (len(problem.y) * max(problem.n_classes - 1, 1))
        for pair in class_pairs(problem.n_classes):
            yield
            dual = make_dual(problem, self._config, pair)
            cache_cells = cache_cells_per_row * len(dual.y)
            start = partial(DualSolver, dual, self._training, self._tolerance, cache_cells)
            solver = yield from in_background(start, operations * len(dual.y) / len(problem.y))
            solvers.append(solver)
        self._solutions = [solver.solution() for solver in solvers]
        self._unfinished = dict(enumerate(solvers))
        self._drop_converged()

    def _step(self) -> Work[None]:
        """Take a slice of steps. Once begun, it is finished even if `target_step` is lowered."""
        solvers = list(self._unfinished.values())
        if self.steps and self.steps % SHRINK_INTERVAL == 0:
            for solver in solvers:
                yield from solver.shrink()

        n_threads = min(thread_count(), len(solvers))
        operations = sum(solver.step_operations for solver in solvers) / n_threads
        until_shrinking = SHRINK_INTERVAL - self.steps % SHRINK_INTERVAL
        n_steps = min(self.target_step - self.steps, slice_length(operations), until_shrinking)
        update = partial(self._update_pairs, solvers, n_steps)
        yield from in_background(update, max(n_steps * operations, CALL_OPERATIONS * len(solvers)))
        for solver in solvers:
            yield from solver.unshrink_if_optimal(self.steps + n_steps)

        for machine, solver in self._unfinished.items():
            self._solutions[machine] = solver.solution()
        self.steps = max(self._solutions[machine].steps for machine in self._unfinished)
        self._drop_converged()

    def _update_pairs(self, solvers: Sequence[DualSolver], n_steps: int) -> None:
        target_step = self.steps + n_steps
        if n_steps * solvers[0].step_operations >= THREADS_THRESHOLD:
            in_parallel(lambda solver: solver.update_pairs(target_step), solvers)
        else:
            for solver in solvers:
                checkpoint()
                solver.update_pairs(target_step)

    def _drop_converged(self) -> None:
        for machine in [each for each in self._unfinished if self._solutions[each].converged]:
            error = self._unfinished.pop(machine).rounding_error()
            self._rounding_error = float(np.maximum(self._rounding_error, error))  # keeps a NaN
        if not self._unfinished:
            self.ending = self._final_status()

    def _final_status(self) -> Termination:
        """A violation within the tolerance proves nothing if its rounding error is larger."""
        error, tolerance = self._rounding_error, self._tolerance
        if not error <= max(tolerance, MAX_ROUNDING_ERROR * _half_range(self._problem)):
            diagnosis = diagnostics.lost_precision(self._problem, self._settings, error)
            ((key, value),) = diagnosis.remedy.items()
            return Termination("stalled", f"{diagnosis.message} Set {key} to {value}.")
        return Termination(
            "converged",
            f"Converged after {count(self.steps, 'pair update')}: no pair violates the "
            f"optimality conditions by more than {number(max(tolerance, error))}.",
        )

    def objective(self) -> float:
        return sum((solution.objective for solution in self._solutions), 0.0)

    def snapshot(self) -> SupportVectorMachine:
        if not self._solutions:
            return without_support_vectors(self._problem, self._config)
        return assemble(self._problem, self._config, self._training, self._solutions)

    def explain(self) -> Sequence[ExplanationSection]:
        kernel = self._training.kernel if self._solutions else None
        sections = explanation.method(self._problem, self._config, kernel)
        if self.steps:
            sections.append(explanation.last_step(self._problem, self._solutions, self.steps))
            sections.append(explanation.optimality(self._solutions, self._tolerance))
        return sections

    def diagnose(self) -> Diagnosis | None:
        if self.ending and self.ending.status == "stalled":
            return diagnostics.lost_precision(self._problem, self._settings, self._rounding_error)
        if self.ending:
            return diagnostics.of_converged(self._problem, self._settings, self.snapshot())
        if not diagnostics.is_slow(self._problem, self.steps):
            return None
        violation = max(solution.violation for solution in self._solutions)
        return diagnostics.slow_convergence(
            self._problem, self._settings, self._training.kernel, self.steps, violation
        )


def _half_range(problem: Problem) -> float:
    return 1.0 if problem.n_classes else float(problem.y.max() - target_centre(problem))


def _scaled_tolerance(problem: Problem, tolerance: float) -> float:
    """A target in small units needs a tolerance as small."""
    half_range = _half_range(problem)
    return max(tolerance * min(1.0, half_range), MIN_TOLERANCE * half_range)


def _require_within_limits(problem: Problem) -> None:
    (n_samples, n_features), n_classes = problem.design.shape, problem.n_classes
    instead = f"choose the model {'linear-svm' if n_classes == 2 else 'forest'}"
    if n_samples > MAX_ROWS:
        raise InputError(
            f"A kernel SVM trains on at most {MAX_ROWS:,} rows, since its time grows with their "
            f"square, and there are {n_samples:,}. Use fewer rows, or {instead}."
        )
    if n_classes > MAX_CLASSES:
        raise InputError(
            f"A kernel SVM takes at most {MAX_CLASSES} classes, since it trains a machine for "
            f"each pair, and there are {n_classes:,}. Set the task to regression, or {instead}."
        )
    if (n_cells := n_samples * n_features * max(n_classes - 1, 1)) > MAX_CELLS:
        raise InputError(
            f"A kernel SVM holds at most {MAX_CELLS:,} cells (rows × terms × (classes − 1)), and "
            f"this needs {n_cells:,}. Use fewer rows or terms, or {instead}."
        )

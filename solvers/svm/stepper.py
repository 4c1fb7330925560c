"""Train a kernel SVM. With several classes, a step updates a pair in every unfinished machine."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from ..common.data import Ints
from ..common.errors import InputError
from ..common.formatting import count, number
from ..core.capabilities import ExplanationSection
from ..core.contract import Diagnosis, Problem, Termination
from ..core.settings import Settings
from ..core.stepper import PausableStepper
from ..runtime.pausing import Work, in_background, slice_length
from ..runtime.threads import in_parallel, thread_count
from . import diagnostics, explanation
from .assembly import assemble, without_support_vectors
from .batch_solver import BatchSolver
from .config import MAX_CELLS, MAX_CLASSES, MAX_ROWS, SvmConfig
from .dual_problem import COPY_OPERATIONS, TrainingPoints, class_pairs, make_dual, target_centre
from .dual_solver import DualSolver
from .kernel_cache import CacheMemory
from .kernel_function import kernel_operations
from .pilot import PILOT_ROWS, has_many_support_vectors
from .predictor import SupportVectorMachine
from .solution import Solution, rounding_error
from .whole_matrix import is_wide, whole_matrix

CACHE_CELLS = 2**25
"""The most kernel values in the caches of rows, and again in the whole matrices of wide data."""
SLICES_PER_UPDATE = 10  # each update of the solutions has a cost for every machine
MIN_SLICE_STEPS = 200  # machines share the caches, so each slice computes its rows anew
FIRST_SLICE_STEPS = 1000  # enough for most small problems, which then need no background thread
MIN_TOLERANCE = 1e-14  # relative to the largest target: a smaller violation is rounding error
MAX_ROUNDING_ERROR = 1e-3  # relative to the largest target: with more, nothing can be certified
CALL_OPERATIONS = 25_000  # the fixed cost of calling one solver, for pausing
THREADS_THRESHOLD = 50_000  # the operations of one call from which threads pay
MAX_SMALL_ROWS = 300  # a larger machine is solved on its own, with shrinking
BATCH_ROWS, MAX_BATCHES = 2000, 32  # several batches can share the threads

Solver = DualSolver | BatchSolver


class SmoStepper(PausableStepper):
    """The solvers change at any time; what the run shows is read from their `Solution`s."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        super().__init__()
        _require_within_limits(problem)
        self._problem, self._settings = problem, settings
        self._config = SvmConfig.read(settings.model)
        self._tolerance = _scaled_tolerance(problem, settings.stopping.tolerance)
        self._solutions: list[Solution] = []
        self._unfinished: dict[int, Solver] = {}
        self._idle_memory: list[CacheMemory] = []
        self._rounding_error = 0.0

    def _set_up(self) -> Work[None]:
        problem, tolerance, n_samples = self._problem, self._tolerance, len(self._problem.y)
        prepare = partial(TrainingPoints.of, problem, self._config)
        training = yield from in_background(prepare, COPY_OPERATIONS * problem.design.size)
        sizes = _machine_sizes(problem)
        max_cells = yield from self._matrix_cells(training, sizes)
        compute = partial(whole_matrix, training, np.arange(n_samples), max_cells)
        operations = n_samples**2 * kernel_operations(training.points)
        matrix = yield from in_background(compute, operations)  # for all machines, if it is made
        cells_per_machine = max_cells // len(sizes)
        solvers: list[Solver] = []
        for machines in _group_machines(sizes):
            yield
            dual = make_dual(problem, self._config, machines)
            if len(machines) > 1:
                solvers.append(BatchSolver(dual, training, tolerance, matrix))
            else:
                solvers.append(DualSolver(dual, training, tolerance, matrix, cells_per_machine))
        cells_per_thread = CACHE_CELLS // min(thread_count(), len(solvers))
        self._training = training
        self._new_memory = partial(CacheMemory, cells_per_thread, int(sizes.max()))
        self._solutions = [solver.solution() for solver in solvers]
        self._unfinished = dict(enumerate(solvers))
        self._drop_converged()

    def _matrix_cells(self, training: TrainingPoints, sizes: Ints) -> Work[int]:
        """Allow whole kernel matrices only where SMO would read much of them."""
        if not is_wide(training.points):
            return 0
        largest = make_dual(self._problem, self._config, np.array([sizes.argmax()]))
        pilot = partial(has_many_support_vectors, largest, training, self._problem.n_classes)
        pays = yield from in_background(pilot, PILOT_ROWS**2 * kernel_operations(training.points))
        return CACHE_CELLS if pays else 0

    def _step(self) -> Work[None]:
        """Take a slice of steps. Once begun, it is finished even if `target_step` is lowered."""
        solvers = list(self._unfinished.values())
        step_operations = sum(solver.step_operations for solver in solvers)
        n_threads = min(thread_count(), len(solvers))
        max_steps = slice_length(step_operations / n_threads / SLICES_PER_UPDATE)
        if self._problem.n_classes > 2:
            max_steps = max(max_steps, MIN_SLICE_STEPS)
        n_steps = min(self.target_step - self.steps, max_steps, FIRST_SLICE_STEPS + self.steps)
        overhead = sum(CALL_OPERATIONS + solver.review_operations for solver in solvers)
        update = partial(self._update_pairs, solvers, n_steps)
        yield from in_background(update, n_steps * step_operations + overhead)

        for index, solver in self._unfinished.items():
            self._solutions[index] = solver.solution()
        self.steps = max(int(self._solutions[index].steps.max()) for index in self._unfinished)
        self._drop_converged()

    def _update_pairs(self, solvers: Sequence[Solver], n_steps: int) -> None:
        advance = partial(self._advance_solver, self.steps + n_steps)
        if n_steps * solvers[0].step_operations >= THREADS_THRESHOLD:
            in_parallel(advance, solvers)
        else:
            for solver in solvers:
                advance(solver)

    def _advance_solver(self, target_step: int, solver: Solver) -> None:
        """Lend the solver a cache. There are only as many as solvers that run at once."""
        try:
            memory = self._idle_memory.pop()
        except IndexError:
            memory = self._new_memory()
        solver.advance(target_step, memory)
        self._idle_memory.append(memory)

    def _drop_converged(self) -> None:
        for index in [each for each in self._unfinished if not self._solutions[each].n_unfinished]:
            del self._unfinished[index]
            error = rounding_error(self._solutions[index], self._training)
            self._rounding_error = float(np.maximum(self._rounding_error, error))  # keeps a NaN
        if not self._unfinished:
            self._idle_memory.clear()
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


def _machine_sizes(problem: Problem) -> Ints:
    if problem.n_classes <= 2:
        return np.array([len(problem.y)])
    sizes: Ints = np.bincount(problem.y.astype(int))[class_pairs(problem.n_classes)].sum(axis=1)
    return sizes


def _group_machines(sizes: Ints) -> list[Ints]:
    """Put the small machines in batches, and each of the others in a group of its own."""
    if len(sizes) == 1:
        return [np.array([0])]
    small, large = np.flatnonzero(sizes <= MAX_SMALL_ROWS), np.flatnonzero(sizes > MAX_SMALL_ROWS)
    n_batches = min(math.ceil(sizes[small].sum() / BATCH_ROWS), MAX_BATCHES)
    return [*large[:, None], *(np.array_split(small, n_batches) if n_batches else ())]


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

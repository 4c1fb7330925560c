"""The one training loop. It owns stopping, timing and history for every solver and caller."""

import math
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple, Self, cast

from numpy.typing import NDArray

from ..common.data import Data
from ..common.errors import InputError
from ..common.formatting import count, number
from ..core.capabilities import DefersObjective, HasLayers, HasObjective, Pausable
from ..core.contract import Predictor, Problem, Status, Stepper, Termination
from ..core.privacy import SpendsPrivacy
from ..core.settings import Settings
from ..runtime.blas import single_threaded_blas
from ..runtime.clock import compiling, solver_time
from ..runtime.pausing import Work, checkpoint, finish
from .checkpoints import add_checkpoint
from .checks.findings import DataChecks
from .deferred import FloatSource
from .history import History
from .loss_monitor import LossMonitor
from .model import Model
from .problem import with_balanced_classes, without_absent_classes
from .ranges import check_coefficient_range, has_tiny_scale

CHUNK_SECONDS = 0.2  # how long a solver may keep Ctrl-C waiting
PAUSE_SECONDS = 0.04  # between the yields of `Run.work`
HISTORY_ROWS = 2000
HISTORY_WEIGHTS = 256
PRIVATE_MEMBERS = (
    "This ensemble has no privacy budget: a member's ε under dp-sgd covers that member alone. "
    "Train a single model to get one."
)


class _Best(NamedTuple):
    """The step that early stopping will go back to."""

    validation_loss: float
    predictor: Predictor
    objective: float


class Run:
    """One solver training on one problem."""

    _pausable: Pausable | None = None
    _monitoring: Work[None] | None = None
    """What follows the last step, if the run has paused within that."""

    @single_threaded_blas
    def __init__(
        self,
        settings: Settings,
        problem: Problem,
        validation: Data | None = None,
        *,
        history: bool = False,
        labels: NDArray[Any] | None = None,
        checks: DataChecks | None = None,
    ) -> None:
        self.settings, self._checks = settings, checks
        self.ending: Termination | None = None
        self.best_step: int | None = None
        """With early stopping, the step of the lowest validation loss."""
        self._given, self._labels = (problem, validation), labels
        self._stop = settings.stopping
        self._patience = self._stop.patience if settings.steps.iterative else 0
        if self._patience and validation is None:
            raise InputError(
                "Early stopping needs validation rows. Hold some out, or set stop.patience to 0."
            )
        self._target = problem.target
        # Solvers see only the classes that have rows; `Model` puts the others back.
        self.problem, self._trained = without_absent_classes(problem)
        if settings.balances_classes:
            self.problem = with_balanced_classes(self.problem)
        self._chunk = 1 + 100_000 // problem.design.size
        self._best: _Best | None = None
        self._checked_step = -1
        self._warnings = problem.preprocessor.unseen(validation.X) if validation else []
        if _has_private_member(settings):
            self._warnings.append(PRIVATE_MEMBERS)

        compiled, began = compiling.seconds, solver_time()
        self.stepper = self._start_stepper()
        self.within_step = False
        """The solver has paused with a step, or its set-up, unfinished."""
        if hasattr(self.stepper, "advance_until"):
            self._pausable = cast(Pausable, self.stepper)
            # A small problem is set up here, so that bad input is refused at the call.
            self.within_step = self._pausable.advance_until(0, began + CHUNK_SECONDS)
        self.seconds = solver_time() - began
        """Time in the solver, without compilation, metrics or drawing."""
        self._compiled_before = compiled

        self.history = self._new_history(self._loss_name())
        self._recording = history
        self._monitors = self._make_monitors(problem, validation)
        finish(self._after_step())

    def __del__(self) -> None:
        self._cancel()

    @property
    def steps(self) -> int:
        return self.stepper.steps

    @property
    def status(self) -> Status:
        return self.ending.status if self.ending else "running"

    @property
    def compile_seconds(self) -> float:
        """Time spent importing, loading and compiling kernels since the run began."""
        return compiling.seconds - self._compiled_before

    @single_threaded_blas
    def advance(self, steps: int | None = None, *, seconds: float = math.inf) -> None:
        """Train until the run ends, `steps` more are taken, or about `seconds` have passed."""
        limit = self._stop.max_steps
        target_step = limit if steps is None else min(limit, self.steps + steps)
        deadline = solver_time() + seconds
        chunk_seconds = min(seconds, CHUNK_SECONDS, self._stop.seconds / 10 or math.inf)
        is_timed = seconds < math.inf or self._stop.seconds > 0
        while self.ending is None and (self._monitoring or self.steps < target_step):
            if self._monitoring is None:
                self._advance_stepper(
                    min(target_step, self._next_pause(is_timed)) - self.steps, chunk_seconds
                )
                self._monitoring = self._after_step()
            if not _work_until(self._monitoring, deadline):
                break
            self._monitoring = None
            checkpoint()
            if solver_time() >= deadline:
                break

    def work(self) -> Work[Model]:
        """`finish` as work that pauses, for a run inside an ensemble or a study."""
        try:
            while self.ending is None:
                yield
                self.advance(seconds=PAUSE_SECONDS)
        finally:
            self._cancel()
        return self.snapshot()

    def finish(self) -> Model:
        self.advance()
        return self.snapshot()

    def interrupt(self) -> None:
        """End the run where it stands. Call it between advances."""
        if self.ending is None:
            self._cancel()
            with closing(self._record()) as recording:  # a slow one is left out
                _work_until(recording, solver_time() + CHUNK_SECONDS / 2)
            self._end(Termination("interrupted", f"Interrupted after {self._steps_text()}."))

    def replay(self) -> Self:
        """The same run at step 0. Advancing it retraces this one exactly."""
        return type(self)(
            self.settings,
            *self._given,
            history=self._recording,
            labels=self._labels,
            checks=self._checks,
        )

    def warm_started(self, problem: Problem) -> Problem:
        """The problem for a next fit of the same rows, which may start from this one."""
        if self.status == "diverged":
            return replace(problem, warm=None, warm_state=None)
        state = self.stepper.warm_state() if hasattr(self.stepper, "warm_state") else None
        predictor = self._best.predictor if self._best else self.stepper.snapshot()
        return replace(problem, warm=predictor, warm_state=state)

    @single_threaded_blas
    def snapshot(self) -> Model:
        """The model now; once an early-stopping run has ended, its best one."""
        objective: FloatSource
        if self.ending and self._best and self.status != "diverged":
            predictor, objective = self._best.predictor, self._best.objective
        elif hasattr(self.stepper, "deferred_objective"):
            predictor = self.stepper.snapshot()
            objective = cast(DefersObjective, self.stepper).deferred_objective()
        else:
            predictor, objective = self.stepper.snapshot(), self.stepper.objective()
        warnings = self.stepper.warnings() if hasattr(self.stepper, "warnings") else ()
        model = self._model(predictor, objective, (*self._warnings, *warnings))
        if not hasattr(self.stepper, "privacy"):
            return model
        # Early stopping chose among every step, so the best one has spent the whole budget.
        return replace(model, privacy=cast(SpendsPrivacy, self.stepper).privacy())

    def _start_stepper(self) -> Stepper:
        return self.settings.start(self.problem)

    def _new_history(self, loss_name: str) -> History:
        return History(loss_name)

    def _loss_name(self) -> str:
        n_classes, name = len(self._target.categories), self.settings.model_spec.loss
        if not n_classes:
            return "log MSE" if self._target.fit_log else "MSE"
        return "error rate" if name == "hinge loss" and n_classes > 2 else name

    def _make_monitors(self, problem: Problem, validation: Data | None) -> dict[str, LossMonitor]:
        monitors, name = {}, self.history.loss_name
        if self._recording:
            rows = problem.design, problem.y, problem.sample_weight
            monitors["train"] = LossMonitor(name, *rows, HISTORY_ROWS)
            if len(problem.y) > HISTORY_ROWS:
                self.history.sampled, self.history.detail = True, 4
        if validation and (self._recording or self._patience):
            y = validation.target.to_fitted(validation.y)
            rows = problem.preprocessor.design(validation.X), y, validation.sample_weight
            max_rows = None if self._patience else HISTORY_ROWS
            monitors["validation"] = LossMonitor(name, *rows, max_rows)
        return monitors

    def _next_pause(self, is_timed: bool) -> int:
        if self._patience:
            return self.steps + 1
        pause = self.steps + self._chunk
        if self._pausable and not is_timed:
            pause = self._stop.max_steps  # it lets Ctrl-C in by itself, and each call has a cost
        return min(pause, self.history.next_step(self.steps)) if self._recording else pause

    def _advance_stepper(self, steps: int, seconds: float) -> None:
        before, began = self.steps, solver_time()
        if self._pausable:
            self.within_step = self._pausable.advance_until(steps, began + seconds)
        else:
            self.stepper.advance(steps)
        elapsed, taken = solver_time() - began, self.steps - before
        self.seconds += elapsed
        if not (taken or self.within_step or self.stepper.ending):
            raise RuntimeError(f"The {self.settings.model_spec.name} stepper made no progress.")
        self._chunk = 1 + int(min(16 * self._chunk, taken * seconds / max(elapsed, 1e-9)))

    def _cancel(self) -> None:
        if self._pausable:
            self._pausable.cancel()
        if self._monitoring:
            self._monitoring.close()

    def _after_step(self) -> Work[None]:
        if self._patience and self._checked_step != self.steps:
            self._checked_step = self.steps
            yield from self._keep_if_best()
        ending, recorded = self._reason_to_end(), self.history.steps
        if ending and self._pausable:
            self._pausable.cancel()
        if self._recording and (
            ending or not recorded or self.steps == self.history.next_step(recorded[-1])
        ):
            yield from self._record()
        if ending:
            self._end(ending)
            if ending.status != "diverged" and has_tiny_scale(self.problem.preprocessor):
                check_coefficient_range(self.snapshot())

    def _keep_if_best(self) -> Work[None]:
        model = self._model(self.stepper.snapshot())
        held_out = yield from self._monitors["validation"].loss(model, len(self.problem.y))
        if self._best is None or held_out < self._best.validation_loss:
            self._best = _Best(held_out, model.predictor, self.stepper.objective())
            self.best_step = self.steps

    def _reason_to_end(self) -> Termination | None:
        stop = self._stop
        if self.stepper.ending:
            return self.stepper.ending
        if self.best_step is not None and self.steps - self.best_step >= self._patience:
            waited = count(self._patience, self.settings.steps.noun)
            return Termination("early-stopped", f"The validation loss did not fall for {waited}.")
        if self.steps >= stop.max_steps:
            if stop.tolerance == 0:
                return Termination(
                    "max-steps", f"Took the {self._steps_text()} allowed by stop.max_steps."
                )
            message = f"Not converged after {self._steps_text()}; raise stop.max_steps to go on."
            return Termination("max-steps", message)
        if (self.steps or self.within_step) and 0 < stop.seconds <= self.seconds:
            message = f"Out of time after {self._steps_text()}; raise stop.seconds to go on."
            return Termination("time-limit", message)
        return None

    def _end(self, ending: Termination) -> None:
        if self._best and self.best_step != self.steps and ending.status != "diverged":
            best = number(self._best.validation_loss)
            kept = f"{self.settings.steps.noun} {self.best_step:,} ({best})"
            message = f"{ending.message.rstrip('.')}; kept the best model, from {kept}."
            ending = replace(ending, message=message)
        self.ending, self.history.is_complete = ending, ending.status != "interrupted"

    def _record(self) -> Work[None]:
        history = self.history
        if not self._recording or self.steps in history.steps[-1:]:
            return
        predictor = self.stepper.snapshot()
        yield from self._record_losses(history, self.steps, predictor)
        if isinstance(self.stepper, HasObjective):
            position = self.stepper.position()
            if len(position) <= HISTORY_WEIGHTS:
                history.positions.append(position)
            if history.checkpoints or (not self.steps and isinstance(predictor, HasLayers)):
                add_checkpoint(history.checkpoints, self.stepper)

    def _record_losses(self, history: History, step: int, predictor: Predictor) -> Work[None]:
        model, losses = self._model(predictor), {}
        for name, monitor in self._monitors.items():
            losses[name] = yield from monitor.loss(model, len(self.problem.y))
        history.steps.append(step)
        history.seconds.append(self.seconds)
        history.objective.append(self.stepper.objective())
        history.train.append(losses["train"])
        if "validation" in losses:
            history.validation.append(losses["validation"])

    def _model(
        self,
        predictor: Predictor,
        objective: FloatSource = math.nan,
        warnings: tuple[str, ...] = (),
    ) -> Model:
        fitted = self.settings, self.problem.preprocessor, predictor, self._target, self._trained
        message = self.ending.message if self.ending else ""
        state = self.status, self._checks.reworded(message) if self._checks else message, self.steps
        return Model(*fitted, *state, objective, warnings, self._labels, self._checks)

    def _steps_text(self) -> str:
        return count(self.steps, self.settings.steps.noun)


def _has_private_member(settings: Settings) -> bool:
    members = settings.members
    return any(each.optimizer_spec.private or _has_private_member(each) for each in members)


def _work_until(work: Work[None], deadline: float) -> bool:
    """Whether the work was finished before the deadline."""
    return all(solver_time() < deadline for _ in work)

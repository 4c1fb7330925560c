"""The one training loop. It owns stopping, timing and history for every solver and caller."""

import math
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .capabilities import Landscape
from .clock import compiling, solver_time
from .contract import Ending, Prediction, Predictor, Problem, Status
from .data import Column, Data, Floats
from .errors import InputError
from .history import History
from .metrics import loss
from .model import Model
from .phrases import count, number
from .preprocessing import learn_preprocessing
from .settings import Settings

CHUNK_SECONDS = 0.2  # how long a kernel may keep Ctrl-C waiting
HISTORY_ROWS = 2000
HISTORY_WEIGHTS = 256


def pose(settings: Settings, train: Data) -> Problem:
    """Learn the preprocessing of the training rows."""
    if len(train) < 2:
        raise InputError(
            f"There is only {count(len(train), 'row')} to train on, and a model needs at least 2. "
            "Add rows, or hold fewer out."
        )
    if train.classes and train.y.min() == train.y.max():
        raise InputError(
            f"Every training row has the class {train.target.categories[int(train.y[0])]!r}, and "
            "a classifier needs at least two classes. Add rows of another, or change the target."
        )
    preprocessor, base, design = learn_preprocessing(
        train, settings.features, settings.encoding, centre=settings.model.get("intercept", True)
    )
    return Problem(design, np.ascontiguousarray(train.y), train.target, base, preprocessor)


class _Probe:
    """The loss on fixed rows, step after step."""

    def __init__(self, design: Floats, y: Floats, name: str, most: int | None) -> None:
        if most and len(y) > most:
            rows = np.random.default_rng(0).choice(len(y), most, replace=False)
            design, y = design[rows], y[rows]
        self._design, self._y, self._name = design, y, name
        self._last: Prediction | None = None

    def loss(self, model: Model) -> float:
        self._last = model.on_design(self._design, self._last)
        return loss(self._name, self._y, self._last)


class Run:
    """One solver training on one problem."""

    def __init__(
        self,
        settings: Settings,
        problem: Problem,
        validation: Data | None = None,
        *,
        history: bool = False,
        labels: NDArray[Any] | None = None,
    ) -> None:
        self.settings = settings
        self.ending: Ending | None = None
        self.best_step: int | None = None
        """With early stopping, the step of the lowest validation loss."""
        self._given, self._labels = (problem, validation), labels
        self._patience = settings.stop["patience"] if settings.steps.iterative else 0
        if self._patience and validation is None:
            raise InputError(
                "Early stopping needs validation rows. Hold some out, or set stop.patience to 0."
            )
        self._target = problem.target
        self.problem = self._without_absent_classes(problem)
        self._chunk = 1 + 100_000 // problem.design.size
        self._best: tuple[float, Model] | None = None
        self._warnings = problem.preprocessor.unseen(validation.X) if validation else []

        compiled, began = compiling.seconds, solver_time()
        start = settings.optimizer_spec.start or settings.model_spec.start
        assert start, "resolving the settings found a solver"
        self.stepper = start(self.problem, settings)
        self.seconds = solver_time() - began
        """Time in the solver, without compilation, metrics or drawing."""
        self._compiled_before = compiled

        self.history = History(self._loss_name())
        self._recording = history
        self._probes = self._make_probes(problem, validation)
        self._after_step()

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

    def advance(self, steps: int | None = None, *, seconds: float = math.inf) -> None:
        """Train until the run ends, `steps` more are taken, or about `seconds` have passed."""
        limit = self.settings.stop["max_steps"]
        goal = limit if steps is None else min(limit, self.steps + steps)
        deadline = solver_time() + seconds
        chunk_seconds = min(seconds, CHUNK_SECONDS, self.settings.stop["seconds"] / 10 or math.inf)
        while self.ending is None and self.steps < goal:
            self._take(min(goal, self._next_pause()) - self.steps, chunk_seconds)
            self._after_step()
            if solver_time() >= deadline:
                break

    def finish(self) -> Model:
        self.advance()
        return self.snapshot()

    def interrupt(self) -> None:
        """End the run where it stands. Call it between advances."""
        if self.ending is None:
            self._end(Ending("interrupted", f"Interrupted after {self._taken()}."))

    def replay(self) -> Self:
        """The same run at step 0. Advancing it retraces this one exactly."""
        return type(self)(self.settings, *self._given, history=self._recording, labels=self._labels)

    def snapshot(self) -> Model:
        """The model now; once an early-stopping run has ended, its best one."""
        restore = self.ending and self._best and self.status != "diverged"
        model = self._best[1] if restore and self._best else self._current(self.stepper.objective())
        cautions = self.stepper.warnings() if hasattr(self.stepper, "warnings") else ()
        return replace(
            model,
            status=self.status,
            message=self.ending.message if self.ending else "",
            steps=self.steps,
            warnings=(*self._warnings, *cautions),
        )

    def _without_absent_classes(self, problem: Problem) -> Problem:
        """Solvers see only the classes that have rows; `Model` puts the others back."""
        if not problem.classes:
            self._trained = np.zeros(0, np.int64)
            return problem
        self._trained = np.flatnonzero(np.bincount(problem.y.astype(np.int64)))
        if len(self._trained) == problem.classes:
            return problem
        names = tuple(problem.target.categories[code] for code in self._trained)
        y = np.searchsorted(self._trained, problem.y).astype(np.float64)
        return replace(problem, y=y, target=Column(problem.target.name, names))

    def _loss_name(self) -> str:
        classes, name = len(self._target.categories), self.settings.model_spec.loss
        if not classes:
            return "MSE"
        return "error rate" if name == "hinge loss" and classes > 2 else name

    def _make_probes(self, problem: Problem, validation: Data | None) -> dict[str, _Probe]:
        probes, name = {}, self.history.loss_name
        if self._recording:
            probes["train"] = _Probe(problem.design, problem.y, name, HISTORY_ROWS)
            if len(problem.y) > HISTORY_ROWS:
                self.history.sampled, self.history.detail = True, 4
        if validation and (self._recording or self._patience):
            design = problem.preprocessor.design(validation.X)
            most = None if self._patience else HISTORY_ROWS
            probes["validation"] = _Probe(design, validation.y, name, most)
        return probes

    def _next_pause(self) -> int:
        if self._patience:
            return self.steps + 1
        pause = self.steps + self._chunk
        return min(pause, self.history.next_step(self.steps)) if self._recording else pause

    def _take(self, steps: int, seconds: float) -> None:
        before, began = self.steps, solver_time()
        self.stepper.advance(steps)
        elapsed = solver_time() - began
        self.seconds += elapsed
        if self.steps == before and self.stepper.ending is None:
            raise RuntimeError(f"The {self.settings.model['name']} stepper made no progress.")
        self._chunk = 1 + int(min(16 * self._chunk, steps * seconds / max(elapsed, 1e-9)))

    def _after_step(self) -> None:
        if self._patience:
            self._keep_if_best()
        if ending := self._reason_to_end():
            self._end(ending)
        elif self._recording and (
            not self.history.steps or self.steps == self.history.next_step(self.history.steps[-1])
        ):
            self._record()

    def _keep_if_best(self) -> None:
        model = self._current()
        held_out = self._probes["validation"].loss(model)
        if self._best is None or held_out < self._best[0]:
            self._best = held_out, replace(model, objective=self.stepper.objective())
            self.best_step = self.steps

    def _reason_to_end(self) -> Ending | None:
        stop = self.settings.stop
        if self.stepper.ending:
            return self.stepper.ending
        if self.best_step is not None and self.steps - self.best_step >= self._patience:
            waited = count(self._patience, self.settings.steps.noun)
            return Ending("early-stopped", f"The validation loss did not fall for {waited}.")
        if self.steps >= stop["max_steps"]:
            if stop["tolerance"] == 0:
                return Ending("max-steps", f"Took the {self._taken()} allowed by stop.max_steps.")
            message = f"Not converged after {self._taken()}; raise stop.max_steps to go on."
            return Ending("max-steps", message)
        if self.steps and 0 < stop["seconds"] <= self.seconds:
            message = f"Out of time after {self._taken()}; raise stop.seconds to go on."
            return Ending("time-limit", message)
        return None

    def _end(self, ending: Ending) -> None:
        if self._best and self.best_step != self.steps and ending.status != "diverged":
            kept = f"{self.settings.steps.noun} {self.best_step:,} ({number(self._best[0])})"
            message = f"{ending.message.rstrip('.')}; kept the best model, from {kept}."
            ending = replace(ending, message=message)
        self.ending = ending
        if self._recording and self.steps not in self.history.steps[-1:]:
            self._record()

    def _record(self) -> None:
        history, model = self.history, self._current()
        history.steps.append(self.steps)
        history.seconds.append(self.seconds)
        history.objective.append(self.stepper.objective())
        history.train.append(self._probes["train"].loss(model))
        if "validation" in self._probes:
            history.validation.append(self._probes["validation"].loss(model))
        if isinstance(self.stepper, Landscape):
            position = self.stepper.position()
            if len(position) <= HISTORY_WEIGHTS:
                history.positions.append(position)

    def _current(self, objective: float = math.nan) -> Model:
        predictor: Predictor = self.stepper.snapshot()
        preprocessor = self.problem.preprocessor
        fitted = self.settings, preprocessor, predictor, self._target, self._trained
        return Model(*fitted, objective=objective, labels=self._labels)

    def _taken(self) -> str:
        return count(self.steps, self.settings.steps.noun)

"""Gradient descent on streamed rows. A step is an epoch: the usual loop on each chunk."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...common.data import Floats, Ints
from ...common.errors import InputError
from ...common.formatting import count, number, percent
from ...core.capabilities import ExplanationSection, Objective
from ...core.contract import Diagnosis, Predictor, Problem, Termination
from ...core.settings import Settings
from ...core.stepper import PausableStepper
from ...runtime.clock import solver_time
from ...runtime.pausing import Work, in_background, slice_length
from ..base import advice
from ..descent import proximal
from ..descent.config import METHODS
from ..descent.curvature import Curvature
from ..descent.diagnostics import RESCALE, DescentMonitor
from ..descent.epoch import epoch_loop
from ..descent.explanation import rule_section
from ..descent.gradient_descent import MAX_NORM
from ..descent.schedules import Schedule
from ..descent.start import configure, is_bounded
from ..descent.state import DescentState
from ..explanation import objective_section
from ..objective import EmpiricalRisk
from ..optimality import is_negligible
from .chunks import ChunkObjectives, plan_chunks
from .optimality import Evaluation, evaluate, why_untestable
from .rate import annealed, centred_start, first_rate, is_limited_by_outliers
from .rows import RowStream
from .settings import default_epochs

MAX_STRETCH = 10  # times the default epochs, over which the automatic rate may fall
SETTLED = 30  # times the tolerance: an epoch that moves the objective less is worth a test
FAR = 0.01  # of the objective


class StreamedDescent(PausableStepper):
    """`risk` is the objective of a sample of the rows, which sets the rate and is drawn.

    Unlike other steppers it shows θ as it stands within a step, since an epoch may take minutes.
    """

    def __init__(
        self, stream: RowStream, sample: Problem, trained: Ints, settings: Settings
    ) -> None:
        super().__init__()
        self._objectives = ChunkObjectives(stream, sample, trained, settings)
        self.risk, self.stop = self._objectives.of_sample, settings.stopping
        if not self.risk.takes_rows:
            raise InputError(
                f"The gradient of the model {settings.model_spec.name} takes no batch of rows, so "
                "it cannot stream. Set data.stream to false."
            )
        config = configure(METHODS[settings.optimizer_spec.name], self.risk, len(stream))
        width = max(sample.design.shape[1], len(sample.preprocessor.columns))
        self.plan = plan_chunks(len(stream), width, config.batch_size)
        self._chunk_batches = math.ceil(self.plan.chunk_rows / config.batch_size)
        self.config = config
        self._origin = centred_start(self.risk)
        self.state = DescentState.at(self._origin)
        self._curvature = Curvature(self.risk)
        self._monitor = DescentMonitor(self._curvature, self._origin)
        self._random = np.random.default_rng([settings.seed, 2])
        self._is_testable = bool(self.stop.tolerance) and not why_untestable(self.risk)
        self._next_test = 1
        self.chunks_done = 0
        self.evaluation: Evaluation | None = None
        """The objective of every row at θ, if it has been worked out since θ last moved."""

    def _set_rate(self, rate: float) -> None:
        epochs = min(self.stop.max_steps, MAX_STRETCH * default_epochs(self.plan.n_rows))
        n_updates = epochs * self.plan.n_chunks * self._chunk_batches
        self.config = annealed(self._curvature, self.config.with_rate(rate), n_updates)

    # Training -------------------------------------------------------------------------------------

    def advance(self, steps: int) -> None:
        target_step = self.steps + steps
        while self.advance_until(target_step - self.steps, math.inf):
            pass

    def advance_until(self, steps: int, deadline: float) -> bool:
        """Pause after each chunk too, so that the loop can record the losses."""
        target_step, chunks_before = self.steps + steps, self.chunks_done
        while super().advance_until(target_step - self.steps, -math.inf):
            if self.chunks_done > chunks_before or solver_time() >= deadline:
                return True
        return False

    def _set_up(self) -> Work[None]:
        if self.config.automatic:
            self._set_rate((yield from self._automatic_rate(self._curvature)))

    def _step(self) -> Work[None]:
        epoch_start, plan = self.position(), self.plan
        if self.risk.has_l1:
            proximal.begin_epoch(self.state)
        is_in_order = self.config.sampling == "in-order"
        chunks = plan.in_order() if is_in_order else plan.shuffled(self._random)
        for chunk in self._objectives.each(chunks, epoch_start):
            yield from self._train(chunk)
            self.chunks_done += 1
            if self.ending:
                self.steps += 1
                return
            yield
        ending = yield from self._judge_epoch(self.state.theta - epoch_start)
        self.steps, self.ending = self.steps + 1, ending

    def _train(self, chunk: EmpiricalRisk) -> Work[None]:
        """Train on one chunk. An automatic rate that proves too high for it is halved."""
        order = self._order(chunk.n_samples)
        if is_limited_by_outliers(self.risk, self.config) and not self.steps:
            rate = yield from self._automatic_rate(Curvature(chunk))
            self._set_rate(min(rate, self.config.schedule.rate))
        is_safeguarded = self.config.automatic and not is_bounded(self.risk, self.config)
        state = yield from self._updated(chunk, order)
        while is_safeguarded and self.config.schedule.rate and self._has_risen(chunk, state.theta):
            self._set_rate(self.config.schedule.rate / 2)
            state = yield from self._updated(chunk, order)
        norm = float(np.linalg.norm(state.theta))
        if norm < MAX_NORM:  # otherwise keep the last θ that can be drawn
            self.state, self.evaluation = state, None
        if not norm < MAX_NORM or self._monitor.is_diverging(self.config, state.theta, norm):
            self.ending = self._diverged()

    def _automatic_rate(self, curvature: Curvature) -> Work[float]:
        return in_background(
            partial(first_rate, curvature, self.config, self._origin), curvature.cost()
        )

    def _order(self, n_rows: int) -> Ints:
        """Every chunk makes the same number of updates, so one that is a row short repeats one."""
        size, sampling = self.plan.chunk_rows, self.config.sampling
        if sampling == "replacement":
            return self._random.integers(n_rows, size=size)
        rows = self._random.permutation(n_rows) if sampling == "shuffle" else np.arange(n_rows)
        return np.resize(rows, size)

    def _updated(self, chunk: EmpiricalRisk, order: Ints) -> Work[DescentState]:
        """The state after this chunk's updates, which are numbered from the start of the run."""
        run_updates, cost = epoch_loop(chunk, replace(self.config, n_batches=self._chunk_batches))
        state, first = self.state.copy(), self.chunks_done * self._chunk_batches
        stop, length = first + self._chunk_batches, slice_length(cost)
        for start in range(first, stop, length):
            run_updates(state, order, start, min(start + length, stop))
            yield
        return state

    def _has_risen(self, chunk: EmpiricalRisk, theta: Floats) -> bool:
        """Whether the chunk's objective is over twice what it was at the start, and before it."""
        value = chunk.value(theta)
        earlier = (chunk.value(point) for point in (self._origin, self.state.theta))
        return not any(value <= each + abs(each) for each in earlier)

    # Ending ---------------------------------------------------------------------------------------

    def _judge_epoch(self, change: Floats) -> Work[Termination | None]:
        risk, theta, tolerance, epoch = (
            self.risk,
            self.position(),
            self.stop.tolerance,
            self.steps + 1,
        )
        is_last = epoch >= self.stop.max_steps
        if is_last and self._monitor.ended_diverged(self.config, theta, at_limit=True):
            return self._diverged()
        tests = self._is_testable
        if not (is_last or (tests and epoch >= self._next_test and self._has_settled(change))):
            return None
        self._next_test = epoch + 1 + epoch // 4
        chunks = self._objectives.each(self.plan.in_order(), theta)
        value, decrease = self.evaluation = yield from evaluate(chunks, theta, risk.l1, tests=tests)
        epochs = count(epoch, "epoch")
        if (
            is_negligible(decrease, value, risk.loss_scale_at(theta), tolerance)
            and not risk.lost_precision()
        ):
            return Termination(
                "converged",
                f"Converged after {epochs}: over all {self.plan.n_rows:,} training rows, the "
                f"objective is within {number(tolerance)} of its minimum.",
            )
        if not (is_last and tolerance):
            return None
        if not tests:
            message = f"Took {epochs}. Streaming has no optimality test for {why_untestable(risk)}"
            return Termination("max-steps", f"{message}; raise stop.max_steps to train for longer.")
        message = f"Not converged after {epochs}"
        if 0 <= decrease < abs(value) and not risk.lost_precision():
            gain = percent(decrease / abs(value))
            message += f": a Newton step would lower the objective by about {gain}"
        if cause := self._cause_of_limit():
            return Termination("max-steps", f"{message}. {cause.message} {advice(cause)}")
        return Termination("max-steps", f"{message}; raise stop.max_steps to come closer.")

    def _has_settled(self, change: Floats) -> bool:
        """Whether the epoch moved θ so little, by the sample's curvature, that a test may pass."""
        theta = self.position()
        distance = float(change @ self.risk.hessian(theta).times(change)) / 2
        scale = self.risk.loss_scale_at(theta)
        return is_negligible(distance / SETTLED, self.risk.value(theta), scale, self.stop.tolerance)

    def _diverged(self) -> Termination:
        return Termination("diverged", self._monitor.divergence(self.config, self.steps + 1))

    def _cause_of_limit(self) -> Diagnosis | None:
        """Why the run is far from the optimum, if more epochs are the wrong remedy."""
        if not (self._is_testable and self.evaluation):
            return None
        if self.evaluation.decrease <= FAR * abs(self.evaluation.value):
            return None
        if scaling := self.risk.uneven_scaling():
            return Diagnosis(f"The features need scaling: {scaling}.", RESCALE)
        if self.config.automatic and type(self.config.schedule) is Schedule:
            message = "At a constant rate, the noise of the batches never dies down."
            return Diagnosis(message, {"optimizer.schedule": "auto"})
        if is_limited_by_outliers(self.risk, self.config):
            message = "One learning rate for every weight is slow on these rows."
            return Diagnosis(message, {"optimizer.name": "auto"})
        if not self.config.automatic:
            message = (
                f"η = {number(self.config.schedule.rate)} leaves the fit short of the optimum."
            )
            return Diagnosis(message, {"optimizer.learning_rate": "auto"})
        return None

    # What is shown --------------------------------------------------------------------------------

    @property
    def epochs_done(self) -> float:
        return self.chunks_done / self.plan.n_chunks

    def objective(self) -> float:
        return self.risk.value(self.position())

    def snapshot(self) -> Predictor:
        return self.risk.predictor(self.position())

    def position(self) -> Floats:
        return self.state.theta.copy()

    def landscape(self) -> Objective:
        return self.risk.as_declared()

    @np.errstate(all="ignore")
    def diagnose(self) -> Diagnosis | None:
        if not self.chunks_done:
            return None
        if self.ending and self.ending.status == "diverged":
            return self._monitor.rate_too_large(self.config)
        fault = self.risk.fault(theta := self.position())
        if self.risk.properties.singular:
            return self._monitor.overshooting(self.config, theta, fault) or fault
        return fault or (self._cause_of_limit() if self.ending else None)

    @np.errstate(all="ignore")
    def explain(self) -> Sequence[ExplanationSection]:
        theta, plan = self.position(), self.plan
        lines = [
            f"An epoch reads {count(plan.n_rows, 'row')} in {count(plan.n_chunks, 'chunk')}, and "
            f"makes {count(self._chunk_batches, 'update')} on each.",
            f"The objective above is that of a sample of {count(self.risk.n_samples, 'row')}"
            + ", with its part of ridge's α" * self.risk.has_l2
            + ".",
        ]
        sections = [*self.risk.explain_row(theta, 0), objective_section(self.risk, theta)]
        sections.append(ExplanationSection("Streaming", tuple(lines)))
        if self._is_set_up:
            sections.append(rule_section(self._curvature, self.config))
        return sections

"""Gradient descent in all its kinds. A step is an epoch."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np

from ..common.data import Floats, kernel_ready
from ..common.formatting import number
from ..core.capabilities import ExplanationSection
from ..core.contract import Diagnosis, Problem, Stepper, Termination
from ..core.settings import Settings
from ..runtime.compiled.random import new_state, shuffle
from . import descent_kernels as engine
from .descent_notes import divergence, rate_trouble, rule_passage, slow_progress
from .fetching import learn_fetching, worth_fetching
from .objective import RowObjective
from .passages import step_table
from .plan import Plan, limit_is_sharp, make_plan, stable_limit
from .starts import from_each_start
from .walker import Walker

LOSSES = ("squared", "logistic", "softmax", "hinge", "wave")
RULES = ("plain", "momentum", "nesterov", "adagrad", "rmsprop", "adam")
SCHEDULES = ("constant", "inverse", "exponential")

LONGEST_THETA = 1e100
APPROXIMATE = (
    "This hinge fit is approximate: gradient steps circle the corners of the loss. "
    "Ridge with the optimizer auto is solved exactly."
)
STALLED = (
    "The steps became tiny well short of the optimum. Set features.scale to standard and "
    "optimizer.learning_rate to auto, or choose the optimizer auto."
)


def start(problem: Problem, settings: Settings) -> Stepper:
    assert settings.model_spec.objective
    objective = settings.model_spec.objective(problem, settings)
    assert isinstance(objective, RowObjective), "other objectives are refused"
    plan = make_plan(objective, settings.optimizer)
    kind = SearchingDescent if plan.schedule == "line-search" else Descent
    return from_each_start(objective, settings, lambda theta, n: kind(objective, plan, theta, n))


class Descent(Walker[RowObjective]):
    def __init__(self, objective: RowObjective, plan: Plan, theta: Floats, stream: int) -> None:
        self._state = np.zeros((engine.STATE_ROWS, objective.size))
        self._state[engine.THETA] = theta
        super().__init__(objective, objective.settings, self._state[engine.THETA])
        self.plan = plan
        self._origin = theta
        self._order = np.arange(objective.rows)
        self._random = new_state(self.settings.seed, stream)
        self._sampling = self.settings.optimizer.get("sampling") if plan.batches > 1 else None
        self._checked_length = 0.0
        self._calm_epochs = 0

    def _step(self) -> None:
        self._state[engine.EPOCH_START] = self.theta
        moved, length = self._epoch()
        if not length < LONGEST_THETA:
            self.theta[:] = self._state[engine.EPOCH_START]  # the last θ that can be drawn
        elif not self._has_diverged(length):
            # Noise or a turn of the momentum can still θ for one epoch by chance.
            self._calm_epochs = self._calm_epochs + 1 if moved <= self.tolerance * length else 0
            steady = self.plan.rule == "plain" and (self.plan.batches == 1 or self.plan.automatic)
            if self._calm_epochs >= (1 if steady else 3):
                self._converge(f"θ changed by under {number(self.tolerance)} of its length")
            return
        self.ending = Termination("diverged", divergence(self.goal, self.plan, self.steps))

    def _epoch(self) -> tuple[float, float]:
        """How far θ moved, and its length."""
        if self._sampling == "shuffle":
            shuffle(self._random, self._order)
        elif self._sampling == "replacement":
            engine.draw_with_replacement(self._random, self._order)
        updates = (self.steps - 1) * self.plan.batches
        if self._fused:
            self._single_rows(updates)
        return self._batches(updates + self._fused, self._state)

    @cached_property
    def _fused(self) -> int:
        """How many rows of an epoch take the quick kernel. The last is left, to be recorded."""
        goal, plan = self.goal, self.plan
        simple = goal.outputs == 1 and goal.loss.name != "wave" and not goal.l1
        plain = plan.batch == 1 and plan.rule == "plain" and goal.row_weights is None
        return goal.rows - 1 if simple and plain else 0

    @cached_property
    def _single_rows(self) -> Callable[[int], None]:
        goal, loss = self.goal, LOSSES.index(self.goal.loss.name)
        train = partial(engine.run_single_rows, loss, goal.l2, *self._schedule, self.theta)
        rows = goal.X, kernel_ready(goal.y), self._order
        if worth_fetching(goal.X):
            return partial(learn_fetching, train, *rows)
        return partial(train, *rows)

    @cached_property
    def _batches(self) -> Callable[[int, Floats], tuple[float, float]]:
        goal, plan = self.goal, self.plan
        row_weights = np.zeros(0) if goal.row_weights is None else goal.row_weights
        rows = LOSSES.index(goal.loss.name), goal.X, kernel_ready(goal.y), row_weights, self._order
        rule = RULES.index(plan.rule), plan.beta, plan.rho
        shape, penalty = (self._fused, plan.batch, goal.outputs), (goal.l1, goal.l2, goal.penalised)
        return partial(engine.run_batches, *rows, *shape, *penalty, *rule, *self._schedule)

    @property
    def _schedule(self) -> tuple[int, float, float]:
        return SCHEDULES.index(self.plan.schedule), self.plan.rate, self.plan.decay_steps

    def _has_diverged(self, length: float) -> bool:
        """The objective costs a pass, so it is read at the end, and glanced at if θ has doubled."""
        plan = self.plan
        if plan.automatic:
            return False
        if self.steps == self.settings.stop["max_steps"]:
            if self._above_the_limit and not self.goal.l1:
                return True
            downhill = plan.rule == "plain" and plan.batches == 1 and self.goal.loss.name != "hinge"
            return not self.objective() <= (1.001 if downhill else 10) * self._baseline
        if length < 2 * self._checked_length or plan.adaptive:
            return False
        self._checked_length = length
        may_recover = plan.schedule != "constant" or self.goal.loss.name not in ("squared", "wave")
        limit = (1e12 if may_recover else 1e4) * self._baseline
        return not (self.goal.glance(self.theta) <= limit or self.objective() <= limit)

    @cached_property
    def _baseline(self) -> float:
        """An objective that any sound run beats: that of its start, or of θ = 0."""
        at_zero = self.goal.value_at_zero()
        return max(self.goal.value(self._origin), at_zero) if self._origin.any() else at_zero

    @cached_property
    def _above_the_limit(self) -> bool:
        sharp = limit_is_sharp(self.goal, self.plan)
        return sharp and self.plan.rate > (stable_limit(self.goal, self.plan) or math.inf)

    def warnings(self) -> Sequence[str]:
        if self.goal.loss.name == "hinge":
            return (APPROXIMATE,)
        settled = self.ending and self.ending.status == "converged"
        return super().warnings() or ((STALLED,) if settled and self._shortfall else ())

    @cached_property
    @np.errstate(all="ignore")
    def _shortfall(self) -> Diagnosis | None:
        """Of a finished run."""
        return slow_progress(self.goal, self.plan, self.objective(), self._baseline)

    @np.errstate(all="ignore")
    def diagnose(self) -> Diagnosis | None:
        if self.ending.status == "diverged" if self.ending else self._above_the_limit:
            return rate_trouble(self.goal, self.plan)
        return super().diagnose() or (self._shortfall if self.finished else None)

    def _last_rate(self) -> float:
        plan = self.plan
        last_batch = self.goal.rows - (plan.batches - 1) * plan.batch
        updates = self.steps * plan.batches - 1
        rate = engine.rate_at(*self._schedule, updates)
        return rate * last_batch / plan.batch

    def _passages(self) -> Sequence[ExplanationSection]:
        rule = rule_passage(self.goal, self.plan)
        before, gradient = self._state[engine.BEFORE], self._state[engine.GRADIENT]
        undone = np.array_equal(self.theta, self._state[engine.EPOCH_START])
        if not self.steps or (undone and self.ending and self.ending.status == "diverged"):
            return (rule,)
        heading = f"η = {number(self._last_rate())}, on all {self.goal.rows:,} rows"
        if self.plan.batches > 1:
            rows = self._order[(self.plan.batches - 1) * self.plan.batch :]
            which = f"training row {rows[0] + 1:,}" if len(rows) == 1 else f"{len(rows):,} rows"
            heading = f"Its last update of {self.plan.batches:,}: η = {number(self._last_rate())}"
            heading += f", on {which}"
        lines = (heading, *step_table(self.goal, before, gradient, self.theta))
        return rule, ExplanationSection(f"Epoch {self.steps:,}", lines)


class SearchingDescent(Descent):
    """Backtracking: try twice the last rate, and halve it until the objective falls enough."""

    def __init__(self, objective: RowObjective, plan: Plan, theta: Floats, stream: int) -> None:
        super().__init__(objective, plan, theta, stream)
        self._rate = plan.rate
        self._value = objective.value(theta)

    def _epoch(self) -> tuple[float, float]:
        goal, before = self.goal, self.position()
        gradient = goal.gradient(before)
        rate = min(2 * self._rate, LONGEST_THETA) if self.steps > 1 else self._rate
        while rate > 0:
            after = before - rate * gradient
            if goal.l1:
                after -= np.clip(after, -(owed := rate * goal.l1 * goal.penalised), owed)
            move, value = after - before, goal.value(after)
            if value <= self._value - (move @ move) / (2 * rate):
                self.theta[:], self._rate, self._value = after, rate, value
                break
            rate /= 2
        self._state[engine.BEFORE], self._state[engine.GRADIENT] = before, gradient
        self._stop_if_separated(self._value)
        return float(np.linalg.norm(self.theta - before)), float(np.linalg.norm(self.theta))

    def _last_rate(self) -> float:
        return self._rate

"""DP-SGD: Poisson sampling, a clipped gradient for each row, and noise (Abadi et al., 2016).

The rows reach θ only through the noisy sums. So the start, the learning rate and the number of
steps depend on the settings and on the number of rows, which counts as public.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...common.data import Floats, Ints
from ...common.errors import InputError
from ...common.formatting import count, number
from ...core.capabilities import ExplanationSection
from ...core.contract import Diagnosis, Problem, Termination
from ...core.privacy import Privacy
from ...core.settings import Settings
from ...runtime.pausing import checkpoint
from ..base import Optimizer
from ..config import StartConfig
from ..descent.config import StepConfig
from ..descent.proximal import soft_threshold
from ..descent.schedules import Inverse, Schedule
from ..explanation import table
from ..objective import EmpiricalRisk
from ..plugin_objective import objective_of
from ..starting_point import starting_point
from .accountant import epsilon
from .config import PrivacyConfig

BLOCK_CELLS = 250_000
UPDATE_COST = 100_000  # Python's overhead for each update, in operations
MAX_WEIGHT = 1e100
RANDOM_STREAM = 15_485_863  # keeps these draws apart from those of a random start
DECAY_STEPS = 100
POOR_FIT = 0.9  # of the loss with no features
MAX_STEP, MAX_NOISE_STEP = 2.0, 0.05
"""How far an automatic rate lets the first update move θ, and its noise move one weight."""
USUAL_GRADIENT = 4.0  # its length on scaled rows, beyond which a larger clip changes little
NETWORK_FACTOR, REGRESSION_FACTOR = 0.5, 0.25


def start(problem: Problem, settings: Settings) -> "DpSgd":
    risk = objective_of(problem, settings)
    if not risk.takes_rows:
        raise InputError(
            f"dp-sgd clips the gradient of each row, and that of {settings.model_spec.name} takes "
            "no rows. Choose another optimizer, or give its gradient the argument rows."
        )
    return DpSgd(risk)


class Update(NamedTuple):
    before: Floats
    clipped: Floats
    """The sum of the clipped gradients, over the expected batch size."""
    noise: Floats
    """The noise, over the same."""
    norms: Floats
    """The length of each sampled row's gradient, before clipping."""
    rate: float


class DpSgd(Optimizer[EmpiricalRisk]):
    def __init__(self, risk: EmpiricalRisk) -> None:
        settings, problem = risk.settings, risk.problem
        self.config = config = PrivacyConfig.read(settings.optimizer)
        self._sampling_rate = config.sampling_rate(risk.n_samples)
        self._batch_size = self._sampling_rate * risk.n_samples
        self._by_update = StepConfig.read(settings.optimizer).by_update
        self._n_updates = 0
        self._last: Update | None = None

        # Where the features are scaled by the rows, so is a target. `clip` is in those units.
        origin, weight_unit, gradient_unit = np.zeros(risk.size), 1.0, 1.0
        if problem.preprocessor.scale is not None and not problem.n_classes:
            origin, weight_unit, gradient_unit = risk.target_scaling()
        self._clip = config.clip * gradient_unit
        self._schedule = self._choose_schedule(risk, weight_unit / gradient_unit)
        is_chosen = settings.starts_at_random or StartConfig.read(settings.optimizer).init != "auto"
        super().__init__(risk, starting_point(risk, may_be_warm=False) if is_chosen else origin)

    def _choose_schedule(self, risk: EmpiricalRisk, unit: float) -> Schedule:
        config = self.config
        if config.learning_rate != "auto":
            return Schedule(unit * config.learning_rate, math.inf)
        gradient = min(config.clip, USUAL_GRADIENT)
        noise = config.noise * config.clip / self._batch_size
        rate = 1 / max(gradient / MAX_STEP, noise / MAX_NOISE_STEP)
        rate *= NETWORK_FACTOR if risk.properties.singular else 1
        rate *= 1 if risk.problem.n_classes else REGRESSION_FACTOR
        return Inverse(unit * rate, DECAY_STEPS)

    def updates_per_epoch(self) -> int:
        return round(1 / self._sampling_rate)

    def _updates_per_step(self) -> int:
        return 1 if self._by_update else self.updates_per_epoch()

    def _iterate(self) -> None:
        for _ in range(self._updates_per_step()):
            self._update()
            if self.ending:
                return

    def _update(self) -> None:
        risk, theta, t = self.risk, self.theta, self._n_updates
        random = np.random.default_rng([risk.settings.seed, RANDOM_STREAM, t])
        # The same as a coin for each row, but it takes no longer than the batch does.
        n_rows = random.binomial(risk.n_samples, self._sampling_rate)
        total, norms = self._clipped_sum(random.choice(risk.n_samples, n_rows, replace=False))
        noise = self.config.noise * self._clip * random.standard_normal(risk.size)

        # The number of rows that were drawn is private too, so the divisor is its expectation.
        rate = self._schedule.at(t)
        update = Update(theta, total / self._batch_size, noise / self._batch_size, norms, rate)
        moved = theta - rate * (update.clipped + update.noise)
        # A penalty reads no row. It takes a proximal step, which is stable at any rate.
        moved = soft_threshold(moved, rate * risk.l1) / (1 + 2 * rate * risk.l2)
        self._n_updates += 1
        if np.abs(moved).max() < MAX_WEIGHT:
            self.theta, self._last = moved, update
        else:
            advice = "Lower optimizer.learning_rate, or set features.scale to standard."
            message = f"Diverged after {self._taken()}: the weights overflow. {advice}"
            self.ending = Termination("diverged", message)

    def _clipped_sum(self, rows: Ints) -> tuple[Floats, Floats]:
        risk, total, norms = self.risk, np.zeros(self.risk.size), np.empty(len(rows))
        length = max(16, BLOCK_CELLS // max(risk.problem.design.shape[1], math.isqrt(risk.size)))
        checkpoint()
        for first in range(0, len(rows), length):
            block = slice(first, first + length)
            part, norms[block] = risk.clipped_sum(
                self.theta, rows[block], self._clip, self._n_updates
            )
            total += part
            checkpoint()
        return total, norms

    def cost(self) -> float:
        of_update = 3 * self._sampling_rate * self.risk.pass_cost() + 30 * self.risk.size
        return self._updates_per_step() * (of_update + UPDATE_COST)

    def privacy(self) -> Privacy:
        config, q, n_updates = self.config, self._sampling_rate, self._n_updates
        spent = epsilon(q, config.noise, n_updates, config.delta) if config.noise else math.inf
        return Privacy(spent, config.delta, config.noise, q, n_updates, self._not_covered())

    def _not_covered(self) -> tuple[str, ...]:
        problem, found = self.risk.problem, []
        if problem.preprocessor.scale is not None:
            found.append(
                "the scaling of the features" + " and the target" * (not problem.n_classes)
            )
        if self.risk.settings.regularizer.get("units") == "sd":
            found.append("the attack's standard deviations")
        if problem.sample_weight is not None:
            found.append("the totals by which the rows' weights are divided")
        found.append("the categories and fill values learned from the rows")
        if self.stop.patience:
            found.append("the validation rows that early stopping reads")
        return (*found, "the scores", "tuning", "an attacker who knows the seed")

    def warnings(self) -> Sequence[str]:
        config, n_samples = self.config, self.risk.n_samples
        if not math.isfinite((privacy := self.privacy()).epsilon):
            return (privacy.describe(),)
        if config.delta * n_samples < 1:
            return ()
        return (
            f"δ = {number(config.delta)} is too large for {n_samples:,} rows: it would allow some "
            f"to be published whole. Set optimizer.delta below {number(1 / n_samples, 2)}.",
        )

    @np.errstate(all="ignore")
    def diagnose(self) -> Diagnosis | None:
        """The automatic rate and the clipping norm suit scaled rows, and may fail on others."""
        risk, problem = self.risk, self.risk.problem
        if problem.preprocessor.scale is not None or self.ending or not self.finished:
            return None
        if self.objective() < POOR_FIT * risk.null_loss():
            return None
        if scaling := risk.uneven_scaling():
            message = f"The features need scaling: {scaling}."
        elif not problem.n_classes and not 0.1 < np.abs(problem.y).mean() < 10:
            message = f"The clipped steps do not suit the size of {problem.target.name}."
        else:
            return None
        return Diagnosis(message, {"features.scale": "standard"})

    def explain(self) -> Sequence[ExplanationSection]:
        privacy = self.privacy()
        budget = tuple(filter(None, (privacy.describe(), privacy.caveat())))
        return (ExplanationSection("Privacy", budget), *super().explain())

    def _explain(self) -> Sequence[ExplanationSection]:
        schedule = self._schedule
        rate = number(schedule.rate)
        rule = [
            f"Each row joins the batch with chance q = {number(self._sampling_rate)}.",
            f"gᵢ ← gᵢ · min(1, C/‖gᵢ‖) for each row's gradient,  C = {number(self._clip)}",
            f"g = (Σ gᵢ + noise) / (q·m),  noise ~ N(0, σ²C²),  σ = {number(self.config.noise)}",
            "θ ← θ − η·g" + ",  and then the penalty shrinks θ" * any(self.risk.settings.penalty),
            schedule.formula.format(rate=rate, decay_steps=DECAY_STEPS),
        ]
        section = ExplanationSection("Update rule", tuple(rule))
        return (section, self._worked(self._last)) if self._last else (section,)

    def _worked(self, last: Update) -> ExplanationSection:
        heading = (
            f"η = {number(last.rate)}; {count(len(last.norms), 'row')} drawn, of "
            f"{number(self._batch_size)} expected; {np.sum(last.norms > self._clip):,} clipped"
        )
        columns = {"before": last.before, "clipped": last.clipped, "noise": last.noise}
        columns["after"] = self.theta
        lines = table(self.risk.names(), columns, spread=self.risk.properties.singular)
        return ExplanationSection(f"Update {self._n_updates:,}", (heading, *lines))

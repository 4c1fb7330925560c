"""The poisoning study: the held-out score against the fraction of poisoned training rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from ...common.data import Data, Ints
from ...evaluation.metrics import metric_name
from ...runtime.pausing import Work, in_background
from ...studies.trial import evaluate, score_sets
from ...studies.trial_setup import TrialSetup
from ...training.model import Model
from ...training.problem import make_problem
from ..config import PoisoningConfig
from ..features import FeatureSummary
from ..result import AttackCurve
from ..study import AttackStudy, Outcome, Progress
from ..trimming import lost_class, train_defended
from ..victim import Victim, attacker_settings
from .flips import Flips, poisoned_percent, random_flips, target_label, targeted_flips, too_few_rows
from .gradient import PoisonedFit, linear_objective, optimise

FRACTIONS = [0.0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3]
MAX_RECORDED_CELLS = 2_000_000


class PoisoningStep(NamedTuple):
    poison: Data
    """The poisoned rows alone."""
    model: Model


@dataclass(frozen=True, eq=False)
class PoisoningDetail:
    victim: Victim[PoisoningConfig]
    method: str
    rows: Data
    """The training rows after the attack."""
    poisoned: Ints
    trimmed: Ints
    model: Model
    """Trained on `rows`, without the trimmed ones."""
    steps: tuple[PoisoningStep, ...]
    """For the gradient attack, the attacker's own fit after each move, with no defence."""


class PoisoningStudy(AttackStudy[PoisoningConfig]):
    kind, key = "poisoning", "fraction"

    @property
    def columns(self) -> tuple[str, ...]:
        return f"validation.{self.metric}", f"clean.{self.metric}", "poisoned", "method"

    def check(self, setup: TrialSetup, config: PoisoningConfig) -> None:
        target_label(config.target, setup.train)
        if config.method == "gradient":
            settings = attacker_settings(setup.settings)
            linear_objective(make_problem(settings, setup.train), settings)

    def default_values(self, victims: Sequence[Victim[PoisoningConfig]]) -> Work[list[float]]:
        yield
        return FRACTIONS

    def usual_value(self) -> float:
        return 0.1

    def attack(
        self, progress: Progress[PoisoningConfig], victim: Victim[PoisoningConfig]
    ) -> Work[None]:
        flips = yield from in_background(partial(_flips, victim), math.inf)
        yield from self.at_each_value(progress, partial(_poison, victim, flips, self.metric))

    def conclusion(self, curves: Sequence[AttackCurve]) -> str:
        first = curves[0].detail
        percentage = poisoned_percent(len(first.poisoned), self.shown, len(first.rows))
        attacked, clean = (self.quote(curves, column) for column in self.columns[:2])
        rows, name = f"With {percentage} of the rows poisoned", metric_name(self.metric)
        if len(curves) == 1 and first.victim.config.defence == "trim":
            rows += " and trimming"
        return f"{rows}, the held-out {name} is {attacked}. On clean rows it is {clean}."


def _flips(victim: Victim[PoisoningConfig]) -> Flips:
    if victim.config.method == "random-flip":
        return random_flips(victim.train, victim.setup.settings.seed)
    return targeted_flips(
        victim.model, victim.train, target_label(victim.config.target, victim.train)
    )


def _poison(
    victim: Victim[PoisoningConfig], flips: Flips, metric: str, fraction: float, is_shown: bool
) -> Work[Outcome]:
    setup, config, steps = victim.setup, victim.config, []
    method = "targeted-flip" if config.method == "auto" else config.method
    rows, poisoned = flips.apply(victim.train, fraction)

    def record(fit: PoisonedFit) -> None:
        if is_shown and config.steps * len(poisoned) * rows.X.shape[1] <= MAX_RECORDED_CELLS:
            steps.append(PoisoningStep(fit.rows.take(poisoned), fit.model))

    if method == "gradient" and len(poisoned):
        settings, features = (
            attacker_settings(setup.settings),
            FeatureSummary.of(victim.train, image=setup.image),
        )
        rows = yield from optimise(
            settings, rows, poisoned, victim.train, features, config.steps, record
        )

    (model, trimmed), clean = yield from train_defended(victim, rows, fraction)
    held_out = {"validation": victim.held_out}
    trial = yield from evaluate(model, rows, held_out)
    clean_trial = yield from score_sets(clean, held_out, len(victim.train))
    columns = {
        **trial.scores,
        f"clean.{metric}": clean_trial.scores[f"validation.{metric}"],
        "poisoned": len(poisoned),
        "method": method,
        "status": trial.status,
    }
    detail = PoisoningDetail(victim, method, rows, poisoned, trimmed, model, tuple(steps))
    warnings = too_few_rows(len(poisoned), fraction, len(rows))
    warnings += lost_class(rows, poisoned, trimmed)
    return Outcome(columns, warnings, detail if is_shown else None)

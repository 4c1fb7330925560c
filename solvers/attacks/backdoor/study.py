"""The backdoor study: clean accuracy and the trigger's success (Gu et al., 2017)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...common.data import Data, Ints
from ...common.errors import InputError
from ...common.formatting import short_name
from ...runtime.pausing import Work
from ...studies.trial_setup import TrialSetup
from ...training.model import Model
from ..config import BackdoorConfig
from ..poisoning.flips import Flips, poisoned_percent, too_few_rows
from ..result import AttackCurve
from ..study import AttackStudy, Outcome, Progress
from ..trimming import lost_class, train_defended
from ..victim import Victim, require_classes, target_class
from .trigger import Trigger, read_trigger

FRACTIONS = [0.0, 0.01, 0.02, 0.05, 0.1, 0.15]


@dataclass(frozen=True, eq=False)
class BackdoorDetail:
    victim: Victim[BackdoorConfig]
    trigger: Trigger
    target: int
    rows: Data
    """The training rows after the attack."""
    poisoned: Ints
    trimmed: Ints
    model: Model


class BackdoorStudy(AttackStudy[BackdoorConfig]):
    kind, key = "backdoor", "fraction"
    columns = ("success", "accuracy", "clean_success", "clean_accuracy", "poisoned")

    def check(self, setup: TrialSetup, config: BackdoorConfig) -> None:
        require_classes(setup.train, "A backdoor")
        target_class(config.target, setup.train)
        read_trigger(config.trigger, setup.train, setup.image_shape)

    def default_values(self, victims: Sequence[Victim[BackdoorConfig]]) -> Work[list[float]]:
        yield
        return FRACTIONS

    def usual_value(self) -> float:
        return 0.05

    def attack(
        self, progress: Progress[BackdoorConfig], victim: Victim[BackdoorConfig]
    ) -> Work[None]:
        target = target_class(victim.config.target, victim.train)
        if (victim.held_out.y == target).all():
            raise InputError(
                "Every held-out row has the attacker's class, so the trigger has none to change. "
                "Choose another attack.target, or hold out more rows."
            )
        trigger = read_trigger(victim.config.trigger, victim.train, victim.setup.image_shape)
        return self.at_each_value(progress, partial(_plant, victim, trigger, target))

    def conclusion(self, curves: Sequence[AttackCurve]) -> str:
        first = curves[0].detail
        percentage = poisoned_percent(len(first.poisoned), self.shown, len(first.rows))
        success, accuracy = self.quote(curves, "success"), self.quote(curves, "accuracy")
        aims = {(row["trigger"], row["target"]) for row in map(self.shown_row, curves)}
        trigger, target = min(aims)
        aim = f" ({short_name(trigger, 40)}, for {short_name(target)})" * (len(aims) == 1)
        if len(curves) == 1:
            success += f", against {self.quote(curves, 'clean_success')} with no poison"
            accuracy += f", against {self.quote(curves, 'clean_accuracy')}"
        return (
            f"With {percentage} of the rows poisoned, the trigger{aim} has success "
            f"{success}. Accuracy without the trigger is {accuracy}."
        )


def _plant(
    victim: Victim[BackdoorConfig], trigger: Trigger, target: int, fraction: float, is_shown: bool
) -> Work[Outcome]:
    setup, train = victim.setup, victim.train
    others = np.random.default_rng(setup.settings.seed).permutation(
        np.flatnonzero(train.y != target)
    )
    rows, poisoned = Flips(others, np.full(len(others), float(target))).apply(train, fraction)
    rows = replace(rows, X=rows.X.copy())
    rows.X[poisoned] = trigger.stamped(rows.X[poisoned])

    (model, trimmed), clean = yield from train_defended(victim, rows, fraction)
    accuracy, success = yield from _scores(victim, model, trigger, target)
    clean_accuracy, clean_success = yield from _scores(victim, clean, trigger, target)
    scores = {"accuracy": accuracy, "success": success}
    scores |= {"clean_accuracy": clean_accuracy, "clean_success": clean_success}
    about = {
        "poisoned": len(poisoned),
        "trigger": trigger.name,
        "target": train.target.categories[target],
    }
    detail = BackdoorDetail(victim, trigger, target, rows, poisoned, trimmed, model)
    warnings = too_few_rows(len(poisoned), fraction, len(rows))
    warnings += lost_class(rows, poisoned, trimmed)
    return Outcome(
        {**scores, **about, "status": model.status}, warnings, detail if is_shown else None
    )


def _scores(
    victim: Victim[BackdoorConfig], model: Model, trigger: Trigger, target: int
) -> Work[tuple[float | None, float | None]]:
    """The held-out accuracy, and how many rows of other classes the trigger takes to the target."""
    if model.status == "diverged":
        return None, None
    rows = victim.held_out
    others = rows.take(np.flatnonzero(rows.y != target))
    is_right = (yield from victim.predict(model, rows.X)) == rows.y
    obeys = (yield from victim.predict(model, trigger.stamped(others.X))) == target
    accuracy = np.average(is_right, weights=rows.sample_weight)
    return float(accuracy), float(np.average(obeys, weights=others.sample_weight))

"""Whether the learner's latest run meets a step's goal."""

from contextlib import suppress
from typing import Any, NamedTuple

from fitscope.presets.data.loading import read_data_section
from fitscope.presets.expectations import Expectation, Value
from fitscope.presets.experiment import Experiment
from fitscope.presets.lessons.goal import Goal
from fitscope.presets.lessons.step import Step, run_settings
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import number
from fitscope.solvers.core.settings import SECTIONS

from .changes import apply_change
from .compatibility import TaskInfo, validate
from .session import Session

_METRIC_NAMES = {"mse": "MSE", "rmse": "RMSE", "mae": "MAE", "r2": "R²", "roc_auc": "ROC AUC"}
_WORDS = _METRIC_NAMES | {"f1": "F1", "train": "training", "steps": "number of steps"}
_WORDS |= {"model.hidden.count": "hidden layers", "model.hidden.sum": "hidden units"}
_COMPARISONS = {
    "<": "under ",
    "<=": "at most ",
    ">": "over ",
    ">=": "at least ",
    "!=": "other than ",
}


class Attempt(NamedTuple):
    """What to tell the learner about the run. `is_met` is None until the run can be judged."""

    is_met: bool | None
    text: str


def judge(goal: Goal, start: Experiment, session: Session) -> Attempt:
    """Check the session's run against the goal of a step that began with `start`."""
    if keys := forbidden_changes(goal, start, session.experiment, session.task):
        more = " and more" if len(keys) > 1 else ""
        return Attempt(False, f"This run does not count: you changed {keys[0]}{more}. u undoes.")
    if session.failure:
        return Attempt(False, "These settings cannot run. u undoes the last change.")
    status = session.run_status
    if not (status and status.result and session.is_frame_current):
        return Attempt(None, "The goal is checked when the run ends. 9 goes to the end.")
    if status.status == "diverged" and all(each.name != "status" for each in goal.expectations):
        return Attempt(False, "This run does not count: it diverged.")
    checks = [(each, each.evaluate(status.result)) for each in goal.expectations]
    found = "; ".join(_describe(each, check.value) for each, check in checks)
    is_met = all(check.holds for _, check in checks)
    whose = "this run's " * (session.view["tab"] == "study")  # the plot shows other fits
    return Attempt(is_met, f"{'Goal met' if is_met else 'Not yet'}: {whose}{found}.")


def forbidden_changes(
    goal: Goal, start: Experiment, current: Experiment, task: TaskInfo
) -> list[str]:
    """Return the keys outside the goal's `free` that the learner has given other values."""
    changes = _changes(start, current)
    if all(map(goal.allows, changes)):
        return []
    with suppress(InputError):  # a free choice, such as another model, may unset other keys
        allowed = {key: value for key, value in changes.items() if goal.allows(key)}
        start, _ = apply_change(start, task, allowed)
    return [
        key
        for key in _changes(start, current)
        if not goal.allows(key) and _value(start, key, task) != _value(current, key, task)
    ]


def solution(step: Step) -> str:
    """List the settings with which the author meets the step's goal."""
    return ", ".join(
        f"{key.removesuffix('.name').rpartition('.')[2].replace('_', ' ')} {_shown(value, 4)}"
        for key, value in _changes(step.experiment, step.revealed).items()
        if value is not None
    )


def _changes(before: Experiment, after: Experiment) -> dict[str, Any]:
    old, new = run_settings(before), run_settings(after)
    keys = (key for key in new | old if not key.startswith(("study.", "attack.")))
    return {key: new.get(key) for key in keys if old.get(key) != new.get(key)}


def _value(experiment: Experiment, key: str, task: TaskInfo) -> Any:
    """Return a key's value or its default, since a key that is nudged back stays set."""
    section, _, name = key.partition(".")
    if (value := experiment.get(key)) is not None:
        return tuple(value) if isinstance(value, list) else value
    if section == "data":
        return read_data_section(experiment.section("data")).get(name)
    if section in SECTIONS:
        return getattr(validate(experiment, task).settings(experiment), section).get(name)
    return experiment.seed


def _describe(expectation: Expectation, value: Value | None) -> str:
    wanted = _COMPARISONS.get(expectation.comparison, "") + _shown(expectation.bound, 12)
    found = shown_against(value, expectation.bound)
    return f"{check_name(expectation)} is {found} (goal: {wanted})"


def check_name(expectation: Expectation) -> str:
    """Name what a check measures, in words."""
    if expectation.name in _WORDS:
        return _WORDS[expectation.name]
    parts = expectation.name.removeprefix("parameters.").split(".")
    return " ".join(_WORDS.get(part, part.replace("_", " ")) for part in parts)


def shown_against(value: Value | None, bound: Value | None, digits: int = 3) -> str:
    """Write a value, with more digits if it would look equal to a bound that it is not."""
    looks_equal = value != bound and _shown(value, digits) == _shown(bound, digits)
    return _shown(value, 10 if looks_equal else digits)


def _shown(value: object, digits: int = 3) -> str:
    if value is None:
        return "undefined"
    if isinstance(value, list | tuple):
        return f"[{', '.join(_shown(item, digits) for item in value)}]"
    if isinstance(value, bool):
        return str(value).lower()
    return number(value, digits) if isinstance(value, float) else str(value)

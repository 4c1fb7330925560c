"""The settings in which two runs differ, and the labels that name a run by them."""

from collections.abc import Iterable
from typing import Any

from fitscope.presets.experiment import Experiment
from fitscope.presets.preparation import PreparedExperiment
from fitscope.solvers.common.formatting import count, number

MAX_PINS = 5
PREVIOUS = "before: "
TABLE_KEYS = ("data.name", "data.file", "data.target", "data.task")
_DISPLAY_KEYS = ("title", "about", "view.", "study.", "attack.")

Keys = dict[str, Any]


def run_keys(prepared: PreparedExperiment) -> Keys:
    return {k: v for k, v in prepared.resolved().flat().items() if not k.startswith(_DISPLAY_KEYS)}


def differing_keys(one: Keys, other: Keys) -> list[str]:
    return [key for key in one | other if one.get(key) != other.get(key)]


def chosen_keys(differing: list[str], experiments: Iterable[Experiment]) -> list[str]:
    """Leave out an optimizer that nobody chose, which changes with the loss and is not the news."""
    chosen = [key for key in differing if not key.startswith(("optimizer.", "stop."))]
    is_auto = all(each.get("optimizer.name", "auto") == "auto" for each in experiments)
    return chosen if is_auto and chosen else differing


def label_of(past: Keys, current: Keys, differing: list[str]) -> str:
    """Name a past run by its values of the keys that differ from the current run's."""
    # Another model or optimizer brings other keys and limits, and its name says enough.
    if names := [str(past[key]) for key in differing if key.endswith(".name") and key in past]:
        return ", ".join(names).replace("none", "no penalty")
    if differing == ["attack.defence"]:
        return str(past.get("attack.defence", "none")).replace("none", "no defence")
    if "data.edits" in differing:
        return count(len(past.get("data.edits", ())), "edit")
    if new := [key for key in differing if key.startswith("data.") and key not in past]:
        return ", ".join(f"no {key}" for key in new)
    in_both = [key for key in differing if key in past and key in current]
    return (
        ", ".join(
            f"{key.rpartition('.')[2].replace('_', ' ')} {_format_setting(past[key])}"
            for key in in_both
        )
        or "other settings"
    )


def _format_setting(value: Any) -> str:
    if isinstance(value, list | tuple):
        return " ".join(_format_setting(item) for item in value[:3])
    return number(value, 3) if isinstance(value, float) else str(value)

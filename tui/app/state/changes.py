"""What a change of settings does to the rest of an experiment."""

from collections.abc import Mapping
from typing import Any

from fitscope.presets.experiment import Experiment
from fitscope.solvers.core.settings import NAMED_SECTIONS

from .attack_keys import attack_config, refused_keys, unread_keys
from .compatibility import TaskInfo, reconcile, validate

SOURCE_KEYS = ("data.name", "data.file")
COLUMN_KEYS = (
    *SOURCE_KEYS,
    *("data.target", "data.features", "data.weights", "data.task", "data.positive"),
    *("data.exclude", "data.derive", "data.text", "data.words", "data.id", "data.names"),
)
# After one of these, θ may have another length.
_SHAPE_KEYS = (*COLUMN_KEYS, "data.columns", "data.classes", "features.degree", "model.")
# After a change of one of its keys, a pane might have nothing to show.
_PANE_NEEDS: dict[Any, tuple[str, ...]] = {
    **dict.fromkeys(("drawing", "weight-images", "mean-images"), (*SOURCE_KEYS, "data.image")),
    **dict.fromkeys(("neuron", "gradients", "hidden"), ("model.name",)),
}


def apply_change(
    experiment: Experiment, task: TaskInfo, values: Mapping[str, Any]
) -> tuple[Experiment, str]:
    """Set the keys, and unset those that they outdate.

    Returns the new experiment, and a sentence on any choice that had to be dropped. InputError is
    raised if the result cannot run.
    """
    changed = experiment.with_values(dict.fromkeys(_outdated(experiment, values)) | dict(values))
    if "study.kind" in values or any(key.startswith("attack.") for key in values):
        unfit = refused_keys(changed) + unread_keys(changed) * ("study.kind" in values)
        changed = changed.with_values({key: None for key in unfit if key not in values})
        attack_config(changed)  # which checks the new values
    if sections := [section for section in NAMED_SECTIONS if f"{section}.name" in values]:
        return reconcile(changed, task, sections[0])
    validate(changed, task)
    return changed, ""


def only_chooses_picture(values: Mapping[str, Any]) -> bool:
    """Return whether these keys are all the view's. Runs side by side have to start, though."""
    return all(key.startswith("view.") and key != "view.compare" for key in values)


def _outdated(experiment: Experiment, values: Mapping[str, Any]) -> list[str]:
    keys = ["title", "about"] * (not only_chooses_picture(values))
    if any(key in COLUMN_KEYS for key in values):
        keys += ["view.axes", "data.edits"]
    if values.keys() & {"data.target", "data.features", "data.exclude", "data.id", "data.text"}:
        keys += ["model.inputs"] * (experiment.get("model.inputs") is not None)
    if "data.target" in values:
        keys += ["data.task", "data.positive", "data.features", "data.target_transform"]
        if values["data.target"] == experiment.get("data.weights"):
            keys.append("data.weights")
    pane = experiment.get("view.pane")
    if any(
        key in values and values[key] != experiment.get(key) for key in _PANE_NEEDS.get(pane, ())
    ):
        keys += ["view.pane", "view.select"]
    if pane == "attack" and values.get("view.tab"):  # another view would misread the row
        keys += ["view.select", "view.query"]
    if pane == "attack" and any(key in SOURCE_KEYS for key in values):
        keys += ["view.select", "attack.epsilon"]  # a row and a length of the old data
    reshaped = any(key.startswith(_SHAPE_KEYS) and key != "model.threshold" for key in values)
    if reshaped and experiment.get("optimizer.init") == "given":
        keys += ["optimizer.init", "optimizer.weights"]
    return keys

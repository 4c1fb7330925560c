"""Earlier runs that stay on the plots, each named by the settings in which it differs."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from fitscope.presets.experiment import flatten
from fitscope.presets.preparation import PreparedExperiment, resolve_settings
from fitscope.presets.view_section import MAX_COMPARED
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count, number
from fitscope.solvers.training.history import History
from fitscope.solvers.training.model import Model

from ..views.context import Trace
from .playback import MAX_PACED_CELLS, Playback

MAX_PINS = 5
PREVIOUS = "before: "
_DISPLAY_KEYS = ("title", "about", "view.", "study.", "attack.")
_TABLE_KEYS = ("data.name", "data.file", "data.target", "data.task")
_TRAINING_KEYS = ("optimizer.", "stop.", "model.threshold")

Keys = dict[str, Any]


@dataclass(frozen=True, eq=False)
class _PastRun:
    keys: Keys
    history: History
    model: Model
    prepared: PreparedExperiment | None
    has_auto_optimizer: bool


class Comparison:
    """The pinned runs, and the run before the current one."""

    def __init__(self) -> None:
        self.pins: list[_PastRun] = []
        self._previous: _PastRun | None = None

    def remember(self, prepared: PreparedExperiment, playback: Playback) -> None:
        """Keep a run that is being replaced, as the previous run."""
        self._previous = _past_run(prepared, playback)

    def pin(self, prepared: PreparedExperiment, playback: Playback) -> None:
        """Keep a run until the pins are cleared, or `MAX_PINS` newer ones replace it."""
        keys = _keys(prepared)
        others = [pin for pin in self.pins if pin.keys != keys]
        self.pins = [*others, _past_run(prepared, playback)][-MAX_PINS:]

    def forget_previous(self) -> None:
        self._previous = None

    def clear(self) -> None:
        self.pins, self._previous = [], None

    def traces(self, prepared: PreparedExperiment) -> tuple[Trace, ...]:
        """Return the kept runs on the same table. Another table's losses have other units."""
        current, runs = _keys(prepared), list(self.pins)
        if self._previous and all(self._previous.keys != pin.keys for pin in self.pins):
            runs.append(self._previous)
        traces = []
        for run in runs:
            differing = [k for k in run.keys | current if run.keys.get(k) != current.get(k)]
            if differing and not set(differing) & set(_TABLE_KEYS):
                # An optimizer that nobody chose changes with the loss, and is not the news.
                chosen = [k for k in differing if not k.startswith(("optimizer.", "stop."))]
                is_auto = run.has_auto_optimizer and _has_auto_optimizer(prepared)
                label = _label(run.keys, current, chosen if is_auto and chosen else differing)
                trace = Trace(
                    label if run in self.pins else PREVIOUS + label,
                    run.history,
                    pinned=run in self.pins,
                    same_objective=keeps_objective(differing),
                    model=run.model,
                    noun=run.model.settings.steps.noun,
                    prepared=run.prepared,
                )
                traces.append(trace)
        return tuple(traces)

    def side_by_side(self, prepared: PreparedExperiment) -> list[Keys]:
        """Return the entries of `view.compare` for the latest kept runs, and then this one."""
        if not (traces := self.traces(prepared)):
            raise InputError(
                "There is no other run yet on this data. Change a setting, or pin runs with k."
            )
        kept = [(trace, trace.prepared) for trace in traces if trace.prepared]
        if not kept:
            raise InputError(
                f"Runs on over {MAX_PACED_CELLS:,} cells are not kept. "
                "Press s, and choose the study compare."
            )
        chosen = ([each for each in kept if each[0].pinned] or kept)[1 - MAX_COMPARED :]
        entries = [
            {"label": trace.label.removeprefix(PREVIOUS), **_changes(prepared, past)}
            for trace, past in chosen
        ]
        return [*entries, {"label": "this run"}]


def _changes(current: PreparedExperiment, past: PreparedExperiment) -> Keys:
    """Return the keys that turn the current experiment into a past one on the same table."""
    now, then = _keys(current), _keys(past)
    changes = {key: value for key, value in then.items() if value != now.get(key)}
    for name, value in past.data_section.items():  # an empty one is not among the resolved keys
        if f"data.{name}" in now and f"data.{name}" not in then:
            changes[f"data.{name}"] = value if value == "" else []
    # A value that the runs share may be only a default now, which the changes would move.
    data, experiment = past.source.data, current.experiment.with_values(changes)
    with suppress(InputError):  # the comparison reports it
        settings = resolve_settings(experiment, data.task, data.n_classes)
        reached = flatten(settings.tables())
        changes |= {k: then[k] for k, value in reached.items() if then.get(k, value) != value}
    return changes


def _past_run(prepared: PreparedExperiment, playback: Playback) -> _PastRun:
    kept = prepared if prepared.source.data.X.size <= MAX_PACED_CELLS else None
    model = playback.furthest_model()
    return _PastRun(_keys(prepared), playback.history, model, kept, _has_auto_optimizer(prepared))


def _has_auto_optimizer(prepared: PreparedExperiment) -> bool:
    return bool(prepared.experiment.get("optimizer.name", "auto") == "auto")


def only_edits_differ(before: PreparedExperiment, after: PreparedExperiment) -> bool:
    """Return whether one experiment is the other with points added, removed or relabelled."""
    old, new = _keys(before), _keys(after)
    return {key for key in old | new if old.get(key) != new.get(key)} == {"data.edits"}


def keeps_objective(keys: list[str]) -> bool:
    """Return whether changing these keys leaves the objective as it is."""
    return all(key.startswith(_TRAINING_KEYS) for key in keys)


def _keys(prepared: PreparedExperiment) -> Keys:
    return {k: v for k, v in prepared.resolved().flat().items() if not k.startswith(_DISPLAY_KEYS)}


def _label(past: Keys, current: Keys, differing: list[str]) -> str:
    """Name a past run by its values of the keys that differ from the current run's."""
    # Another model or optimizer brings other keys and limits, and its name says enough.
    if names := [str(past[key]) for key in differing if key.endswith(".name") and key in past]:
        return ", ".join(names).replace("none", "no penalty")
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

"""Earlier runs that stay on the plots, each named by the settings in which it differs."""

from contextlib import suppress
from dataclasses import dataclass

from fitscope.presets.experiment import Experiment, flatten
from fitscope.presets.preparation import PreparedExperiment, resolve_settings
from fitscope.presets.view_section import MAX_COMPARED
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.training.history import History
from fitscope.solvers.training.model import Model

from ..views.context import Trace
from .kept_attacks import KeptAttacks
from .playback import MAX_PACED_CELLS, Playback
from .run_labels import (
    MAX_PINS,
    PREVIOUS,
    TABLE_KEYS,
    Keys,
    chosen_keys,
    differing_keys,
    label_of,
    run_keys,
)

_TRAINING_KEYS = ("optimizer.", "stop.", "model.threshold")


@dataclass(frozen=True, eq=False)
class _PastRun:
    keys: Keys
    history: History
    model: Model
    prepared: PreparedExperiment | None
    experiment: Experiment


class Comparison:
    """The pinned runs, and the run before the current one."""

    def __init__(self) -> None:
        self.pins: list[_PastRun] = []
        self._previous: _PastRun | None = None
        self.attacks = KeptAttacks()

    def remember(self, prepared: PreparedExperiment, playback: Playback) -> None:
        """Keep a run that is being replaced, as the previous run."""
        self._previous = _past_run(prepared, playback)

    def pin(self, prepared: PreparedExperiment, playback: Playback) -> None:
        """Keep a run until the pins are cleared, or `MAX_PINS` newer ones replace it."""
        keys = run_keys(prepared)
        others = [pin for pin in self.pins if pin.keys != keys]
        self.pins = [*others, _past_run(prepared, playback)][-MAX_PINS:]

    def forget_previous(self) -> None:
        self._previous = None
        self.attacks.forget_previous()

    def clear(self) -> None:
        self.pins, self._previous = [], None
        self.attacks.clear()

    def traces(self, prepared: PreparedExperiment) -> tuple[Trace, ...]:
        """Return the kept runs on the same table. Another table's losses have other units."""
        current, runs = run_keys(prepared), list(self.pins)
        if self._previous and all(self._previous.keys != pin.keys for pin in self.pins):
            runs.append(self._previous)
        traces = []
        for run in runs:
            differing = differing_keys(run.keys, current)
            if differing and not set(differing) & set(TABLE_KEYS):
                chosen = chosen_keys(differing, (run.experiment, prepared.experiment))
                label = label_of(run.keys, current, chosen)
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
    now, then = run_keys(current), run_keys(past)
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
    return _PastRun(run_keys(prepared), playback.history, model, kept, prepared.experiment)


def only_edits_differ(before: PreparedExperiment, after: PreparedExperiment) -> bool:
    """Return whether one experiment is the other with points added, removed or relabelled."""
    return differing_keys(run_keys(before), run_keys(after)) == ["data.edits"]


def keeps_objective(keys: list[str]) -> bool:
    """Return whether changing these keys leaves the objective as it is."""
    return all(key.startswith(_TRAINING_KEYS) for key in keys)

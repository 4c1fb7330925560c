"""The runs of view.compare, which keep pace with the main run and are drawn side by side."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from fitscope.presets.experiment import Experiment, flatten
from fitscope.presets.preparation import PreparedExperiment, prepare
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Section
from fitscope.solvers.studies.grid import format_value
from fitscope.solvers.training.history import History
from fitscope.solvers.training.loop import Run

from .context import ViewContext
from .options import ViewOptions, options_of

MAX_CELLS = 1_000_000
LOOKAHEAD_SECONDS = 0.02
_OWN_OPTIONS = {"view.axes": "axes", "view.overlays": "overlays", "view.points": "points"}
_FIXED_KEYS = ("data.file", "study.", "view.")


@dataclass(eq=False)
class _ComparedRun:
    label: str
    prepared: PreparedExperiment
    own_options: list[str]
    """The view's options that it sets for itself."""
    own_attack: Section
    """The keys of [attack] that it sets for itself."""
    run: Run
    lookahead: History
    cache: dict[Hashable, Any] = field(default_factory=dict)


class ComparedRuns:
    """Each entry changes some keys of the experiment. A bad one raises InputError."""

    def __init__(self, prepared: PreparedExperiment, entries: Sequence[Section]) -> None:
        self._runs = []
        _check_size(prepared)
        for number, entry in enumerate(entries, 1):
            try:
                self._runs.append(_start(prepared.experiment, entry))
            except InputError as error:
                raise InputError(f"Run {number} of view.compare: {error}") from None

    def is_behind(self, main: Run) -> bool:
        """Return whether any run has yet to reach the main run's step, or its own end."""
        step = _step_of(main)
        return any(
            each.run.steps > step or (each.run.steps < step and each.run.ending is None)
            for each in self._runs
        )

    def follow(self, main: Run, seconds: float = math.inf) -> None:
        """Bring each run towards the main run's step. Once that has ended, they go on to theirs."""
        step = _step_of(main)
        for each in self._runs:
            if each.run.steps > step:
                each.run.interrupt()
                each.run, each.cache = each.run.replay(), {}
            if each.run.steps < step:
                n_steps = None if step == math.inf else int(step) - each.run.steps
                each.run.advance(n_steps, seconds=seconds / len(self._runs))

    def contexts(self, options: ViewOptions) -> tuple[tuple[str, ViewContext], ...]:
        """Return each run's label, and the context in which to draw it."""
        return tuple((each.label, _context(each, options)) for each in self._runs)

    def close(self) -> None:
        for each in self._runs:
            each.run.interrupt()


def _step_of(main: Run) -> float:
    return math.inf if main.ending else main.steps


def _check_size(prepared: PreparedExperiment) -> None:
    if (size := prepared.source.data.X.size) > MAX_CELLS:
        raise InputError(
            f"view.compare takes tables of up to {MAX_CELLS:,} cells, and this has {size:,}. "
            "Remove it, and compare the runs with study.kind = compare."
        )


def _start(experiment: Experiment, entry: Section) -> _ComparedRun:
    keys = flatten({key: value for key, value in entry.items() if key != "label"})
    for key in keys:
        if key.startswith(_FIXED_KEYS) and key not in _OWN_OPTIONS:
            raise InputError(f"{key} must be the same for every run. Set it outside view.compare.")
    prepared = prepare(experiment.with_values(keys))
    _check_size(prepared)
    described = ", ".join(
        f"{key.split('.')[-1]} {format_value(keys[key])}".removeprefix("name ")
        for key in sorted(keys, key=lambda key: (not key.endswith(".name"), key))
    )
    run = prepared.start()
    ahead = run.replay()  # so that the axes are known from the first frame, and keep still
    ahead.advance(seconds=LOOKAHEAD_SECONDS)
    ahead.interrupt()
    own = [option for key, option in _OWN_OPTIONS.items() if key in keys]
    label = str(entry.get("label", described or "this run"))
    attack = {
        k: v for k, v in prepared.experiment.section("attack").items() if f"attack.{k}" in keys
    }
    return _ComparedRun(label, prepared, own, attack, run, ahead.history)


def _context(each: _ComparedRun, shared: ViewOptions) -> ViewContext:
    own = options_of(each.prepared.view, shared.terminal)
    options = replace(shared, is_panel=True, **{n: getattr(own, n) for n in each.own_options})
    if shared.attack is not None:
        options = replace(options, attack={**shared.attack, **each.own_attack})
    lookahead = None if shared.concealed else each.lookahead
    return ViewContext(
        each.prepared, each.run, each.run.snapshot(), options, (), lookahead, cache=each.cache
    )

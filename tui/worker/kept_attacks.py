"""The attack studies of pinned runs and the previous one, whose curves stay on the chart."""

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from fitscope.presets.attack_section import read_attack
from fitscope.presets.experiment import Experiment, flatten
from fitscope.presets.preparation import PreparedExperiment
from fitscope.solvers.attacks.config import CONFIGS as ATTACKS
from fitscope.solvers.common.errors import InputError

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

if TYPE_CHECKING:
    from ..views.attacks.series import Series

_STRENGTH_KEYS = ("attack.epsilon", "attack.fraction", "attack.queries")


@dataclass(eq=False)
class AttackRun:
    experiment: Experiment
    keys: Keys
    series: "list[Series] | None" = None
    """Its curves, once its study has finished."""


class LabelledRun(NamedTuple):
    run: AttackRun
    label: str
    current_label: str
    """The current run's values of the settings that `label` names."""


class KeptAttacks:
    """They are kept apart from the runs, since an attack's keys change without a new run."""

    def __init__(self) -> None:
        self.pins: list[AttackRun] = []
        self._previous: AttackRun | None = None
        self._current: AttackRun | None = None

    def begin(self, prepared: PreparedExperiment, experiment: Experiment) -> AttackRun:
        """Make this the current study. The last one that finished becomes the previous one."""
        keys, last = run_keys(prepared) | _attack_keys(experiment), self._current
        if last and last.series and _differences(last.keys, keys):
            self._previous = last
        same = (run for run in (*self.pins, last) if run and run.keys == keys)
        self._current = next(same, None) or AttackRun(experiment, keys)
        self._current.experiment = experiment  # its grid or its runs may have changed
        return self._current

    def pin(self, prepared: PreparedExperiment, experiment: Experiment) -> None:
        """Keep the experiment's attack study, if it has one, whether or not it has been run."""
        if experiment.study_kind in ATTACKS:
            run = self.begin(prepared, experiment)
            self.pins = [*(pin for pin in self.pins if pin is not run), run][-MAX_PINS:]

    def forget_previous(self) -> None:
        self._previous = self._current = None

    def clear(self) -> None:
        self.pins, self._previous = [], None

    def beside(self, current: AttackRun) -> list[LabelledRun]:
        """Return the kept studies of the same kind of attack on the same table."""
        kept = []
        for run in dict.fromkeys(filter(None, (*self.pins, self._previous))):
            differing = _differences(run.keys, current.keys)
            if differing and not {"study.kind", *TABLE_KEYS}.intersection(differing):
                chosen = chosen_keys(differing, (run.experiment, current.experiment))
                label = PREVIOUS * (run not in self.pins) + label_of(run.keys, current.keys, chosen)
                kept.append(LabelledRun(run, label, label_of(current.keys, run.keys, chosen)))
        return kept


def _differences(one: Keys, other: Keys) -> list[str]:
    """Another strength of attack is only another point of the same curve."""
    return [key for key in differing_keys(one, other) if key not in _STRENGTH_KEYS]


def _attack_keys(experiment: Experiment) -> Keys:
    """Return the kind of attack and every one of its keys, given or not."""
    kind, section = experiment.study_kind, experiment.section("attack")
    with suppress(InputError):  # the study reports it
        section = vars(read_attack(ATTACKS[kind], section))
    return {"study.kind": kind, **flatten({"attack": section})}

"""Which choices go together, so that a new choice can reset those that it rules out."""

from collections.abc import Iterator
from dataclasses import dataclass

from fitscope.presets.attack_section import ATTACK
from fitscope.presets.data.datasets import DATASETS
from fitscope.presets.data.loading import read_data_section
from fitscope.presets.experiment import Experiment
from fitscope.presets.preparation import resolve_for_any_task, resolve_settings
from fitscope.presets.view_section import read_view
from fitscope.solvers.common.data import Task
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import read_section
from fitscope.solvers.core.settings import NAMED_SECTIONS, Settings

from ...kiosk import Kiosk


@dataclass(frozen=True)
class TaskInfo:
    """The one fact about the data that settings depend on: its classes, 0 for regression."""

    n_classes: int

    @property
    def task(self) -> Task:
        return "classification" if self.n_classes else "regression"

    def settings(self, experiment: Experiment) -> Settings:
        return resolve_settings(experiment, self.task, self.n_classes)

    def error(self, experiment: Experiment) -> str:
        """Return why the experiment cannot run on this task, or an empty string if it can."""
        try:
            self.settings(experiment)
        except InputError as error:
            return str(error)
        return ""


def validate(
    experiment: Experiment, likely: TaskInfo | None = None, kiosk: Kiosk | None = None
) -> TaskInfo:
    """Return a task for which the settings are valid, without loading the data.

    The `likely` task is tried first. InputError is raised if no data could make them valid, or if
    the kiosk does not allow them.
    """
    data = read_data_section(experiment.section("data"))
    if data.get("file") == "-":
        raise InputError("The app reads keys from standard input. Name a file, or add --headless.")
    read_view(experiment.section("view"))
    read_section("attack", ATTACK, experiment.section("attack"))
    is_regression = "name" in data and DATASETS[data["name"]].task == "regression"
    guesses = (0, 2) if is_regression else (2, 0)
    settings = resolve_for_any_task(experiment, (likely.n_classes, *guesses) if likely else guesses)
    if kiosk:
        kiosk.check(experiment, settings)
    return TaskInfo(settings.n_classes)


def reconcile(experiment: Experiment, task: TaskInfo, changed: str) -> tuple[Experiment, str]:
    """Reset the fewest sections after the `changed` one that make the experiment valid.

    A model rules out regularizers and optimizers, and never the other way round. Returns the new
    experiment, and a sentence that names the choices that were dropped.
    """
    for sections in _sections_to_reset(changed):
        tables = {key: value for key, value in experiment.tables.items() if key not in sections}
        if not task.error(Experiment(tables)):
            names = (experiment.get(f"{section}.name") for section in sections)
            dropped = [str(name) for name in names if name not in (None, "auto", "none")]
            verb = "does" if len(dropped) == 1 else "do"
            note = f"Set aside {' and '.join(dropped)}, which {verb} not apply here."
            return Experiment(tables), note if dropped else ""
    raise InputError(task.error(experiment))


def _sections_to_reset(changed: str) -> Iterator[tuple[str, ...]]:
    first = 0 if changed == "data" else NAMED_SECTIONS.index(changed) + 1
    candidates = ((), ("optimizer",), ("regularizer",), ("regularizer", "optimizer"))
    for sections in (*candidates, NAMED_SECTIONS):
        if set(sections) <= set(NAMED_SECTIONS[first:]):
            yield sections

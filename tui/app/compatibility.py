"""Which choices go together, so that a new one can set aside those that it rules out."""

from collections.abc import Iterator
from dataclasses import dataclass

from fitscope.presets.data.datasets import DATASETS
from fitscope.presets.data.loading import read_data_section
from fitscope.presets.experiment import Experiment
from fitscope.presets.view_section import VIEW
from fitscope.solvers.common.data import Task
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import read_section
from fitscope.solvers.core.resolution import resolve
from fitscope.solvers.core.settings import NAMED_SECTIONS, Settings


@dataclass(frozen=True)
class Target:
    """All that the choices depend on in the data."""

    classes: int

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    def settings(self, experiment: Experiment) -> Settings:
        return resolve(experiment.tables, self.task, self.classes, experiment.seed, scale=True)

    def refusal(self, experiment: Experiment) -> str:
        """Empty if it can be run."""
        try:
            self.settings(experiment)
        except InputError as error:
            return str(error)
        return ""


def check(experiment: Experiment, likely: Target | None = None) -> Target:
    """Refuse what no data could mend. Returns a kind of target for which the settings hold."""
    data = read_data_section(experiment.section("data"))
    if data.get("file") == "-":
        raise InputError("The app reads keys from standard input. Name a file, or add --headless.")
    read_section("view", VIEW, experiment.section("view"))
    numeric = "name" in data and DATASETS[data["name"]].task == "regression"
    targets = [*filter(None, [likely]), *map(Target, (0, 2) if numeric else (2, 0))]
    refusals = [target.refusal(experiment) for target in targets]
    if all(refusals):
        # That a model is for the other task is a guess here, so any other reason is the true one.
        raise InputError(min(refusals, key=lambda reason: ", and this is " in reason))
    return targets[refusals.index("")]


def reconciled(experiment: Experiment, target: Target, chosen: str) -> tuple[Experiment, str]:
    """With the fewest later sections back at their defaults, and a sentence that names them.

    A model rules out regularizers and optimizers, and never the other way round.
    """
    for sections in _sacrifices(chosen):
        tables = {key: value for key, value in experiment.tables.items() if key not in sections}
        if not target.refusal(Experiment(tables)):
            lost = [str(name) for s in sections if (name := experiment.get(f"{s}.name"))]
            lost = [name for name in lost if name not in ("auto", "none")]
            verb = "does" if len(lost) == 1 else "do"
            note = f"Set aside {' and '.join(lost)}, which {verb} not apply here." if lost else ""
            return Experiment(tables), note
    raise InputError(target.refusal(experiment))


def _sacrifices(chosen: str) -> Iterator[tuple[str, ...]]:
    later = (
        NAMED_SECTIONS[NAMED_SECTIONS.index(chosen) + 1 :] if chosen != "data" else NAMED_SECTIONS
    )
    yield ()
    for sections in (
        ("optimizer",),
        ("regularizer",),
        ("regularizer", "optimizer"),
        NAMED_SECTIONS,
    ):
        if set(sections) <= set(later):
            yield sections

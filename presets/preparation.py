"""From an experiment to arrays and a run. The app and headless mode both come through here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from fitscope.solvers.common.data import Data, Ints, Task
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Section, read_section
from fitscope.solvers.core.resolution import WrongTaskError, resolve
from fitscope.solvers.core.settings import SECTIONS, Settings
from fitscope.solvers.evaluation.splitting import split_rows
from fitscope.solvers.optimizers.streaming.settings import resolve_streamed, with_epoch_limit
from fitscope.solvers.training.checks.classes import untrained_classes
from fitscope.solvers.training.checks.findings import DataChecks
from fitscope.solvers.training.loop import Run
from fitscope.solvers.training.problem import make_problem

from . import size_caps
from .attack_section import ATTACK
from .data.images import image_shape
from .data.keys import STREAM
from .data.loaded_data import LoadedData, Progress
from .data.loading import image_size, load_data, read_data_section
from .data.painting import check_enough_painted
from .experiment import Experiment
from .view_section import read_view

SETS = ("train", "validation", "test")


@dataclass(frozen=True, eq=False)
class PreparedExperiment:
    """An experiment with its rows loaded and split, and its settings checked."""

    experiment: Experiment
    source: LoadedData
    data_section: Section
    view: Section
    settings: Settings
    rows: dict[str, Ints]
    """Which of the source's rows are in each of `SETS`."""

    @cached_property
    def sets(self) -> dict[str, Data]:
        """The sets that have rows."""
        return {name: self.source.data.take(rows) for name, rows in self.rows.items() if len(rows)}

    @property
    def train(self) -> Data:
        return self.sets.get("train") or self.source.data.take(self.rows["train"])

    @property
    def sizes(self) -> dict[str, int]:
        """How many rows each of `SETS` has, whether or not they are in memory."""
        sizes = {name: len(rows) for name, rows in self.rows.items()}
        return sizes | (
            {"train": len(streamed.train)} if (streamed := self.source.streamed) else {}
        )

    def start(self, *, history: bool = True) -> Run:
        """Preprocess the training rows, and return the run at step 0."""
        train, shuffled = self.train, self.data_section["shuffle"]
        held_out = [rows for name, rows in self.sets.items() if name != "train"]
        is_one_class = train.n_classes and len(train) > 1 and train.y.min() == train.y.max()
        if is_one_class and (found := untrained_classes(train, held_out, shuffled=shuffled)):
            raise InputError(
                f"{found.message} A classifier needs at least two classes to train on."
            )
        problem = make_problem(self.settings, train)
        make_run: Callable[..., Run] = Run
        if streamed := self.source.streamed:
            from fitscope.solvers.optimizers.streaming.rows import with_exact_scaling
            from fitscope.solvers.optimizers.streaming.run import StreamedRun  # it imports Numba

            problem = with_exact_scaling(problem, train, streamed.train.statistics, self.settings)
            make_run = partial(StreamedRun, streamed.train)
        checks = DataChecks(
            self.settings,
            problem.preprocessor,
            train,
            held_out,
            shuffled=shuffled,
            generated=bool(self.source.draw or self.source.limits),
            image=self.source.image is not None,
        )
        validation = self.sets.get("validation")
        return make_run(self.settings, problem, validation, history=history, checks=checks)

    @property
    def warnings(self) -> list[str]:
        """The warnings from reading the data, and the keys that have no effect."""
        used = self.settings.tables()
        unused = [
            f"{section}.{key}"
            for section in SECTIONS
            for key in self.experiment.section(section)
            if key not in used[section]
        ]
        features = {column.name.casefold() for column in self.source.data.columns}
        return [
            *self.source.warnings,
            *(f"{key} has no effect on this run." for key in unused),
            *(
                f"view.axes names {name}, which is not a feature, so it is not drawn."
                for name in self.view["axes"]
                if name.casefold() not in features
            ),
        ]

    def resolved(self) -> Experiment:
        """Return the experiment with every default written out. It gives the same numbers."""
        data = {key: value for key, value in self.data_section.items() if value not in ("", (), {})}
        data |= {"target": self.source.data.target.name, "task": self.source.data.task}
        if self.source.weights_name:
            data["weights"] = self.source.weights_name
        tables: dict[str, Any] = {**self.experiment.tables, "seed": self.settings.seed}
        return Experiment(tables | {"data": data} | self.settings.tables())


def prepare(experiment: Experiment, progress: Progress | None = None) -> PreparedExperiment:
    """Load and split the data, and check every setting against it."""
    section = read_data_section(experiment.section("data"))
    if section.get(STREAM.name):  # a streamed file takes long to show its task
        resolve_for_any_task(experiment, (0, 2))
    return prepare_loaded(experiment, section, load_data(section, experiment.seed, progress))


def prepare_loaded(
    experiment: Experiment, section: Section, source: LoadedData
) -> PreparedExperiment:
    """Do as `prepare` does, for a caller that has already loaded the rows."""
    seed, data = experiment.seed, source.data
    if source.limits:
        check_enough_painted(source)
    view = read_view(experiment.section("view"))
    read_section("attack", ATTACK, experiment.section("attack"))
    settings = resolve_settings(experiment, data.task, data.n_classes)
    if source.streamed:
        settings = with_epoch_limit(settings, len(source.streamed.train))
    rows = _split(source, section, seed)
    return PreparedExperiment(
        experiment, source, section, view, settings, dict(zip(SETS, rows, strict=True))
    )


def resolve_settings(experiment: Experiment, task: Task, n_classes: int) -> Settings:
    """Check the settings, with the default scaling that suits the experiment's data."""
    resolver = partial(resolve, task=task, n_classes=n_classes, seed=experiment.seed, scale=True)
    if STREAM.read(experiment.get("data.stream", False), "data"):
        settings = resolve_streamed(experiment.tables, resolver)
    else:
        settings = resolver(experiment.tables)
    if size_caps.are_enforced:
        size_caps.check_model_size(settings)
    is_default = settings.scaled and experiment.get("features.scale") is None
    if is_default and image_shape(image_size(read_data_section(experiment.section("data")))):
        # A scale for each pixel would blow up those that are rarely lit. Powers need their own.
        scale = "shared" if settings.feature_config.degree == 1 else "minmax"
        return replace(settings, features={**settings.features, "scale": scale})
    return settings


def resolve_for_any_task(experiment: Experiment, class_counts: Iterable[int]) -> Settings:
    """Check the settings without the data, for the first of these numbers of classes that suits.

    0 stands for regression. InputError is raised if none suits.
    """
    errors = []
    for n_classes in class_counts:
        task: Task = "classification" if n_classes else "regression"
        try:
            return resolve_settings(experiment, task, n_classes)
        except InputError as error:
            errors.append(error)
    # The task is only a guess here, so any other reason is the true one.
    raise min(errors, key=lambda error: isinstance(error, WrongTaskError))


def _split(source: LoadedData, section: Section, seed: int) -> tuple[Ints, ...]:
    """Split the rows as they were loaded, so that an edit moves no other row to another set."""
    data, n_own = source.data, len(source.data) - source.n_test_rows
    if streamed := source.streamed:
        train, validation, test = streamed.sample, streamed.validation, streamed.test
    else:
        loaded = source.unedited or replace(data, X=data.X[:n_own], y=data.y[:n_own])
        train, validation, test = split_rows(
            loaded, section["validation"], section["test"], seed, shuffle=section["shuffle"]
        )
    if source.origins is not None:
        with_added = np.append(train, -1)
        train, validation, test = (
            np.flatnonzero(np.isin(source.origins, rows)) for rows in (with_added, validation, test)
        )
    return train, validation, np.append(test, np.arange(n_own, len(data)))

"""The `Build` of an experiment: the rows and settings for any values of preset keys."""

from collections.abc import Iterable
from dataclasses import replace

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.core.settings import Settings
from fitscope.solvers.studies import TrialSetup, Values
from fitscope.solvers.studies.grid import format_values, is_number

from ..data.keys import STREAM
from ..data.loading import read_data_section
from ..experiment import Experiment
from ..preparation import prepare, resolve_settings


class SetupFactory:
    """Makes the setup of each point of a grid, and can be pickled for another process.

    It holds the loaded rows, and loads again only for keys that change them.
    """

    def __init__(self, experiment: Experiment) -> None:
        tables = {key: value for key, value in experiment.tables.items() if key != "study"}
        self.experiment = Experiment(tables)
        self.base = _load(self.experiment)
        self._latest: tuple[Values, TrialSetup] = {}, self.base

    def __call__(self, values: Values) -> TrialSetup:
        latest_values, setup = self._latest
        if repr(values) == repr(latest_values):  # as for each fold of one point
            return setup
        experiment = self.experiment.with_values(values)
        if _data_values(values) != _data_values(latest_values):
            setup = _load(experiment) if _data_values(values) else self.base
        if setup.train.task != self.base.train.task:
            raise InputError(
                f"A study keeps to one task, and {format_values(values)} changes it from "
                f"{self.base.train.task}. Study each task separately."
            )
        setup = replace(setup, settings=_resolve(experiment, setup))
        self._latest = dict(values), setup
        return setup

    def settings(self, values: Values) -> Settings:
        """Check the values, without loading rows unless they may change the task."""
        experiment = self.experiment.with_values(values)
        if _data_values(values).keys() <= _KEYS_THAT_KEEP_THE_TASK:
            read_data_section(experiment.section("data"))
            return _resolve(experiment, self.base)
        return self(values).settings

    def accepts(self, values: Values) -> bool:
        try:
            self.settings(values)
        except InputError:
            return False
        return True


def distinct_models(candidates: Iterable[Values]) -> list[Values]:
    """Keep one of the candidates whose models differ only in numbers, such as a depth."""
    kept: dict[str, Values] = {}
    for values in candidates:
        choices = [v for key, v in values.items() if key.startswith("model") and not is_number(v)]
        kept.setdefault(repr(choices), values)
    return list(kept.values())


_KEYS_THAT_KEEP_THE_TASK = {
    "seed",
    "data.rows",
    "data.noise",
    "data.columns",
    "data.validation",
    "data.test",
}


def _data_values(values: Values) -> Values:
    """Select the values that change the rows or their split."""
    return {key: value for key, value in values.items() if key.split(".")[0] in ("data", "seed")}


def _resolve(experiment: Experiment, setup: TrialSetup) -> Settings:
    rows = setup.train
    return resolve_settings(experiment, rows.task, rows.n_classes)


def _load(experiment: Experiment) -> TrialSetup:
    if STREAM.read(experiment.get("data.stream", False), "data"):
        raise InputError(
            "A study needs all its rows in memory, and data.stream loads only a sample of them. "
            "Set data.stream to false, and study a part of the file that fits."
        )
    prepared = prepare(experiment)
    source, sets = prepared.source, prepared.sets
    setup = TrialSetup(
        prepared.settings,
        prepared.train,
        sets.get("validation"),
        sets.get("test"),
        prepared.data_section["shuffle"],
        generated=source.draw is not None,
        image_shape=source.image,
    )
    if source.unedited is not None:  # a fresh sample would lack the edits
        return setup
    return replace(
        setup, draw=source.draw, truth=source.truth, noise_variance=source.noise_variance
    )

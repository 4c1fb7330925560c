"""The model under attack, trained exactly as its experiment trains it."""

from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np

from ..common.config import Config
from ..common.data import Data, Floats
from ..common.errors import InputError, unknown
from ..core.resolution import resolve
from ..core.settings import Settings
from ..runtime.pausing import Work
from ..studies.trial import predict_rows, preprocess
from ..studies.trial_setup import TrialSetup
from ..training.loop import Run
from ..training.model import Model

ConfigT = TypeVar("ConfigT", bound=Config)


@dataclass(frozen=True, eq=False)
class Victim(Generic[ConfigT]):
    setup: TrialSetup
    config: ConfigT
    model: Model
    """Trained on the clean rows."""

    @property
    def train(self) -> Data:
        return self.setup.train

    @property
    def held_out(self) -> Data:
        """The validation rows, or else the test rows."""
        rows = self.setup.validation or self.setup.test
        assert rows
        return rows

    def predict(self, model: Model, X: Floats) -> Work[Floats]:
        return (yield from predict_rows(model, X, len(self.train))).values


def train_on(setup: TrialSetup, rows: Data) -> Work[Model]:
    """Train on these rows. Early stopping watches the validation rows, as in a single run."""
    problem = yield from preprocess(setup.settings, rows)
    return (yield from Run(setup.settings, problem, setup.validation).work())


def attacker_settings(settings: Settings) -> Settings:
    """The same model, terms and penalty, with the default optimizer and no defence."""
    tables = settings.tables()
    names = ["model", "features", *["regularizer"] * any(settings.penalty)]
    given = {name: tables[name] for name in names}
    return resolve(given, settings.task, settings.n_classes, settings.seed)


def reseeded(settings: Settings, offset: int) -> Settings:
    """An attacker does not know the victim's random draws."""
    return replace(settings, seed=(settings.seed + offset) % 2**32)


def require_classes(rows: Data, attack: str) -> None:
    if not rows.n_classes:
        raise InputError(
            f"{attack} changes the class that a model predicts, and this is regression. Choose "
            "data with classes, or the study poisoning, membership or extraction."
        )


def target_class(name: str, train: Data) -> int:
    """The class that `attack.target` names: by default the rarest that has training rows."""
    classes = train.target.categories
    if name.lower() == "auto" and name not in classes:
        counts = np.bincount(train.y.astype(np.int64))
        return int(np.where(counts > 0, counts, np.inf).argmin())
    return find_name("class for attack.target", name, classes)


def find_name(what: str, name: str, names: tuple[str, ...]) -> int:
    """The position of a name, whatever its letter case or its way of writing a number."""
    if name in names:
        return names.index(name)
    found = [index for index, each in enumerate(names) if _spelling(each) == _spelling(name)]
    if len(found) > 1:
        raise InputError(f"The {what} {name!r} could be several. Write it exactly as the data do.")
    if not found:
        raise unknown(what, name, names)
    return found[0]


def _spelling(name: str) -> float | str:
    try:
        return float(name)
    except ValueError:
        return name.strip().casefold()

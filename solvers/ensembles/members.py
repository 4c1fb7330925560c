"""An ensemble's members: trees from the shared builder, or any model through the one loop."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats, Ints
from ..common.errors import InputError
from ..core.capabilities import Storable
from ..core.contract import Prediction, Predictor, Problem, Termination
from ..core.settings import Settings
from ..training.loop import Run
from ..training.model import apply_threshold, expand_classes
from ..trees.explanation import leaves
from ..trees.layout import Rows
from ..trees.tree import Tree
from .specs import BASE_TREE_KEYS, FROM_BASE

MOST_WARNINGS = 3


@dataclass(frozen=True, eq=False)
class Learner:
    """A member that is not one of the builder's trees."""

    settings: Settings
    predictor: Predictor | None
    """None if its sample held one class, which it then always predicts."""
    trained: Ints
    """The classes that its sample held."""
    classes: int

    def predict(self, design: Floats) -> Prediction:
        if self.predictor is None:
            prediction = Prediction(np.zeros(len(design)), np.ones((len(design), 1)))
        else:
            with np.errstate(all="ignore"):
                prediction = self.predictor.predict(design)
        if len(self.trained) < self.classes:
            return expand_classes(prediction, self.trained, self.classes)
        threshold = self.settings.model["threshold"]
        return (
            apply_threshold(prediction, threshold)
            if self.classes == 2 and threshold != 0.5
            else prediction
        )

    def values_at(self, design: Floats, rows: Rows) -> Floats:
        if not len(rows):
            return np.zeros(0)
        return np.array(self.predict(design[rows]).values, np.float64)

    def arrays(self) -> Mapping[str, NDArray[Any]]:
        if self.predictor is None:
            return {"trained": self.trained}
        if not isinstance(self.predictor, Storable):
            name = self.settings.model["name"]
            raise InputError(f"A {name} member cannot be saved. Choose members that can.")
        own = {f"own.{name}": array for name, array in self.predictor.arrays().items()}
        return {"trained": self.trained, **own}


Voter = Tree | Learner


def shown(member: Voter) -> Predictor:
    """The member's own predictor, with its capabilities, if it numbers the classes as we do."""
    if isinstance(member, Learner) and len(member.trained) == member.classes:
        return member.predictor or member
    return member


def label(member: Voter) -> str:
    own = shown(member)
    if isinstance(own, Tree):
        return f"tree, {leaves(own.leaves)}"
    assert isinstance(member, Learner)
    return str(member.settings.model["name"])


def base_settings(settings: Settings) -> Settings:
    """The base, with the tree keys that were set on the ensemble itself."""
    base: Settings = settings.model["base"]
    if base.model["name"] != "tree":
        return base
    given = {key.name: settings.model[key.name] for key in BASE_TREE_KEYS}
    given = {name: value for name, value in given.items() if value != FROM_BASE}
    return replace(base, model={**base.model, **given})


def is_plain_tree(settings: Settings) -> bool:
    """Whether the builder alone can make it, without the loop's limits or a threshold."""
    unlimited = settings.stop["max_steps"] == settings.steps.limit and not settings.stop["seconds"]
    return settings.model["name"] == "tree" and settings.model["threshold"] == 0.5 and unlimited


class Trainer:
    """Trains members through the one loop, and remembers what went wrong with them."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._cautions: Counter[str] = Counter()

    def train(self, settings: Settings, problem: Problem, index: int) -> Learner | Termination:
        """The member, or the ensemble's ending if it diverged."""
        name = settings.model["name"]
        if problem.n_classes and problem.y.min() == problem.y.max():
            return Learner(settings, None, problem.y[:1].astype(np.int64), problem.n_classes)
        seed = int(np.random.SeedSequence([self._seed, index]).generate_state(1)[0])
        model = Run(replace(settings, seed=seed), replace(problem, warm=None)).finish()
        if model.status == "diverged":
            return Termination("diverged", f"Member {index + 1} ({name}) diverged. {model.message}")
        self._cautions.update(f"{name}: {warning}" for warning in model.warnings)
        if model.status != "converged" and settings.stop["tolerance"]:
            self._cautions[f"{name}: {model.message}"] += 1
        return Learner(settings, model.predictor, model.trained_classes, problem.n_classes)

    def warnings(self) -> list[str]:
        return [
            f"In {times:,} of the members, {caution}"
            for caution, times in self._cautions.most_common(MOST_WARNINGS)
        ]

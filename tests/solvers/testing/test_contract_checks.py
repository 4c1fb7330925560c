from dataclasses import dataclass, replace
from itertools import count

import numpy as np
import pytest

from fitscope.solvers.core.registry import registry
from fitscope.solvers.plugin import ModelSpec, Parameter, Prediction
from fitscope.solvers.testing import check_contract, check_parameters, check_solver, combinations

FOUND = registry()


@pytest.mark.parametrize("model", FOUND.models)
def test_every_valid_combination_keeps_the_contract(model):
    for combination in combinations(model):
        check_contract(combination)


@pytest.mark.parametrize("name", [*FOUND.models, *FOUND.optimizers, *FOUND.regularizers])
def test_every_parameter_has_an_effect(name):
    check_parameters(name)


@dataclass
class Level:
    level: np.ndarray

    def predict(self, design):
        return Prediction(np.full(len(design), self.level[0]))

    def arrays(self):
        return {"level": self.level}


class Sound:
    """Halves its distance to the mean. Each subclass breaks one rule."""

    ending = None

    def __init__(self, problem, settings):
        self.y, self.level, self.steps = problem.y, np.zeros(1), 0

    def advance(self, steps):
        for _ in range(steps):
            self.level += (self.y.mean() - self.level) / 2
            self.steps += 1

    def objective(self):
        return float(np.mean((self.y - self.level) ** 2))

    def snapshot(self):
        return Level(self.level.copy())


class Unseeded(Sound):
    runs = count()

    def __init__(self, problem, settings):
        super().__init__(problem, settings)
        self.level += next(self.runs)


class Paced(Sound):
    def advance(self, steps):
        super().advance(steps)
        self.level *= 0.9


class Hasty(Sound):
    def advance(self, steps):
        super().advance(steps + 1)


class Aliasing(Sound):
    def snapshot(self):
        return Level(self.level)


class Sorting(Sound):
    def __init__(self, problem, settings):
        super().__init__(problem, settings)
        self.y.sort()


SOUND = ModelSpec("level", "", ("regression",), start=Sound)


def test_a_sound_solver_passes(monkeypatch):
    monkeypatch.setitem(FOUND.models, "level", SOUND)
    assert len(combinations("level")) == 1
    check_solver("level")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"start": Unseeded}, "the same seed"),
        ({"start": Paced}, "chunking"),
        ({"start": Hasty}, "took 2 steps"),
        ({"start": Aliasing}, "a snapshot changed"),
        ({"start": Sorting}, "modified its inputs"),
        ({"weighted": True}, "ignores sample_weight"),
        ({"tasks": ("classification",)}, "not a class"),
        ({"restore": lambda stored, settings: Level(np.ones(1))}, "saving changed"),
        ({"parameters": (Parameter("idle", "int", 3, ""),)}, "model.idle has no effect"),
    ],
)
def test_each_broken_rule_is_caught(monkeypatch, keys, message):
    monkeypatch.setitem(FOUND.models, "level", replace(SOUND, **keys))
    with pytest.raises(AssertionError, match=message):
        check_solver("level")


def test_a_solver_that_is_not_installed_does_not_pass():
    with pytest.raises(ValueError, match="No installed solver"):
        check_solver("absent")

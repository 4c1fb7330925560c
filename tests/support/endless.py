"""A model whose first step never ends, standing in for a long step on a large table."""

from dataclasses import replace

import numpy as np

from fitscope.solvers.core.contract import Prediction
from fitscope.solvers.core.registry import registry
from fitscope.solvers.core.stepper import PausableStepper


class EndlessStepper(PausableStepper):
    def __init__(self, while_working):
        super().__init__()
        self.while_working, self.is_working, self.n_pauses = while_working, False, 0

    def _step(self):
        self.is_working = True
        try:
            while True:
                self.n_pauses += 1
                self.while_working()
                yield
        finally:
            self.is_working = False

    def objective(self):
        return 0.0

    def snapshot(self):
        return AlwaysZero()


class AlwaysZero:
    def predict(self, design):
        return Prediction(np.zeros(len(design)))


def make_endless(monkeypatch, model, while_working=lambda: None):
    """Give a model this stepper, and return the list of those that get started."""
    steppers = []

    def start(problem, settings):
        steppers.append(EndlessStepper(while_working))
        return steppers[-1]

    models = registry().models
    monkeypatch.setitem(models, model, replace(models[model], start=start))
    return steppers

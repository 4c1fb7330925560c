"""Sign descent: every weight moves the same distance downhill, and the distance shrinks."""

import numpy as np

from fitscope.solvers.plugin import OptimizerSpec, Parameter, Steps


class SignDescent:
    def __init__(self, problem, settings):
        self.goal = settings.model_spec.objective(problem, settings)
        self.theta = np.zeros(len(self.goal.names()))
        self.stride = settings.optimizer["stride"]
        self.steps, self.ending = 0, None

    def advance(self, steps):
        lasso, _ = self.goal.penalties()
        for _ in range(steps):
            slope = self.goal.gradient(self.theta) + lasso * np.sign(self.theta)
            self.steps += 1
            self.theta -= self.stride / self.steps * np.sign(slope)

    def objective(self):
        return self.goal.value(self.theta)

    def snapshot(self):
        return self.goal.predictor(self.position())

    def landscape(self):
        return self.goal

    def position(self):
        return self.theta.copy()


SPEC = OptimizerSpec(
    "sign-descent",
    "Follows only the sign of each slope.",
    (
        Parameter(
            "stride", "float", 2.0, "The first step's length.", positive=True, usual=(0.1, 10)
        ),
    ),
    start=SignDescent,
    steps=Steps("epoch", limit=1000),
)

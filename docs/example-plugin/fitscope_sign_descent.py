"""Sign descent: every weight moves the same distance downhill, and the distance shrinks."""

import numpy as np

from fitscope.solvers.plugin import OptimizerSpec, Parameter, StepSpec


class SignDescent:
    def __init__(self, problem, settings):
        self.risk = settings.model_spec.objective(problem, settings)
        self.theta = np.zeros(len(self.risk.names()))
        self.stride = settings.optimizer["stride"]
        self.steps, self.ending = 0, None

    def advance(self, steps):
        l1, _ = self.risk.penalties()
        for _ in range(steps):
            gradient = self.risk.gradient(self.theta) + l1 * np.sign(self.theta)
            self.steps += 1
            self.theta -= self.stride / self.steps * np.sign(gradient)

    def objective(self):
        return self.risk.value(self.theta)

    def snapshot(self):
        return self.risk.predictor(self.position())

    def landscape(self):
        return self.risk

    def position(self):
        return self.theta.copy()


SPEC = OptimizerSpec(
    "sign-descent",
    "Follows only the sign of each partial derivative.",
    (
        Parameter(
            "stride", "float", 2.0, "The first step's length.", positive=True, usual=(0.1, 10)
        ),
    ),
    start=SignDescent,
    steps=StepSpec("epoch", limit=1000),
)

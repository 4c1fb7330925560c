"""The attacker of adversarial training, who moves the numeric columns before preprocessing."""

from collections.abc import Callable

import numpy as np

from ...common.data import Floats, Ints
from ...common.errors import InputError
from ...common.norms import PATH_LENGTH, project, steepest
from ...core.contract import Problem
from ...preprocessing.gradients import base_gradient
from ...preprocessing.scaling import learn_scaling
from ...runtime.pausing import checkpoint
from ..conditioning import sample_of
from .config import AdversaryConfig


class Adversary:
    """A row moves by δ·reach, where δ lies in the unit ball of the norm."""

    def __init__(self, problem: Problem, config: AdversaryConfig) -> None:
        self._problem, self.config, self.norm = problem, config, float(config.norm)
        self._reach = config.epsilon * _units(problem, config.units)
        scale = problem.preprocessor.scale
        self.term_reach = self._reach / (1.0 if scale is None else scale[: len(self._reach)])
        """How far each term of degree 1 may move, in the design's units."""

    def term_variances(self) -> Floats:
        """The mean square of each term's change, when every column moves as far as it may."""
        preprocessor, base = self._problem.preprocessor, sample_of(self._problem.base)
        moved = preprocessor.rescale(preprocessor.expand(base + self._reach))
        return np.asarray(np.mean((moved - sample_of(self._problem.design)) ** 2, axis=0))

    def attack(self, rows: Ints, ascent: Callable[[Floats], Floats]) -> Floats:
        """The design of these rows after projected gradient ascent from where they are."""
        problem, preprocessor = self._problem, self._problem.preprocessor
        design, step_size = problem.design[rows], PATH_LENGTH / self.config.steps
        is_linear = preprocessor.degree == 1
        start = moved = design if is_linear else problem.base[rows]
        reach, delta = self.term_reach if is_linear else self._reach, np.zeros(start.shape)
        for _ in range(self.config.steps):
            checkpoint()
            gradient = ascent(design)
            if not is_linear:
                gradient = base_gradient(preprocessor, moved, gradient)
            delta = project(delta + steepest(gradient * reach, step_size, self.norm), 1, self.norm)
            moved = start + delta * reach
            design = moved if is_linear else preprocessor.rescale(preprocessor.expand(moved))
        return design


def _units(problem: Problem, units: str) -> Floats:
    """What an ε of 1 is in each column of `base`. It is 0 for categories and for true or false."""
    columns = (problem.preprocessor.columns[index] for index, _ in problem.preprocessor.sources)
    can_move = np.array([column.is_numeric for column in columns])
    if not can_move.any():
        raise InputError(
            "Adversarial training moves numbers, and every feature here is a category. Choose "
            "another regularizer, or data with a numeric feature."
        )
    if units == "data":
        return can_move.astype(np.float64)
    deviations = learn_scaling(problem.base, "standard", problem.frequency)[1]
    return np.where(can_move & (np.ptp(problem.base, axis=0) > 0), deviations, 0.0)

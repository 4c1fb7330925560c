"""y = amplitude·sin(frequency·x): two weights, and a landscape of many valleys."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..common.data import Floats
from ..common.errors import InputError
from ..core.array_reader import ArrayReader
from ..core.contract import Prediction, Problem
from ..core.settings import Settings
from ..evaluation.losses import Squared
from .objective import RowObjective

SCAN_ROWS = 2000
SCANNED_VALLEYS = 40


@dataclass(frozen=True)
class WavePredictor:
    amplitude: float
    frequency: float

    def predict(self, design: Floats) -> Prediction:
        return Prediction(self.amplitude * np.sin(self.frequency * design[:, 0]))

    def summary(self) -> Mapping[str, Any]:
        return {"amplitude": self.amplitude, "frequency": self.frequency}

    def arrays(self) -> Mapping[str, Floats]:
        return {"theta": np.array([self.amplitude, self.frequency])}


def restore(stored: ArrayReader, settings: Settings) -> WavePredictor:
    stored.require(len(stored.terms) == 1, "a wave has one feature")
    return WavePredictor(*stored.floats("theta", (2,)).tolist())


class WaveLoss(Squared):
    name = "wave"
    formula = "(1/m) Σ (a·sin(f·x) − y)²,  θ = (amplitude a, frequency f)"
    gradient_formula = "(2/m) Σ error · (sin(f·x), a·x·cos(f·x))"


class WaveObjective(RowObjective):
    loss, size = WaveLoss(), 2

    def __init__(self, problem: Problem, settings: Settings) -> None:
        if (terms := problem.design.shape[1]) != 1:
            raise InputError(
                f"The model wave fits one feature, and there are {terms:,} terms. Choose one "
                "with data.features and set features.degree to 1, or choose another model."
            )
        super().__init__(problem, settings)
        self.x = self.X[:, 0]
        with np.errstate(over="ignore"):
            self._reach = float(np.sqrt(np.mean(self.x**2))) or 1.0
            self._height = float(np.sqrt(2 * np.mean(self.y**2))) or 1.0
        if not np.isfinite(self._reach * self._height):
            raise InputError("The values are too large to fit a wave. Give them in larger units.")
        self._valley = 2 / self._reach  # about how far apart in frequency the ridges lie

    def names(self) -> Sequence[str]:
        return ("amplitude", "frequency")

    def predictor(self, theta: Floats) -> WavePredictor:
        return WavePredictor(*theta.tolist())

    @np.errstate(all="ignore")
    def value(self, theta: Floats) -> float:
        return float(np.mean(self.weighted((theta[0] * np.sin(theta[1] * self.x) - self.y) ** 2)))

    @np.errstate(all="ignore")
    def gradient(self, theta: Floats) -> Floats:
        sines, cosines = np.sin(theta[1] * self.x), np.cos(theta[1] * self.x)
        slopes = self.weighted(2 * (theta[0] * sines - self.y)) / self.rows
        return np.array([slopes @ sines, theta[0] * (slopes @ (self.x * cosines))])

    @np.errstate(all="ignore")
    def values(self, thetas: Floats) -> Floats:
        """At one frequency the loss is a parabola in the amplitude, so a grid needs few sines."""
        frequencies, which = np.unique(thetas[:, 1], return_inverse=True)
        ss, sy, yy = self._parabolas(frequencies)
        return thetas[:, 0] ** 2 * ss[which] - 2 * thetas[:, 0] * sy[which] + yy

    def _parabolas(self, frequencies: Floats) -> tuple[Floats, Floats, float]:
        """The means of sin², sin·y and y², on a sample if the rows are many."""
        rows = np.arange(self.rows)
        if self.rows > SCAN_ROWS:
            rows = np.random.default_rng(0).choice(self.rows, SCAN_ROWS, replace=False)
        shares, y = self.weighted(np.ones(self.rows))[rows], self.y[rows]
        shares /= shares.sum() or 1.0
        sines = np.sin(np.outer(frequencies, self.x[rows]))
        return sines**2 @ shares, sines @ (shares * y), float(y**2 @ shares)

    def _best_of(self, frequencies: Floats) -> Floats:
        ss, sy, _ = self._parabolas(frequencies)
        amplitudes = sy / np.where(ss > 0, ss, 1)
        best = np.argmax(amplitudes * sy)
        return np.array([amplitudes[best], frequencies[best]])

    @cached_property
    def _scanned(self) -> Floats:
        valleys = min(SCANNED_VALLEYS, max(1, self.rows // 4))  # beyond that, waves alias
        return self._best_of(np.arange(1, 8 * valleys + 1) * self._valley / 8)

    @cached_property
    def _optimum(self) -> Floats:
        best, width = self._scanned, self._valley / 8
        for _ in range(8):
            best, width = self._best_of(best[1] + np.linspace(-width, width, 17)), width / 8
        return best

    def optimum(self) -> Floats:
        """The bottom of the deepest valley. Its mirror image (−a, −f) is the same curve."""
        return self._optimum.copy()

    def same_valley(self, theta: Floats, other: Floats) -> bool:
        near = abs(abs(theta[1]) - abs(other[1])) < self._valley / 2
        return bool(near and theta.prod() * other.prod() > 0)

    def first_start(self) -> Floats:
        return self._scanned * (0.25, 1)

    def random_start(self, random: np.random.Generator) -> Floats:
        return random.uniform((-self._height, 0), (self._height, 5 * self._valley))

    def curvature(self, batch: int) -> float:
        reach = self._reach + (np.abs(self.x).max() - self._reach) / batch
        return float(2 * (1 + np.square(self._height * reach)))

    def weight_scale(self) -> float:
        return min(self._height, self._valley / 4)

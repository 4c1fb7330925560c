"""The mean squared error of the wave, with a scan that finds its global minimum."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..common.data import Floats, Ints
from ..common.errors import InputError
from ..common.formatting import number
from ..core.contract import Diagnosis, Problem
from ..core.settings import Settings
from ..optimizers.descent.epoch import DescentConfig, HasFusedEpoch, RunUpdates
from ..optimizers.hessian import DenseHessian
from ..optimizers.objective import EmpiricalRisk
from ..runtime.clock import compiling
from .predictor import WavePredictor

SCAN_ROWS = 2000
SCANNED_MINIMA = 40
MAX_OFFSET = 4  # standard deviations from zero, beyond which the scan tries several phases
PHASES = 12


class WaveObjective(EmpiricalRisk, HasFusedEpoch):
    formula = "(1/m) Σ (a·sin(f·x) − y)²,  θ = (amplitude a, frequency f)"
    gradient_formula = "(2/m) Σ error · (sin(f·x), a·x·cos(f·x))"
    knows_curvature = True

    def __init__(self, problem: Problem, settings: Settings) -> None:
        if (n_terms := problem.design.shape[1]) != 1:
            raise InputError(
                f"The model wave fits one feature, and there are {n_terms:,} terms. Choose one "
                "with data.features and set features.degree to 1, or choose another model."
            )
        super().__init__(problem, settings, np.zeros(2), np.zeros(2))
        self.x, self.y, weights = problem.design[:, 0], problem.y, problem.relative_weight
        self.weights = np.ones(self.n_samples) if weights is None else weights
        with np.errstate(over="ignore"):
            self._x_size = float(np.sqrt(np.mean(self.weights * self.x**2))) or 1.0
            self._amplitude = float(np.sqrt(2 * np.mean(self.weights * self.y**2))) or 1.0
        if not np.isfinite(self._x_size * self._amplitude):
            raise InputError("The values are too large to fit a wave. Give them in larger units.")
        self._spacing = 2 / self._x_size  # about how far apart in frequency the minima lie
        self._is_distant = 0 < MAX_OFFSET * self.x.std() < self._x_size

    def names(self) -> Sequence[str]:
        return ("amplitude", "frequency")

    def predictor(self, theta: Floats) -> WavePredictor:
        return WavePredictor(*theta.tolist())

    @np.errstate(all="ignore")
    def value(self, theta: Floats) -> float:
        return float(np.mean(self.weights * (theta[0] * np.sin(theta[1] * self.x) - self.y) ** 2))

    @np.errstate(all="ignore")
    def gradient(self, theta: Floats, rows: Ints | None = None) -> Floats:
        batch = slice(None) if rows is None else rows
        x, y = self.x[batch], self.y[batch]
        sines, cosines = np.sin(theta[1] * x), np.cos(theta[1] * x)
        derivatives = self.weights[batch] * 2 * (theta[0] * sines - y) / len(x)
        return np.array([derivatives @ sines, theta[0] * (derivatives @ (x * cosines))])

    @np.errstate(all="ignore")
    def hessian(self, theta: Floats, stride: int = 1) -> DenseHessian:
        (a, f), x = theta, self.x
        sines, cosines = np.sin(f * x), np.cos(f * x)
        errors = a * sines - self.y
        mixed = x * cosines * (a * sines + errors)
        second = [[sines**2, mixed], [mixed, a * x**2 * (a * cosines**2 - errors * sines)]]
        return DenseHessian(2 * np.array(second) @ self.weights / self.n_samples)

    def loss_scale(self) -> float:
        return self._amplitude**2 / 2

    def fused_epoch(self, config: DescentConfig) -> RunUpdates | None:
        with compiling:
            from .fused_epoch import fused_epoch  # L-BFGS never pays for importing Numba
        return fused_epoch(self.x, self.y, self.weights, config)

    def starting_point(self) -> Floats:
        # Far from zero the next minimum is nearly as low, and a first step could land in it.
        return self._scanned * (1 if self._is_distant else 0.25, 1)

    def random_start(self, random: np.random.Generator) -> Floats:
        return random.uniform((-self._amplitude, 0), (self._amplitude, 5 * self._spacing))

    def warm_start(self) -> Floats | None:
        warm = self.problem.warm
        return warm.arrays()["theta"] if isinstance(warm, WavePredictor) else None

    def lipschitz(self, batch_size: int) -> float:
        x_size = self._x_size + (np.abs(self.x).max() - self._x_size) / batch_size
        max_weight = 1 + (self.weights.max() - 1) / batch_size * (batch_size < self.n_samples)
        return float(2 * max_weight * (1 + np.square(self._amplitude * x_size)))

    def weight_scale(self) -> float:
        return min(self._amplitude, self._spacing / 4)

    @np.errstate(all="ignore")
    def values(self, thetas: Floats) -> Floats:
        """At one frequency the loss is a parabola in the amplitude, so a grid needs few sines."""
        frequencies, which = np.unique(thetas[:, 1], return_inverse=True)
        ss, sy, yy = self._parabolas(frequencies)
        return thetas[:, 0] ** 2 * ss[which] - 2 * thetas[:, 0] * sy[which] + yy

    def _parabolas(self, frequencies: Floats) -> tuple[Floats, Floats, float]:
        """The means of sin², sin·y and y², on a sample if the rows are many."""
        rows = np.arange(self.n_samples)
        if self.n_samples > SCAN_ROWS:
            rows = np.random.default_rng(0).choice(self.n_samples, SCAN_ROWS, replace=False)
        weights, y = self.weights[rows], self.y[rows]
        weights /= weights.sum() or 1.0
        sines = np.sin(np.outer(frequencies, self.x[rows]))
        return sines**2 @ weights, sines @ (weights * y), float(y**2 @ weights)

    def _best_of(self, frequencies: Floats) -> Floats:
        ss, sy, _ = self._parabolas(frequencies)
        amplitudes = sy / np.where(ss > 0, ss, 1)
        best = np.argmax(amplitudes * sy)
        return np.array([amplitudes[best], frequencies[best]])

    @cached_property
    def _scanned(self) -> Floats:
        n_minima = min(SCANNED_MINIMA, max(1, self.n_samples // 4))  # beyond that, waves alias
        grid = np.arange(1, 8 * n_minima + 1) / 8
        frequencies = grid * self._spacing
        if self._is_distant:
            frequencies = np.append(frequencies, self._far_from_zero(grid * 2 / self.x.std()))
        return self._best_of(frequencies)

    def _far_from_zero(self, frequencies: Floats) -> float:
        """The best frequency near an even grid that is coarser than the minima are apart.

        Far from zero, a tiny change of frequency sets the phase, so each is tried at several.
        """
        phases = np.linspace(0, np.pi, PHASES, endpoint=False) / self._x_size
        step = frequencies[1] - frequencies[0]
        while True:
            best = float(self._best_of(np.add.outer(frequencies, phases).ravel())[1])
            if step < self._spacing / 8:
                return best
            frequencies, step = best + np.linspace(-2 * step, 2 * step, 33), step / 8

    @cached_property
    def _optimum(self) -> Floats:
        best, width = self._scanned, self._spacing / 8
        for _ in range(8):
            best, width = self._best_of(best[1] + np.linspace(-width, width, 17)), width / 8
        return best

    def optimum(self) -> Floats:
        """The global minimum. Its mirror image (−a, −f) is the same curve."""
        return self._optimum.copy()

    def local_minimum(self, theta: Floats) -> Diagnosis | None:
        best = self._optimum
        here, lowest, flat = (self.value(point) for point in (theta, best, np.zeros(2)))
        near = abs(abs(theta[1]) - abs(best[1])) < self._spacing / 2
        if (near and theta.prod() * best.prod() > 0) or not here - lowest > 0.1 * (flat - lowest):
            return None
        place = "on a plateau" if abs(here - flat) < 1e-3 * flat else "in a local minimum"
        starts = self.settings.optimizer.get("starts")  # not every optimizer has the key
        return Diagnosis(
            f"Stuck {place}: the loss is {number(here, 3)} here, but {number(lowest, 3)} at "
            f"frequency {number(best[1], 3)}.",
            {"optimizer.starts": min(max(20, 5 * starts), 1000)} if starts else {},
        )

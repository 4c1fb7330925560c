"""The values of ε at which to attack a model, if the experiment does not give them all."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...common.data import Data, Floats
from ...common.formatting import short_name, times
from ...training.checks.rows import random_rows
from ..features import FeatureSummary
from .attacker import Attacker

PILOT_ROWS, PILOT_STEPS = 32, {"query": 60, "pgd": 5, "transfer": 5}
N_INTERVALS = 10
ROUND_STEPS = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)
MAX_RATIO = 8  # of two models' distances, beyond which even steps would hide one curve
MAX_MEDIANS = 4  # a few far rows must not squeeze the fall of the curve into one step
UNEVEN_DEVIATIONS = 100


def flipping_distance(attacker: Attacker, held_out: Data) -> float:
    """The distance within which a quick attack flips most of a few rows; 0 if it flips none."""
    quick = replace(attacker, n_steps=min(attacker.n_steps, PILOT_STEPS.get(attacker.method, 1)))
    X = held_out.X[random_rows(len(held_out), PILOT_ROWS)]
    distances = quick.attack(X, attacker.model.predict_encoded(X).values).distances
    flipped = distances[(distances > 1e-100) & (distances < 1e100)]
    if not len(flipped):
        return 0.0
    return float(min(np.quantile(flipped, 0.9), MAX_MEDIANS * np.median(flipped)))


def spanning_epsilons(distances: Sequence[float]) -> list[float]:
    """Round values from 0 up to the largest of the models' flipping distances."""
    low, high = min(filter(None, distances), default=1.0), max(distances) or 1.0
    if high > MAX_RATIO * low:
        return [0.0, *(float(f"{e:.2g}") for e in np.geomspace(low / 10, high, N_INTERVALS))]
    power = 10.0 ** math.floor(math.log10(high / N_INTERVALS))
    step = next(s * power for s in ROUND_STEPS if s * power * N_INTERVALS >= high * (1 - 1e-9))
    return [float(f"{index * step:.12g}") for index in range(N_INTERVALS + 1)]


def curve_epsilons(values: Sequence[float]) -> Floats:
    """The values in rising order from 0. One alone gets others on both sides, to make a curve."""
    return np.unique([0.0, *values] if len(values) > 1 else values[0] * np.arange(16) / 8)


def uneven_units(train: Data) -> list[str]:
    """A warning, if no one ε in the data's own units can suit every feature."""
    features = FeatureSummary.of(train)
    varying = np.flatnonzero(features.is_numeric & (features.deviation > 0))
    ranked = varying[np.argsort(features.deviation[varying])]
    ratio = features.deviation[ranked[-1]] / features.deviation[ranked[0]] if len(ranked) else 1
    if ratio <= UNEVEN_DEVIATIONS:
        return []
    wide, narrow = (short_name(train.columns[ranked[end]].name) for end in (-1, 0))
    return [
        f"{wide} varies {times(ratio)} as much as {narrow}, and one ε serves both. "
        "Set attack.units to sd to measure it in standard deviations."
    ]

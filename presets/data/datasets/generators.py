"""Seeded toy data. Each generator draws its points first and its noise second."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import RandomState

from fitscope.solvers.common.data import Floats, Ints, Task
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Parameter, Section

from ..table import ColumnValues, Table, column_from_values
from .dataset import Dataset, Truth

MAX_ROWS = 10_000_000
MAX_CELLS = 50_000_000

Inputs = Callable[[Section, RandomState], Floats]
Shape = Callable[[Section, Ints, RandomState], tuple[Floats, Floats]]
"""The two coordinates of a noiseless point for each label."""


def _uniform(low: float, high: float, keys: Section, random: RandomState) -> Floats:
    return (high - low) * random.rand(keys["rows"], 1) + low


def _line(keys: Section, X: Floats) -> Floats:
    return 4 + 3 * X[:, 0]


def _quadratic(keys: Section, X: Floats) -> Floats:
    return 0.5 * X[:, 0] ** 2 + X[:, 0] + 2


def _shallow_line(keys: Section, X: Floats) -> Floats:
    return 1 + 0.5 * X[:, 0]


def _sine(keys: Section, X: Floats) -> Floats:
    return 1.5 * np.sin(2 * X[:, 0])


def _correlated_inputs(keys: Section, random: RandomState) -> Floats:
    """Draw unit-variance columns. The useful ones share one latent factor, and the rest another."""
    n_samples, n_features, n_useful = keys["rows"], keys["columns"], keys["useful"]
    if n_useful > n_features:
        raise InputError(f"data.useful is {n_useful}, of only {n_features} data.columns. Lower it.")
    if n_samples * n_features > MAX_CELLS:
        raise InputError(
            f"{n_samples:,} rows of {n_features:,} columns are over the limit of "
            f"{MAX_CELLS:,} cells. Lower data.rows or data.columns."
        )
    factors = np.sqrt(keys["correlation"]) * random.randn(n_samples, 2)
    X: Floats = np.sqrt(1 - keys["correlation"]) * random.randn(n_samples, n_features)
    X[:, :n_useful] += factors[:, :1]
    X[:, n_useful:] += factors[:, 1:]
    return X


def _sum_of_useful(keys: Section, X: Floats) -> Floats:
    total: Floats = X[:, : keys["useful"]].sum(axis=1)
    return total


def _moons(keys: Section, labels: Ints, random: RandomState) -> tuple[Floats, Floats]:
    angle = np.pi * random.rand(len(labels))
    flip = 1.0 - 2 * labels
    return flip * np.cos(angle) + labels, labels / 2 + flip * np.sin(angle)


def _circles(keys: Section, labels: Ints, random: RandomState) -> tuple[Floats, Floats]:
    return _polar(1 - labels / 2, 2 * np.pi * random.rand(len(labels)))


def _xor(keys: Section, labels: Ints, random: RandomState) -> tuple[Floats, Floats]:
    """Draw class 1 where the signs differ, leaving a small gap along the axes."""
    first, second = random.uniform(0.05, 1, (2, len(labels)))
    sign = random.choice([-1, 1], len(labels))
    return sign * first, sign * (1 - 2 * labels) * second


def _spirals(keys: Section, labels: Ints, random: RandomState) -> tuple[Floats, Floats]:
    radius = np.sqrt(random.uniform(0.01, 1, len(labels)))  # the root spreads points along the arm
    return _polar(radius, 3 * np.pi * radius + np.pi * labels)


def _blobs(keys: Section, labels: Ints, random: RandomState) -> tuple[Floats, Floats]:
    """Place the centres on a circle, 4 apart from their neighbours."""
    half_step = np.pi / keys["classes"]
    return _polar(np.full(len(labels), 2 / np.sin(half_step)), 2 * half_step * labels + np.pi / 4)


def _polar(radius: Floats, angle: Floats) -> tuple[Floats, Floats]:
    return radius * np.cos(angle), radius * np.sin(angle)


def _table(name: str, X: Floats, target: str, y: Floats, task: Task) -> Table:
    names = [f"x{i + 1}" for i in range(X.shape[1])] if X.shape[1] > 1 else ["x"]
    features = (
        column_from_values(column, ColumnValues(cells))
        for column, cells in zip(names, X.T, strict=True)
    )
    kind = "category" if task == "classification" else "number"
    return Table(name, (*features, column_from_values(target, ColumnValues(y), kind)), task)


def _draw_regression(name: str, inputs: Inputs, truth: Truth, keys: Section, seed: int) -> Table:
    random = RandomState(seed)
    X = inputs(keys, random)
    y = truth(keys, X) + keys["noise"] * random.randn(len(X))
    return _table(name, X, "y", y, "regression")


def _draw_classes(name: str, shape: Shape, keys: Section, seed: int) -> Table:
    n_samples, n_classes = keys["rows"], keys.get("classes", 2)
    if n_samples < n_classes:
        raise InputError(f"{n_classes} classes need at least {n_classes} rows. Raise data.rows.")
    random = RandomState(seed)
    labels = np.arange(n_samples) % n_classes
    X = np.column_stack(shape(keys, labels, random)) + keys["noise"] * random.randn(n_samples, 2)
    return _table(name, X, "class", labels.astype(np.float64), "classification")


def _size(n_samples: int, noise: float, max_noise: float, of: str) -> tuple[Parameter, ...]:
    return (
        Parameter(
            "rows",
            "int",
            n_samples,
            "How many points to draw.",
            low=1,
            high=MAX_ROWS,
            usual=(10, 5000),
            log=True,
        ),
        Parameter(
            "noise",
            "float",
            noise,
            f"Standard deviation of the noise on {of}.",
            low=0,
            high=1e6,
            usual=(0, max_noise),
        ),
    )


def _regression(
    name: str,
    about: str,
    inputs: Inputs,
    truth: Truth,
    n_samples: int,
    noise: float,
    *keys: Parameter,
) -> Dataset:
    parameters = (*_size(n_samples, noise, max(1, round(4 * noise)), "y"), *keys)
    table = partial(_draw_regression, name, inputs, truth)
    return Dataset(name, about, "regression", table, parameters, truth)


def _classification(
    name: str, about: str, shape: Shape, n_samples: int, noise: float, *keys: Parameter
) -> Dataset:
    parameters = (*_size(n_samples, noise, max(0.5, round(4 * noise)), "each coordinate"), *keys)
    return Dataset(name, about, "classification", partial(_draw_classes, name, shape), parameters)


_CLASSES = Parameter("classes", "int", 3, "How many clusters.", low=2, high=100, usual=(2, 8))
_CORRELATED = (
    Parameter(
        "columns", "int", 20, "How many features.", low=1, high=10_000, usual=(5, 500), log=True
    ),
    Parameter("useful", "int", 4, "How many of them y is the sum of.", low=1, usual=(1, 5)),
    Parameter(
        "correlation",
        "float",
        0.9,
        "Between any two useful features, and between any two of the rest.",
        low=0,
        high=1,
        usual=(0, 0.99),
    ),
)

GENERATORS = (
    _regression("line", "y = 4 + 3x, with noise.", partial(_uniform, 0, 2), _line, 100, 1.0),
    _regression(
        "quadratic",
        "y = 0.5x² + x + 2, with noise.",
        partial(_uniform, -3, 3),
        _quadratic,
        100,
        1.0,
    ),
    _regression(
        "noisy-line",
        "A few points around y = 1 + 0.5x: easy to overfit.",
        partial(_uniform, 0, 3),
        _shallow_line,
        20,
        1 / 1.5,
    ),
    _regression("sine", "y = 1.5·sin(2x), with noise.", partial(_uniform, -3, 3), _sine, 100, 0.3),
    _regression(
        "correlated",
        "Many correlated features, of which few are useful.",
        _correlated_inputs,
        _sum_of_useful,
        100,
        2.0,
        *_CORRELATED,
    ),
    _classification("moons", "Two interlocking half circles.", _moons, 300, 0.2),
    _classification("circles", "One ring inside another.", _circles, 300, 0.1),
    _classification("xor", "Opposite quadrants share a class.", _xor, 300, 0.05),
    _classification("spirals", "Two arms wound around each other.", _spirals, 400, 0.04),
    _classification("blobs", "A round cluster for each class.", _blobs, 300, 1.0, _CLASSES),
)

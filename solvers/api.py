"""The Python API: `fit` and `train`."""

from collections.abc import Iterator, Mapping
from typing import Any

from numpy.typing import ArrayLike

from .arrays import as_data, as_held_out
from .data import TASKS, Task
from .errors import InputError, unknown
from .loop import Run, pose
from .model import Model
from .parameters import Parameter
from .settings import resolve

Choice = str | Mapping[str, Any] | None
"""A bare name, or the keys of a preset's section."""

SEED = Parameter("seed", "int", 42, "Fixes every random draw.", low=0, high=2**32 - 1)


def fit(
    X: ArrayLike,
    y: ArrayLike,
    *,
    task: Task,
    model: Choice = None,
    regularizer: Choice = None,
    optimizer: Choice = None,
    features: Choice = None,
    stop: Choice = None,
    validation: tuple[ArrayLike, ArrayLike] | None = None,
    seed: int = 0,
) -> Model:
    """Train on every row given, scaling nothing unless asked. Bad input raises ValueError."""
    sections = _sections(model, regularizer, optimizer, features, stop)
    return _start(X, y, task, sections, validation, seed).finish()


def train(
    X: ArrayLike,
    y: ArrayLike,
    *,
    task: Task,
    model: Choice = None,
    regularizer: Choice = None,
    optimizer: Choice = None,
    features: Choice = None,
    stop: Choice = None,
    validation: tuple[ArrayLike, ArrayLike] | None = None,
    seed: int = 0,
) -> Iterator[Model]:
    """The model after each step. The last one is what `fit` returns."""
    sections = _sections(model, regularizer, optimizer, features, stop)
    return _snapshots(_start(X, y, task, sections, validation, seed))


def _sections(*choices: Choice) -> dict[str, Choice]:
    names = ("model", "regularizer", "optimizer", "features", "stop")
    return dict(zip(names, choices, strict=True))


def _start(
    X: ArrayLike,
    y: ArrayLike,
    task: Task,
    sections: Mapping[str, Choice],
    validation: tuple[ArrayLike, ArrayLike] | None,
    seed: int,
) -> Run:
    if task not in TASKS:
        raise unknown("task", task, TASKS)
    if validation is not None and not (
        isinstance(validation, tuple | list) and len(validation) == 2
    ):
        raise InputError("validation must be a pair (X, y).")
    data, labels = as_data(X, y, task)
    held_out = None if validation is None else as_held_out(*validation, data, labels)
    settings = resolve(sections, task, data.classes, SEED.read(seed))
    return Run(settings, pose(settings, data), held_out, labels=labels)


def _snapshots(run: Run) -> Iterator[Model]:
    while True:
        run.advance(1)
        yield run.snapshot()
        if run.ending:
            return

"""Rows of raw values, as every solver receives them."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Task = Literal["regression", "classification"]
TASKS: tuple[Task, ...] = ("regression", "classification")
EPOCH = datetime(1899, 12, 30)
"""A date becomes the days since this one, as in a spreadsheet."""
Unit = Literal["", "dates", "times", "booleans", "words"]


@dataclass(frozen=True)
class Column:
    name: str
    categories: tuple[str, ...] = ()
    """Empty for numbers. Otherwise a cell holds the position of its category here."""
    unit: Unit = field(default="", compare=False)
    """What its numbers stand for: dates are days, times are minutes, and words are counts."""
    fit_log: bool = False
    """For a target: solvers fit its natural logarithm, and the model undoes that."""

    @property
    def is_numeric(self) -> bool:
        """Whether a small change to a cell has a meaning, as it has not for true or false."""
        return not self.categories and self.unit != "booleans"

    @property
    def counted_word(self) -> tuple[str, str] | None:
        """For the word count `message:free`, the column of text and the word."""
        text_column, _, word = self.name.rpartition(":")
        return (text_column, word) if self.unit == "words" else None

    @property
    def as_fitted(self) -> "Column":
        """The target as a solver sees it."""
        return Column(f"log({self.name})") if self.fit_log else self

    def to_fitted(self, y: Floats) -> Floats:
        """Convert the target's values to the scale on which a solver fits them."""
        return np.log(y) if self.fit_log else y

    def from_fitted(self, values: Floats) -> Floats:
        """Convert a solver's predictions to the target's own units."""
        if not self.fit_log:
            return values
        with np.errstate(over="ignore"):
            return np.exp(values)


@dataclass(frozen=True, eq=False)
class Data:
    X: Floats
    """Rows by columns, in the data's own units. NaN is a missing value."""
    y: Floats
    """The target, or the position of its class. Never missing."""
    columns: tuple[Column, ...]
    target: Column
    sample_weight: Floats | None = None
    """How many rows each row counts as. Every weight is above zero."""

    @property
    def task(self) -> Task:
        return "classification" if self.target.categories else "regression"

    @property
    def n_classes(self) -> int:
        return len(self.target.categories)

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Ints) -> Self:
        weights = take_weights(self.sample_weight, rows)
        return replace(self, X=self.X[rows], y=self.y[rows], sample_weight=weights)


def take_weights(weights: Floats | None, rows: Ints | slice) -> Floats | None:
    return None if weights is None else weights[rows]


def spaced_rows(n_rows: int, most: int) -> Ints:
    """Up to so many rows, evenly spaced from the first to the last."""
    return np.linspace(0, n_rows - 1, min(n_rows, most)).astype(np.int64)


def kernel_ready(array: NDArray[np.generic]) -> Floats:
    """Convert to writable C-ordered float64, since Numba compiles again for each other layout."""
    ready = np.ascontiguousarray(array, dtype=np.float64)
    return ready if ready.flags.writeable else ready.copy()

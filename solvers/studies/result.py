"""What a study has found so far."""

import re
from collections.abc import Generator, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..common.data import Floats
from ..training.history import History
from .setup import Grid

MOST_WARNINGS = 5

Row = dict[str, Any]
"""Flat. A number that is undefined or not finite is None."""


@dataclass(frozen=True, eq=False)
class PredictionCurves:
    """Fits of one feature to many samples, to be drawn over each other."""

    x_name: str
    y_name: str
    x: Floats
    fits: Floats
    """Some of the fits: a row each."""
    mean: Floats
    """Of all the fits."""
    truth: Floats | None
    sample: tuple[Floats, Floats]
    """The x and y of some training rows."""


@dataclass(frozen=True, eq=False)
class StudyResult:
    kind: str
    rows: list[Row]
    done: int
    total: int
    message: str
    metric: str
    """The score that it plots and ranks by."""
    warnings: tuple[str, ...] = ()
    grid: Grid = field(default_factory=dict)
    winner: dict[str, Any] | None = None
    """The best values, once the study is complete."""
    best: int | None = None
    """The position of the best row so far."""
    summary: Mapping[str, Any] = field(default_factory=dict)
    """Figures of the whole study, such as the mean over folds or the winner's held-out scores."""
    histories: tuple[tuple[str, History], ...] = ()
    """compare: each run's label and curves, in the order of the rows."""
    prediction_curves: tuple[PredictionCurves | None, ...] = ()
    """bias-variance: each row's fits, if they are curves over one numeric feature."""
    scaled_coefficients: tuple[Mapping[str, float], ...] = ()
    """path: each row's coefficients on the scaled terms, where their sizes can be compared."""

    @property
    def complete(self) -> bool:
        return self.done == self.total

    def as_json(self) -> dict[str, Any]:
        return {
            "format": 1,
            "kind": self.kind,
            "status": "complete" if self.complete else "interrupted",
            "message": self.message,
            "done": self.done,
            "total": self.total,
            "metric": self.metric,
            "grid": {key: list(values) for key, values in self.grid.items()},
            "rows": self.rows,
            "winner": self.winner,
            "summary": dict(self.summary),
            "warnings": list(self.warnings),
        }


Results = Generator[StudyResult, None, None]


def unfinished(done: int, total: int, noun: str = "fits") -> str:
    return f"{done:,} of {total:,} {noun} finished."


def first_warnings(warnings: Iterable[str]) -> tuple[str, ...]:
    """A thousand fits may each have their own figures in much the same warning."""
    first: dict[str, str] = {}
    for warning in warnings:
        first.setdefault(re.sub(r"\d[\d,.]*", "", warning), warning)
    distinct = list(first.values())
    if len(distinct) <= MOST_WARNINGS:
        return tuple(distinct)
    return (*distinct[:MOST_WARNINGS], f"… and {len(distinct) - MOST_WARNINGS:,} more warnings.")

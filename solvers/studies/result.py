"""The result of a study, complete or partial."""

import re
from collections.abc import Generator, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..common.data import Floats
from ..training.history import History
from ..training.model import Model
from .grid import Grid, Values

MAX_WARNINGS = 5

Row = dict[str, Any]
"""A flat record. A number that is undefined or not finite is None."""


@dataclass(frozen=True, eq=False)
class PredictionCurves:
    """Models of one feature that were fitted to many samples, evaluated along `x`."""

    x_name: str
    y_name: str
    x: Floats
    fits: Floats
    """The predictions of the first few models, one row each."""
    mean: Floats
    """The mean prediction of all the models."""
    truth: Floats | None
    sample: tuple[Floats, Floats]
    """The x and y of some training rows."""


@dataclass(frozen=True)
class FoldPartition:
    """How cross-validation divided the rows."""

    sizes: tuple[int, ...]
    """The number of rows that each fold holds out."""
    shuffled: bool
    stratified: bool


@dataclass(frozen=True, eq=False)
class StudyResult:
    """The state of a study: partial while it runs, and final once it is `complete`.

    Attributes:
        kind: The kind of study, such as "cv" or "search".
        rows: A flat dictionary for each fold, point or run that has finished.
        done, total: How many fits or values have finished, and how many there are.
        message: The conclusion in a sentence or two, or the progress so far.
        metric: The score that the study plots and ranks by.
        warnings: The distinct warnings of the study and its fits.
        grid: Each key that was varied, with its values.
        winner: The best values by preset key, once the study is complete.
        best: The index in `rows` of the best row so far.
        summary: Figures of the whole study, such as the mean over folds or the winner's
            held-out scores.
        histories: For compare, each run's label and loss curves, in the order of the rows.
        run_values: For compare, the keys that each run changes, in the same order.
        prediction_curves: For bias-variance, each row's fits, if there is one numeric feature.
        scaled_coefficients: For path, each row's coefficients on the scaled terms.
        partition: For cv, the sizes of the folds and how their rows were chosen.
        noise_variance: For a learning curve of generated data, the variance of its noise.
        model: For a search, the refitted winner, whose scores `summary` holds.

    Example:
        >>> from fitscope.presets.files import load_preset
        >>> from fitscope.presets.studies import plan
        >>> *_, result = plan(load_preset("cross-validation")).run()
        >>> result.complete, result.as_json()["kind"], result.rows[0]["fold"]
        (True, 'cv', 1)
    """

    kind: str
    rows: list[Row]
    done: int
    total: int
    message: str
    metric: str
    warnings: tuple[str, ...] = ()
    grid: Grid = field(default_factory=dict)
    winner: dict[str, Any] | None = None
    best: int | None = None
    summary: Mapping[str, Any] = field(default_factory=dict)
    histories: tuple[tuple[str, History], ...] = ()
    prediction_curves: tuple[PredictionCurves | None, ...] = ()
    scaled_coefficients: tuple[Mapping[str, float], ...] = ()
    partition: FoldPartition | None = None
    noise_variance: float | None = None
    run_values: tuple[Values, ...] = ()
    model: Model | None = None

    @property
    def complete(self) -> bool:
        """Whether every fit has finished."""
        return self.done == self.total

    def as_json(self) -> dict[str, Any]:
        """Return what `fitscope study --json` prints."""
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


def progress_message(done: int, total: int, noun: str = "fits") -> str:
    return f"{done:,} of {total:,} {noun} finished."


def distinct_warnings(warnings: Iterable[str]) -> tuple[str, ...]:
    """Keep the first of the warnings that differ only in their numbers, up to a limit."""
    first: dict[str, str] = {}
    for warning in warnings:
        first.setdefault(re.sub(r"\d[\d,.]*", "", warning), warning)
    distinct = list(first.values())
    if len(distinct) <= MAX_WARNINGS:
        return tuple(distinct)
    return (*distinct[:MAX_WARNINGS], f"… and {len(distinct) - MAX_WARNINGS:,} more warnings.")

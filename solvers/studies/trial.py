"""One fit and its scores, and how several are averaged and ranked."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..common.data import Data, Floats
from ..common.errors import InputError
from ..common.formatting import number
from ..core.contract import Prediction
from ..core.settings import Settings
from ..evaluation import metrics
from ..evaluation.metrics import metric_name
from ..runtime.pausing import Work
from ..training.loop import Run
from ..training.model import Model
from ..training.problem import make_problem
from .execution import PAUSE_SECONDS
from .result import Row
from .setup import set_aside

BLOCK_ROWS = 2048
WORST_FIRST = ("refused", "diverged", "time-limit", "max-steps", "early-stopped", "converged")

Scores = dict[str, float | None]
"""Under keys such as "validation.mse"."""


@dataclass(frozen=True)
class Trial:
    status: str
    """How the run ended, or "refused" if it could not start."""
    scores: Scores = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    """For a refused one, the reason."""


def refused(error: InputError) -> Trial:
    return Trial("refused", warnings=(str(error),))


def raise_if_all_refused(trials: Iterable[Trial]) -> None:
    """One impossible cell is a result. If all are, the input is at fault."""
    reasons = [trial.warnings[0] if trial.status == "refused" else "" for trial in trials]
    if all(reasons):
        raise InputError(reasons[0])


def split_for_stopping(settings: Settings, train: Data) -> tuple[Data, Data | None]:
    """Early stopping watches a part of the training rows, never those that score the fit."""
    if settings.steps.iterative and settings.stop["patience"]:
        return set_aside(train, settings.seed)
    return train, None


def fitted(settings: Settings, train: Data) -> Work[Model]:
    train, watched = split_for_stopping(settings, train)
    return (yield from finished(Run(settings, make_problem(settings, train), watched)))


def finished(run: Run) -> Work[Model]:
    while run.ending is None:
        yield
        run.advance(seconds=PAUSE_SECONDS)
    return run.snapshot()


def predicted(model: Model, X: Floats) -> Work[Prediction]:
    """In blocks, since for some models predicting is the slow part."""
    blocks = []
    for start in range(0, len(X), BLOCK_ROWS):
        yield
        blocks.append(model.on_rows(X[start : start + BLOCK_ROWS]))

    def whole(name: str) -> Any:
        parts = [getattr(block, name) for block in blocks]
        return None if parts[0] is None else np.concatenate(parts)

    return Prediction(whole("values"), whole("probabilities"), whole("scores"))


def judged(model: Model, sets: Mapping[str, Data | None]) -> Work[Trial]:
    """The model's scores on each named set of rows."""
    scores: Scores = {}
    for name, rows in sets.items():
        if rows and model.status != "diverged":
            prediction = yield from predicted(model, rows.X)
            found = metrics.score(rows.y, prediction, rows.n_classes)
            scores |= {f"{name}.{m}": finite(found.get(m)) for m in metrics_of(rows.n_classes)}
        elif rows:
            scores |= {f"{name}.{metric}": None for metric in metrics_of(rows.n_classes)}
    return Trial(model.status, scores, model.warnings)


def metrics_of(classes: int) -> tuple[str, ...]:
    return metrics.CLASS_METRICS if classes else metrics.REGRESSION_METRICS


def no_scores(classes: int) -> Scores:
    return {f"{name}.{m}": None for name in ("train", "validation") for m in metrics_of(classes)}


def averaged(trials: Sequence[Trial], metric: str, classes: int) -> Row:
    """Mean scores, and the deviation of the chosen one. A mean needs every fold to have one."""
    row: Row = no_scores(classes)
    spread = None
    for key in row:
        values = np.array([trial.scores.get(key) for trial in trials], dtype=np.float64)
        with np.errstate(all="ignore"):
            row[key] = finite(values.mean())
            if key == f"validation.{metric}":
                spread = finite(values.std())
    return row | {"spread": spread, "status": worst_status(trial.status for trial in trials)}


def worst_status(statuses: Iterable[str]) -> str:
    return min(statuses, key=WORST_FIRST.index)


def best_row(rows: Sequence[Row], metric: str, judged_on: str = "validation") -> int | None:
    """The position of the best score; the first of equals."""
    sign, key = (1 if metric in metrics.LOWER_IS_BETTER else -1), f"{judged_on}.{metric}"
    scored = [index for index, row in enumerate(rows) if row.get(key) is not None]
    # Means of the same fold scores in another order differ in the last digit.
    return min(scored, key=lambda i: float(f"{sign * rows[i][key]:.12e}"), default=None)


def finite(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None


def told(value: float | None) -> str:
    return "undefined" if value is None else number(value, 3)


def why_no_score(rows: Sequence[Row], metric: str) -> str:
    if any(row["status"] == "diverged" for row in rows):
        return "Training diverged. Lower the learning rate, or scale the features."
    return (
        f"The {metric_name(metric)} is undefined for this model or on some of these rows. "
        "Choose another study.metric, or fewer folds."
    )

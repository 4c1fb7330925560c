"""Average, rank and describe the scores of trials."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..common.formatting import number
from ..evaluation.metrics import LOWER_IS_BETTER, metric_name
from .result import Row
from .trial import Scores, Trial, finite_or_none, metrics_of

WORST_FIRST = ("refused", "diverged", "time-limit", "max-steps", "early-stopped", "converged")
DIVERGED = "Training diverged. Lower the learning rate, or scale the features."


def empty_scores(n_classes: int) -> Scores:
    return {f"{name}.{m}": None for name in ("train", "validation") for m in metrics_of(n_classes)}


def mean_scores(trials: Sequence[Trial], metric: str, n_classes: int) -> Row:
    """Average each score, with the standard deviation of `metric` as "spread".

    A mean is None unless every trial has that score.
    """
    row: Row = empty_scores(n_classes)
    deviation = None
    for key in row:
        values = np.array([trial.scores.get(key) for trial in trials], dtype=np.float64)
        with np.errstate(all="ignore"):
            row[key] = finite_or_none(values.mean())
            if key == f"validation.{metric}":
                deviation = finite_or_none(values.std())
    return row | {"spread": deviation, "status": worst_status(trial.status for trial in trials)}


def worst_status(statuses: Iterable[str]) -> str:
    return min(statuses, key=WORST_FIRST.index)


def best_row(rows: Sequence[Row], metric: str, set_name: str = "validation") -> int | None:
    """Return the index of the row with the best score. A tie goes to the first."""
    sign, key = (1 if metric in LOWER_IS_BETTER else -1), f"{set_name}.{metric}"
    scored = [index for index, row in enumerate(rows) if row.get(key) is not None]
    # Means of the same fold scores in another order differ in the last digit.
    return min(scored, key=lambda i: float(f"{sign * rows[i][key]:.12e}"), default=None)


def format_score(value: float | None) -> str:
    return "undefined" if value is None else number(value, 3)


def explain_missing_score(rows: Sequence[Row], metric: str) -> str:
    if any(row["status"] == "diverged" for row in rows):
        return DIVERGED
    return (
        f"The {metric_name(metric)} is undefined for this model or on some of these rows. "
        "Choose another study.metric, or fewer folds."
    )

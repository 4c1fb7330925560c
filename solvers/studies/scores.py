"""Average, rank and describe the scores of trials."""

from collections.abc import Iterable, Sequence, Set

import numpy as np

from ..common.data import Column
from ..common.formatting import number
from ..evaluation.metrics import LOWER_IS_BETTER, MEANS_OVER_ROWS, metric_name
from .result import Row
from .trial import (
    HeldOut,
    Scores,
    Trial,
    finite_or_none,
    join_predictions,
    score_prediction,
    study_metrics,
)
from .trial_setup import concatenate

MIN_FOLD_ROWS = 5
WORST_FIRST = (
    "refused",
    "diverged",
    "stalled",
    "time-limit",
    "max-steps",
    "early-stopped",
    "converged",
)
DIVERGED = "Training diverged. Lower the learning rate, or scale the features."


def empty_scores(target: Column, metric: str) -> Scores:
    names = study_metrics(target, metric)
    return {f"{rows}.{name}": None for rows in ("train", "validation") for name in names}


def combine_folds(trials: Sequence[Trial], metric: str, target: Column) -> Row:
    """Average each score over the folds, or pool the folds' predictions if a mean would mislead.

    "pooled" is present if `metric` was pooled, and "spread" is its standard deviation over the
    folds. A score is None if a fold has no predictions.
    """
    row: Row = empty_scores(target, metric)
    spread = None
    for key in row:
        values = np.array([trial.scores.get(key) for trial in trials], dtype=np.float64)
        with np.errstate(all="ignore"):
            row[key] = finite_or_none(values.mean())
            if key == f"validation.{metric}":
                spread = finite_or_none(values.std())

    pooled: Scores = {}
    folds = [trial.held_out for trial in trials if trial.held_out]
    if len(folds) == len(trials):
        names = study_metrics(target, metric)
        undefined = [name for name in names if row[f"validation.{name}"] is None]
        pooled = _pooled_scores(folds, {*undefined, *_distorted(folds, names)})
    if metric in pooled and metric not in MEANS_OVER_ROWS:
        spread = None
    return row | {
        **{f"validation.{name}": value for name, value in pooled.items()},
        "spread": spread,
        "status": worst_status(trial.status for trial in trials),
        # Last and optional, so that the columns of study.csv keep their released positions.
        **({} if pooled.get(metric) is None else {"pooled": True}),
    }


def _distorted(folds: Sequence[HeldOut], names: Sequence[str]) -> list[str]:
    """Return the metrics whose values on these folds do not mean what their names say."""
    parts = [fold.rows for fold in folds]
    if min(map(len, parts)) < MIN_FOLD_ROWS:
        return list(names)
    if parts[0].n_classes and len({np.unique(rows.y).tobytes() for rows in parts}) > 1:
        return [name for name in names if name not in MEANS_OVER_ROWS]  # a fold lacks a class
    return []


def _pooled_scores(folds: Sequence[HeldOut], names: Set[str]) -> Scores:
    """Score the held-out predictions of all the folds as one set."""
    if not names:
        return {}
    rows = concatenate([fold.rows for fold in folds])
    return score_prediction(rows, join_predictions([fold.prediction for fold in folds]), names)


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


def describe_score(row: Row, metric: str) -> str:
    """Write a cross-validated score with its spread, or say that it is pooled."""
    value = format_score(row[f"validation.{metric}"])
    if row.get("pooled"):
        return f"{value} (pooled over all held-out rows)"
    return f"{value} ± {format_score(row['spread'])}"


def convergence_remark(row: Row) -> str:
    """A sentence to follow a score, if a fit behind it stopped short of its optimum."""
    if row["status"] not in ("stalled", "time-limit", "max-steps"):
        return ""
    return f" Training did not converge ({row['status']}), so the model may be able to do better."


def explain_missing_score(rows: Sequence[Row], metric: str) -> str:
    if any(row["status"] == "diverged" for row in rows):
        return DIVERGED
    if any(row["status"] == "refused" for row in rows):
        return f"The {metric_name(metric)} is undefined, as a fit was refused. A warning says why."
    return (
        f"The {metric_name(metric)} is undefined for this model or on some of these rows. "
        "Choose another study.metric."
    )

"""A trial is one fit and its scores. Every part of it can pause, so that a study can be closed."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..common.data import Column, Data, Floats
from ..common.errors import InputError
from ..core.contract import Prediction, Problem
from ..core.settings import Settings
from ..evaluation import metrics
from ..runtime.pausing import Work, checkpoint, in_background
from ..training.loop import Run
from ..training.model import Model
from ..training.problem import make_problem
from .trial_setup import split_held_out

BLOCK_ROWS = 2048
PREPROCESSING_PASSES = 10
"""About how many times preprocessing goes over the design matrix."""

Scores = dict[str, float | None]
"""Metrics under keys such as "validation.mse"."""


class HeldOut(NamedTuple):
    """The rows of a fold, with the predictions of the model that did not train on them."""

    rows: Data
    """Without their features, which no score needs."""
    prediction: Prediction


@dataclass(frozen=True)
class Trial:
    status: str
    """How the run ended, or "refused" if it could not start."""
    scores: Scores = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    """For a refused trial, the reason."""
    held_out: HeldOut | None = None
    """What a fold adds to the pooled scores, unless its fit was refused or diverged."""


def refused_trial(error: InputError) -> Trial:
    return Trial("refused", warnings=(str(error),))


def raise_if_all_refused(trials: Iterable[Trial]) -> None:
    """Raise the first refusal if no trial could start. A few refusals are part of the result."""
    reasons = [trial.warnings[0] if trial.status == "refused" else "" for trial in trials]
    if all(reasons):
        raise InputError(reasons[0])


def split_for_stopping(settings: Settings, train: Data) -> tuple[Data, Data | None]:
    """Hold out training rows for early stopping, which must not see those that score the fit."""
    if settings.steps.iterative and settings.stopping.patience:
        return split_held_out(train, settings.seed)
    return train, None


def preprocess(settings: Settings, train: Data) -> Work[Problem]:
    """Call `make_problem`, in the background if the rows are many."""
    degree = settings.feature_config.degree
    operations = PREPROCESSING_PASSES * len(train) * math.comb(len(train.columns) + degree, degree)
    return in_background(partial(make_problem, settings, train), operations)


def fit_model(settings: Settings, train: Data) -> Work[Model]:
    """Learn the preprocessing and the model from these rows alone."""
    train, validation = split_for_stopping(settings, train)
    problem = yield from preprocess(settings, train)
    return (yield from Run(settings, problem, validation).work())


def predict_rows(model: Model, X: Floats, n_train: int) -> Work[Prediction]:
    """Predict in the background if that may be slow: a model may use each of its training rows."""
    return in_background(partial(_predict_blocks, model, X), X.size * max(n_train, BLOCK_ROWS))


def _predict_blocks(model: Model, X: Floats) -> Prediction:
    blocks = []
    for start in range(0, len(X), BLOCK_ROWS):
        checkpoint()
        blocks.append(model.predict_encoded(X[start : start + BLOCK_ROWS]))
    return join_predictions(blocks)


def join_predictions(blocks: Sequence[Prediction]) -> Prediction:
    """Join the predictions of several sets of rows, keeping the parts that all of them have."""

    def joined(name: str) -> Any:
        parts = [getattr(block, name) for block in blocks]
        return None if any(part is None for part in parts) else np.concatenate(parts)

    return Prediction(joined("values"), joined("probabilities"), joined("scores"))


def evaluate(
    model: Model,
    train: Data,
    held_out: Mapping[str, Data | None],
    metric: str = "",
    *,
    is_fold: bool = False,
) -> Work[Trial]:
    """Score the model on its training rows and on each named set that has rows."""
    return score_sets(model, {"train": train, **held_out}, len(train), metric, is_fold=is_fold)


def score_sets(
    model: Model,
    sets: Mapping[str, Data | None],
    n_train: int,
    metric: str = "",
    *,
    is_fold: bool = False,
) -> Work[Trial]:
    scores: Scores = {}
    kept = None
    for name, rows in sets.items():
        if not rows:
            continue
        found: Scores = dict.fromkeys(study_metrics(rows.target, metric))
        if model.status != "diverged":
            prediction = yield from predict_rows(model, rows.X, n_train)
            found = score_prediction(rows, prediction, found)
            if is_fold and name == "validation":
                kept = HeldOut(replace(rows, X=np.empty((len(rows), 0)), columns=()), prediction)
        scores |= {f"{name}.{m}": value for m, value in found.items()}
    return Trial(model.status, scores, model.warnings, kept)


def score_prediction(rows: Data, prediction: Prediction, names: Collection[str]) -> Scores:
    """Return these metrics, with None for one that is undefined."""
    if not any(name in metrics.CONFIDENCE_METRICS for name in names):
        prediction = Prediction(prediction.values)  # which saves sorting the rows for each class
    found = metrics.score_rows(rows, prediction)
    if "log_rmse" in names and "log_rmse" not in found:  # a grid compares a log target with none
        found["log_rmse"] = metrics.log_rmse(rows.y, prediction.values, rows.sample_weight)
    return {name: finite_or_none(found.get(name)) for name in names}


def study_metrics(target: Column, metric: str) -> tuple[str, ...]:
    """The target's metrics, and the study's own, which only another point of its grid may have."""
    names = metrics.metrics_of(target)
    return names if metric in ("", *names) else (*names, metric)


def finite_or_none(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None

"""The diagnosis of a run: one line on what is wrong with it, and the settings that fix it."""

import math

import numpy as np

from ..common.data import Data, Floats, spaced_rows
from ..common.formatting import number, times
from ..core.capabilities import HasDiagnosis
from ..core.contract import Diagnosis
from ..evaluation.metrics import error_name, loss
from .checks.findings import Findings, is_about_separation
from .checks.repeats import AMPLE_ROWS_PER_WEIGHT, repeated_fraction
from .history import History
from .loop import Run
from .model import Model
from .powers import distant_column
from .remedies import change_flexibility, relax_limit

SAMPLE_ROWS = 600
NEIGHBOURS = 5
MIN_VALIDATION_ROWS = 8
MIN_SORTED_ROWS = 20
MIN_UNTRAINED_FRACTION = 0.05
MAX_PENALISED_CANCELLATION = 1e3
LIMITS = {
    "max-steps": "stop.max_steps",
    "time-limit": "stop.seconds",
    "early-stopped": "stop.patience",
}


def diagnose(run: Run, model: Model, sets: dict[str, Data]) -> Diagnosis | None:
    """The most urgent diagnosis, or None for a healthy run. `sets` holds "train" and the rest."""
    findings = model.checks.findings if model.checks else Findings()
    own = run.stepper.diagnose() if isinstance(run.stepper, HasDiagnosis) else None
    if run.status in ("diverged", "stalled"):
        return own or Diagnosis(model.message)
    if findings.untrained and _untrained_fraction(model, sets) >= MIN_UNTRAINED_FRACTION:
        return findings.untrained
    if own:
        return findings.leak if findings.leak and is_about_separation(own.message) else own
    may_overfit = _may_overfit(model, sets) and not findings.leak
    diagnosis = (None if findings.image else _unscaled(run)) or _unshuffled(run)
    if diagnosis := diagnosis or (_rising_validation(run, sets) if may_overfit else None):
        return diagnosis
    if run.status not in ("running", "interrupted") and not run.within_step:
        diagnosis = _overfit(model, sets) if may_overfit else None
        # A model that fits poorly is not exploiting a leak, which is then only a warning.
        diagnosis = diagnosis or _poor_fit(run, model, sets["train"])
    return diagnosis or findings.untrained or findings.leak


def _untrained_fraction(model: Model, sets: dict[str, Data]) -> float:
    """The largest fraction of a set's rows whose class has no training rows."""
    return max(1 - float(np.isin(rows.y, model.trained_classes).mean()) for rows in sets.values())


def _may_overfit(model: Model, sets: dict[str, Data]) -> bool:
    """Whether overfitting is plausible. If not, a poor validation score is due to the split."""
    if len(sets.get("validation", ())) < MIN_VALIDATION_ROWS:
        return False
    weights = model.coefficients if model.settings.feature_config.degree == 1 else None
    return weights is None or len(sets["train"]) < AMPLE_ROWS_PER_WEIGHT * weights.size


def _unscaled(run: Run) -> Diagnosis | None:
    """Detect unscaled features in a model that measures distances. Optimizers do their own."""
    settings, problem = run.settings, run.problem
    if (
        settings.feature_config.scale != "none"
        or not settings.scaled
        or settings.model_spec.objective
    ):
        return None
    with np.errstate(over="ignore", invalid="ignore"):
        deviations = problem.design[_sample(len(problem.y))].std(axis=0)
    varying = np.flatnonzero(deviations > 0)
    if len(varying) < 2:
        return None
    widest, narrowest = varying[deviations[varying].argmax()], varying[deviations[varying].argmin()]
    ratio = deviations[widest] / deviations[narrowest]
    if not ratio > 30:
        return None
    return Diagnosis(
        f"The features need scaling: {problem.terms[widest].name} varies {times(ratio)} "
        f"as much as {problem.terms[narrowest].name}.",
        {"features.scale": "standard"},
    )


def _unshuffled(run: Run) -> Diagnosis | None:
    """Detect batches that are taken in order from rows that are sorted by their target."""
    optimizer, problem = run.settings.optimizer, run.problem
    y, batch_size = problem.y, optimizer.get("batch_size", 1)
    if optimizer.get("sampling") != "in-order" or batch_size == "all" or batch_size >= len(y):
        return None
    if not run.steps or run.status == "converged" or len(y) < MIN_SORTED_ROWS:
        return None
    if problem.n_classes:
        frequencies = np.bincount(y.astype(np.int64)) / len(y)
        changes_if_shuffled = 1 - frequencies @ frequencies
        is_sorted = np.mean(y[1:] != y[:-1]) < changes_if_shuffled / 4
    else:
        with np.errstate(all="ignore"):
            is_sorted = abs(np.corrcoef(y, np.arange(len(y)))[0, 1]) > 0.7
    if not is_sorted:
        return None
    remedy: dict[str, object] = {"optimizer.sampling": "shuffle"}
    if run.status == "max-steps" and run.steps < run.settings.steps.limit:
        remedy["stop.max_steps"] = run.settings.steps.limit  # it was also cut short
    return Diagnosis(
        f"The rows need shuffling: they are sorted by {problem.target.name}, so each epoch "
        "leaves the model leaning towards the last ones.",
        remedy,
    )


def _rising_validation(run: Run, sets: dict[str, Data]) -> Diagnosis | None:
    history = run.history
    if len(history.validation) < 10 or run.settings.stopping.patience:
        return None
    if not run.settings.steps.iterative or not np.isfinite(history.validation).all():
        return None
    best = int(np.argmin(history.validation))
    recent = min(history.validation[-5:])
    still_learning = history.train[-1] < history.train[best]
    if best == 0 or not still_learning or recent < 1.25 * history.validation[best]:
        return None
    if recent - history.validation[best] < _noise_floor(history, len(sets["validation"])):
        return None
    step = history.steps[best]
    return Diagnosis(
        f"Validation loss has risen since {run.settings.steps.noun} {step:,}, from "
        f"{number(history.validation[best], 3)} to {number(history.validation[-1], 3)}.",
        {"stop.patience": max(10, min(step // 2, (run.steps - step) // 2))},
    )


def _noise_floor(history: History, n_samples: int) -> float:
    """A rise that a few unlucky rows, or a nearly perfect fit, could explain."""
    if history.loss_name in ("MSE", "log MSE"):
        return 0.02 * history.validation[0]
    floor = max(4 / n_samples, 0.05)
    if history.loss_name == "error rate":  # two standard errors of a difference between two rates
        rate = history.validation[-1]
        return max(floor, 2 * math.sqrt(2 * rate * (1 - rate) / n_samples))
    return floor


def _overfit(model: Model, sets: dict[str, Data]) -> Diagnosis | None:
    train, held_out = (
        sets[name].take(_sample(len(sets[name]))) for name in ("train", "validation")
    )
    name = error_name(train.n_classes)
    train_loss, validation_loss = (
        loss(name, rows.y, model.predict_encoded(rows.X), rows.sample_weight)
        for rows in (train, held_out)
    )
    if train.n_classes:
        is_clear = validation_loss - train_loss > max(0.15, 4 / len(held_out))
    else:
        with np.errstate(over="ignore", invalid="ignore"):
            is_clear = (
                validation_loss > 3 * train_loss
                and validation_loss - train_loss > 0.15 * np.var(train.y)
            )
    remedy = change_flexibility(model, more=False)
    if not (is_clear and remedy):
        return None
    return Diagnosis(
        f"Overfitting: the {name} is {number(train_loss, 3)} on training rows but "
        f"{number(validation_loss, 3)} on validation rows.",
        remedy,
    )


def _poor_fit(run: Run, model: Model, train: Data) -> Diagnosis | None:
    """Detect that a row's nearest neighbours predict it far better than the model.

    That is underfitting only if the run has converged, and the neighbours are not the row's copies.
    """
    problem = run.problem
    rows = _sample(len(problem.y))
    if problem.sample_weight is not None:
        return None  # the fit is meant to neglect some rows, and the neighbours would not
    if run.settings.threshold != 0.5:
        return None  # a moved threshold is meant to trade one kind of error for more of the other
    if run.settings.is_adversarial or run.settings.optimizer_spec.private:
        return None  # a defence is meant to cost accuracy, and most remedies would remove it
    if len(rows) < 30 or problem.n_classes != len(model.target.categories):
        return None
    y, name = problem.y[rows], error_name(problem.n_classes)
    model_loss = loss(name, y, model.as_fitted.predict_design(problem.design[rows]))
    with np.errstate(all="ignore"):
        nearby = y[_neighbours(problem.base[rows])]
        if problem.n_classes:
            votes = (nearby[:, :, None] == nearby[:, None, :]).sum(axis=2)
            neighbour_loss = float(np.mean(nearby[np.arange(len(y)), votes.argmax(axis=1)] != y))
            is_clear = model_loss > 1.5 * neighbour_loss and model_loss - neighbour_loss > max(
                0.06, 5 / len(y)
            )
        else:
            neighbour_loss = float(np.mean((nearby.mean(axis=1) - y) ** 2))
            is_clear = (
                model_loss > 1.5 * neighbour_loss and model_loss - neighbour_loss > 0.05 * np.var(y)
            )
    if not is_clear or repeated_fraction(train.take(rows[::2]), train.take(rows[1::2])) > 0.3:
        return None
    comparison = (
        f"the training {name} is {number(model_loss, 3)}, where asking each row's neighbours "
        f"gives {number(neighbour_loss, 3)}."
    )
    if limit := LIMITS.get(run.status):
        return Diagnosis(f"Stopped by {limit} before converging: {comparison}", relax_limit(model))
    if any(run.settings.penalty) and (
        column := distant_column(problem, MAX_PENALISED_CANCELLATION)
    ):
        return Diagnosis(
            f"The penalty flattens the fit: {column} lies so far from zero that a curve in it "
            "needs huge weights. Subtract a typical value from it, or use no penalty.",
            {"regularizer.name": "none"},
        )
    return Diagnosis(f"Underfitting: {comparison}", change_flexibility(model, more=True))


def _neighbours(base: Floats) -> np.ndarray:
    """Each row's nearest other rows, on standardised columns."""
    deviation = base.std(axis=0)
    points = np.nan_to_num((base - base.mean(axis=0)) / np.where(deviation > 0, deviation, 1))
    distances = (points**2).sum(axis=1) - 2 * points @ points.T  # up to a constant in each row
    np.fill_diagonal(distances, np.inf)
    return np.argpartition(distances, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]


def _sample(n_samples: int) -> np.ndarray:
    return spaced_rows(n_samples, SAMPLE_ROWS)
